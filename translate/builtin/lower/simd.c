/* Vector instructions that the target's SIMD instructions do, 16 bytes at a time. */
#include "translate/builtin/lower/lowering.h"

/* The operands of one chunk, and those of the whole instruction. */
struct chunk_operation {
    struct ir_function *function;
    const struct instruction_descriptor *descriptor;
    enum ir_type type;
    node_id chunks[3];
    struct lowered_value values[3];
};

static node_id build_if_legal(struct ir_function *function, struct operation operation)
{
    bool is_sign_operation = operation.opcode >= IR_FNEG && operation.opcode <= IR_COPY_SIGN;
    return is_sign_operation || is_legal(function->target, operation.opcode, operation.type)
        ? build_operation(function, operation)
        : NULL_NODE;
}

static node_id build_logic(struct ir_function *function, enum ir_opcode opcode, node_id left,
                           node_id right)
{
    return build_typed_binary(function, opcode, IR_I32X4, left, right);
}

static node_id invert_chunk(struct ir_function *function, node_id chunk)
{
    return build_logic(function, IR_XOR, chunk, make_splat_constant(function, IR_I32X4, -1));
}

static node_id shift_chunk(const struct chunk_operation *chunk, enum ir_opcode opcode,
                           node_id value, int64_t count)
{
    if (!count)
        return value;
    return build_if_legal(
        chunk->function,
        (struct operation){opcode, chunk->type, 0, {value, make_i32(chunk->function, count)}});
}

static node_id lower_shift(const struct chunk_operation *chunk)
{
    enum opcode opcode = chunk->descriptor->opcode;
    bool is_funnel = opcode >= OP_funnel_left;
    struct lowered_value count_value = chunk->values[1 + is_funnel];
    if (count_value.form != FORM_NODE)
        return NULL_NODE;
    unsigned bits = 8 * get_lane_size(chunk->type);
    int64_t count = get_node(chunk->function, count_value.index)->constant & (bits - 1);
    if (!is_funnel)
        return shift_chunk(chunk, get_ir_opcode(opcode), chunk->chunks[0], count);
    if (!count)
        return chunk->chunks[opcode == OP_funnel_right];
    count = opcode == OP_funnel_left ? count : bits - count;
    node_id high = shift_chunk(chunk, IR_SHL, chunk->chunks[0], count);
    node_id low = shift_chunk(chunk, IR_LSHR, chunk->chunks[1], bits - count);
    return high && low ? build_logic(chunk->function, IR_OR, high, low) : NULL_NODE;
}

static node_id lower_integer_comparison(const struct chunk_operation *chunk)
{
    struct ir_function *function = chunk->function;
    enum condition condition = chunk->descriptor->variant, relation = condition & IF_ORDERED;
    bool is_inverted = !is_power_of_two(relation);
    if (is_inverted)
        relation ^= IF_ORDERED;
    node_id left = chunk->chunks[relation == IF_LESS], right = chunk->chunks[relation != IF_LESS];
    if (relation != IF_EQUAL && !(condition & AS_SIGNED)) {
        node_id sign = make_splat_constant(
            function, chunk->type, (int64_t)(UINT64_C(1) << (8 * get_lane_size(chunk->type) - 1)));
        left = build_logic(function, IR_XOR, left, sign);
        right = build_logic(function, IR_XOR, right, sign);
    }
    uint8_t variant = relation == IF_EQUAL ? IF_EQUAL : AS_SIGNED | IF_GREATER;
    node_id mask = build_if_legal(
        function, (struct operation){IR_COMPARE, chunk->type, variant, {left, right}});
    return mask && is_inverted ? invert_chunk(function, mask) : mask;
}

/* Targets have equal, less, and less or equal. */
static node_id lower_float_comparison(const struct chunk_operation *chunk, enum condition condition)
{
    struct ir_function *function = chunk->function;
    if (condition & IF_UNORDERED)
        return invert_chunk(function, lower_float_comparison(chunk, condition ^ IF_ALWAYS));
    if (!condition)
        return make_splat_constant(function, chunk->type, 0);
    if ((condition & IF_NOT_EQUAL) == IF_NOT_EQUAL) {
        node_id greater = lower_float_comparison(chunk, IF_GREATER);
        return build_logic(function, IR_OR, greater,
                           lower_float_comparison(chunk, condition & ~IF_GREATER));
    }
    bool is_swapped = condition & IF_GREATER;
    return build_operation(
        function,
        (struct operation){IR_FCOMPARE,
                           chunk->type,
                           (uint8_t)(is_swapped ? swap_condition(condition) : condition),
                           {chunk->chunks[is_swapped], chunk->chunks[!is_swapped]}});
}

static node_id lower_select(const struct chunk_operation *chunk)
{
    struct ir_function *function = chunk->function;
    const node_id *chunks = chunk->chunks;
    if (chunk->values[0].form == FORM_NODE)
        return build_select(function, chunk->values[0].index, chunks[1], chunks[2]);
    node_id difference = build_logic(function, IR_XOR, chunks[1], chunks[2]);
    return build_logic(function, IR_XOR, build_logic(function, IR_AND, difference, chunks[0]),
                       chunks[2]);
}

