/* The operations that each ARMv7 CPU has. Vectors are scalarized, since NEON is optional. */
#include <elf.h>

#include "support/base/containers.h"
#include "translate/builtin/armv7/emit.h"
#include "translate/builtin/armv7/select.h"

enum type_mask : uint16_t {
    WORD_TYPE = 1 << IR_I32,
    INTEGER_TYPES = WORD_TYPE | 1 << IR_I64,
    FLOAT_TYPES = 1 << IR_F32 | 1 << IR_F64,
};

static void declare_vfp_operations(struct builtin_target *target)
{
    static const enum ir_opcode opcodes[] = {
        IR_FADD,     IR_FSUB,    IR_FMUL,      IR_FDIV,     IR_FNEG,   IR_FABS,
        IR_SQRT,     IR_FNARROW, IR_FWIDEN,    IR_TO_I32,   IR_TO_U32, IR_FROM_I32,
        IR_FROM_U32, IR_TO_BITS, IR_FROM_BITS, IR_FCOMPARE, IR_SELECT, IR_LOAD};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        target->legal_types[opcodes[i]] |= FLOAT_TYPES;
    if (has_cpu_feature(target->machine, CPU_ARM_VFP4))
        target->legal_types[IR_FMA] = FLOAT_TYPES;
}

void describe_armv7(struct builtin_target *target)
{
    static const enum ir_opcode word_opcodes[] = {IR_MUL,
                                                  IR_UMUL_HIGH,
                                                  IR_SMUL_HIGH,
                                                  IR_AND,
                                                  IR_OR,
                                                  IR_XOR,
                                                  IR_SHL,
                                                  IR_LSHR,
                                                  IR_ASHR,
                                                  IR_ROTATE_RIGHT,
                                                  IR_SADD_SATURATE,
                                                  IR_SSUB_SATURATE,
                                                  IR_LEADING_ZEROS,
                                                  IR_SWAP_BYTES,
                                                  IR_REVERSE_BITS,
                                                  IR_SIGN_EXTEND_8,
                                                  IR_SIGN_EXTEND_16,
                                                  IR_SELECT,
                                                  IR_LOAD,
                                                  IR_ATOMIC_ADD,
                                                  IR_THREAD_POINTER};
    uint16_t *legal = target->legal_types;
    for (size_t i = 0; i < COUNT_OF(word_opcodes); i++)
        legal[word_opcodes[i]] = WORD_TYPE;
    legal[IR_ADD] = legal[IR_SUB] = legal[IR_COMPARE] = legal[IR_ATOMIC_SWAP] =
        legal[IR_COMPARE_SWAP] = INTEGER_TYPES;
    if (has_cpu_feature(target->machine, CPU_ARM_DIVISION))
        legal[IR_UDIV] = legal[IR_SDIV] = WORD_TYPE;
    target->has_soft_float = !has_cpu_feature(target->machine, CPU_ARM_VFP);
    if (!target->has_soft_float)
        declare_vfp_operations(target);
    target->misaligned_types = WORD_TYPE;
    describe_arm_abi(target);

    target->select_node = select_arm_node;
    target->hooks = &arm_hooks;
    target->instruction_alignment_log2 = target->function_alignment_log2 = 2;
    target->address_relocation = R_ARM_ABS32;
}
