/* A caller stores its variadic arguments in a buffer on its stack, and passes the buffer as one
 * more argument. clang has already expanded most uses of va_arg for the module's triple, so the
 * buffer is laid out as that triple's stack arguments are.
 * Needs:   mend-calls.
 * Ensures: no variadic definitions or calls of them, no va_arg, va_start, va_copy or va_end.
 * Leaves:  direct calls of declared functions, which were compiled for the native convention. */
#include <string.h>

#include "finalize/ir/expansions.h"

/* libc's syscall, open, fcntl and others read this many words, whatever they were given. */
enum { READABLE_WORDS = 6 };

struct convention {
    const char *triple_prefix;
    unsigned largest_alignment, largest_vector_alignment;
    bool passes_large_by_pointer; /* Those of more than two words. */
    /* Where va_list is a struct: its size, the place of its pointer to the stack arguments, and
     * two counters with the values that say that no register is left. */
    unsigned list_size, pointer_offset, counters_offset, spent_counters[2];
};

static const struct convention conventions[] = {
    {"le32", 8, 8, true, 0, 0, 0, {0}},
    {"riscv", 16, 16, true, 0, 0, 0, {0}},
    {"x86_64", 64, 64, false, 24, 8, 0, {48, 176}},
    {"aarch64", 16, 16, false, 32, 0, 24, {0, 0}},
    {"i386", 4, 64, false, 0, 0, 0, {0}},
    {"i586", 4, 64, false, 0, 0, 0, {0}},
    {"i686", 4, 64, false, 0, 0, 0, {0}},
    {"arm", 8, 8, false, 0, 0, 0, {0}},
    {"thumb", 8, 8, false, 0, 0, 0, {0}},
    {"mips", 8, 8, false, 0, 0, 0, {0}},
    {"", 16, 16, false, 0, 0, 0, {0}},
};

static const struct convention *convention_of(const struct pexe_context *ctx)
{
    const struct convention *convention = conventions;
    while (!has_prefix(LLVMGetTarget(ctx->module), convention->triple_prefix))
        convention++;
    return convention;
}

struct slot {
    uint64_t size;
    unsigned alignment;
    bool is_by_pointer;
};

static struct slot slot_for(const struct pexe_context *ctx, LLVMTypeRef type, unsigned alignment)
{
    const struct convention *convention = convention_of(ctx);
    unsigned word = LLVMPointerSize(ctx->layout);
    if (convention->passes_large_by_pointer && size_of(ctx, type) > 2 * (uint64_t)word)
        return (struct slot){word, word, true};
    if (!alignment)
        alignment = LLVMABIAlignmentOfType(ctx->layout, type);
    bool is_long_vector = is_kind(type, LLVMVectorTypeKind) && size_of(ctx, type) >= 16;
    unsigned largest =
        is_long_vector ? convention->largest_vector_alignment : convention->largest_alignment;
    if (alignment > largest)
        alignment = largest;
    return (struct slot){round_up(size_of(ctx, type), word), alignment > word ? alignment : word,
                         false};
}

/* The calls of one function share a buffer, since each fills it just before it calls. */
struct buffer {
    struct place place;
    uint64_t size;
    unsigned alignment;
};

static void store_argument(struct pexe_context *ctx, LLVMValueRef call, unsigned number,
                           struct buffer *buffer, uint64_t *offset)
{
    LLVMValueRef value = LLVMGetOperand(call, number);
    LLVMAttributeRef by_value = find_attribute(call, PARAMETER(number), "byval");
    LLVMAttributeRef aligned =
        by_value ? find_attribute(call, PARAMETER(number), "align") : nullptr;
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(value);
    struct slot slot =
        slot_for(ctx, type, aligned ? (unsigned)LLVMGetEnumAttributeValue(aligned) : 0);
    if (buffer->alignment < slot.alignment)
        buffer->alignment = slot.alignment;
    *offset = round_up(*offset, slot.alignment);
    struct place place =
        build_offset(ctx, (struct place){buffer->place.address, slot.alignment, false}, *offset);
    *offset += slot.size;

