/* The DWARF 4 line tables in the LLVM back end's objects. */
#pragma once

#include "support/base/bytes.h"
#include "translate/common/machine_code.h"

/* An stb_ds array, whose offsets are addresses, in ascending order. */
struct code_location *read_line_tables(struct bytes section);
