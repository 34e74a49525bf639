/* Address computations, and the accesses through them. */
#include "tests/backend/generator/generator.h"

struct address {
    struct typed_operand pointer;
    uint32_t offset; /* To be added, modulo 2^32. */
    uint8_t alignment_log2;
};

/* Adds a variable multiple of `scale` up to `maximum` bytes, and a constant that `offset` undoes.
 */
static void add_variable_index(struct address *address, uint32_t scale, uint32_t maximum)
{
    struct typed_operand index = choose_bounded_index(maximum / scale);
    uint32_t bias = draw_chance(60) ? 0 : (uint32_t)draw_constant_bits(SCALAR_I32);
    if (draw_chance(15)) {
        index = emit_binary(OP_sub, make_constant(i32_type, bias), index);
        bias -= maximum / scale;
    } else if (bias) {
        index = EMIT(SHAPE(add, .type = i32_type, .flags = draw_flags(OP_add, i32_type)), 0, index,
                     make_constant(i32_type, bias));
    }
    address->offset -= bias * scale;
    if (scale % 2 == 0 && draw_chance(15)) {
        index = emit_with_constant(OP_shl, index, 1);
        scale /= 2;
    }
    address->pointer = emit_index(address->pointer, index, scale);
}

static void add_constant_index(struct address *address)
{
    uint32_t index = (uint32_t)draw_constant_bits(SCALAR_I32);
    uint32_t scale = DRAW_FROM(uint32_t, 1, 1, 1, 0, 4, 12, 65536, INT32_MAX);
    struct operand *base = &address->pointer.operand;
    address->offset -= index * scale;
    if (base->kind == OPERAND_VARIABLE && draw_chance(50))
        base->addend = (int32_t)((uint32_t)base->addend + index * scale);
    else
        address->pointer = emit_index(address->pointer, make_constant(i32_type, index), scale);
}

/* Of `size` bytes from `start` to `end` in the window of `base`, at a multiple of `unit`. */
static struct address choose_address_in(struct typed_operand base, uint32_t start, uint32_t end,
                                        uint32_t size, uint32_t unit)
{
    uint32_t slack = end - start - size < 48 ? end - start - size : 48;
    uint32_t offset = draw_below(slack / 2 + 1) / unit * unit;
    struct address address = {base, start + offset, 0};
    uint32_t low_bits = address.offset | WINDOW_ALIGNMENT;
    slack -= offset;
    for (unsigned i = 0; i < 2 && draw_chance(35); i++) {
        uint32_t scale = unit * DRAW_FROM(uint32_t, 1, 1, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 12);
        if (scale > slack)
            continue;
        uint32_t maximum = draw_between(scale, slack);
        add_variable_index(&address, scale, maximum);
        slack -= maximum;
        low_bits |= scale;
    }
    if (draw_chance(15))
        add_constant_index(&address);
    address.alignment_log2 = (uint8_t)__builtin_ctz(low_bits);
    if (draw_chance(15))
        address.alignment_log2 = (uint8_t)draw_below(address.alignment_log2 + 1U);
    return address;
}

static struct address choose_address(uint32_t size, bool is_naturally_aligned)
{
    uint32_t unit = 1U << __builtin_ctz(size | WINDOW_ALIGNMENT);
    if (!is_naturally_aligned && draw_chance(25))
        unit = 1U << draw_below(3);
    return choose_address_in(choose_operand(pointer_type), 0, WINDOW_SIZE, size, unit);
}

static struct typed_operand emit_address(struct address address)
{
    return address.offset ? emit_index(address.pointer, make_constant(i32_type, address.offset), 1)
                          : address.pointer;
}

static struct instruction_descriptor describe_access(enum opcode opcode, struct type type,
                                                     struct address address)
{
    return (struct instruction_descriptor){.opcode = opcode,
                                           .type = type,
                                           .alignment_log2 = address.alignment_log2,
                                           .flags = draw_flags(opcode, void_type)};
}

static struct typed_operand emit_load(struct type type, struct address address)
{
    return EMIT(describe_access(OP_load, type, address), address.offset, address.pointer);
}

static void emit_store(struct typed_operand stored, struct address address)
{
    EMIT(describe_access(OP_store, stored.type, address), address.offset, address.pointer,
         canonicalize_nan(stored));
}

/* Pointers are kept out of the windows, whose bytes are output. */
static struct address choose_cell(struct type type, bool is_atomic)
{
    if (type.scalar != SCALAR_PTR)
        return choose_address(count_type_bits(type) / 8, is_atomic);
    return (struct address){append_address(make_address(OPERAND_VARIABLE, generator.data, 0)), 0,
                            2};
}

static void generate_atomic_access(struct instruction_form form, struct address address)
{
    struct type type = form.descriptor.type;
    struct typed_operand operands[3] = {emit_address(address)};
    size_t count = strlen(instruction_kinds[form.descriptor.opcode].operands);
    for (size_t i = 1; i < count; i++)
        operands[i] = choose_exportable_operand(type);
    if (form.descriptor.opcode == OP_compare_swap && draw_chance(50))
        operands[1] = emit_load(type, address);
    form.descriptor.flags = draw_flags(form.descriptor.opcode, void_type);
    struct typed_operand old = emit_instruction(form.descriptor, form.immediate, operands, count);
    if (count == 3 && draw_chance(50))
        add_to_pool(emit_comparison(IF_EQUAL, old, operands[1]));
    if (count == 1 || draw_chance(80))
        add_to_pool(old);
}

