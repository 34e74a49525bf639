/* Block order and loops, from one depth-first search. A loop is the target of an edge to an
 * ancestor in that search, with the descendants that reach such an edge (Havlak). So an irreducible
 * loop is found too. */
#include "support/base/containers.h"
#include "translate/builtin/analysis/analysis.h"

/* Deeper loops count as part of their parent, which bounds the passes that visit each level. */
enum { MAX_LOOP_DEPTH = 8 };

struct search_node {
    uint32_t preorder, last_descendant; /* The first is 0 until the block is reached. */
    uint32_t visited_successors;
    block_id representative; /* The header of the outermost loop so far that contains it. */
    uint32_t headed_loop;
};

static bool is_descendant(const struct search_node *nodes, block_id block, block_id ancestor)
{
    return nodes[block].preorder >= nodes[ancestor].preorder
        && nodes[block].preorder <= nodes[ancestor].last_descendant;
}

/* The last successor is searched first, so that the first comes first in the order. */
static void order_blocks(struct ir_function *function, struct search_node *nodes, block_id *stack)
{
    uint32_t next = (uint32_t)arrlenu(function->blocks), depth = 0, count = 0;
    function->order = NEW_ARRAY(&function->arena, block_id, next);
    nodes[0].preorder = ++count;
    stack[depth++] = 0;
    while (depth) {
        block_id block = stack[depth - 1];
        uint32_t remaining =
            function->blocks[block].successor_count - nodes[block].visited_successors++;
        if (!remaining) {
            nodes[block].last_descendant = count;
            nodes[block].representative = block;
            function->order[--next] = stack[--depth];
            continue;
        }
        block_id successor = get_successor(function, block, remaining - 1);
        function->blocks[successor].predecessor_count++;
        if (!nodes[successor].preorder) {
            nodes[successor].preorder = ++count;
            stack[depth++] = successor;
        }
    }
    function->order += next;
    function->reachable_count = count;
}

static void find_predecessors(struct ir_function *function)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        struct ir_block *block = &function->blocks[function->order[i]];
        block->order_index = i;
        block->first_predecessor = total;
        total += block->predecessor_count;
        block->predecessor_count = 0;
    }
    function->predecessors = NEW_ARRAY(&function->arena, block_id, total);
    for (uint32_t i = 0; i < function->reachable_count; i++)
        FOR_EACH_SUCCESSOR (edge, function, function->order[i]) {
            struct ir_block *target = &function->blocks[edge->block];
            function->predecessors[target->first_predecessor + target->predecessor_count++] =
                function->order[i];
        }
}

static block_id find_representative(struct search_node *nodes, block_id block)
{
    while (nodes[block].representative != block)
        block = nodes[block].representative = nodes[nodes[block].representative].representative;
    return block;
}

static void find_loop(struct ir_function *function, struct search_node *nodes, block_id header,
                      block_id *stack)
{
    uint32_t index = function->loop_count, depth = 0;
    struct ir_loop loop = {.header = header, .block_count = 1};
    bool has_back_edge = false;
    stack[depth++] = header;
    while (depth) {
        block_id block = stack[--depth];
        FOR_EACH_PREDECESSOR (source, function, block) {
            if (!is_descendant(nodes, *source, header)) {
                loop.is_irreducible |= block != header;
                continue;
            }
            has_back_edge = true;
            block_id member = find_representative(nodes, *source);
            if (member == header)
                continue;
            nodes[member].representative = header;
            stack[depth++] = member;
            struct ir_loop *inner = &function->loops[nodes[member].headed_loop];
            if (!nodes[member].headed_loop) {
                function->blocks[member].loop = index;
                loop.block_count++;
                continue;
            }
            inner->parent = index;
            loop.block_count += inner->block_count;
            loop.is_irreducible |= inner->is_irreducible;
        }
    }
    if (has_back_edge) {
        function->loops[function->loop_count++] = loop;
        function->blocks[header].loop = nodes[header].headed_loop = index;
    }
}

static void set_loop_depths(struct ir_function *function)
{
    struct ir_loop *loops = function->loops;
    for (uint32_t i = function->loop_count; --i > NO_LOOP;) {
        if (loops[loops[i].parent].depth > MAX_LOOP_DEPTH)
            loops[i].parent = loops[loops[i].parent].parent;
        loops[i].depth = loops[loops[i].parent].depth + 1;
    }
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        struct ir_block *block = &function->blocks[function->order[i]];
        if (loops[block->loop].depth > MAX_LOOP_DEPTH)
            block->loop = loops[block->loop].parent;
    }
}

void analyze_control_flow(struct ir_function *function)
{
    size_t count = arrlenu(function->blocks);
    struct search_node *nodes = NEW_ARRAY(&function->arena, struct search_node, count);
    block_id *stack = NEW_ARRAY(&function->arena, block_id, count);
    order_blocks(function, nodes, stack);
    find_predecessors(function);

    function->loops = NEW_ARRAY(&function->arena, struct ir_loop, function->reachable_count);
    function->loop_count = 1;
    for (uint32_t i = function->reachable_count; --i > 0;)
        find_loop(function, nodes, function->order[i], stack);
    set_loop_depths(function);
}
