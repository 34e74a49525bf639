/* Terminators, and the phis that their edges set. Every edge to a block with phis gets a block of
 * its own, unless its terminator is a jump. */
#include "support/base/containers.h"
#include "translate/builtin/legalize/switch.h"
#include "translate/builtin/lower/lowering.h"

static const struct instruction *get_phis(const struct lowering *state, uint32_t block)
{
    return &state->body->instructions[state->blocks[block].first_instruction];
}

/* Edges pass a narrow integer zero-extended, which most values already are. */
static node_id add_scalar_phi(struct ir_function *function, block_id block, enum scalar scalar)
{
    node_id phi = add_phi(function, block, get_scalar_type(scalar));
    get_node(function, phi)->width = (uint8_t)get_scalar_bits(scalar);
    return phi;
}

/* A vector in memory has two buffers: edges write the second, and the block copies it to the first,
 * so that its phis take effect together. */
static struct lowered_value declare_phi(struct lowering *state, block_id block, struct type type)
{
    struct ir_function *function = state->function;
    if (!type.lanes)
        return make_node_value(add_scalar_phi(function, block, type.scalar));
    enum value_form form = get_vector_form(function->target, type);
    if (form == FORM_MEMORY) {
        uint32_t alignment = function->target->convention.stack_alignment;
        uint32_t buffer = add_frame_object(function, get_vector_size(type), alignment);
        add_frame_object(function, get_vector_size(type), alignment);
        return (struct lowered_value){.form = form, .index = buffer};
    }
    enum ir_type chunk_type = get_chunk_type(function->target, type);
    unsigned count = chunk_type ? get_chunk_count(type, chunk_type) : type.lanes;
    node_id parts[MAX_UNROLLED_LANES];
    for (unsigned i = 0; i < count; i++)
        parts[i] = chunk_type ? add_phi(function, block, chunk_type)
                              : add_scalar_phi(function, block, type.scalar);
    return make_parts_value(state, form, chunk_type, parts, count);
}

void declare_phis(struct lowering *state, uint32_t block)
{
    const struct source_block *source = &state->blocks[block];
    for (uint32_t i = 0; i < source->phi_count; i++)
        state->values[source->first_value + i] =
            declare_phi(state, source->block, get_phis(state, block)[i].descriptor.type);
}

void begin_source_block(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct source_block *source = &state->blocks[state->block];
    if (state->block)
        start_block(function, source->block);
    CLEAR_ARRAY(state->increments);
    for (uint32_t i = 0; i < source->phi_count; i++) {
        struct lowered_value phi = state->values[source->first_value + i];
        if (phi.form == FORM_MEMORY)
            store_vector(state, (struct lowered_value){.form = FORM_MEMORY, .index = phi.index + 1},
                         get_phis(state, state->block)[i].descriptor.type,
                         get_buffer_access(function, phi.index));
    }
}

static void add_edge_value(struct lowering *state, node_id value)
{
    const struct ir_node *node = get_node(state->function, value);
    if (node->opcode == IR_PAIR) {
        arrput(state->edge_values, node->operands[0]);
        value = node->operands[1];
    }
    arrput(state->edge_values, value);
}

/* Fills `edge_values` with a node for each of the target's phis in the IR. */
static void collect_edge_values(struct lowering *state, uint32_t target)
{
    struct ir_function *function = state->function;
    const struct source_block *block = &state->blocks[target];
    CLEAR_ARRAY(state->edge_values);
    if (!block->phi_count)
        return;
    uint32_t edge = get_predecessor_index(&state->flow, (struct edge){state->block, target});
    for (uint32_t i = 0; i < block->phi_count; i++) {
        const struct instruction *instruction = &get_phis(state, target)[i];
        struct type type = instruction->descriptor.type;
        struct lowered_value phi = state->values[block->first_value + i];
        struct lowered_value value =
            get_value(state, get_operands(state->body, instruction)[edge], type);
        if (phi.form == FORM_MEMORY) {
            store_vector(state, value, type, get_buffer_access(function, phi.index + 1));
        } else if (phi.form == FORM_CHUNKS) {
            for (unsigned j = 0; j < get_chunk_count(type, phi.chunk_type); j++)
                add_edge_value(state, get_chunk(state, value, phi.chunk_type, j));
        } else {
            for (unsigned j = 0; !j || j < type.lanes; j++)
                add_edge_value(
                    state,
                    zero_extend_scalar(function, get_lane(state, value, type, j), type.scalar));
        }
    }
}

