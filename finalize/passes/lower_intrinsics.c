/* Replace the intrinsics that simple IR lacks with ordinary code, and drop those that only spoke
 * to the optimiser.
 * Needs:   nothing.
 * Ensures: memcpy, memmove and memset have lengths as wide as a pointer.
 * Leaves:  the intrinsics of simple IR and those that other passes lower. */
#include <string.h>

#include "finalize/ir/expansions.h"

static const char simple_intrinsics[] = "smin smax umin umax abs ctlz cttz ctpop bswap bitreverse "
                                        "fshl fshr sadd.sat uadd.sat ssub.sat usub.sat";

static LLVMValueRef lower_to_zero(struct pexe_context *ctx, LLVMValueRef call,
                                  const LLVMValueRef *x)
{
    (void)ctx, (void)x;
    return is_kind(LLVMTypeOf(call), LLVMVoidTypeKind) ? call : LLVMConstNull(LLVMTypeOf(call));
}

static LLVMValueRef lower_to_one(struct pexe_context *ctx, LLVMValueRef call, const LLVMValueRef *x)
{
    (void)ctx, (void)x;
    return constant(LLVMTypeOf(call), 1);
}

static LLVMValueRef lower_to_argument(struct pexe_context *ctx, LLVMValueRef call,
                                      const LLVMValueRef *x)
{
    (void)ctx, (void)call;
    return x[0];
}

static LLVMValueRef lower_objectsize(struct pexe_context *ctx, LLVMValueRef call,
                                     const LLVMValueRef *x)
{
    (void)ctx;
    bool wants_greatest = LLVMIsNull(x[1]);
    return constant(LLVMTypeOf(call), wants_greatest ? -1 : 0);
}

static LLVMValueRef lower_trap(struct pexe_context *ctx, LLVMValueRef call, const LLVMValueRef *x)
{
    (void)x;
    if (!is_portable_module(ctx))
        return nullptr;
    return build_named_call(ctx, "__pexe_trap", LLVMTypeOf(call), nullptr, 0);
}

/* Only the function's own frame can be found on every CPU. */
static LLVMValueRef lower_frame_query(struct pexe_context *ctx, LLVMValueRef call,
                                      const LLVMValueRef *x)
{
    return LLVMIsNull(x[0]) ? nullptr : lower_to_zero(ctx, call, x);
}

/* After a tail call, the address would be in the caller's caller. */
static LLVMValueRef lower_return_address(struct pexe_context *ctx, LLVMValueRef call,
                                         const LLVMValueRef *x)
{
    LLVMValueRef function = get_parent_function(call);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && called_function(user) == function && !is_must_tail_call(user))
            LLVMSetTailCallKind(user, LLVMTailCallKindNoTail);
    }
    return lower_frame_query(ctx, call, x);
}

static LLVMValueRef lower_frame_top(struct pexe_context *ctx, LLVMValueRef call,
                                    const LLVMValueRef *x)
{
    (void)x;
    return build_intrinsic(ctx, "frameaddress", LLVMTypeOf(call), VALUES(constant_i32(ctx, 0)));
}

static LLVMValueRef lower_stack_address(struct pexe_context *ctx, LLVMValueRef call,
                                        const LLVMValueRef *x)
{
    (void)x;
    return build_intrinsic(ctx, "stacksave", LLVMTypeOf(call), nullptr, 0);
}

/* Only a pexe needs this, and it shows the pointer as an integer. */
static LLVMValueRef lower_ptrmask(struct pexe_context *ctx, LLVMValueRef call,
                                  const LLVMValueRef *x)
{
    (void)call;
    return is_portable_module(ctx) ? build_masked_pointer(ctx, x[0], x[1]) : nullptr;
}

