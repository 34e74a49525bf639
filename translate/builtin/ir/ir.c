#include "translate/builtin/ir/ir.h"

#include "support/base/containers.h"
#include "translate/builtin/ir/control.h"

const struct opcode_descriptor opcode_descriptors[IR_OPCODE_COUNT] = {
#define OPCODE(name, operand_count, result, properties)                                            \
    {#name, operand_count, RESULT_##result, properties},
#include "translate/builtin/ir/opcodes.def"
#undef OPCODE
};

void reset_function(struct ir_function *function)
{
    release_arena(&function->arena);
    CLEAR_ARRAY(function->nodes);
    CLEAR_ARRAY(function->blocks);
    CLEAR_ARRAY(function->successors);
    CLEAR_ARRAY(function->arguments);
    CLEAR_ARRAY(function->phis);
    CLEAR_ARRAY(function->frame_objects);
    CLEAR_ARRAY(function->label_blocks);
    function->has_calls = function->has_dynamic_stack = false;
    function->uses_return_address = function->calls_returns_twice = false;
    function->current_location = 0;

    /* Pointers into these are formed even when they are empty. */
    arrsetcap(function->successors, 1);
    arrsetcap(function->arguments, 1);
    arrsetcap(function->phis, 1);
    arrput(function->nodes, (struct ir_node){.opcode = IR_PHI});
    for (uint32_t i = 0; i < RESERVED_FRAME_OBJECTS; i++)
        add_frame_object(function, 0, 1);
    start_block(function, create_block(function));
}

void free_function(struct ir_function *function)
{
    release_arena(&function->arena);
    arrfree(function->nodes);
    arrfree(function->blocks);
    arrfree(function->successors);
    arrfree(function->arguments);
    arrfree(function->phis);
    arrfree(function->frame_objects);
    arrfree(function->label_blocks);
}

node_id append_node(struct ir_function *function, struct ir_node node)
{
    if (!has_property(&node, IS_FLOATING)) {
        node.block = function->current_block;
        node.location = function->current_location;
    }
    arrput(function->nodes, node);
    return (node_id)arrlenu(function->nodes) - 1;
}

static bool is_same_computation(const struct ir_node *first, const struct ir_node *second)
{
    return first->opcode == second->opcode && first->operation_type == second->operation_type
        && first->variant == second->variant
        && memcmp(first->bytes, second->bytes, sizeof first->bytes) == 0;
}

/* An entry left by an earlier function matches only a node that would have replaced it, so the
 * cache needs no clearing. */
node_id intern_node(struct ir_function *function, const struct ir_node *node)
{
    uint32_t hash = node->opcode + 128U * node->variant;
    for (unsigned i = 0; i < COUNT_OF(node->operands); i++)
        hash = (hash ^ node->operands[i]) * 0x9E3779B1U;
    hash = (hash ^ (uint32_t)node->offset) * 0x9E3779B1U;
    node_id *entry = &function->node_cache[hash / (UINT32_MAX / NODE_CACHE_SIZE + 1)];
    if (*entry < arrlenu(function->nodes)) {
        const struct ir_node *cached = get_node(function, *entry);
        if (is_same_computation(cached, node)
            && (has_property(node, IS_FLOATING) || cached->block == function->current_block))
            return *entry;
    }
    return *entry = append_node(function, *node);
}

uint32_t add_frame_object(struct ir_function *function, uint32_t size, uint32_t alignment)
{
    arrput(function->frame_objects, ((struct frame_object){.size = size, .alignment = alignment}));
    return (uint32_t)arrlenu(function->frame_objects) - 1;
}