    if (slot.is_by_pointer) {
        struct place copy = build_local(ctx, type, 16);
        build_store(ctx, copy.address, place);
        place = copy;
    }
    if (by_value)
        build_copy(ctx, place, (struct place){value, 1, false}, size_of(ctx, type));
    else if (is_kind(type, LLVMIntegerTypeKind) && lane_bits(ctx, type) < 32)
        build_store(ctx,
                    build_resize(ctx, value, integer_type(ctx, 32),
                                 find_attribute(call, PARAMETER(number), "signext")),
                    place);
    else
        build_store(ctx, value, place);
}

static LLVMValueRef fill_buffer(struct pexe_context *ctx, LLVMValueRef call, unsigned fixed,
                                struct buffer *buffer)
{
    if (!buffer->place.address)
        buffer->place = build_local(ctx, integer_type(ctx, 8), 1);
    uint64_t offset = 0;
    for (unsigned i = fixed; i < LLVMGetNumArgOperands(call); i++)
        store_argument(ctx, call, i, buffer, &offset);
    if (buffer->size < offset)
        buffer->size = offset;
    return buffer->place.address;
}

static LLVMTypeRef type_with_buffer(const struct pexe_context *ctx, LLVMTypeRef variadic)
{
    LLVMTypeRef *parameters = parameter_types(variadic);
    arrput(parameters, pointer_type(ctx));
    LLVMTypeRef type = LLVMFunctionType(LLVMGetReturnType(variadic), parameters,
                                        (unsigned)arrlenu(parameters), false);
    arrfree(parameters);
    return type;
}

static void expand_call(struct pexe_context *ctx, LLVMValueRef call, struct buffer *buffer)
{
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    unsigned fixed = LLVMCountParamTypes(type);
    LLVMValueRef *arguments = nullptr;
    int *origins = nullptr;
    for (unsigned i = 0; i < fixed; i++) {
        arrput(arguments, LLVMGetOperand(call, i));
        arrput(origins, (int)i);
    }
    position_before(ctx, call);
    /* A musttail call passes on its caller's own variadic arguments. */
    arrput(arguments,
           is_must_tail_call(call) ? LLVMGetLastParam(get_parent_function(call))
                                   : fill_buffer(ctx, call, fixed, buffer));
    arrput(origins, NO_ORIGIN);
    LLVMValueRef expanded = build_call_like(ctx, call, type_with_buffer(ctx, type),
                                            LLVMGetCalledValue(call), arguments, origins);
    note_stack_argument(expanded);
    replace_instruction(call, expanded);
    arrfree(arguments);
    arrfree(origins);
}

static struct place list_field(struct pexe_context *ctx, LLVMValueRef list, unsigned offset)
{
    return build_offset(ctx, (struct place){list, 4, false}, offset);
}

static void expand_va_start(struct pexe_context *ctx, LLVMValueRef list, LLVMValueRef buffer)
{
    const struct convention *convention = convention_of(ctx);
    build_store(ctx, buffer, list_field(ctx, list, convention->pointer_offset));
    for (unsigned i = 0; convention->list_size && i < COUNT_OF(convention->spent_counters); i++)
        build_store(ctx, constant_i32(ctx, convention->spent_counters[i]),
                    list_field(ctx, list, convention->counters_offset + 4 * i));
}

static void expand_va_copy(struct pexe_context *ctx, struct place to, struct place from)
{
    if (convention_of(ctx)->list_size)
        build_copy(ctx, to, from, convention_of(ctx)->list_size);
    else
        build_store(ctx, build_load(ctx, pointer_type(ctx), from), to);
}

static LLVMValueRef expand_va_arg(struct pexe_context *ctx, LLVMValueRef list, LLVMTypeRef type)
{
    struct slot slot = slot_for(ctx, type, 0);
    struct place cursor = list_field(ctx, list, convention_of(ctx)->pointer_offset);
    struct place place = {build_load(ctx, pointer_type(ctx), cursor), slot.alignment, false};
    if (slot.alignment > LLVMPointerSize(ctx->layout)) {
        LLVMValueRef above = build_offset(ctx, place, slot.alignment - 1).address;
        LLVMValueRef mask = constant(word_type(ctx), -(int64_t)slot.alignment);
        place.address = build_lanewise(ctx, "ptrmask", pointer_type(ctx), VALUES(above, mask));
    }
    build_store(ctx, build_offset(ctx, place, slot.size).address, cursor);
    if (slot.is_by_pointer)
        place.address = build_load(ctx, pointer_type(ctx), place);
    return build_load(ctx, type, place);
}

