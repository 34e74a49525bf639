#include "translate/builtin/select/hoisting.h"

#include "translate/builtin/analysis/analysis.h"

/* A larger loop has too many constants for its registers, and their liveness would be slow. */
enum { MAX_LOOP_BLOCKS = 64, MAX_HEADER_PREDECESSORS = 16 };

struct hoisted_constant {
    node_id value;
    struct hoisted_constant *next;
};

static bool is_worth_hoisting(const struct selector *selector, uint32_t index)
{
    const struct ir_function *function = selector->function;
    const struct ir_loop *loop = &function->loops[index];
    if (index == NO_LOOP || loop->is_irreducible || loop->block_count > MAX_LOOP_BLOCKS
        || function->blocks[loop->header].predecessor_count > MAX_HEADER_PREDECESSORS)
        return false;
    uint64_t entry_frequency = 0;
    FOR_EACH_PREDECESSOR (source, function, loop->header)
        if (!is_in_loop(function, *source, index))
            entry_frequency += function->blocks[*source].frequency;
    return function->blocks[selector->block].frequency > entry_frequency;
}

node_id hoist_constant(struct selector *selector, node_id constant)
{
    struct ir_function *function = selector->function;
    uint32_t loop = function->blocks[selector->block].loop;
    struct ir_node node = read_node(selector, constant);
    if (node.hoisted && get_node(function, node.hoisted)->loop == loop)
        return node.hoisted;
    if (!is_worth_hoisting(selector, loop))
        return constant;

    node_id value = append_node(
        function,
        (struct ir_node){
            .opcode = IR_HOISTED, .type = node.type, .loop = loop, .operands = {constant}});
    get_node(function, constant)->hoisted = value;
    FOR_EACH_PREDECESSOR (source, function, function->loops[loop].header) {
        struct hoisted_constant **list = &selector->hoisted[*source];
        if (is_in_loop(function, *source, loop) || (*list && (*list)->value == value))
            continue;
        struct hoisted_constant *entry = NEW_ARRAY(&function->arena, struct hoisted_constant, 1);
        *entry = (struct hoisted_constant){value, *list};
        *list = entry;
    }
    return value;
}

void define_hoisted_constants(struct selector *selector)
{
    for (const struct hoisted_constant *entry = selector->hoisted[selector->block]; entry;
         entry = entry->next)
        add_copy(selector, entry->value, read_node(selector, entry->value).operands[0]);
}
