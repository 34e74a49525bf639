/* The instructions that build vectors and move lanes. */
#include "tests/backend/generator/generator.h"

static struct typed_operand choose_lane_index(struct type type)
{
    return draw_chance(65) ? make_constant(i32_type, draw_below(type.lanes))
                           : choose_bounded_index(type.lanes - 1U);
}

static struct typed_operand emit_set_lane(struct typed_operand vector, struct typed_operand index)
{
    return EMIT(SHAPE(set_lane, .type = vector.type), 0, vector,
                choose_operand(make_scalar_type(vector.type.scalar)), index);
}

/* Sometimes with an index out of range, whose poison is not selected. */
static struct typed_operand emit_lane_access(struct instruction_descriptor descriptor)
{
    struct type type = descriptor.type;
    struct typed_operand vector = choose_operand(type);
    bool is_speculative = draw_chance(15);
    struct typed_operand index = !is_speculative ? choose_lane_index(type)
        : draw_chance(50)                        ? choose_operand(i32_type)
                                                 : choose_bounded_index(4U * type.lanes - 1);
    struct typed_operand result = descriptor.opcode == OP_get_lane
        ? EMIT(descriptor, 0, vector, index)
        : emit_set_lane(vector, index);
    if (!is_speculative)
        return result;
    return emit_select(emit_comparison(IF_LESS, index, make_constant(i32_type, type.lanes)), result,
                       choose_operand(result.type));
}

enum shuffle_pattern {
    SHUFFLE_SPLAT,
    SHUFFLE_REVERSE,
    SHUFFLE_INTERLEAVE,
    SHUFFLE_ALTERNATE,
    SHUFFLE_SLIDE,
    SHUFFLE_BLEND,
    SHUFFLE_SWAP_NEIGHBORS,
    SHUFFLE_RANDOM,
};

static uint32_t get_source_lane(enum shuffle_pattern pattern, uint32_t parameter, uint32_t lane,
                                uint32_t source_count)
{
    switch (pattern) {
    case SHUFFLE_SPLAT: return parameter;
    case SHUFFLE_REVERSE: return source_count - 1 - lane;
    case SHUFFLE_INTERLEAVE:
        return lane / 2 + lane % 2 * source_count + parameter % 2 * (source_count / 2);
    case SHUFFLE_ALTERNATE: return 2 * lane + parameter % 2;
    case SHUFFLE_SLIDE: return lane + parameter;
    case SHUFFLE_BLEND: return lane + draw_below(2) * source_count;
    case SHUFFLE_SWAP_NEIGHBORS: return lane ^ (1 + parameter % 3);
    default: return (uint32_t)draw_bits();
    }
}

/* Returns the operands, to be freed. */
static struct typed_operand *choose_shuffle_operands(struct instruction_descriptor descriptor)
{
    struct typed_operand *operands = nullptr;
    uint32_t source_count = descriptor.second.lanes, input_count = draw_between(1, 2);
    arrput(operands, choose_operand(descriptor.second));
    arrput(operands,
           input_count == 2 ? choose_operand(descriptor.second)
                            : make_undefined(descriptor.second));
    enum shuffle_pattern pattern = draw_below(SHUFFLE_RANDOM + 3);
    uint32_t parameter = draw_chance(30) ? 0 : draw_below(source_count + 1);
    for (uint32_t i = 0; i < descriptor.type.lanes; i++)
        arrput(operands,
               make_constant(i32_type,
                             get_source_lane(pattern, parameter, i, source_count)
                                 % (input_count * source_count)));
    return operands;
}

static struct typed_operand *choose_vector_elements(struct type type)
{
    struct type element = make_scalar_type(type.scalar);
    struct typed_operand *operands = nullptr;
    unsigned constant_percent = DRAW_FROM(unsigned, 0, 50, 100);
    uint32_t distinct_count = draw_chance(25) ? 1 : 6;
    for (uint32_t i = 0; i < type.lanes; i++) {
        struct typed_operand lane = distinct_count > 1 && draw_chance(constant_percent)
            ? make_constant(element, draw_constant_bits(type.scalar))
            : i < distinct_count ? choose_operand(element)
                                 : operands[draw_below(i)];
        arrput(operands, lane);
    }
    return operands;
}

struct typed_operand emit_vector_operation(struct instruction_descriptor descriptor)
{
    if (descriptor.opcode == OP_get_lane || descriptor.opcode == OP_set_lane)
        return emit_lane_access(descriptor);
    struct typed_operand *operands = descriptor.opcode == OP_shuffle
        ? choose_shuffle_operands(descriptor)
        : choose_vector_elements(descriptor.type);
    bool has_undefined_lane = draw_chance(15);
    uint32_t lane = draw_below(descriptor.type.lanes);
    if (has_undefined_lane)
        operands[arrlenu(operands) - descriptor.type.lanes + lane] =
            make_undefined(arrlast(operands).type);
    struct typed_operand result = emit_instruction(descriptor, 0, operands, arrlenu(operands));
    arrfree(operands);
    return has_undefined_lane ? emit_set_lane(result, make_constant(i32_type, lane)) : result;
}
