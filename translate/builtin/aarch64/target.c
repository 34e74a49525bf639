/* The operations that every AArch64 CPU has. */
#include <elf.h>

#include "translate/builtin/aarch64/emit.h"
#include "translate/builtin/aarch64/select.h"

/* select.c adds those that are always one instruction. */
static const uint16_t legal_types[IR_OPCODE_COUNT] = {
    [IR_ADD] = GPR_TYPES,
    [IR_SUB] = GPR_TYPES,
    [IR_MUL] = GPR_TYPES,
    [IR_AND] = GPR_TYPES | ALL_LANES,
    [IR_OR] = GPR_TYPES | ALL_LANES,
    [IR_XOR] = GPR_TYPES | ALL_LANES,
    [IR_SHL] = GPR_TYPES | INTEGER_LANES,
    [IR_LSHR] = GPR_TYPES | INTEGER_LANES,
    [IR_ASHR] = GPR_TYPES | INTEGER_LANES,
    [IR_ROTATE_RIGHT] = GPR_TYPES,
    [IR_ABS] = GPR_TYPES,
    [IR_COUNT_ONES] = GPR_TYPES,
    [IR_SIGN_EXTEND_8] = I32_TYPE,
    [IR_SIGN_EXTEND_16] = I32_TYPE,
    [IR_TRUNCATE] = I64_TYPE,
    [IR_ZERO_EXTEND] = I64_TYPE,
    [IR_SIGN_EXTEND] = I64_TYPE,
    [IR_COMPARE] = GPR_TYPES | INTEGER_LANES,
    [IR_FCOMPARE] = FPR_TYPES | FLOAT_LANES,
    [IR_SELECT] = GPR_TYPES | FPR_TYPES,
    [IR_FMA] = FLOAT_LANES,
    [IR_TO_VECTOR] = ALL_LANES,
    [IR_GET_LANE] = ALL_LANES,
    [IR_SET_LANE] = ALL_LANES,
    [IR_SHUFFLE] = ALL_LANES,
    [IR_LOAD] = GPR_TYPES | FPR_TYPES | ALL_LANES,
    [IR_ATOMIC_SWAP] = GPR_TYPES,
    [IR_ATOMIC_ADD] = GPR_TYPES,
    [IR_COMPARE_SWAP] = GPR_TYPES,
    [IR_THREAD_POINTER] = I32_TYPE,
};

static bool is_shuffle_legal(const struct builtin_target *, const uint8_t[VECTOR_SIZE])
{
    return true;
}

void describe_aarch64(struct builtin_target *target)
{
    for (unsigned opcode = 0; opcode < IR_OPCODE_COUNT; opcode++)
        target->legal_types[opcode] = legal_types[opcode];
    declare_a64_operations(target);
    describe_a64_abi(target);
    target->misaligned_types = legal_types[IR_LOAD];
    target->is_shuffle_legal = is_shuffle_legal;
    target->select_node = select_a64_node;
    target->hooks = &a64_hooks;
    target->instruction_alignment_log2 = 2;
    target->function_alignment_log2 = 4;
    target->max_function_size = 128 << 20;
    target->address_relocation = R_AARCH64_ABS32;
}
