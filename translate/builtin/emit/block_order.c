/* The order of the blocks in the code. The most frequent edges join blocks into chains (Pettis and
 * Hansen), which follow the source's order, with the cold ones last. */
#include "support/base/containers.h"
#include "translate/builtin/emit/emit.h"

/* A jump that falls through disappears, while a branch only is not taken. A loop's closing branch
 * is best left at its end, where the exit falls through. */
constexpr float JUMP_FACTOR = 2;
constexpr float BACKWARD_BRANCH_FACTOR = 0.3F;
constexpr uint32_t COLD_FREQUENCY = ENTRY_FREQUENCY / 64;

struct weighted_edge {
    float weight;
    block_id from, to;
};

/* `other_end` is valid only at the ends of a chain. */
struct chain_link {
    block_id next, other_end;
    bool has_previous;
};

struct chain {
    uint64_t rank;
    block_id first;
};

static bool is_only_jump(const struct emitter *emitter, block_id index)
{
    const struct machine_function *function = emitter->function;
    const struct ir_block *block = &emitter->ir->blocks[index];
    uint32_t last = block->end_instruction - 1;
    if (!index || function->instructions[last].opcode != MACHINE_JUMP
        || function->first_moves[block->first_instruction] != function->first_moves[last + 1])
        return false;
    for (uint32_t i = block->first_instruction + 1; i < last; i++)
        if (function->instructions[i].opcode != MACHINE_COPY)
            return false;
    return true;
}

static void find_destinations(struct emitter *emitter)
{
    struct ir_function *function = emitter->ir;
    emitter->destinations = NEW_ARRAY(&function->arena, block_id, arrlenu(function->blocks));
    for (uint32_t i = function->reachable_count; i-- > 0;) {
        block_id block = function->order[i], destination = block;
        if (is_only_jump(emitter, block)) {
            block_id next = get_successor(function, block, 0);
            if (function->blocks[next].order_index > i)
                destination = emitter->destinations[next];
            else if (!is_only_jump(emitter, next)) /* An empty loop keeps a block. */
                destination = next;
        }
        emitter->destinations[block] = destination;
    }
}

static int compare_edges(const void *first, const void *second)
{
    const struct weighted_edge *a = first, *b = second;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

static void link_chains(const struct emitter *emitter, struct chain_link *links)
{
    struct ir_function *function = emitter->ir;
    struct weighted_edge *edges =
        NEW_ARRAY(&function->arena, struct weighted_edge, 2 * function->reachable_count);
    size_t count = 0;
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        block_id block = function->order[i];
        enum ir_opcode terminator = get_terminator(function, block)->opcode;
        links[block] = (struct chain_link){NO_BLOCK, block, false};
        if (emitter->destinations[block] != block
            || (terminator != IR_JUMP && terminator != IR_BRANCH))
            continue;
        FOR_EACH_SUCCESSOR (edge, function, block) {
            block_id to = emitter->destinations[edge->block];
            float factor = function->blocks[to].order_index <= i ? BACKWARD_BRANCH_FACTOR : 1;
            factor = terminator == IR_JUMP ? JUMP_FACTOR : factor * edge->weight;
            edges[count++] = (struct weighted_edge){
                (float)function->blocks[block].frequency * factor, block, to};
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (const struct weighted_edge *edge = edges; edge < edges + count; edge++) {
        struct chain_link *from = &links[edge->from], *to = &links[edge->to];
        if (from->next != NO_BLOCK || to->has_previous || from->other_end == edge->to)
            continue;
        block_id first = from->other_end, last = to->other_end;
        from->next = edge->to;
        to->has_previous = true;
        links[first].other_end = last;
        links[last].other_end = first;
    }
}

static int compare_chains(const void *first, const void *second)
{
    const struct chain *a = first, *b = second;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

const block_id *order_code_blocks(struct emitter *emitter)
{
    struct ir_function *function = emitter->ir;
    struct arena *arena = &function->arena;
    find_destinations(emitter);
    struct chain_link *links = NEW_ARRAY(arena, struct chain_link, arrlenu(function->blocks));
    link_chains(emitter, links);

    struct chain *chains = NEW_ARRAY(arena, struct chain, function->reachable_count);
    size_t chain_count = 0, count = 0;
    for (uint32_t i = 0; i < function->reachable_count; i++) {
        block_id first = function->order[i];
        if (emitter->destinations[first] != first || links[first].has_previous)
            continue;
        bool is_cold = function->blocks[first].frequency < COLD_FREQUENCY;
        chains[chain_count++] =
            (struct chain){(uint64_t)is_cold << 32 | function->blocks[first].first_node, first};
    }
    qsort(chains, chain_count, sizeof *chains, compare_chains);
    block_id *order = NEW_ARRAY(arena, block_id, function->reachable_count + 1);
    for (size_t i = 0; i < chain_count; i++)
        for (block_id block = chains[i].first; block != NO_BLOCK; block = links[block].next)
            order[count++] = block;
    order[count] = NO_BLOCK;
    return order;
}
