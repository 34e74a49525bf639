/* The forms of a vector value, and conversions between them, lanes and memory. */
#include "support/base/containers.h"
#include "translate/builtin/lower/lowering.h"

uint32_t get_vector_size(struct type type)
{
    return type.lanes * get_scalar_size(type.scalar);
}

enum ir_type get_chunk_type(const struct builtin_target *target, struct type type)
{
    uint32_t size = get_vector_size(type);
    if (!has_simd(target) || type.scalar == SCALAR_I1 || !size || size % VECTOR_SIZE
        || size > MAX_CHUNKS * VECTOR_SIZE)
        return IR_VOID;
    return IR_I8X16 + (type.scalar - SCALAR_I8);
}

enum value_form get_vector_form(const struct builtin_target *target, struct type type)
{
    if (type.lanes > MAX_UNROLLED_LANES)
        return FORM_MEMORY;
    return get_chunk_type(target, type) ? FORM_CHUNKS : FORM_LANES;
}

unsigned get_chunk_count(struct type type, enum ir_type chunk_type)
{
    return type.lanes * get_lane_size(chunk_type) / VECTOR_SIZE;
}

struct lowered_value make_parts_value(struct lowering *state, enum value_form form,
                                      enum ir_type chunk_type, const node_id *parts, size_t count)
{
    struct lowered_value value = {form, chunk_type, (uint32_t)arrlenu(state->parts)};
    memcpy(arraddnptr(state->parts, count), parts, count * sizeof *parts);
    return value;
}

static node_id extract_lane(struct ir_function *function, node_id chunk, enum ir_type type,
                            unsigned lane)
{
    const struct ir_node *node = get_node(function, chunk);
    if (node->opcode != IR_CONSTANT)
        return build_operation(function,
                               (struct operation){IR_GET_LANE, type, (uint8_t)lane, {chunk}});
    uint64_t bits = 0;
    for (unsigned i = get_lane_size(type); i-- > 0;)
        bits = bits << 8 | node->bytes[lane * get_lane_size(type) + i];
    return make_constant(function, get_lane_type(type), (int64_t)bits);
}

node_id get_lane(struct lowering *state, struct lowered_value vector, struct type type,
                 uint32_t lane)
{
    struct ir_function *function = state->function;
    if (vector.form == FORM_NODE)
        return vector.index;
    if (vector.form == FORM_LANES)
        return state->parts[vector.index + lane];
    if (vector.form == FORM_MEMORY)
        return load_scalar(function, type.scalar,
                           advance_access(get_buffer_access(function, vector.index),
                                          lane * get_scalar_size(type.scalar)));
    uint32_t offset = lane * get_lane_size(vector.chunk_type);
    node_id chunk = state->parts[vector.index + offset / VECTOR_SIZE];
    enum ir_type read_type = vector.form == FORM_MASKS ? IR_I8X16 : vector.chunk_type;
    node_id value =
        extract_lane(function, chunk, read_type, offset % VECTOR_SIZE / get_lane_size(read_type));
    return vector.form == FORM_MASKS ? extend_bits(function, value, 1, false) : value;
}

node_id get_chunk(struct lowering *state, struct lowered_value vector, enum ir_type chunk_type,
                  uint32_t index)
{
    if (vector.form != FORM_NODE)
        return state->parts[vector.index + index];
    return make_splat_constant(state->function, chunk_type,
                               get_node(state->function, vector.index)->constant);
}

static node_id build_splat(struct ir_function *function, enum ir_type type, node_id lane)
{
    uint8_t indices[VECTOR_SIZE];
    for (unsigned i = 0; i < VECTOR_SIZE; i++)
        indices[i] = (uint8_t)(i % get_lane_size(type));
    node_id vector = build_unary(function, IR_TO_VECTOR, type, lane);
    return build_shuffle(function, vector, vector, indices);
}

static node_id build_chunk(struct ir_function *function, enum ir_type type, const node_id *lanes)
{
    unsigned size = get_lane_size(type), count = VECTOR_SIZE / size;
    uint8_t bytes[VECTOR_SIZE] = {};
    bool has_constants = false, is_splat = true;
    for (unsigned i = 0; i < count; i++) {
        int64_t bits;
        is_splat &= lanes[i] == lanes[0];
        if (!get_constant(function, lanes[i], &bits))
            continue;
        has_constants = true;
        for (unsigned j = 0; j < size; j++)
            bytes[i * size + j] = (uint8_t)((uint64_t)bits >> 8 * j);
    }
    node_id chunk = is_splat && !has_constants ? build_splat(function, type, lanes[0]) : NULL_NODE;
    if (chunk)
        return chunk;
    chunk = has_constants ? make_vector_constant(function, bytes)
                          : build_unary(function, IR_TO_VECTOR, type, lanes[0]);
    for (unsigned i = !has_constants; i < count; i++)
        if (get_node(function, lanes[i])->opcode != IR_CONSTANT)
            chunk = build_operation(
                function, (struct operation){IR_SET_LANE, type, (uint8_t)i, {chunk, lanes[i]}});
    return chunk;
}