void generate_access(struct instruction_form form)
{
    enum opcode opcode = form.descriptor.opcode;
    struct type type = form.descriptor.type;
    if (opcode == OP_fence || opcode == OP_barrier) {
        emit_nullary(form.descriptor);
        return;
    }
    if (opcode == OP_prefetch) {
        EMIT(form.descriptor, 0,
             emit_index(choose_operand(pointer_type), choose_operand(i32_type), 4));
        return;
    }
    if (count_type_bits(type) / 8 > MAX_ACCESS_SIZE)
        type.lanes = 3;
    struct address address = choose_cell(type, opcode >= OP_atomic_load);
    if (opcode == OP_load)
        add_to_pool(emit_load(type, address));
    else if (opcode == OP_store)
        emit_store(choose_exportable_operand(type), address);
    else
        generate_atomic_access(form, address);
    if (opcode != OP_load && opcode != OP_atomic_load
        && (type.scalar == SCALAR_PTR || draw_chance(20)))
        add_to_pool(emit_load(type, address));
}

static void generate_intervening_write(struct address address)
{
    if (draw_chance(60))
        return;
    const struct callee *callee = draw_chance(20) ? choose_callee() : nullptr;
    if (callee)
        generate_call(callee);
    else if (draw_chance(50))
        emit_store(choose_operand(i8_type), address);
    else
        generate_access(choose_form(draw_chance(80) ? OP_store : OP_atomic_update));
}

/* A load may not be folded into its user, or into the store, past a write that may alias it. */
void generate_read_modify_write(void)
{
    struct type type = choose_type(INTEGERS | FLOATS);
    if (count_type_bits(type) / 8 > MAX_ACCESS_SIZE)
        type.lanes = 0;
    struct address address = choose_cell(type, false);
    struct typed_operand operands[2];
    unsigned position = draw_chance(25);
    operands[!position] = choose_operand(type);
    operands[position] = emit_load(type, address);
    generate_intervening_write(address);
    enum opcode opcode = is_float(type)
        ? draw_between(OP_fadd, OP_fdiv)
        : DRAW_FROM(enum opcode, OP_add, OP_add, OP_sub, OP_and, OP_or, OP_xor, OP_mul, OP_smax);
    struct typed_operand result = draw_chance(15)
        ? emit_comparison(draw_between(1, 6), operands[0], operands[1])
        : emit_binary(opcode, operands[0], operands[1]);
    generate_intervening_write(address);
    bool is_stored = result.type.scalar != SCALAR_I1 && draw_chance(75);
    if (is_stored)
        emit_store(result, address);
    if (!is_stored || draw_chance(20))
        add_to_pool(result);
    if (draw_chance(10))
        add_to_pool(operands[position]);
}

void generate_block_operation(void)
{
    enum opcode opcode = draw_between(OP_copy, OP_fill);
    enum { HALF = WINDOW_SIZE / 2 };
    uint32_t size = draw_below(DRAW_FROM(uint32_t, 10, 20, 40, 70, HALF));
    uint32_t unit = 1U << draw_below(WINDOW_ALIGNMENT_LOG2 + 1);
    if (draw_chance(40))
        size = size / unit * unit;
    /* The areas of a copy lie in the two halves of one window, or are the same. */
    struct typed_operand base = choose_operand(pointer_type);
    uint32_t start = opcode == OP_copy && draw_chance(50) ? HALF : 0;
    struct address destination = choose_address_in(base, start, start + HALF, size, unit);
    struct address source = destination;
    if (opcode == OP_move)
        source = choose_address_in(draw_chance(60) ? base : choose_operand(pointer_type), 0,
                                   WINDOW_SIZE, size, unit);
    else if (opcode == OP_copy && draw_chance(95))
        source = choose_address_in(base, HALF - start, WINDOW_SIZE - start, size, unit);
    if (source.alignment_log2 < destination.alignment_log2)
        destination.alignment_log2 = source.alignment_log2;
    struct typed_operand operands[] = {
        emit_address(destination),
        opcode == OP_fill ? choose_operand(i8_type) : emit_address(source),
        draw_chance(70) ? make_constant(i32_type, size) : choose_bounded_index(size)};
    if (!size && draw_chance(50))
        operands[0] = make_constant(pointer_type, 0);
    emit_instruction(describe_access(opcode, opcode == OP_fill ? i8_type : void_type, destination),
                     0, operands, COUNT_OF(operands));
    if (base.is_local && size)
        add_to_pool(emit_load(
            i8_type, (struct address){destination.pointer, destination.offset + size - 1, 0}));
}

/* Integer arithmetic on addresses, which carries no flags since it depends on the layout. */
void generate_pointer_operation(void)
{
    struct typed_operand pointer = choose_operand(pointer_type), integer = pointer;
    integer.type = i32_type;
    if (pointer.operand.kind == OPERAND_VALUE || draw_chance(30))
        integer = emit_unary(OP_from_pointer, pointer);
    struct typed_operand distance = choose_operand(i32_type);
    struct typed_operand moved = EMIT(SHAPE(index, .flags = 0), 1, pointer, distance);
    switch (draw_below(4)) {
    case 0: add_to_pool(emit_binary(OP_sub, emit_unary(OP_from_pointer, moved), integer)); break;
    case 1:
        add_to_pool(EMIT(SHAPE(index, .flags = 0), 1, moved,
                         emit_binary(OP_sub, make_constant(i32_type, 0), distance)));
        break;
    case 2:
        struct typed_operand rebuilt = emit_unary(
            OP_to_pointer, emit_binary(OP_sub, emit_binary(OP_add, distance, integer), distance));
        rebuilt.is_local = pointer.is_local;
        add_to_pool(rebuilt);
        break;
    default:
        struct typed_operand address = emit_nullary((struct instruction_descriptor){
            .opcode = draw_between(OP_frame_address, OP_return_address)});
        add_to_pool(emit_comparison(IF_EQUAL, address, make_constant(pointer_type, 0)));
    }
}