static void jump_to(struct lowering *state, uint32_t target)
{
    collect_edge_values(state, target);
    build_jump(state->function, state->blocks[target].block, state->edge_values,
               arrlenu(state->edge_values));
}

static struct ir_successor get_edge(struct lowering *state, uint32_t index)
{
    struct successor successor = get_successors(state->body, state->instruction)[index];
    struct source_block *target = &state->blocks[successor.block];
    bool is_weighted = state->instruction->descriptor.flags & FLAG_WEIGHTED;
    struct ir_successor edge = {target->block,
                                is_weighted ? (float)(UINT32_C(1) << successor.weight) : 1};
    if (!target->phi_count)
        return edge;
    if (target->edge_source != state->block + 1) {
        target->edge_source = state->block + 1;
        target->edge_block = create_block(state->function);
    }
    edge.block = target->edge_block;
    return edge;
}

static void build_edge_blocks(struct lowering *state)
{
    for (uint32_t i = 0; i < state->instruction->successor_count; i++) {
        uint32_t target = get_successors(state->body, state->instruction)[i].block;
        if (state->blocks[target].edge_source != state->block + 1)
            continue;
        state->blocks[target].edge_source = 0;
        start_block(state->function, state->blocks[target].edge_block);
        jump_to(state, target);
    }
}

static bool is_comparison(const struct ir_node *node)
{
    return node->opcode == IR_COMPARE || node->opcode == IR_FCOMPARE;
}

/* A comparison, or an `and` or `or` of such conditions, all computed in `block`. */
static bool is_local_condition(const struct ir_function *function, node_id id, block_id block,
                               unsigned depth)
{
    const struct ir_node *node = get_node(function, id);
    if (has_property(node, IS_FLOATING) || node->block != block)
        return false;
    return is_comparison(node)
        || ((node->opcode == IR_AND || node->opcode == IR_OR) && depth
            && is_local_condition(function, node->operands[0], block, depth - 1)
            && is_local_condition(function, node->operands[1], block, depth - 1));
}

/* Two branches are shorter than two flags and their combination. */
static void build_short_circuit(struct ir_function *function, node_id condition,
                                struct ir_successor if_true, struct ir_successor if_false)
{
    struct ir_node node = *get_node(function, condition);
    if (is_comparison(&node)) {
        if (node.block != function->current_block)
            condition = append_node(function, node);
        build_branch(function, condition, if_true, if_false);
        return;
    }
    struct ir_successor second = {.block = create_block(function)};
    struct ir_successor *early = node.opcode == IR_AND ? &if_false : &if_true;
    early->weight /= 2;
    second.weight = if_true.weight + if_false.weight;
    build_short_circuit(function, node.operands[0], node.opcode == IR_AND ? second : if_true,
                        node.opcode == IR_AND ? if_false : second);
    start_block(function, second.block);
    build_short_circuit(function, node.operands[1], if_true, if_false);
}

static void lower_branch(struct lowering *state)
{
    enum { MAX_CONDITION_DEPTH = 3 };
    struct ir_function *function = state->function;
    node_id condition = get_scalar_operand(state, 0);
    struct ir_successor if_true = get_edge(state, 0), if_false = get_edge(state, 1);
    if (is_local_condition(function, condition, function->current_block, MAX_CONDITION_DEPTH))
        build_short_circuit(function, condition, if_true, if_false);
    else
        build_branch(function, condition, if_true, if_false);
}

static void lower_switch(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct instruction *instruction = state->instruction;
    const struct operand *operands = get_operands(state->body, instruction);
    enum scalar scalar = instruction->descriptor.type.scalar;
    node_id value = zero_extend_scalar(function, get_scalar_operand(state, 0), scalar);
    uint32_t count = instruction->operand_count - 1, negative_count = 0;
    uint64_t mask =
        get_scalar_bits(scalar) < 32 ? get_low_mask(get_scalar_bits(scalar)) : UINT64_MAX;
    /* A narrow value is zero-extended, which puts its negative cases last. */
    while (mask != UINT64_MAX && negative_count < count && operands[1 + negative_count].addend < 0)
        negative_count++;
    struct switch_case *cases = NEW_ARRAY(&function->arena, struct switch_case, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = 1 + (i + negative_count) % count;
        cases[i] = (struct switch_case){(int64_t)((uint64_t)operands[index].addend & mask),
                                        get_edge(state, index)};
    }
    struct ir_successor fallback = get_edge(state, 0);
    uint32_t default_block = get_successors(state->body, instruction)->block;
    if (count && get_phis(state, default_block)->descriptor.opcode == OP_unreachable)
        fallback.block = NO_BLOCK;
    build_switch(function, value, cases, count, fallback);
}