static node_id lower_chunk(const struct chunk_operation *chunk)
{
    struct ir_function *function = chunk->function;
    const struct instruction_descriptor *descriptor = chunk->descriptor;
    const node_id *chunks = chunk->chunks;
    struct operation operation = {
        get_ir_opcode(descriptor->opcode), chunk->type, 0, {chunks[0], chunks[1], chunks[2]}};
    switch (descriptor->opcode) {
    case OP_shl:
    case OP_lshr:
    case OP_ashr:
    case OP_funnel_left:
    case OP_funnel_right: return lower_shift(chunk);
    case OP_compare: return lower_integer_comparison(chunk);
    case OP_fcompare: return lower_float_comparison(chunk, descriptor->variant);
    case OP_select: return lower_select(chunk);
    case OP_freeze:
    case OP_sign_extend: return chunks[0]; /* Of a mask. */
    case OP_zero_extend:
        return build_logic(function, IR_AND, chunks[0],
                           make_splat_constant(function, chunk->type, 1));
    case OP_from_signed:
    case OP_to_signed:
        if (get_lane_size(chunk->type) != 4)
            return NULL_NODE;
        operation.opcode = descriptor->opcode == OP_to_signed ? IR_TO_I32 : IR_FROM_I32;
        operation.type = IR_F32X4;
        break;
    default: break;
    }
    return operation.opcode ? build_if_legal(function, operation) : NULL_NODE;
}

static bool accepts_masks(enum opcode opcode)
{
    return (opcode >= OP_and && opcode <= OP_xor) || opcode == OP_freeze || opcode == OP_select
        || opcode == OP_zero_extend || opcode == OP_sign_extend;
}

static bool lower_each_chunk(struct lowering *state, struct lowered_value *result)
{
    const struct builtin_target *target = state->function->target;
    const struct instruction *instruction = state->instruction;
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    struct chunk_operation chunk = {.function = state->function,
                                    .descriptor = descriptor,
                                    .type = get_chunk_type(target, descriptor->type)};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        chunk.values[i] = get_operand_value(state, i);
    if (!chunk.type && chunk.values[0].form == FORM_MASKS && descriptor->type.scalar == SCALAR_I1)
        chunk.type = chunk.values[0].chunk_type;
    if (!chunk.type)
        return false;

    bool is_mask[3] = {};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        struct type type = get_operand_type(state->module, instruction, i);
        struct lowered_value value = chunk.values[i];
        is_mask[i] = type.scalar == SCALAR_I1;
        unsigned size = is_mask[i] ? get_lane_size(value.chunk_type) : get_scalar_size(type.scalar);
        if ((is_mask[i] && !accepts_masks(descriptor->opcode))
            || (size != get_lane_size(chunk.type) && !(is_mask[i] && value.form == FORM_NODE)))
            return false;
    }
    node_id chunks[MAX_CHUNKS];
    unsigned count = get_chunk_count(descriptor->type, chunk.type);
    for (unsigned index = 0; index < count; index++) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            struct lowered_value value = chunk.values[i];
            chunk.chunks[i] = is_mask[i] && value.form == FORM_NODE
                ? make_splat_constant(state->function, chunk.type,
                                      is_constant_equal(state->function, value.index, 1) ? -1 : 0)
                : get_chunk(state, value, chunk.type, index);
        }
        if (!(chunks[index] = lower_chunk(&chunk)))
            return false;
    }
    bool is_boolean = get_result_type(instruction).scalar == SCALAR_I1;
    *result =
        make_parts_value(state, is_boolean ? FORM_MASKS : FORM_CHUNKS, chunk.type, chunks, count);
    return true;
}

static bool lower_reinterpret(struct lowering *state, struct lowered_value *result)
{
    struct ir_function *function = state->function;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    struct lowered_value value = get_operand_value(state, 0);
    enum ir_type chunk_type = get_chunk_type(function->target, descriptor->type);
    if (value.form == FORM_CHUNKS && chunk_type) {
        *result = (struct lowered_value){FORM_CHUNKS, chunk_type, value.index};
        return true;
    }
    if (value.form != FORM_MASKS || descriptor->type.lanes || descriptor->type.scalar > SCALAR_I32
        || !is_legal(function->target, IR_SIGN_BITS, value.chunk_type))
        return false;
    node_id bits = make_i32(function, 0);
    for (unsigned i = 0; i < get_chunk_count(descriptor->second, value.chunk_type); i++) {
        node_id part =
            build_unary(function, IR_SIGN_BITS, value.chunk_type, state->parts[value.index + i]);
        part = build_immediate(function, IR_SHL, part,
                               i * VECTOR_SIZE / get_lane_size(value.chunk_type));
        bits = build_binary(function, IR_OR, bits, part);
    }
    *result = make_node_value(bits);
    return true;
}

bool lower_with_simd(struct lowering *state, struct lowered_value *result)
{
    enum opcode opcode = state->instruction->descriptor.opcode;
    if (opcode == OP_reinterpret)
        return lower_reinterpret(state, result);
    return (opcode < OP_vector && lower_each_chunk(state, result))
        || lower_with_shuffles(state, result);
}
