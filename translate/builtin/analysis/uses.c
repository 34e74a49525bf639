/* Which nodes are live, found from those with effects, so that dead cycles of phis go too. */
#include "support/base/containers.h"
#include "translate/builtin/analysis/analysis.h"

struct use_analysis {
    struct ir_function *function;
    node_id *pending;
    uint32_t pending_count;
};

static void add_use(struct use_analysis *state, node_id id, bool is_address)
{
    struct ir_node *node = get_node(state->function, id);
    node->has_value_use |= !is_address;
    if (!node->use_count && id && !is_rematerializable(node) && !has_effect(node))
        state->pending[state->pending_count++] = id;
    node->use_count += node->use_count < UINT8_MAX;
}

static node_id get_phi_input(const struct ir_function *function, const struct ir_node *phi,
                             block_id source)
{
    return function->arguments[get_terminator(function, source)->first_argument + phi->object]
        .value;
}

static void use_operands(struct use_analysis *state, const struct ir_node *node)
{
    const struct ir_function *function = state->function;
    for (unsigned i = 0; i < opcode_descriptors[node->opcode].operand_count; i++)
        add_use(state, node->operands[i], !i && has_property(node, IS_ACCESS));
    if (node->opcode == IR_PHI)
        FOR_EACH_PREDECESSOR (source, function, node->block)
            add_use(state, get_phi_input(function, node, *source), false);
    if (has_property(node, HAS_ARGUMENTS) && node->opcode != IR_JUMP)
        for (uint32_t i = 0; i < node->argument_count; i++)
            add_use(state, function->arguments[node->first_argument + i].value, false);
}

/* Returns whether any phi became dirty. */
static bool propagate_dirty_bits(struct ir_function *function, bool assumes_dirty)
{
    bool has_changed = false;
    for (size_t i = 0; i < arrlenu(function->phis); i++) {
        struct ir_node *phi = get_node(function, function->phis[i]);
        if (phi->type != IR_I32 || !phi->use_count || phi->is_dirty)
            continue;
        FOR_EACH_PREDECESSOR (source, function, phi->block)
            phi->is_dirty |= assumes_dirty
                || get_node(function, get_phi_input(function, phi, *source))->is_dirty;
        has_changed |= phi->is_dirty;
    }
    return has_changed;
}

void count_node_uses(struct ir_function *function)
{
    enum { MAX_ROUNDS = 8 };
    struct use_analysis state = {
        .function = function,
        .pending = NEW_ARRAY(&function->arena, node_id, arrlenu(function->nodes))};
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        const struct ir_block *block = &function->blocks[function->order[i]];
        for (node_id id = block->first_node; id < block->end_node; id++)
            if (has_effect(get_node(function, id)))
                use_operands(&state, get_node(function, id));
        while (state.pending_count)
            use_operands(&state, get_node(function, state.pending[--state.pending_count]));
    }
    for (unsigned round = 0; function->target->word_size == 8; round++)
        if (!propagate_dirty_bits(function, round == MAX_ROUNDS))
            break;
}
