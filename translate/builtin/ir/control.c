#include "translate/builtin/ir/control.h"

#include "support/base/containers.h"
#include "translate/builtin/ir/build.h"

block_id create_block(struct ir_function *function)
{
    arrput(function->blocks, (struct ir_block){});
    return (block_id)arrlenu(function->blocks) - 1;
}

void start_block(struct ir_function *function, block_id block)
{
    function->current_block = block;
    function->blocks[block].first_node = (node_id)arrlenu(function->nodes);
}

node_id add_phi(struct ir_function *function, block_id block, enum ir_type type)
{
    type = get_storage_type(function->target, type);
    if (is_pair_type(function->target, type)) {
        node_id low = add_phi(function, block, IR_I32);
        return make_pair(function, low, add_phi(function, block, IR_I32));
    }
    struct ir_block *owner = &function->blocks[block];
    if (!owner->phi_count)
        owner->first_phi = (uint32_t)arrlenu(function->phis);
    node_id phi = append_node(function,
                              (struct ir_node){.opcode = IR_PHI,
                                               .type = type,
                                               .width = (uint8_t)get_type_bits(type),
                                               .block = block,
                                               .object = owner->phi_count++});
    arrput(function->phis, phi);
    return phi;
}

void add_successor(struct ir_function *function, block_id target, float weight)
{
    struct ir_block *block = &function->blocks[function->current_block];
    if (!block->successor_count++)
        block->first_successor = (uint32_t)arrlenu(function->successors);
    arrput(function->successors, ((struct ir_successor){target, weight}));
}

void end_block(struct ir_function *function, enum ir_opcode opcode, node_id operand,
               uint32_t first_argument)
{
    struct ir_node node = {.opcode = opcode, .operands = {operand}};
    if (has_property(&node, HAS_ARGUMENTS)) {
        node.first_argument = first_argument;
        node.argument_count = (uint32_t)arrlenu(function->arguments) - first_argument;
    }
    function->blocks[function->current_block].end_node = append_node(function, node) + 1;
}

static void add_jump_argument(struct ir_function *function, node_id value)
{
    const struct ir_node *node = get_node(function, value);
    if (node->opcode != IR_PAIR) {
        arrput(function->arguments, (struct ir_argument){.value = value});
        return;
    }
    add_jump_argument(function, node->operands[0]);
    add_jump_argument(function, node->operands[1]);
}

void build_jump(struct ir_function *function, block_id target, const node_id *values,
                size_t value_count)
{
    uint32_t first_argument = (uint32_t)arrlenu(function->arguments);
    for (size_t i = 0; i < value_count; i++)
        add_jump_argument(function, values[i]);
    add_successor(function, target, 0);
    end_block(function, IR_JUMP, NULL_NODE, first_argument);
}

void build_branch(struct ir_function *function, node_id condition, struct ir_successor if_true,
                  struct ir_successor if_false)
{
    const struct ir_node *node = get_node(function, condition);
    if (node->opcode == IR_CONSTANT) {
        build_jump(function, node->constant ? if_true.block : if_false.block, nullptr, 0);
    } else if (is_negated_boolean(function, node)) {
        build_branch(function, node->operands[0], if_false, if_true);
    } else {
        add_successor(function, if_true.block, if_true.weight);
        add_successor(function, if_false.block, if_false.weight);
        end_block(function, IR_BRANCH, condition, 0);
    }
}

void build_rare_exit(struct ir_function *function, node_id condition, block_id target)
{
    enum { USUAL_WEIGHT = 1 << 16 };
    block_id rest = create_block(function);
    build_branch(function, condition, (struct ir_successor){target, 1},
                 (struct ir_successor){rest, USUAL_WEIGHT});
    start_block(function, rest);
}

struct counted_loop begin_counted_loop(struct ir_function *function)
{
    struct counted_loop loop = {.header = create_block(function)};
    loop.index = add_phi(function, loop.header, IR_I32);
    build_jump(function, loop.header, (node_id[]){make_i32(function, 0)}, 1);
    start_block(function, loop.header);
    return loop;
}

void end_counted_loop(struct ir_function *function, struct counted_loop loop, uint32_t limit)
{
    block_id latch = create_block(function), exit = create_block(function);
    node_id next = build_immediate(function, IR_ADD, loop.index, 1);
    build_branch(function, build_compare_immediate(function, IF_LESS, next, limit),
                 (struct ir_successor){.block = latch}, (struct ir_successor){.block = exit});
    start_block(function, latch);
    build_jump(function, loop.header, &next, 1);
    start_block(function, exit);
}
