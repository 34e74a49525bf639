/* Vector instructions, lane by lane where the target's SIMD instructions cannot do them. */
#include "translate/builtin/lower/lowering.h"

static struct lowered_value lower_each_lane(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct instruction *instruction = state->instruction;
    struct type result_type = get_result_type(instruction), types[3];
    struct lowered_value values[3];
    node_id lanes[3] = {};
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        types[i] = get_operand_type(state->module, instruction, i);
        values[i] = get_operand_value(state, i);
    }
    struct vector_builder builder;
    begin_vector(state, &builder, result_type);
    if (!builder.buffer) {
        for (uint32_t lane = 0; lane < result_type.lanes; lane++) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                lanes[i] = get_lane(state, values[i], types[i], lane);
            append_lane(state, &builder,
                        lower_scalar_operation(function, &instruction->descriptor, lanes));
        }
        return finish_vector(state, &builder);
    }

    struct counted_loop loop = begin_counted_loop(function);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        lanes[i] = values[i].index;
        if (values[i].form == FORM_MEMORY)
            lanes[i] = load_scalar(function, types[i].scalar,
                                   get_lane_access(function, get_buffer_access(function, lanes[i]),
                                                   types[i].scalar, loop.index));
    }
    node_id result = lower_scalar_operation(function, &instruction->descriptor, lanes);
    build_store(function, result, get_scalar_size(result_type.scalar),
                get_lane_access(function, get_buffer_access(function, builder.buffer),
                                result_type.scalar, loop.index));
    end_counted_loop(function, loop, result_type.lanes);
    return finish_vector(state, &builder);
}

/* A lane out of range gives poison, so any lane will do, but nothing outside the buffer. */
static struct memory_access get_clamped_lane(struct ir_function *function, uint32_t buffer,
                                             struct type type, node_id lane)
{
    lane = build_immediate(function, is_power_of_two(type.lanes) ? IR_AND : IR_UMIN, lane,
                           type.lanes - 1);
    return get_lane_access(function, get_buffer_access(function, buffer), type.scalar, lane);
}

static uint32_t copy_to_buffer(struct lowering *state, struct lowered_value vector,
                               struct type type)
{
    uint32_t buffer = allocate_buffer(state, type);
    store_vector(state, vector, type, get_buffer_access(state->function, buffer));
    return buffer;
}

static node_id lower_get_lane(struct lowering *state, struct type type)
{
    struct ir_function *function = state->function;
    struct lowered_value vector = get_operand_value(state, 0);
    node_id lane = get_scalar_operand(state, 1);
    int64_t constant;
    if (get_constant(function, lane, &constant) || vector.form == FORM_NODE)
        return get_lane(state, vector, type, (uint32_t)constant % type.lanes);
    bool is_copied = vector.form != FORM_MEMORY;
    uint32_t buffer = is_copied ? copy_to_buffer(state, vector, type) : vector.index;
    node_id result =
        load_scalar(function, type.scalar, get_clamped_lane(function, buffer, type, lane));
    if (is_copied)
        release_buffer(state, buffer);
    return result;
}

static struct lowered_value set_constant_lane(struct lowering *state, struct lowered_value vector,
                                              struct type type, node_id value, uint32_t lane)
{
    enum ir_type chunk_type = get_chunk_type(state->function->target, type);
    if (!chunk_type) {
        struct vector_builder builder;
        begin_vector(state, &builder, type);
        for (uint32_t i = 0; i < type.lanes; i++)
            append_lane(state, &builder, i == lane ? value : get_lane(state, vector, type, i));
        return finish_vector(state, &builder);
    }
    node_id chunks[MAX_CHUNKS];
    unsigned count = get_chunk_count(type, chunk_type), lanes_per_chunk = type.lanes / count;
    for (unsigned i = 0; i < count; i++)
        chunks[i] = get_chunk(state, vector, chunk_type, i);
    node_id *chunk = &chunks[lane / lanes_per_chunk];
    *chunk = build_operation(
        state->function,
        (struct operation){
            IR_SET_LANE, chunk_type, (uint8_t)(lane % lanes_per_chunk), {*chunk, value}});
    return make_parts_value(state, FORM_CHUNKS, chunk_type, chunks, count);
}

static struct lowered_value lower_set_lane(struct lowering *state, struct type type)
{
    struct ir_function *function = state->function;
    struct lowered_value vector = get_operand_value(state, 0);
    node_id value = get_scalar_operand(state, 1), lane = get_scalar_operand(state, 2);
    int64_t constant;
    if (type.lanes <= MAX_UNROLLED_LANES && get_constant(function, lane, &constant))
        return set_constant_lane(state, vector, type, value, (uint32_t)constant % type.lanes);
    uint32_t buffer = copy_to_buffer(state, vector, type);
    build_store(function, value, get_scalar_size(type.scalar),
                get_clamped_lane(function, buffer, type, lane));
    if (type.lanes > MAX_UNROLLED_LANES)
        return (struct lowered_value){.form = FORM_MEMORY, .index = buffer};
    vector = load_vector(state, type, get_buffer_access(function, buffer));
    release_buffer(state, buffer);
    return vector;
}

