#include "support/llvm/mapping.h"

#include <assert.h>
#include <string.h>

const struct llvm_operation llvm_operations[OPCODE_COUNT] = {
    [OP_add] = {.opcode = LLVMAdd},
    [OP_sub] = {.opcode = LLVMSub},
    [OP_mul] = {.opcode = LLVMMul},
    [OP_udiv] = {.opcode = LLVMUDiv},
    [OP_sdiv] = {.opcode = LLVMSDiv},
    [OP_urem] = {.opcode = LLVMURem},
    [OP_srem] = {.opcode = LLVMSRem},
    [OP_shl] = {.opcode = LLVMShl},
    [OP_lshr] = {.opcode = LLVMLShr},
    [OP_ashr] = {.opcode = LLVMAShr},
    [OP_and] = {.opcode = LLVMAnd},
    [OP_or] = {.opcode = LLVMOr},
    [OP_xor] = {.opcode = LLVMXor},
    [OP_fadd] = {.opcode = LLVMFAdd},
    [OP_fsub] = {.opcode = LLVMFSub},
    [OP_fmul] = {.opcode = LLVMFMul},
    [OP_fdiv] = {.opcode = LLVMFDiv},
    [OP_fneg] = {.opcode = LLVMFNeg},
    [OP_compare] = {.opcode = LLVMICmp},
    [OP_fcompare] = {.opcode = LLVMFCmp},
    [OP_truncate] = {.opcode = LLVMTrunc},
    [OP_zero_extend] = {.opcode = LLVMZExt},
    [OP_sign_extend] = {.opcode = LLVMSExt},
    [OP_fnarrow] = {.opcode = LLVMFPTrunc},
    [OP_fwiden] = {.opcode = LLVMFPExt},
    [OP_to_unsigned] = {.opcode = LLVMFPToUI},
    [OP_to_signed] = {.opcode = LLVMFPToSI},
    [OP_from_unsigned] = {.opcode = LLVMUIToFP},
    [OP_from_signed] = {.opcode = LLVMSIToFP},
    [OP_reinterpret] = {.opcode = LLVMBitCast},
    [OP_from_pointer] = {.opcode = LLVMPtrToInt},
    [OP_to_pointer] = {.opcode = LLVMIntToPtr},
    [OP_select] = {.opcode = LLVMSelect},
    [OP_freeze] = {.opcode = LLVMFreeze},
    [OP_get_lane] = {.opcode = LLVMExtractElement},
    [OP_set_lane] = {.opcode = LLVMInsertElement},
    [OP_return] = {.opcode = LLVMRet},
    [OP_unreachable] = {.opcode = LLVMUnreachable},

    [OP_umin] = {.intrinsic = "llvm.umin"},
    [OP_umax] = {.intrinsic = "llvm.umax"},
    [OP_smin] = {.intrinsic = "llvm.smin"},
    [OP_smax] = {.intrinsic = "llvm.smax"},
    [OP_uadd_saturate] = {.intrinsic = "llvm.uadd.sat"},
    [OP_usub_saturate] = {.intrinsic = "llvm.usub.sat"},
    [OP_sadd_saturate] = {.intrinsic = "llvm.sadd.sat"},
    [OP_ssub_saturate] = {.intrinsic = "llvm.ssub.sat"},
    [OP_abs] = {.intrinsic = "llvm.abs"},
    [OP_leading_zeros] = {.intrinsic = "llvm.ctlz"},
    [OP_trailing_zeros] = {.intrinsic = "llvm.cttz"},
    [OP_count_ones] = {.intrinsic = "llvm.ctpop"},
    [OP_swap_bytes] = {.intrinsic = "llvm.bswap"},
    [OP_reverse_bits] = {.intrinsic = "llvm.bitreverse"},
    [OP_funnel_left] = {.intrinsic = "llvm.fshl"},
    [OP_funnel_right] = {.intrinsic = "llvm.fshr"},
    [OP_fma] = {.intrinsic = "llvm.fma"},
    [OP_fabs] = {.intrinsic = "llvm.fabs"},
    [OP_copy_sign] = {.intrinsic = "llvm.copysign"},
    [OP_sqrt] = {.intrinsic = "llvm.sqrt"},
    [OP_round_down] = {.intrinsic = "llvm.floor"},
    [OP_round_up] = {.intrinsic = "llvm.ceil"},
    [OP_round_to_zero] = {.intrinsic = "llvm.trunc"},
    [OP_round_to_even] = {.intrinsic = "llvm.roundeven"},
    [OP_copy] = {.intrinsic = "llvm.memcpy"},
    [OP_move] = {.intrinsic = "llvm.memmove"},
    [OP_fill] = {.intrinsic = "llvm.memset"},
    [OP_prefetch] = {.intrinsic = "llvm.prefetch"},
    [OP_slot_begin] = {.intrinsic = "llvm.lifetime.start"},
    [OP_slot_end] = {.intrinsic = "llvm.lifetime.end"},
    [OP_save_stack] = {.intrinsic = "llvm.stacksave"},
    [OP_restore_stack] = {.intrinsic = "llvm.stackrestore"},
    [OP_frame_address] = {.intrinsic = "llvm.frameaddress"},
    [OP_return_address] = {.intrinsic = "llvm.returnaddress"},
    [OP_thread_pointer] = {.intrinsic = "llvm.thread.pointer"},
};