static LLVMValueRef lower_block_operation(struct pexe_context *ctx, LLVMValueRef call,
                                          const LLVMValueRef *x)
{
    const char *name = intrinsic_name(call);
    if (!strchr(name, '.') && LLVMTypeOf(x[2]) == word_type(ctx))
        return nullptr;
    bool is_set = has_prefix(name, "memset");
    LLVMTypeRef types[] = {LLVMTypeOf(x[0]), is_set ? word_type(ctx) : LLVMTypeOf(x[1]),
                           word_type(ctx)};
    char *plain = format_string("%.*s", (int)strcspn(name, "."), name);
    LLVMValueRef callee = declare_intrinsic(ctx, plain, types, is_set ? 2 : 3);
    free(plain);
    LLVMValueRef *arguments = arguments_of(call);
    arguments[2] = build_resize(ctx, x[2], word_type(ctx), false);
    LLVMValueRef lowered =
        build_call_like(ctx, call, LLVMGlobalGetValueType(callee), callee, arguments, nullptr);
    arrfree(arguments);
    return lowered;
}

static const struct expansion lowerings[] = {
    {"assume", lower_to_zero},
    {"experimental.noalias.scope.decl", lower_to_zero},
    {"sideeffect", lower_to_zero},
    {"donothing", lower_to_zero},
    {"fake.use", lower_to_zero},
    {"pseudoprobe", lower_to_zero},
    {"invariant.start", lower_to_zero},
    {"invariant.end", lower_to_zero},
    {"var.annotation", lower_to_zero},
    {"eh.unwind.init", lower_to_zero},
    {"clear_cache", lower_to_zero},
    {"is.constant", lower_to_zero},
    {"readcyclecounter", lower_to_zero},
    {"readsteadycounter", lower_to_zero},
    {"set.rounding", lower_to_zero},
    {"get.rounding", lower_to_one}, /* To nearest. */
    {"allow.ubsan.check", lower_to_one},
    {"allow.runtime.check", lower_to_one},
    {"expect", lower_to_argument},
    {"expect.with.probability", lower_to_argument},
    {"annotation", lower_to_argument},
    {"ptr.annotation", lower_to_argument},
    {"arithmetic.fence", lower_to_argument},
    {"launder.invariant.group", lower_to_argument},
    {"strip.invariant.group", lower_to_argument},
    {"objectsize", lower_objectsize},
    {"trap", lower_trap},
    {"debugtrap", lower_trap},
    {"ubsantrap", lower_trap},
    {"frameaddress", lower_frame_query},
    {"returnaddress", lower_return_address},
    {"eh.dwarf.cfa", lower_frame_top},
    {"stackaddress", lower_stack_address},
    {"ptrmask", lower_ptrmask},
    {"memcpy", lower_block_operation},
    {"memmove", lower_block_operation},
    {"memset", lower_block_operation},
    {"memcpy.inline", lower_block_operation},
    {"memset.inline", lower_block_operation},
    {nullptr, nullptr},
};

static bool is_masked_access(LLVMValueRef instruction)
{
    return has_prefix(intrinsic_name(instruction), "masked.");
}

static bool lower_calls(struct pexe_context *ctx, LLVMValueRef function)
{
    bool has_changed = false;
    FOR_EACH_INSTRUCTION (call, function)
        if (*intrinsic_name(call) && !is_listed(simple_intrinsics, intrinsic_name(call)))
            has_changed |= expand_by_table(ctx, lowerings, call) || expand_intrinsic(ctx, call);
    return has_changed;
}

static void lower_intrinsics(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef *masked = find_instructions(function, is_masked_access);
    if (masked)
        run_llvm_passes_on(function, "scalarize-masked-mem-intrin");
    arrfree(masked);
    while (lower_calls(ctx, function))
        continue;
}

const struct pexe_pass lower_intrinsics_pass = {
    .name = "lower-intrinsics",
    .description = "Replace the intrinsics that simple IR lacks with ordinary code",
    .run_on_function = lower_intrinsics,
    .finish = delete_unused_intrinsics,
};
