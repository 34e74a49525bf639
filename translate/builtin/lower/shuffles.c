/* Vector instructions that only move bytes. */
#include "translate/builtin/lower/lowering.h"

node_id build_shuffle(struct ir_function *function, node_id first, node_id second,
                      const uint8_t indices[VECTOR_SIZE])
{
    uint8_t canonical[VECTOR_SIZE];
    bool is_identity = true;
    for (unsigned i = 0; i < VECTOR_SIZE; i++) {
        canonical[i] =
            indices[i] != ANY_BYTE && first == second ? indices[i] % VECTOR_SIZE : indices[i];
        is_identity &= canonical[i] == i || canonical[i] == ANY_BYTE;
    }
    if (is_identity)
        return first;
    if (!function->target->is_shuffle_legal(function->target, canonical))
        return NULL_NODE;
    return build_operation(
        function,
        (struct operation){
            IR_SHUFFLE, IR_I8X16, 0, {first, second, make_vector_constant(function, canonical)}});
}

/* Collects the bytes of one chunk from at most two others. */
struct chunk_shuffle {
    node_id sources[2];
    uint8_t indices[VECTOR_SIZE];
    bool has_third_source;
};

static void choose_byte(struct chunk_shuffle *shuffle, unsigned byte, node_id source,
                        unsigned source_byte)
{
    unsigned side = shuffle->sources[0] && shuffle->sources[0] != source;
    shuffle->has_third_source |= shuffle->sources[side] && shuffle->sources[side] != source;
    shuffle->sources[side] = source;
    shuffle->indices[byte] = (uint8_t)(side * VECTOR_SIZE + source_byte);
}

static node_id shuffle_chunk(struct lowering *state, const struct lowered_value sources[2],
                             struct type from, enum ir_type from_type, unsigned chunk)
{
    struct ir_function *function = state->function;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    unsigned size = get_scalar_size(descriptor->type.scalar), from_size = get_lane_size(from_type);
    struct chunk_shuffle shuffle = {};
    for (unsigned i = 0; i < VECTOR_SIZE; i++) {
        uint32_t lane = (chunk * VECTOR_SIZE + i) / size, byte = i % size;
        if (descriptor->opcode == OP_shuffle) {
            struct operand choice = get_operands(state->body, state->instruction)[2 + lane];
            shuffle.indices[i] = ANY_BYTE;
            if (choice.kind != OPERAND_CONSTANT)
                continue;
            lane = (uint32_t)choice.addend;
        } else if (descriptor->opcode == OP_swap_bytes) {
            byte = size - 1 - byte;
        }
        /* An extension interleaves as an unpack instruction does, with zeros or with itself. */
        uint32_t offset = lane % from.lanes * from_size + byte % from_size;
        node_id source = byte >= from_size && descriptor->opcode == OP_zero_extend
            ? make_splat_constant(function, from_type, 0)
            : get_chunk(state, sources[lane >= from.lanes], from_type, offset / VECTOR_SIZE);
        choose_byte(&shuffle, i, source, offset % VECTOR_SIZE);
    }
    if (!shuffle.sources[0])
        return make_splat_constant(function, from_type, 0);
    if (shuffle.has_third_source)
        return NULL_NODE;
    return build_shuffle(function, shuffle.sources[0], shuffle.sources[!!shuffle.sources[1]],
                         shuffle.indices);
}

bool lower_with_shuffles(struct lowering *state, struct lowered_value *result)
{
    struct ir_function *function = state->function;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    enum opcode opcode = descriptor->opcode;
    if (opcode != OP_shuffle && opcode != OP_swap_bytes
        && (opcode < OP_truncate || opcode > OP_sign_extend))
        return false;
    struct type from = opcode == OP_swap_bytes ? descriptor->type : descriptor->second;
    enum ir_type from_type = get_chunk_type(function->target, from);
    enum ir_type type = get_chunk_type(function->target, descriptor->type);
    if (!from_type || !type
        || (opcode == OP_sign_extend && !is_legal(function->target, IR_ASHR, type)))
        return false;

    struct lowered_value sources[2] = {get_operand_value(state, 0)};
    if (opcode == OP_shuffle)
        sources[1] = get_operand_value(state, 1);
    node_id chunks[MAX_CHUNKS];
    unsigned count = get_chunk_count(descriptor->type, type);
    for (unsigned i = 0; i < count; i++) {
        if (!(chunks[i] = shuffle_chunk(state, sources, from, from_type, i)))
            return false;
        if (opcode == OP_sign_extend)
            chunks[i] = build_typed_binary(
                function, IR_ASHR, type, chunks[i],
                make_i32(function, 8 * (get_lane_size(type) - get_lane_size(from_type))));
    }
    *result = make_parts_value(state, FORM_CHUNKS, type, chunks, count);
    return true;
}
