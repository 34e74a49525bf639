/* Parameters, arguments and results, as translate/common/convention.h classifies them. */
#include "support/base/containers.h"
#include "translate/llvm/lower/lowering.h"

constexpr unsigned BUFFER_ALIGNMENT = 8;

static struct parameter_classifier make_classifier(const struct lowering *unit)
{
    return (struct parameter_classifier){.has_simd_arguments =
                                             unit->machine->target->has_simd_arguments};
}

bool is_result_indirect(const struct lowering *unit, struct type result)
{
    return classify_result(result, unit->machine->target->has_simd_arguments) == PASS_INDIRECT;
}

LLVMTypeRef lower_result_type(const struct lowering *unit, struct type result, bool has_unwind_flag)
{
    if (is_result_indirect(unit, result))
        result = make_scalar_type(SCALAR_VOID);
    LLVMTypeRef fields[] = {unit->scalars[SCALAR_I1], lower_type(unit, result)};
    return has_unwind_flag
        ? LLVMStructTypeInContext(unit->context, fields, result.scalar ? 2 : 1, false)
        : fields[1];
}

LLVMTypeRef *lower_parameter_types(const struct lowering *unit, const struct signature *signature,
                                   unsigned **first_indices)
{
    LLVMTypeRef *types = nullptr;
    if (is_result_indirect(unit, signature->result))
        arrput(types, unit->scalars[SCALAR_PTR]);
    struct parameter_classifier classifier = make_classifier(unit);
    for (size_t i = 0; i < arrlenu(signature->parameters); i++) {
        struct type type = signature->parameters[i];
        arrput(*first_indices, (unsigned)arrlenu(types));
        switch (classify_parameter(&classifier, type)) {
        case PASS_DIRECT: arrput(types, lower_type(unit, type)); break;
        case PASS_INDIRECT: arrput(types, unit->scalars[SCALAR_PTR]); break;
        case PASS_LANES:
            for (unsigned lane = 0; lane < type.lanes; lane++)
                arrput(types, lower_type(unit, get_lane_argument_type(type)));
        }
    }
    return types;
}

static struct type get_memory_type(struct type vector)
{
    if (vector.scalar == SCALAR_I1)
        vector.scalar = SCALAR_I8;
    return vector;
}

static unsigned get_lane_size(struct type vector)
{
    return get_scalar_bits(get_memory_type(vector).scalar) / 8;
}

LLVMValueRef load_vector(const struct lowering *unit, LLVMValueRef buffer, struct type type)
{
    LLVMValueRef load =
        LLVMBuildLoad2(unit->builder, lower_type(unit, get_memory_type(type)), buffer, "");
    LLVMSetAlignment(load, get_lane_size(type));
    return LLVMBuildTrunc(unit->builder, load, lower_type(unit, type), "");
}

void store_vector(const struct lowering *unit, LLVMValueRef buffer, LLVMValueRef value,
                  struct type type)
{
    value = LLVMBuildZExt(unit->builder, value, lower_type(unit, get_memory_type(type)), "");
    LLVMSetAlignment(LLVMBuildStore(unit->builder, value, buffer), get_lane_size(type));
}

static LLVMValueRef receive_lanes(const struct function_lowering *state, unsigned first_index,
                                  struct type type)
{
    const struct lowering *unit = state->unit;
    LLVMValueRef vector = LLVMGetPoison(lower_type(unit, type));
    for (unsigned lane = 0; lane < type.lanes; lane++) {
        LLVMValueRef value =
            LLVMBuildTruncOrBitCast(unit->builder, LLVMGetParam(state->output, first_index + lane),
                                    unit->scalars[type.scalar], "");
        vector = LLVMBuildInsertElement(unit->builder, vector, value,
                                        lower_integer(unit, SCALAR_I32, lane), "");
    }
    return vector;
}

void receive_parameters(struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    const struct signature *signature = get_signature(unit->module, state->function);
    struct parameter_classifier classifier = make_classifier(unit);
    unsigned index = is_result_indirect(unit, signature->result);
    for (size_t i = 0; i < arrlenu(signature->parameters); i++) {
        struct type type = signature->parameters[i];
        enum passing_mode mode = classify_parameter(&classifier, type);
        LLVMValueRef value = LLVMGetParam(state->output, index);
        if (mode != PASS_DIRECT)
            value = mode == PASS_LANES ? receive_lanes(state, index, type)
                                       : load_vector(unit, value, type);
        if (mode == PASS_INDIRECT)
            hmput(state->parameter_buffers, value, LLVMGetParam(state->output, index));
        arrput(state->values, value);
        index += mode == PASS_LANES ? type.lanes : 1;
    }
}

