#include "finalize/dominator_tree.h"

#include "support/base/containers.h"
#include "support/base/dominators.h"

struct block_number {
    LLVMBasicBlockRef key;
    uint32_t value;
};

struct pexe_dominators {
    struct block_number *numbers; /* A map whose entries are in the order of their numbers. */
    struct dominator_node *nodes;
    LLVMBasicBlockRef *order;
};

static uint32_t number_of(const struct pexe_dominators *tree, LLVMBasicBlockRef block)
{
    struct block_number *numbers = tree->numbers;
    return hmget(numbers, block);
}

static struct edge *find_edges(const struct pexe_dominators *tree)
{
    struct edge *edges = nullptr;
    for (uint32_t from = 0; from < hmlenu(tree->numbers); from++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(tree->numbers[from].key);
        for (unsigned i = 0; terminator && i < LLVMGetNumSuccessors(terminator); i++) {
            struct edge edge = {from, number_of(tree, LLVMGetSuccessor(terminator, i))};
            if (edge.to != NO_NODE)
                arrput(edges, edge);
        }
    }
    return edges;
}

struct pexe_dominators *make_dominator_tree(LLVMValueRef function)
{
    struct pexe_dominators *tree = allocate(1, sizeof *tree);
    hmdefault(tree->numbers, NO_NODE);
    uint32_t count = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block), count++)
        hmput(tree->numbers, block, count);
    tree->order = allocate(count + 1, sizeof(LLVMBasicBlockRef));
    if (count == 0)
        return tree;

    struct edge *edges = find_edges(tree);
    tree->nodes = find_dominators(count, edges, (uint32_t)arrlenu(edges));
    arrfree(edges);
    for (uint32_t i = 0; i < count; i++)
        if (tree->nodes[i].size)
            tree->order[tree->nodes[i].first - tree->nodes[0].first] = tree->numbers[i].key;
    return tree;
}

void free_dominator_tree(struct pexe_dominators *tree)
{
    if (!tree)
        return;
    hmfree(tree->numbers);
    free(tree->nodes);
    free(tree->order);
    free(tree);
}

bool pexe_dominates(const struct pexe_dominators *tree, LLVMBasicBlockRef above,
                    LLVMBasicBlockRef below)
{
    uint32_t upper = number_of(tree, above), lower = number_of(tree, below);
    return upper != NO_NODE && lower != NO_NODE && dominates(tree->nodes, upper, lower);
}

LLVMBasicBlockRef pexe_immediate_dominator(const struct pexe_dominators *tree,
                                           LLVMBasicBlockRef block)
{
    uint32_t number = number_of(tree, block);
    uint32_t parent = number == NO_NODE ? NO_NODE : tree->nodes[number].parent;
    return parent == NO_NODE ? nullptr : tree->numbers[parent].key;
}

const LLVMBasicBlockRef *pexe_dominator_order(const struct pexe_dominators *tree)
{
    return tree->order;
}