static struct lowered_value lower_shuffle(struct lowering *state)
{
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    const struct operand *choices = get_operands(state->body, state->instruction) + 2;
    struct lowered_value first = get_operand_value(state, 0), second = get_operand_value(state, 1);
    struct type source = descriptor->second;
    struct vector_builder builder;
    begin_vector(state, &builder, descriptor->type);
    for (uint32_t i = 0; i < descriptor->type.lanes; i++) {
        uint32_t lane = choices[i].kind == OPERAND_CONSTANT ? (uint32_t)choices[i].addend : 0;
        append_lane(state, &builder,
                    lane < source.lanes ? get_lane(state, first, source, lane)
                                        : get_lane(state, second, source, lane - source.lanes));
    }
    return finish_vector(state, &builder);
}

static enum scalar get_integer_scalar(enum scalar scalar)
{
    return scalar == SCALAR_F32 ? SCALAR_I32 : scalar == SCALAR_F64 ? SCALAR_I64 : scalar;
}

static node_id convert_scalar(struct ir_function *function, enum opcode opcode, enum scalar to,
                              enum scalar from, node_id value)
{
    struct instruction_descriptor descriptor = {
        .opcode = opcode, .type = make_scalar_type(to), .second = make_scalar_type(from)};
    return to == from ? value : lower_scalar_operation(function, &descriptor, (node_id[3]){value});
}

/* One lane of type `to` from the bits of `vector`. Either width divides the other. */
static node_id regroup_bits(struct lowering *state, struct lowered_value vector, struct type from,
                            enum scalar to, uint32_t first_bit)
{
    struct ir_function *function = state->function;
    enum scalar source = get_integer_scalar(from.scalar), target = get_integer_scalar(to);
    unsigned from_bits = get_scalar_bits(source), to_bits = get_scalar_bits(target);
    node_id result = make_constant(function, get_scalar_type(target), 0);
    for (unsigned bit = 0; bit < to_bits; bit += from_bits) {
        node_id part = convert_scalar(function, OP_reinterpret, source, from.scalar,
                                      get_lane(state, vector, from, (first_bit + bit) / from_bits));
        part = build_immediate(function, IR_LSHR, part, first_bit % from_bits);
        part = convert_scalar(function, to_bits < from_bits ? OP_truncate : OP_zero_extend, target,
                              source, part);
        result =
            build_binary(function, IR_OR, result, build_immediate(function, IR_SHL, part, bit));
    }
    return convert_scalar(function, OP_reinterpret, to, target, result);
}

static struct lowered_value lower_reinterpret(struct lowering *state)
{
    struct type to = state->instruction->descriptor.type;
    struct type from = state->instruction->descriptor.second;
    struct lowered_value vector = get_operand_value(state, 0);
    if (!to.lanes)
        return make_node_value(regroup_bits(state, vector, from, to.scalar, 0));
    if (vector.form == FORM_MEMORY && (to.scalar == SCALAR_I1) == (from.scalar == SCALAR_I1))
        return load_vector(state, to, get_buffer_access(state->function, vector.index));
    struct vector_builder builder;
    begin_vector(state, &builder, to);
    for (uint32_t i = 0; i < to.lanes; i++)
        append_lane(state, &builder,
                    regroup_bits(state, vector, from, to.scalar, i * get_scalar_bits(to.scalar)));
    return finish_vector(state, &builder);
}

struct lowered_value lower_vector_instruction(struct lowering *state)
{
    struct type type = state->instruction->descriptor.type;
    struct lowered_value result;
    if (has_simd(state->function->target) && lower_with_simd(state, &result))
        return result;
    switch (state->instruction->descriptor.opcode) {
    case OP_vector: {
        struct vector_builder builder;
        begin_vector(state, &builder, type);
        for (uint32_t i = 0; i < type.lanes; i++)
            append_lane(state, &builder, get_scalar_operand(state, i));
        return finish_vector(state, &builder);
    }
    case OP_get_lane: return make_node_value(lower_get_lane(state, type));
    case OP_set_lane: return lower_set_lane(state, type);
    case OP_shuffle: return lower_shuffle(state);
    case OP_reinterpret: return lower_reinterpret(state);
    default: return lower_each_lane(state);
    }
}
