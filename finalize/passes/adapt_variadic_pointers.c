/* On native CPUs a variadic call is much like a plain one, so programs call `open` through a plain
 * pointer and plain functions through a variadic one. After expand-varargs the two differ. So the
 * address of a variadic function becomes that of a plain adapter, and a call that could need more
 * than that passes on compares its target with the adapters and then calls directly.
 * Needs:   a closed world.
 * Ensures: variadic functions are only called directly. */
#include "finalize/ir/calls.h"

struct adapter {
    LLVMValueRef variadic, plain;
};

struct type_map {
    LLVMTypeRef key;
    LLVMValueRef value;
};

struct state {
    struct adapter *adapters;
    struct type_map *dispatchers; /* By the type of the plain call that each stands for. */
};

/* In a pexe a pointer may be passed for an i32, so an adapter passes on words without knowing what
 * they are, and nearly all calls stay as they are. Elsewhere that would hide pointers. */
static unsigned adapted_words(const struct pexe_context *ctx)
{
    return is_portable_module(ctx) ? 10 : 0;
}

static LLVMValueRef add_adapter(struct pexe_context *ctx, LLVMValueRef variadic)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(variadic), *parameters = parameter_types(type);
    for (unsigned i = 0; i < adapted_words(ctx); i++)
        arrput(parameters, word_type(ctx));
    char *name = format_string("%s.plain", get_value_name(variadic));
    LLVMValueRef plain = begin_helper(ctx, name,
                                      LLVMFunctionType(LLVMGetReturnType(type), parameters,
                                                       (unsigned)arrlenu(parameters), false));
    free(name);
    arrfree(parameters);
    LLVMSetAlignment(plain, LLVMGetAlignment(variadic));
    copy_attributes(plain, LLVMAttributeReturnIndex, variadic, LLVMAttributeReturnIndex);

    LLVMReplaceAllUsesWith(variadic, plain);
    LLVMValueRef *direct_calls = calls_of(plain);
    for (size_t i = 0; i < arrlenu(direct_calls); i++)
        LLVMSetOperand(direct_calls[i], (unsigned)LLVMGetNumOperands(direct_calls[i]) - 1,
                       variadic);
    arrfree(direct_calls);

    LLVMValueRef *arguments = parameters_of(plain);
    LLVMValueRef call = build_call(ctx, variadic, arguments, (unsigned)arrlenu(arguments));
    add_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "noinline");
    build_return(ctx, call);
    arrfree(arguments);
    return plain;
}

static void add_adapters(struct pexe_context *ctx)
{
    struct state *state = ctx->state = allocate(1, sizeof *state);
    FOR_EACH_FUNCTION (function, ctx->module)
        if (!LLVMIsDeclaration(function) && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function))
            && is_address_taken(function))
            arrput(state->adapters, ((struct adapter){.variadic = function}));
    for (size_t i = 0; i < arrlenu(state->adapters); i++)
        state->adapters[i].plain = add_adapter(ctx, state->adapters[i].variadic);
}

static bool is_word(const struct pexe_context *ctx, LLVMTypeRef type)
{
    return is_kind(type, LLVMPointerTypeKind)
        || (is_kind(type, LLVMIntegerTypeKind)
            && size_of(ctx, type) <= size_of(ctx, word_type(ctx)));
}

static bool is_alike(const struct pexe_context *ctx, LLVMTypeRef first, LLVMTypeRef second)
{
    return first == second
        || (is_word(ctx, first) && is_word(ctx, second)
            && holds_pointer(first) == holds_pointer(second));
}

/* Would the adapter lose or misplace some argument of a call of this type, which fits it? */
static bool needs_direct_call(const struct pexe_context *ctx, const struct adapter *adapter,
                              LLVMTypeRef type)
{
    LLVMTypeRef *given = parameter_types(type);
    size_t fixed = LLVMCountParams(adapter->variadic);
    LLVMTypeRef expected = LLVMGetReturnType(type);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(adapter->variadic));
    bool fits = arrlenu(given) >= fixed
        && (is_alike(ctx, expected, result) || is_kind(expected, LLVMVoidTypeKind)
            || is_kind(result, LLVMVoidTypeKind));
    bool is_beyond = arrlenu(given) > fixed + adapted_words(ctx);
    for (unsigned i = 0; fits && i < arrlenu(given); i++) {
        LLVMTypeRef wanted = i < fixed ? LLVMTypeOf(LLVMGetParam(adapter->variadic, i)) : nullptr;
        if (wanted)
            fits = is_alike(ctx, given[i], wanted);
        else
            is_beyond |= !is_word(ctx, given[i]);
    }
    arrfree(given);
    return fits && is_beyond;
}

