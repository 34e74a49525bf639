#include "translate/builtin/legalize/memory.h"

#include <sys/param.h>

#include "translate/builtin/legalize/calls.h"

enum { MAX_INLINE_UNITS = 8, MAX_OVERLAPPING_UNITS = 4 };

struct memory_access advance_access(struct memory_access access, uint32_t distance)
{
    access.offset = (int32_t)((uint32_t)access.offset + distance);
    if (distance)
        access.alignment = MIN(access.alignment, distance & -distance);
    return access;
}

static bool is_access_legal(const struct builtin_target *target, enum ir_type type, unsigned size,
                            struct memory_access access)
{
    return is_legal(target, IR_LOAD, type)
        && (access.alignment >= MIN(size, target->word_size)
            || target->misaligned_types >> type & 1);
}

static node_id append_access(struct ir_function *function, enum ir_type type, unsigned size,
                             struct memory_access access, node_id stored)
{
    struct ir_node node = {.opcode = stored ? IR_STORE : IR_LOAD,
                           .type = stored ? IR_VOID : type,
                           .operation_type = type,
                           .operands = {access.address, stored}};
    node.offset = access.offset;
    node.variant = (uint8_t)((get_bit_width(size) - 1) | (access.is_volatile ? ACCESS_VOLATILE : 0)
                             | (access.alignment < size ? ACCESS_MISALIGNED : 0));
    return append_legal_node(function, node);
}

node_id build_load(struct ir_function *function, enum ir_type type, unsigned size,
                   struct memory_access access)
{
    if (is_access_legal(function->target, type, size, access))
        return append_access(function, type, size, access, NULL_NODE);
    if (is_float_type(type))
        return build_unary(function, IR_FROM_BITS, type,
                           build_load(function, get_bits_type(type), size, access));
    node_id low = build_load(function, IR_I32, 4, access);
    return make_pair(function, low, build_load(function, IR_I32, 4, advance_access(access, 4)));
}

void build_store(struct ir_function *function, node_id value, unsigned size,
                 struct memory_access access)
{
    struct ir_node node = *get_node(function, value);
    /* An integer constant needs no floating-point register, nor the constant pool. */
    bool is_integer_cheaper = is_float_type(node.type) && node.opcode == IR_CONSTANT;
    if (!is_integer_cheaper && is_access_legal(function->target, node.type, size, access)) {
        append_access(function, node.type, size, access, value);
    } else if (is_float_type(node.type)) {
        build_store(function, build_unary(function, IR_TO_BITS, node.type, value), size, access);
    } else {
        build_store(function, node.operands[0], 4, access);
        build_store(function, node.operands[1], 4, advance_access(access, 4));
    }
}

/* The accesses that cover a block of a constant size. */
struct block_plan {
    unsigned count;
    struct block_unit {
        unsigned offset, size;
    } units[MAX_INLINE_UNITS];
};

static enum ir_type get_unit_type(unsigned size)
{
    return size == VECTOR_SIZE ? IR_I8X16 : size == 8 ? IR_I64 : IR_I32;
}

static bool plan_block(const struct ir_function *function, node_id size_node, unsigned unit_size,
                       unsigned unit_limit, bool is_volatile, struct block_plan *plan)
{
    int64_t constant;
    if (!get_constant(function, size_node, &constant))
        return false;
    if (function->prefers_small_code)
        unit_limit = MIN(unit_limit, MAX_OVERLAPPING_UNITS);
    uint32_t size = (uint32_t)constant, offset = 0;
    for (plan->count = 0; offset < size && plan->count < unit_limit; offset += unit_size) {
        uint32_t remainder = size - offset;
        while (unit_size / 2 >= remainder)
            unit_size /= 2;
        /* One last unit may repeat some bytes, in place of several smaller ones. */
        if (unit_size > remainder && unit_size <= size && !is_volatile)
            offset = size - unit_size;
        else if (unit_size > remainder)
            unit_size /= 2;
        plan->units[plan->count++] = (struct block_unit){offset, unit_size};
    }
    return offset >= size;
}

static unsigned get_widest_unit(const struct builtin_target *target)
{
    return has_simd(target) ? VECTOR_SIZE : target->word_size;
}

static struct call_argument pass_address(struct ir_function *function, struct memory_access access)
{
    return (struct call_argument){build_immediate(function, IR_ADD, access.address, access.offset),
                                  IR_I32, true};
}

void build_block_copy(struct ir_function *function, struct memory_access destination,
                      struct memory_access source, node_id size, bool may_overlap)
{
    struct block_plan plan;
    if (!plan_block(function, size, get_widest_unit(function->target),
                    may_overlap ? MAX_OVERLAPPING_UNITS : MAX_INLINE_UNITS, source.is_volatile,
                    &plan)) {
        struct call_argument arguments[] = {
            pass_address(function, destination), {}, {size, IR_I32, true}};
        arguments[1] = pass_address(function, source);
        call_routine(function, may_overlap ? ROUTINE_memmove : ROUTINE_memcpy, IR_VOID, arguments,
                     3);
        return;
    }
    unsigned batch_size = may_overlap ? MAX_OVERLAPPING_UNITS : 2;
    node_id values[MAX_INLINE_UNITS];
    for (unsigned first = 0; first < plan.count; first += batch_size) {
        unsigned end = MIN(first + batch_size, plan.count);
        for (unsigned i = first; i < end; i++)
            values[i] = build_load(function, get_unit_type(plan.units[i].size), plan.units[i].size,
                                   advance_access(source, plan.units[i].offset));
        for (unsigned i = first; i < end; i++)
            build_store(function, values[i], plan.units[i].size,
                        advance_access(destination, plan.units[i].offset));
    }
}

void build_block_fill(struct ir_function *function, struct memory_access destination, node_id byte,
                      node_id size)
{
    int64_t constant;
    bool is_constant = get_constant(function, byte, &constant);
    struct block_plan plan;
    if (!plan_block(function, size, is_constant ? get_widest_unit(function->target) : 4,
                    MAX_INLINE_UNITS, destination.is_volatile, &plan)) {
        struct call_argument arguments[] = {
            pass_address(function, destination), {byte, IR_I32, false}, {size, IR_I32, true}};
        call_routine(function, ROUTINE_memset, IR_VOID, arguments, 3);
        return;
    }
    int64_t repeat = (int64_t)(UINT64_MAX / 0xFF);
    for (unsigned i = 0; i < plan.count; i++) {
        node_id value = is_constant
            ? make_splat_constant(function, get_unit_type(plan.units[i].size),
                                  (int64_t)((uint8_t)constant * (uint64_t)repeat))
            : build_immediate(function, IR_MUL, extend_bits(function, byte, 8, false), repeat);
        build_store(function, value, plan.units[i].size,
                    advance_access(destination, plan.units[i].offset));
    }
}