/* A label has one address, so edges from several indirect jumps share its landing block. They
 * leave the values for its phis in the frame. */
static struct memory_access get_transfer_access(struct lowering *state, struct source_block *target,
                                                uint32_t index)
{
    struct ir_function *function = state->function;
    if (!target->phi_transfer_slot)
        target->phi_transfer_slot =
            add_frame_object(function, function->blocks[target->block].phi_count * VECTOR_SIZE,
                             function->target->convention.stack_alignment);
    return advance_access(get_buffer_access(function, target->phi_transfer_slot),
                          index * VECTOR_SIZE);
}

static void build_shared_landing(struct lowering *state, struct source_block *target)
{
    struct ir_function *function = state->function;
    const struct ir_block block = function->blocks[target->block];
    CLEAR_ARRAY(state->edge_values);
    for (uint32_t i = 0; i < block.phi_count; i++) {
        enum ir_type type = get_type(function, function->phis[block.first_phi + i]);
        add_edge_value(
            state,
            build_load(function, type, get_type_size(type), get_transfer_access(state, target, i)));
    }
    build_jump(function, target->block, state->edge_values, block.phi_count);
}

static void lower_indirect_jump(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct successor *successors = get_successors(state->body, state->instruction);
    uint32_t count = state->instruction->successor_count;
    node_id address = get_scalar_operand(state, 0);
    if (function->target->word_size == 8)
        address = build_unary(function, IR_ZERO_EXTEND, IR_I64, address);
    for (uint32_t i = 0; i < count; i++) {
        struct source_block *target = &state->blocks[successors[i].block];
        if (target->indirect_count == 1 || target->edge_source == state->block + 1)
            continue;
        target->edge_source = state->block + 1;
        collect_edge_values(state, successors[i].block);
        for (uint32_t j = 0; j < arrlenu(state->edge_values); j++) {
            node_id value = state->edge_values[j];
            build_store(function, value, get_type_size(get_type(function, value)),
                        get_transfer_access(state, target, j));
        }
    }
    for (uint32_t i = 0; i < count; i++)
        add_successor(function, state->blocks[successors[i].block].landing, 1);
    end_block(function, count ? IR_JUMP_INDIRECT : IR_TRAP, count ? address : NULL_NODE, 0);

    for (uint32_t i = 0; i < count; i++) {
        struct source_block *target = &state->blocks[successors[i].block];
        if (function->blocks[target->landing].first_node)
            continue;
        start_block(function, target->landing);
        if (target->indirect_count == 1)
            jump_to(state, successors[i].block);
        else
            build_shared_landing(state, target);
    }
}

static void lower_on_unwind(struct lowering *state)
{
    enum { RETURN_WEIGHT = 1 << 16 };
    struct ir_successor returned = get_edge(state, 0), unwound = get_edge(state, 1);
    returned.weight = RETURN_WEIGHT;
    build_branch(state->function,
                 state->unwind_flag ? state->unwind_flag : make_i32(state->function, 0), unwound,
                 returned);
}

void lower_terminator(struct lowering *state)
{
    struct ir_function *function = state->function;
    build_deferred_increments(state);
    switch (state->instruction->descriptor.opcode) {
    case OP_jump: jump_to(state, get_successors(state->body, state->instruction)->block); return;
    case OP_jump_indirect: lower_indirect_jump(state); return;
    case OP_return: lower_return(state); return;
    case OP_unwind: build_jump(function, get_unwind_exit(state), nullptr, 0); return;
    case OP_unreachable: end_block(function, IR_TRAP, NULL_NODE, 0); return;
    case OP_branch: lower_branch(state); break;
    case OP_switch: lower_switch(state); break;
    default: lower_on_unwind(state);
    }
    build_edge_blocks(state);
}
