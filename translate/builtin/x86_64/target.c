/* The operations that each x86-64 CPU has. */
#include <elf.h>

#include "support/base/containers.h"
#include "translate/builtin/x86_64/select.h"

enum type_mask : uint16_t {
    INTEGER_TYPES = 1 << IR_I32 | 1 << IR_I64,
    ALL_TYPES = (1 << IR_TYPE_COUNT) - (1 << IR_I32),
    VECTOR_TYPES = (1 << IR_TYPE_COUNT) - (1 << IR_I8X16),
};

void describe_x86_64(struct builtin_target *target)
{
    static const enum ir_opcode integer_opcodes[] = {IR_ADD,
                                                     IR_SUB,
                                                     IR_MUL,
                                                     IR_UDIV,
                                                     IR_SDIV,
                                                     IR_UREM,
                                                     IR_SREM,
                                                     IR_AND,
                                                     IR_OR,
                                                     IR_XOR,
                                                     IR_SHL,
                                                     IR_LSHR,
                                                     IR_ASHR,
                                                     IR_ROTATE_RIGHT,
                                                     IR_LEADING_ZEROS,
                                                     IR_TRAILING_ZEROS,
                                                     IR_SWAP_BYTES,
                                                     IR_SIGN_EXTEND_8,
                                                     IR_SIGN_EXTEND_16,
                                                     IR_TRUNCATE,
                                                     IR_ZERO_EXTEND,
                                                     IR_SIGN_EXTEND,
                                                     IR_COMPARE,
                                                     IR_ATOMIC_SWAP,
                                                     IR_ATOMIC_ADD,
                                                     IR_COMPARE_SWAP,
                                                     IR_THREAD_POINTER};
    uint16_t *legal = target->legal_types;
    for (size_t i = 0; i < COUNT_OF(integer_opcodes); i++)
        legal[integer_opcodes[i]] = INTEGER_TYPES;
    legal[IR_UMUL_HIGH] = legal[IR_SMUL_HIGH] = 1 << IR_I64;
    if (has_cpu_feature(target->machine, CPU_X86_POPCNT))
        legal[IR_COUNT_ONES] = INTEGER_TYPES;
    legal[IR_LOAD] = legal[IR_SELECT] = target->misaligned_types = ALL_TYPES;
    legal[IR_TO_VECTOR] = legal[IR_SHUFFLE] = legal[IR_GET_LANE] = legal[IR_SET_LANE] =
        VECTOR_TYPES;
    if (!has_cpu_feature(target->machine, CPU_X86_SSE4_1)) {
        legal[IR_GET_LANE] &= ~(1 << IR_I8X16);
        legal[IR_SET_LANE] = 1 << IR_I16X8 | 1 << IR_F64X2;
    }
    declare_sse_operations(target);
    describe_x86_abi(target);

    target->is_shuffle_legal = is_x86_shuffle_legal;
    target->select_node = select_x86_node;
    target->hooks = &x86_hooks;
    target->function_alignment_log2 = target->loop_alignment_log2 = 4;
    target->address_relocation = R_X86_64_32;
}