const struct llvm_flag llvm_flags[LLVM_FLAG_COUNT] = {
    {FLAG_NO_SIGNED_WRAP, LLVMGetNSW, LLVMSetNSW},
    {FLAG_NO_UNSIGNED_WRAP, LLVMGetNUW, LLVMSetNUW},
    {FLAG_EXACT, LLVMGetExact, LLVMSetExact},
    {FLAG_DISJOINT, LLVMGetIsDisjoint, LLVMSetIsDisjoint},
    {FLAG_NOT_NEGATIVE, LLVMGetNNeg, LLVMSetNNeg},
    {FLAG_VOLATILE, LLVMGetVolatile, LLVMSetVolatile},
};

const struct llvm_attribute llvm_attributes[LLVM_ATTRIBUTE_COUNT] = {
    {FUNCTION_REACHES_NULL, "null_pointer_is_valid"},
    {FUNCTION_NO_RETURN, "noreturn"},
    {FUNCTION_COLD, "cold"},
    {FUNCTION_SMALL, "optsize"},
};

const LLVMIntPredicate llvm_integer_conditions[MAX_VARIANTS] = {
    [IF_EQUAL] = LLVMIntEQ,
    [IF_LESS | IF_GREATER] = LLVMIntNE,
    [IF_LESS] = LLVMIntULT,
    [IF_LESS | IF_EQUAL] = LLVMIntULE,
    [IF_GREATER] = LLVMIntUGT,
    [IF_GREATER | IF_EQUAL] = LLVMIntUGE,
    [AS_SIGNED | IF_LESS] = LLVMIntSLT,
    [AS_SIGNED | IF_LESS | IF_EQUAL] = LLVMIntSLE,
    [AS_SIGNED | IF_GREATER] = LLVMIntSGT,
    [AS_SIGNED | IF_GREATER | IF_EQUAL] = LLVMIntSGE,
};

static_assert((int)LLVMRealOEQ == IF_EQUAL && (int)LLVMRealOGT == IF_GREATER
                  && (int)LLVMRealOLT == IF_LESS && (int)LLVMRealUNO == IF_UNORDERED,
              "LLVM's float predicates are sets of outcomes too, so they need no table");

const LLVMAtomicOrdering llvm_orders[ORDER_SEQUENTIAL + 1] = {
    [ORDER_RELAXED] = LLVMAtomicOrderingMonotonic,
    [ORDER_ACQUIRE] = LLVMAtomicOrderingAcquire,
    [ORDER_RELEASE] = LLVMAtomicOrderingRelease,
    [ORDER_ACQUIRE_RELEASE] = LLVMAtomicOrderingAcquireRelease,
    [ORDER_SEQUENTIAL] = LLVMAtomicOrderingSequentiallyConsistent,
};

const LLVMAtomicRMWBinOp llvm_updates[UPDATE_COUNT] = {
    [UPDATE_SWAP] = LLVMAtomicRMWBinOpXchg, [UPDATE_ADD] = LLVMAtomicRMWBinOpAdd,
    [UPDATE_SUB] = LLVMAtomicRMWBinOpSub,   [UPDATE_AND] = LLVMAtomicRMWBinOpAnd,
    [UPDATE_NAND] = LLVMAtomicRMWBinOpNand, [UPDATE_OR] = LLVMAtomicRMWBinOpOr,
    [UPDATE_XOR] = LLVMAtomicRMWBinOpXor,   [UPDATE_SMAX] = LLVMAtomicRMWBinOpMax,
    [UPDATE_SMIN] = LLVMAtomicRMWBinOpMin,  [UPDATE_UMAX] = LLVMAtomicRMWBinOpUMax,
    [UPDATE_UMIN] = LLVMAtomicRMWBinOpUMin,
};

#define MATH_FLAG_MATCHES(module_flag, llvm_flag) ((module_flag) == (llvm_flag) * FLAG_REASSOCIATE)
static_assert(MATH_FLAG_MATCHES(FLAG_REASSOCIATE, LLVMFastMathAllowReassoc)
                  && MATH_FLAG_MATCHES(FLAG_NO_NAN, LLVMFastMathNoNaNs)
                  && MATH_FLAG_MATCHES(FLAG_NO_INFINITY, LLVMFastMathNoInfs)
                  && MATH_FLAG_MATCHES(FLAG_ANY_ZERO, LLVMFastMathNoSignedZeros)
                  && MATH_FLAG_MATCHES(FLAG_RECIPROCAL, LLVMFastMathAllowReciprocal)
                  && MATH_FLAG_MATCHES(FLAG_CONTRACT, LLVMFastMathAllowContract)
                  && MATH_FLAG_MATCHES(FLAG_APPROXIMATE, LLVMFastMathApproxFunc),
              "a shift converts the fast-math flags");

LLVMFastMathFlags get_llvm_math_flags(enum instruction_flag flags)
{
    return (flags & MATH_FLAGS) / FLAG_REASSOCIATE;
}

enum instruction_flag get_module_math_flags(LLVMFastMathFlags flags)
{
    return flags * FLAG_REASSOCIATE & MATH_FLAGS;
}

unsigned get_llvm_attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}
