/* The names of symbols in object files. Function 12 is f12 and variable 34 is v34; in a debug
 * translation, a separator and the name in the source follow. */
#pragma once

#include "translate/common/machine_code.h"

#define ENTRY_SYMBOL "pexe_entry" /* Function 0, which the runtime calls. */
/* An absolute symbol: 1 if an indirect call can return with the unwind flag set, and otherwise 0.
 */
#define UNWIND_MASK_SYMBOL "pexe_unwind_flag_mask"
#define NAME_SEPARATOR ':'

struct symbol_name {
    char string[64];
};

/* For a function, variable, system call, primitive or routine. */
struct symbol_name get_symbol_name(enum symbol_kind kind, uint32_t index);
/* For the name of a function or variable, sets `symbol` and returns what follows the index.
 * Returns null for any other name. */
const char *parse_symbol_name(const char *name, struct code_symbol *symbol);