/* The calls of a function share one slot, which grows to the size that the largest needs.
 * `used_size` counts the bytes that the current call has taken. */
static LLVMValueRef allocate_buffer(struct function_lowering *state, struct type type,
                                    uint64_t *used_size)
{
    const struct lowering *unit = state->unit;
    LLVMValueRef offset = lower_integer(unit, SCALAR_I32, *used_size);
    *used_size += (type.lanes * get_lane_size(type) + BUFFER_ALIGNMENT - 1) & -BUFFER_ALIGNMENT;
    if (!state->call_buffer)
        state->call_buffer = build_slot(state, unit->scalars[SCALAR_I8], BUFFER_ALIGNMENT);
    if (*used_size > LLVMConstIntGetZExtValue(LLVMGetOperand(state->call_buffer, 0)))
        LLVMSetOperand(state->call_buffer, 0, lower_integer(unit, SCALAR_I32, *used_size));
    return LLVMBuildGEP2(unit->builder, unit->scalars[SCALAR_I8], state->call_buffer, &offset, 1,
                         "");
}

static void pass_lanes(const struct lowering *unit, LLVMValueRef vector, struct type type,
                       LLVMValueRef **arguments)
{
    LLVMTypeRef argument_type = lower_type(unit, get_lane_argument_type(type));
    for (unsigned lane = 0; lane < type.lanes; lane++) {
        LLVMValueRef value = LLVMBuildExtractElement(unit->builder, vector,
                                                     lower_integer(unit, SCALAR_I32, lane), "");
        arrput(*arguments, LLVMBuildZExtOrBitCast(unit->builder, value, argument_type, ""));
    }
}

/* Storing a large vector takes LLVM time for every lane, so a value that is already in a buffer is
 * copied from there. `copies` maps the values that the current call has stored to their buffers. */
static void fill_buffer(struct function_lowering *state, LLVMValueRef buffer, LLVMValueRef value,
                        struct type type, struct vector_buffer **copies)
{
    const struct lowering *unit = state->unit;
    LLVMValueRef source = hmget(state->parameter_buffers, value);
    if (source == buffer || LLVMIsUndef(value))
        return;
    /* A guaranteed tail call may already have overwritten that buffer. */
    if (!source || state->instruction->descriptor.flags & FLAG_MUST_TAIL)
        source = hmget(*copies, value);
    if (source) {
        LLVMBuildMemCpy(
            unit->builder, buffer, get_lane_size(type), source, get_lane_size(type),
            lower_integer(unit, SCALAR_I32, (uint64_t)type.lanes * get_lane_size(type)));
    } else {
        store_vector(unit, buffer, value, type);
        hmput(*copies, value, buffer);
    }
}

struct call_arguments pass_arguments(struct function_lowering *state, const LLVMValueRef *operands)
{
    const struct lowering *unit = state->unit;
    const struct signature *signature = get_called_signature(unit->module, state->instruction);
    struct parameter_classifier classifier = make_classifier(unit);
    LLVMValueRef *arguments = nullptr;
    struct vector_buffer *copies = nullptr;
    uint64_t buffer_size = 0;
    if (is_result_indirect(unit, signature->result))
        arrput(arguments, allocate_buffer(state, signature->result, &buffer_size));
    for (size_t i = 0; i < arrlenu(signature->parameters); i++) {
        struct type type = signature->parameters[i];
        switch (classify_parameter(&classifier, type)) {
        case PASS_DIRECT: arrput(arguments, operands[i]); break;
        case PASS_LANES: pass_lanes(unit, operands[i], type, &arguments); break;
        case PASS_INDIRECT: {
            /* A guaranteed tail call has its caller's signature, and reuses its buffers. */
            LLVMValueRef buffer = state->instruction->descriptor.flags & FLAG_MUST_TAIL
                ? LLVMGetParam(state->output, (unsigned)arrlenu(arguments))
                : allocate_buffer(state, type, &buffer_size);
            fill_buffer(state, buffer, operands[i], type, &copies);
            arrput(arguments, buffer);
        }
        }
    }
    hmfree(copies);
    return (struct call_arguments){arguments, .uses_frame = buffer_size > 0};
}
