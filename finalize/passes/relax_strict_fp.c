/* `#pragma STDC FENV_ACCESS` and -frounding-math turn arithmetic into constrained intrinsics. The
 * portable machine has one rounding mode and no exception flags, so they are the plain operations.
 * Needs:   nothing.
 * Ensures: no llvm.experimental.constrained.* and no `strictfp`. */
#include <string.h>

#include "finalize/ir/expansions.h"

#define PREFIX "experimental.constrained."

static LLVMRealPredicate predicate_named(LLVMValueRef name)
{
    static const char order[] = "    oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";
    unsigned length;
    const char *text = LLVMGetMDString(name, &length);
    return (LLVMRealPredicate)(((const char *)memmem(order, sizeof order, text, length) - order)
                               / 4);
}

static LLVMValueRef build_plain(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef *x)
{
    static const char *const opcodes[] = {
        [LLVMFAdd] = "fadd",     [LLVMFSub] = "fsub",       [LLVMFMul] = "fmul",
        [LLVMFDiv] = "fdiv",     [LLVMFRem] = "frem",       [LLVMFPToUI] = "fptoui",
        [LLVMFPToSI] = "fptosi", [LLVMUIToFP] = "uitofp",   [LLVMSIToFP] = "sitofp",
        [LLVMFPExt] = "fpext",   [LLVMFPTrunc] = "fptrunc",
    };
    const char *name = intrinsic_name(call) + strlen(PREFIX);
    if (has_prefix(name, "fcmp"))
        return build_real_compare(ctx, predicate_named(x[2]), x[0], x[1]);
    unsigned count = 0;
    while (!is_kind(LLVMTypeOf(x[count]), LLVMMetadataTypeKind))
        count++;
    for (LLVMOpcode opcode = LLVMFAdd; opcode < COUNT_OF(opcodes); opcode++)
        if (opcodes[opcode] && strcmp(opcodes[opcode], name) == 0)
            return count == 1 ? LLVMBuildCast(ctx->builder, opcode, x[0], LLVMTypeOf(call), "")
                              : LLVMBuildBinOp(ctx->builder, opcode, x[0], x[1], "");
    return build_lanewise(ctx, name, LLVMTypeOf(call), x, count);
}

static void relax_strict_fp(struct pexe_context *ctx, LLVMValueRef function)
{
    if (!find_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "strictfp"))
        return;
    remove_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "strictfp");
    FOR_EACH_INSTRUCTION (call, function) {
        if (is_call(call))
            remove_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "strictfp");
        if (!has_prefix(intrinsic_name(call), PREFIX))
            continue;
        LLVMValueRef *arguments = arguments_of(call);
        position_before(ctx, call);
        replace_instruction(call, build_plain(ctx, call, arguments));
        arrfree(arguments);
    }
}

const struct pexe_pass relax_strict_fp_pass = {
    .name = "relax-strict-fp",
    .description = "Turn constrained floating-point intrinsics into the plain operations",
    .run_on_function = relax_strict_fp,
    .finish = delete_unused_intrinsics,
};
