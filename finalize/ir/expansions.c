#include "finalize/ir/expansions.h"

#include <string.h>

bool expand_by_table(struct pexe_context *ctx, const struct expansion *table, LLVMValueRef call)
{
    const char *name = intrinsic_name(call);
    while (table->intrinsic && strcmp(table->intrinsic, name) != 0)
        table++;
    if (!table->intrinsic)
        return false;
    LLVMValueRef *arguments = arguments_of(call);
    position_before(ctx, call);
    LLVMValueRef result = table->expand(ctx, call, arguments);
    arrfree(arguments);
    if (result)
        replace_call(ctx, call, result);
    return result != nullptr;
}

bool expand_intrinsic(struct pexe_context *ctx, LLVMValueRef call)
{
    return expand_by_table(ctx, integer_expansions, call)
        || expand_by_table(ctx, real_expansions, call)
        || expand_by_table(ctx, reduction_expansions, call);
}

bool is_machine_width(unsigned bits, unsigned limit)
{
    return bits == 1 || (bits >= 8 && bits <= limit && (bits & (bits - 1)) == 0);
}

/* Which types complete the intrinsic's name: r is the result's, a digit that argument's. */
static const char *overloaded_types(const char *intrinsic)
{
    static const struct {
        const char *types, *intrinsics;
    } groups[] = {
        {"r",
         "abs smin smax umin umax ctlz cttz ctpop bswap bitreverse fshl fshr sadd.sat uadd.sat"
         " ssub.sat usub.sat sshl.sat ushl.sat fabs copysign sqrt floor ceil trunc round"
         " roundeven rint nearbyint fma fmuladd minnum maxnum minimum maximum minimumnum"
         " maximumnum canonicalize sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2"
         " exp10 log log2 log10 pow"},
        {"r0", "scmp ucmp fptosi.sat fptoui.sat lround llround lrint llrint"},
        {"r1", "powi ldexp ptrmask"},
        {"0", "is.fpclass"},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (is_listed(groups[i].intrinsics, intrinsic))
            return groups[i].types;
    return nullptr;
}

bool is_lanewise_intrinsic(const char *name)
{
    return overloaded_types(name) != nullptr;
}

LLVMValueRef build_lanewise(struct pexe_context *ctx, const char *name, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[2];
    size_t type_count = 0;
    for (const char *code = overloaded_types(name); *code; code++)
        types[type_count++] = *code == 'r' ? result : LLVMTypeOf(arguments[*code - '0']);
    return build_call(ctx, declare_intrinsic(ctx, name, types, type_count), arguments, count);
}

LLVMValueRef build_masked_pointer(struct pexe_context *ctx, LLVMValueRef pointer, LLVMValueRef mask)
{
    LLVMValueRef address = LLVMBuildPtrToInt(ctx->builder, pointer, LLVMTypeOf(mask), "");
    LLVMValueRef lost = build_binary(ctx, LLVMAnd, address, LLVMBuildNot(ctx->builder, mask, ""));
    LLVMValueRef offset = LLVMBuildNeg(ctx->builder, lost, "");
    return LLVMBuildGEP2(ctx->builder, integer_type(ctx, 8), pointer, &offset, 1, "");
}