static void expand_list_operation(struct pexe_context *ctx, LLVMValueRef instruction)
{
    const char *name = intrinsic_name(instruction);
    if (!LLVMIsAVAArgInst(instruction) && !has_prefix(name, "va_"))
        return;
    position_before(ctx, instruction);
    LLVMValueRef list = LLVMGetOperand(instruction, 0), result = nullptr;
    if (LLVMIsAVAArgInst(instruction))
        result = expand_va_arg(ctx, list, LLVMTypeOf(instruction));
    else if (strcmp(name, "va_start") == 0)
        expand_va_start(ctx, list, LLVMGetLastParam(get_parent_function(instruction)));
    else if (strcmp(name, "va_copy") == 0)
        expand_va_copy(ctx, list_field(ctx, list, 0),
                       list_field(ctx, LLVMGetOperand(instruction, 1), 0));
    replace_instruction(instruction, result);
}

static void expand_in_function(struct pexe_context *ctx, LLVMValueRef function)
{
    unsigned word = LLVMPointerSize(ctx->layout);
    struct buffer buffer = {.size = READABLE_WORDS * (uint64_t)word, .alignment = word};
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (!is_call(instruction) || !LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(instruction)))
            expand_list_operation(ctx, instruction);
        else if (!is_external_call(instruction))
            expand_call(ctx, instruction, &buffer);
    }
    if (buffer.place.address) {
        position_at_entry(ctx, function);
        LLVMTypeRef bytes = LLVMArrayType2(integer_type(ctx, 8), buffer.size);
        replace_instruction(buffer.place.address,
                            build_local(ctx, bytes, buffer.alignment).address);
    }
}

/* Once the function is inlined, the optimiser can see that an argument was never passed. It must
 * take that for some value, not for undefined behaviour. */
static void tolerate_missing_arguments(struct pexe_context *ctx, LLVMValueRef function)
{
    unsigned noundef = LLVMGetMDKindIDInContext(ctx->llvm, "noundef", strlen("noundef"));
    FOR_EACH_INSTRUCTION (load, function) {
        if (!LLVMIsALoadInst(load) || LLVMIsAAllocaInst(LLVMGetOperand(load, 0))
            || LLVMIsConstant(LLVMGetOperand(load, 0)))
            continue;
        LLVMSetMetadata(load, noundef, nullptr);
        position_after(ctx, load);
        LLVMValueRef frozen = LLVMBuildFreeze(ctx->builder, load, "");
        LLVMReplaceAllUsesWith(load, frozen);
        LLVMSetOperand(frozen, 0, load);
    }
}

static void add_buffer_parameters(struct pexe_context *ctx)
{
    FOR_EACH_FUNCTION (old, ctx->module) {
        LLVMTypeRef type = LLVMGlobalGetValueType(old);
        if (!LLVMIsFunctionVarArg(type))
            continue;
        if (LLVMIsDeclaration(old)) {
            require_only_direct_calls(ctx, old);
            continue;
        }
        LLVMValueRef function = retype_function(ctx, old, type_with_buffer(ctx, type), nullptr);
        note_stack_argument(function);
        note_variadic_buffer(function, LLVMCountParams(old));
        for (unsigned i = 0; i < LLVMCountParams(old); i++)
            replace_parameter(LLVMGetParam(old, i), LLVMGetParam(function, i));
        LLVMDeleteFunction(old);
        tolerate_missing_arguments(ctx, function);
    }
}

const struct pexe_pass expand_varargs_pass = {
    .name = "expand-varargs",
    .description = "Pass variadic arguments in a buffer on the caller's stack",
    .prerequisites = PREREQUISITES("mend-calls"),
    .initialise = add_buffer_parameters,
    .run_on_function = expand_in_function,
    .finish = delete_unused_intrinsics,
};
