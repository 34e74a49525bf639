#include "translate/common/symbol_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "abi/imports.h"
#include "support/base/diagnostic.h"

static const char *const routine_names[] = {
#define ROUTINE(name) #name,
#include "translate/common/routines.def"
#undef ROUTINE
};

struct symbol_name get_symbol_name(enum symbol_kind kind, uint32_t index)
{
    struct symbol_name name = {ENTRY_SYMBOL};
    const size_t size = sizeof name.string;
    switch (kind) {
    case SYMBOL_FUNCTION:
        if (index)
            snprintf(name.string, size, "f%u", index);
        break;
    case SYMBOL_VARIABLE: snprintf(name.string, size, "v%u", index); break;
    case SYMBOL_SYSCALL:
        snprintf(name.string, size, "pexe_sys_%s", find_syscall(index)->name);
        break;
    case SYMBOL_PRIMITIVE:
        snprintf(name.string, size, "pexe_%s", find_primitive(index)->name);
        break;
    case SYMBOL_ROUTINE: snprintf(name.string, size, "%s", routine_names[index]); break;
    default: bug("a symbol of kind %d has no name", kind);
    }
    return name;
}

const char *parse_symbol_name(const char *name, struct code_symbol *symbol)
{
    *symbol = (struct code_symbol){.kind = *name == 'v' ? SYMBOL_VARIABLE : SYMBOL_FUNCTION};
    if (strcmp(name, ENTRY_SYMBOL) == 0)
        return "";
    if ((name[0] != 'f' && name[0] != 'v') || !isdigit((unsigned char)name[1]))
        return nullptr;
    char *suffix;
    symbol->index = (uint32_t)strtoul(name + 1, &suffix, 10);
    return suffix;
}
