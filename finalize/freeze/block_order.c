/* The format wants each value defined before its uses. Blocks move only as far as that needs,
 * since the source's order suits both the compressor and the register allocator. */
#include "finalize/freeze/freezer.h"
#include "support/base/containers.h"
#include "support/base/dominators.h"

static void append_block(struct block_order *order, LLVMBasicBlockRef block)
{
    hmput(order->numbers, LLVMBasicBlockAsValue(block), (uint32_t)arrlenu(order->blocks));
    arrput(order->blocks, block);
}

ptrdiff_t block_number(struct block_order *order, LLVMBasicBlockRef block)
{
    return hmgeti(order->numbers, LLVMBasicBlockAsValue(block));
}

static struct dominator_node *dominators_of(struct block_order *source)
{
    struct edge *edges = nullptr;
    for (uint32_t from = 0; from < arrlenu(source->blocks); from++) {
        LLVMValueRef exit = LLVMGetBasicBlockTerminator(source->blocks[from]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(exit); i++)
            arrput(
                edges,
                ((struct edge){from, (uint32_t)block_number(source, LLVMGetSuccessor(exit, i))}));
    }
    struct dominator_node *tree =
        find_dominators((uint32_t)arrlenu(source->blocks), edges, (uint32_t)arrlenu(edges));
    arrfree(edges);
    return tree;
}

struct block_order order_blocks(LLVMValueRef function)
{
    struct block_order source = {0}, order = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        append_block(&source, block);
    size_t count = arrlenu(source.blocks);
    struct dominator_node *tree = dominators_of(&source);

    /* Lists of the blocks that wait for their dominator. The entry never waits, so 0 ends one. */
    struct waiting {
        uint32_t first, next;
    } *waiting = allocate(count, sizeof *waiting);
    uint32_t *ready = nullptr;
    for (uint32_t i = 0; i < count; i++) {
        if (!tree[i].size)
            continue;
        if (i == 0 || block_number(&order, source.blocks[tree[i].parent]) >= 0) {
            arrput(ready, i);
        } else {
            waiting[i].next = waiting[tree[i].parent].first;
            waiting[tree[i].parent].first = i;
        }
        while (arrlenu(ready)) {
            uint32_t placed = arrpop(ready);
            append_block(&order, source.blocks[placed]);
            for (uint32_t each = waiting[placed].first; each; each = waiting[each].next)
                arrput(ready, each);
        }
    }
    arrfree(ready);
    free(waiting);
    free(tree);
    arrfree(source.blocks);
    hmfree(source.numbers);
    return order;
}
