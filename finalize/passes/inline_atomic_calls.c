/* clang calls a library for the atomic operations that its 32-bit CPU lacks. The format has them
 * all up to 8 bytes, so make instructions of those calls, where the optimiser understands them.
 * Needs:   nothing.
 * Ensures: no calls of __atomic_*_N up to N = 8, or of the generic functions with the size 8. */
#include <string.h>

#include "finalize/ir/calls.h"

struct atomic_call {
    LLVMValueRef call;
    LLVMTypeRef type;
    struct place place;
    bool is_generic; /* The size comes first, and values are passed and returned in memory. */
};

/* Numbered from the object's address, which is 0. */
static LLVMValueRef argument(const struct atomic_call *atomic, unsigned number)
{
    return LLVMGetOperand(atomic->call, number + atomic->is_generic);
}

static struct place place_in(const struct atomic_call *atomic, unsigned number)
{
    return (struct place){argument(atomic, number), 1, false};
}

static LLVMValueRef build_value(struct pexe_context *ctx, const struct atomic_call *atomic,
                                unsigned number)
{
    return atomic->is_generic ? build_load(ctx, atomic->type, place_in(atomic, number))
                              : argument(atomic, number);
}

static LLVMValueRef deliver(struct pexe_context *ctx, const struct atomic_call *atomic,
                            unsigned number, LLVMValueRef result)
{
    return atomic->is_generic ? build_store(ctx, result, place_in(atomic, number)) : result;
}

/* The last argument, if it is a constant that suits the operation; else the strongest order. */
static LLVMAtomicOrdering order_of(const struct atomic_call *atomic, bool reads, bool writes)
{
    LLVMValueRef order = LLVMGetOperand(atomic->call, LLVMGetNumArgOperands(atomic->call) - 1);
    int64_t number = LLVMIsAConstantInt(order) ? LLVMConstIntGetSExtValue(order) : -1;
    if (number == __ATOMIC_RELAXED)
        return LLVMAtomicOrderingMonotonic;
    if (reads && (number == __ATOMIC_CONSUME || number == __ATOMIC_ACQUIRE))
        return LLVMAtomicOrderingAcquire;
    if (writes && number == __ATOMIC_RELEASE)
        return LLVMAtomicOrderingRelease;
    return LLVMAtomicOrderingSequentiallyConsistent;
}

static LLVMValueRef build_compare_exchange(struct pexe_context *ctx,
                                           const struct atomic_call *atomic)
{
    const LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMValueRef expected = build_load(ctx, atomic->type, place_in(atomic, 1));
    LLVMValueRef pair = LLVMBuildAtomicCmpXchg(ctx->builder, atomic->place.address, expected,
                                               build_value(ctx, atomic, 2), order, order, false);
    LLVMValueRef succeeded = build_extract(ctx, pair, 1);
    /* After a success, another thread may already own the expected value's memory. */
    struct place result = place_in(atomic, 1);
    result.address =
        build_select(ctx, succeeded, build_local(ctx, atomic->type, 1).address, result.address);
    build_store(ctx, build_extract(ctx, pair, 0), result);
    return build_resize(ctx, succeeded, LLVMTypeOf(atomic->call), false);
}

/* null if the operation is unknown. */
static LLVMValueRef build_operation(struct pexe_context *ctx, const struct atomic_call *atomic,
                                    const char *name)
{
    static const char *const updates[] = {
        [LLVMAtomicRMWBinOpXchg] = "exchange",   [LLVMAtomicRMWBinOpAdd] = "fetch_add",
        [LLVMAtomicRMWBinOpSub] = "fetch_sub",   [LLVMAtomicRMWBinOpAnd] = "fetch_and",
        [LLVMAtomicRMWBinOpNand] = "fetch_nand", [LLVMAtomicRMWBinOpOr] = "fetch_or",
        [LLVMAtomicRMWBinOpXor] = "fetch_xor",
    };
    if (strcmp(name, "load") == 0) {
        LLVMValueRef load = build_load(ctx, atomic->type, atomic->place);
        LLVMSetOrdering(load, order_of(atomic, true, false));
        return deliver(ctx, atomic, 1, load);
    }
    if (strcmp(name, "store") == 0) {
        LLVMValueRef store = build_store(ctx, build_value(ctx, atomic, 1), atomic->place);
        LLVMSetOrdering(store, order_of(atomic, false, true));
        return store;
    }
    if (strcmp(name, "compare_exchange") == 0)
        return build_compare_exchange(ctx, atomic);
    for (size_t i = 0; i < COUNT_OF(updates); i++)
        if (strcmp(name, updates[i]) == 0)
            return deliver(ctx, atomic, 2,
                           LLVMBuildAtomicRMW(ctx->builder, (LLVMAtomicRMWBinOp)i,
                                              atomic->place.address, build_value(ctx, atomic, 1),
                                              order_of(atomic, true, true), false));
    return nullptr;
}

/* Cuts the size off the name. Zero if the call has to stay. clang calls a generic function with a
 * size under 8 only for a misaligned object. */
static unsigned take_size(LLVMValueRef call, char *name, bool *is_generic)
{
    char *last = strrchr(name, '_');
    *is_generic = !last || strlen(last) != 2 || !strchr("1248", last[1]);
    if (!*is_generic) {
        *last = 0;
        return (unsigned)(last[1] - '0');
    }
    LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 0));
    bool is_ours = find_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "nobuiltin");
    return size && !is_ours && LLVMConstIntGetZExtValue(size) == 8 ? 8 : 0;
}

static void inline_atomic_calls(struct pexe_context *ctx, LLVMValueRef function)
{
    static const char prefix[] = "__atomic_";
    FOR_EACH_INSTRUCTION (call, function) {
        LLVMValueRef callee = called_function(call);
        if (!callee || !has_prefix(get_value_name(callee), prefix)
            || LLVMGetNumArgOperands(call) < 2)
            continue;
        char *name = format_string("%s", get_value_name(callee) + strlen(prefix));
        struct atomic_call atomic = {.call = call};
        unsigned size = take_size(call, name, &atomic.is_generic);
        if (size) {
            atomic.type = integer_type(ctx, 8 * size);
            atomic.place = (struct place){argument(&atomic, 0), size, false};
            position_before(ctx, call);
            LLVMValueRef result = build_operation(ctx, &atomic, name);
            if (result)
                replace_call(ctx, call, result);
        }
        free(name);
    }
}

const struct pexe_pass inline_atomic_calls_pass = {
    .name = "inline-atomic-calls",
    .description = "Turn calls of __atomic_ functions of up to 8 bytes into instructions",
    .run_on_function = inline_atomic_calls,
};