void begin_vector(struct lowering *state, struct vector_builder *builder, struct type type)
{
    builder->type = type;
    builder->lane_count = 0;
    builder->buffer = type.lanes > MAX_UNROLLED_LANES ? allocate_buffer(state, type) : 0;
}

void append_lane(struct lowering *state, struct vector_builder *builder, node_id lane)
{
    unsigned size = get_scalar_size(builder->type.scalar);
    if (builder->buffer)
        build_store(state->function, lane, size,
                    advance_access(get_buffer_access(state->function, builder->buffer),
                                   builder->lane_count * size));
    else
        builder->lanes[builder->lane_count] = lane;
    builder->lane_count++;
}

struct lowered_value finish_vector(struct lowering *state, struct vector_builder *builder)
{
    if (builder->buffer)
        return (struct lowered_value){.form = FORM_MEMORY, .index = builder->buffer};
    enum ir_type chunk_type = get_chunk_type(state->function->target, builder->type);
    if (!chunk_type)
        return make_parts_value(state, FORM_LANES, IR_VOID, builder->lanes, builder->lane_count);
    node_id chunks[MAX_CHUNKS];
    unsigned count = get_chunk_count(builder->type, chunk_type);
    for (unsigned i = 0; i < count; i++)
        chunks[i] = build_chunk(state->function, chunk_type,
                                builder->lanes + i * VECTOR_SIZE / get_lane_size(chunk_type));
    return make_parts_value(state, FORM_CHUNKS, chunk_type, chunks, count);
}

struct memory_access get_lane_access(struct ir_function *function, struct memory_access vector,
                                     enum scalar scalar, node_id lane)
{
    unsigned size = get_scalar_size(scalar);
    vector.address = build_binary(function, IR_ADD, vector.address,
                                  build_immediate(function, IR_MUL, lane, size));
    vector.alignment = advance_access(vector, size).alignment;
    return vector;
}

static void copy_vector(struct ir_function *function, struct type type,
                        struct memory_access destination, struct memory_access source)
{
    build_block_copy(function, destination, source, make_i32(function, get_vector_size(type)),
                     false);
}

struct lowered_value load_vector(struct lowering *state, struct type type,
                                 struct memory_access access)
{
    struct ir_function *function = state->function;
    enum value_form form = get_vector_form(function->target, type);
    if (form == FORM_MEMORY) {
        uint32_t buffer = allocate_buffer(state, type);
        copy_vector(function, type, get_buffer_access(function, buffer), access);
        return (struct lowered_value){.form = form, .index = buffer};
    }
    enum ir_type chunk_type = get_chunk_type(function->target, type);
    unsigned size = chunk_type ? VECTOR_SIZE : get_scalar_size(type.scalar);
    unsigned count = get_vector_size(type) / size;
    node_id parts[MAX_UNROLLED_LANES];
    for (unsigned i = 0; i < count; i++)
        parts[i] = chunk_type
            ? build_load(function, chunk_type, size, advance_access(access, i * size))
            : load_scalar(function, type.scalar, advance_access(access, i * size));
    return make_parts_value(state, form, chunk_type, parts, count);
}

void store_vector(struct lowering *state, struct lowered_value vector, struct type type,
                  struct memory_access access)
{
    struct ir_function *function = state->function;
    enum ir_type chunk_type = get_chunk_type(function->target, type);
    unsigned size = chunk_type ? VECTOR_SIZE : get_scalar_size(type.scalar);
    if (vector.form == FORM_MEMORY) {
        copy_vector(function, type, access, get_buffer_access(function, vector.index));
    } else if (type.lanes > MAX_UNROLLED_LANES) {
        struct counted_loop loop = begin_counted_loop(function);
        build_store(function, vector.index, size,
                    get_lane_access(function, access, type.scalar, loop.index));
        end_counted_loop(function, loop, type.lanes);
    } else {
        for (unsigned i = 0; i < get_vector_size(type) / size; i++)
            build_store(function,
                        chunk_type ? get_chunk(state, vector, chunk_type, i)
                                   : get_lane(state, vector, type, i),
                        size, advance_access(access, i * size));
    }
}
