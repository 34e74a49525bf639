/* The operations that MIPS32r2 has, with and without an FPU. */
#include <elf.h>

#include "support/base/containers.h"
#include "translate/builtin/mips32/emit.h"
#include "translate/builtin/mips32/select.h"

void describe_mips32(struct builtin_target *target)
{
    static const enum ir_opcode integer_opcodes[] = {
        IR_ADD,          IR_SUB,           IR_MUL,        IR_UMUL_HIGH,     IR_SMUL_HIGH,
        IR_UDIV,         IR_SDIV,          IR_UREM,       IR_SREM,          IR_AND,
        IR_OR,           IR_XOR,           IR_SHL,        IR_LSHR,          IR_ASHR,
        IR_ROTATE_RIGHT, IR_LEADING_ZEROS, IR_SWAP_BYTES, IR_SIGN_EXTEND_8, IR_SIGN_EXTEND_16,
        IR_COMPARE,      IR_SELECT,        IR_LOAD,       IR_ATOMIC_SWAP,   IR_ATOMIC_ADD,
        IR_COMPARE_SWAP, IR_THREAD_POINTER};
    /* neg.fmt and abs.fmt are arithmetic on an FPU with legacy NaNs, so they are not used. */
    static const enum ir_opcode float_opcodes[] = {
        IR_FADD,   IR_FSUB,   IR_FMUL,     IR_FDIV,    IR_SQRT,      IR_FCOMPARE, IR_FNARROW,
        IR_FWIDEN, IR_TO_I32, IR_FROM_I32, IR_TO_BITS, IR_FROM_BITS, IR_SELECT,   IR_LOAD};
    target->has_soft_float = !has_cpu_feature(target->machine, CPU_MIPS_FPU);
    for (size_t i = 0; i < COUNT_OF(integer_opcodes); i++)
        target->legal_types[integer_opcodes[i]] = 1 << IR_I32;
    for (size_t i = 0; !target->has_soft_float && i < COUNT_OF(float_opcodes); i++)
        target->legal_types[float_opcodes[i]] |= 1 << IR_F32 | 1 << IR_F64;
    target->misaligned_types = 1 << IR_I32;
    describe_mips_abi(target);

    target->select_node = select_mips_node;
    target->hooks = &mips_hooks;
    target->instruction_alignment_log2 = target->function_alignment_log2 = 2;
    target->address_relocation = R_MIPS_32;
}
