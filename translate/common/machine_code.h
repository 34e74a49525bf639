/* The machine code of one function, as the built-in back end passes it to the linker. */
#pragma once

#include <stdint.h>

enum symbol_kind : uint8_t {
    SYMBOL_FUNCTION,
    SYMBOL_VARIABLE,
    SYMBOL_LABEL,     /* Label `label` of function `index`. */
    SYMBOL_SYSCALL,   /* pexe_sys_NAME in the runtime. */
    SYMBOL_PRIMITIVE, /* pexe_NAME in the runtime. */
    SYMBOL_ROUTINE,   /* `index` is an enum runtime_routine. */
    SYMBOL_CODE,      /* The start of this function's `bytes`. */
    SYMBOL_CONSTANTS, /* The start of this function's `constants`. */
};

enum runtime_routine : uint8_t {
#define ROUTINE(name) ROUTINE_##name,
#include "translate/common/routines.def"
#undef ROUTINE
    ROUTINE_COUNT
};

struct code_symbol {
    enum symbol_kind kind;
    uint32_t index, label;
};

/* The addend is explicit on every target, and the relocated field contains zero. */
struct code_relocation {
    uint32_t offset;
    uint32_t type; /* From the target's psABI, such as R_X86_64_PC32. */
    struct code_symbol symbol;
    int32_t addend;
};

/* The code from `offset` to the next row belongs to `instruction`: 1 is the first, and 0 none. */
struct code_location {
    uint32_t offset, instruction;
};

/* Every pointer is an stb_ds array. */
struct machine_code {
    uint32_t function;
    uint8_t alignment_log2, constants_alignment_log2;
    uint8_t *bytes;
    uint8_t *constants; /* Read-only data: jump tables and floating-point and vector constants. */
    struct code_relocation *relocations, *constant_relocations;
    uint32_t *label_offsets;
    struct code_location *locations; /* In rising order of offset. */
    uint8_t *frame_instructions;     /* The DW_CFA operations of the function's FDE. */
};

void free_machine_code(struct machine_code *code);