static LLVMValueRef build_variadic_call(struct pexe_context *ctx, LLVMValueRef variadic,
                                        const LLVMValueRef *given, unsigned count)
{
    LLVMValueRef *arguments = nullptr;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef model = i < LLVMCountParams(variadic) ? LLVMGetParam(variadic, i) : given[i];
        arrput(arguments, build_coerced(ctx, given[i], LLVMTypeOf(model), true));
    }
    LLVMValueRef call = build_call(ctx, variadic, arguments, count);
    arrfree(arguments);
    return call;
}

/* It takes the arguments of a plain call of this type, then the target. */
static LLVMValueRef define_dispatcher(struct pexe_context *ctx, LLVMTypeRef type,
                                      const struct adapter *adapters)
{
    LLVMTypeRef *parameters = parameter_types(type);
    unsigned count = (unsigned)arrlenu(parameters);
    arrput(parameters, pointer_type(ctx));
    LLVMValueRef dispatcher = begin_helper(
        ctx, "dispatch", LLVMFunctionType(LLVMGetReturnType(type), parameters, count + 1, false));
    arrfree(parameters);

    LLVMValueRef *arguments = parameters_of(dispatcher), target = arguments[count];
    for (size_t i = 0; i < arrlenu(adapters); i++) {
        LLVMBasicBlockRef found = add_block(ctx, dispatcher), other = add_block(ctx, dispatcher);
        LLVMBuildCondBr(ctx->builder, build_compare(ctx, LLVMIntEQ, target, adapters[i].plain),
                        found, other);
        position_at_end(ctx, found);
        LLVMValueRef call = build_variadic_call(ctx, adapters[i].variadic, arguments, count);
        LLVMTypeRef result = LLVMGetReturnType(type);
        LLVMBuildRet(ctx->builder,
                     is_kind(result, LLVMVoidTypeKind) ? nullptr
                                                       : build_coerced(ctx, call, result, true));
        position_at_end(ctx, other);
    }
    build_return(ctx, LLVMBuildCall2(ctx->builder, type, target, arguments, count, ""));
    arrfree(arguments);
    return dispatcher;
}

/* null if the adapters serve every call of this type. */
static LLVMValueRef find_dispatcher(struct pexe_context *ctx, LLVMTypeRef type)
{
    struct state *state = ctx->state;
    if (hmgeti(state->dispatchers, type) < 0) {
        struct adapter *needy = nullptr;
        for (size_t i = 0; i < arrlenu(state->adapters); i++)
            if (needs_direct_call(ctx, &state->adapters[i], type))
                arrput(needy, state->adapters[i]);
        LLVMValueRef dispatcher = needy ? define_dispatcher(ctx, type, needy) : nullptr;
        hmput(state->dispatchers, type, dispatcher);
        arrfree(needy);
    }
    return hmget(state->dispatchers, type);
}

static void adapt_call(struct pexe_context *ctx, LLVMValueRef call)
{
    LLVMTypeRef declared = LLVMGetCalledFunctionType(call), *types = nullptr;
    LLVMValueRef *arguments = arguments_of(call), callee = LLVMGetCalledValue(call);
    for (size_t i = 0; i < arrlenu(arguments); i++)
        arrput(types, LLVMTypeOf(arguments[i]));
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, (unsigned)arrlenu(types), false);
    LLVMValueRef dispatcher = find_dispatcher(ctx, type);
    if (dispatcher) {
        arrput(arguments, callee);
        callee = dispatcher;
        type = LLVMGlobalGetValueType(dispatcher);
    }
    if (type != declared) {
        position_before(ctx, call);
        replace_instruction(call, build_call_like(ctx, call, type, callee, arguments, nullptr));
    }
    arrfree(arguments);
    arrfree(types);
}

static void adapt_calls(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (is_indirect_call(instruction) && !is_must_tail_call(instruction))
            adapt_call(ctx, instruction);
}

static void release(struct pexe_context *ctx)
{
    struct state *state = ctx->state;
    arrfree(state->adapters);
    hmfree(state->dispatchers);
    free(state);
}

const struct pexe_pass adapt_variadic_pointers_pass = {
    .name = "adapt-variadic-pointers",
    .description = "Let pointers to variadic and to plain functions be mixed up, as on native CPUs",
    .initialise = add_adapters,
    .run_on_function = adapt_calls,
    .finish = release,
};
