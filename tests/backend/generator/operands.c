/* Choosing types and operands. */
#include "tests/backend/generator/generator.h"

static enum scalar draw_scalar(void)
{
    if (draw_chance(generator.float_percent))
        return DRAW_FROM(enum scalar, SCALAR_F32, SCALAR_F64);
    return DRAW_FROM(enum scalar, SCALAR_I1, SCALAR_I8, SCALAR_I8, SCALAR_I16, SCALAR_I16,
                     SCALAR_I32, SCALAR_I32, SCALAR_I32, SCALAR_I32, SCALAR_I64, SCALAR_I64,
                     SCALAR_I64, SCALAR_PTR);
}

struct type draw_type(enum type_set set)
{
    for (;;) {
        struct type type = {draw_scalar(), 0};
        if (!(set & AS_SCALAR) || draw_chance(generator.vector_percent)) {
            unsigned width =
                type.scalar == SCALAR_I1 ? 8U << draw_below(4) : get_scalar_bits(type.scalar);
            type.lanes = generator.unusual_lane_count && draw_chance(50)
                ? generator.unusual_lane_count
                : (uint16_t)(128 / width);
        }
        if (type_is_in(type, set))
            return type;
    }
}

struct type choose_type(enum type_set set)
{
    size_t count = arrlenu(generator.pool);
    for (size_t i = 1; i <= count && i <= 4; i++)
        if (type_is_in(generator.pool[count - i].type, set) && draw_chance(40))
            return generator.pool[count - i].type;
    return draw_type(set);
}

void add_to_pool(struct typed_operand operand)
{
    if (operand.operand.kind == OPERAND_VALUE && operand.type.scalar)
        arrput(generator.pool, operand);
}

/* Prefers recent values that are unused, so that chains of single uses arise. */
static const struct typed_operand *find_in_pool(enum type_set scalars, uint16_t lanes)
{
    const struct typed_operand *found = nullptr;
    uint32_t match_count = 0;
    for (size_t i = arrlenu(generator.pool); i-- > 0;) {
        const struct typed_operand *candidate = &generator.pool[i];
        if (!(scalars & 1U << candidate->type.scalar) || candidate->type.lanes != lanes
            || (candidate->is_local && i < generator.first_usable_local))
            continue;
        if (!generator.builder.is_used[candidate->operand.index] && draw_chance(50))
            return candidate;
        if (!draw_below(++match_count))
            found = candidate;
    }
    return found;
}

uint32_t append_inputs(enum scalar scalar, const uint64_t *values, size_t count)
{
    struct variable *inputs = &generator.module->variables[generator.inputs];
    unsigned size = get_scalar_bits(scalar) / 8;
    while (arrlenu(inputs->bytes) % (count > 1 ? WINDOW_ALIGNMENT : size))
        arrput(inputs->bytes, 0);
    uint32_t offset = (uint32_t)arrlenu(inputs->bytes);
    for (size_t i = 0; i < count * size; i++)
        arrput(inputs->bytes, (uint8_t)(values[i / size] >> 8 * (i % size)));
    inputs->size = (uint32_t)arrlenu(inputs->bytes);
    return offset;
}

struct typed_operand append_address(struct typed_operand address)
{
    struct variable *addresses = &generator.module->variables[generator.addresses];
    arrput(addresses->relocations, ((struct relocation){addresses->size, address.operand}));
    addresses->size += 4;
    return make_address(OPERAND_VARIABLE, generator.addresses, addresses->size - 4);
}

static struct typed_operand draw_constant(struct type type)
{
    if (type.scalar != SCALAR_PTR)
        return make_constant(type, draw_constant_bits(type.scalar));
    return make_address(OPERAND_VARIABLE, generator.data,
                        (int64_t)draw_below(3) * WINDOW_ALIGNMENT);
}

struct typed_operand load_input(struct type type)
{
    if (type.scalar == SCALAR_I1)
        return emit_resize(load_input((struct type){SCALAR_I8, type.lanes}), SCALAR_I1);
    if (type.scalar == SCALAR_PTR)
        return EMIT(SHAPE(load, .type = type, .alignment_log2 = 2), 0,
                    append_address(draw_constant(type)));
    uint64_t *values = allocate(count_lanes(type), sizeof *values);
    for (uint32_t i = 0; i < count_lanes(type); i++)
        values[i] = draw_constant_bits(type.scalar);
    uint32_t offset = append_inputs(type.scalar, values, count_lanes(type));
    free(values);
    uint8_t alignment_log2 = (uint8_t)__builtin_ctz(offset | WINDOW_ALIGNMENT);
    return EMIT(SHAPE(load, .type = type, .alignment_log2 = alignment_log2), 0,
                make_address(OPERAND_VARIABLE, generator.inputs, offset));
}

static struct typed_operand compute_condition(uint16_t lanes)
{
    struct instruction_descriptor descriptor;
    do
        descriptor =
            choose_form(draw_chance(generator.float_percent) ? OP_fcompare : OP_compare).descriptor;
    while (descriptor.type.scalar == SCALAR_I1 || descriptor.type.scalar == SCALAR_PTR);
    descriptor.type.lanes = lanes;
    return emit_operation(descriptor);
}

static struct typed_operand create_operand(struct type type)
{
    if (type.scalar == SCALAR_I1 && draw_chance(80))
        return compute_condition(type.lanes);
    if (type_is_in(type, BITS) && draw_chance(40)) {
        const struct typed_operand *source = find_in_pool(HAS_INTEGERS, type.lanes);
        if (source)
            return emit_resize(*source, type.scalar);
    }
    return load_input(type);
}

struct typed_operand choose_operand(struct type type)
{
    if (draw_chance(type.scalar == SCALAR_I1 ? 5 : 17))
        return draw_constant(type);
    const struct typed_operand *found = find_in_pool(1U << type.scalar, type.lanes);
    if (found && (!generator.builder.is_used[found->operand.index] || draw_chance(60)))
        return *found;
    struct typed_operand created = create_operand(type);
    if (draw_chance(50))
        add_to_pool(created);
    return created;
}

struct typed_operand canonicalize_nan(struct typed_operand operand)
{
    if (!operand.has_unspecified_nan)
        return operand;
    struct typed_operand replacement =
        make_constant(operand.type, encode_float(-123.5, operand.type.scalar));
    struct typed_operand result =
        emit_select(emit_comparison(IF_UNORDERED, operand, operand), replacement, operand);
    result.has_unspecified_nan = false;
    return result;
}

struct typed_operand choose_exportable_operand(struct type type)
{
    struct typed_operand operand = choose_operand(type);
    return operand.is_local ? draw_constant(type) : canonicalize_nan(operand);
}

struct typed_operand choose_bounded_index(uint32_t maximum)
{
    struct type type = choose_type(SCALAR_INTEGERS);
    if (maximum > INT8_MAX)
        type = i32_type;
    struct typed_operand source = choose_operand(type);
    if (source.operand.kind != OPERAND_VALUE)
        source = load_input(type);
    struct typed_operand bounded = draw_chance(80)
        ? emit_with_constant(OP_and, source, (0x80000000U >> __builtin_clz(maximum + 1)) - 1)
        : emit_with_constant(OP_urem, source, maximum + 1);
    return emit_resize(bounded, SCALAR_I32);
}
