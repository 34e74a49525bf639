/* Both IRs as text, for the developers of the back end. */
#pragma once

#include <stdio.h>

#include "translate/builtin/ir/machine_ir.h"

/* After the analyses, it leaves out dead nodes and adds the blocks' loops and frequencies. */
void dump_ir(FILE *stream, const struct ir_function *function, bool is_analyzed);
/* After allocation, it adds the operands' locations and the moves. */
void dump_machine_ir(FILE *stream, const struct machine_function *function, bool is_allocated);
void dump_machine_code(FILE *stream, const struct machine_code *code);
