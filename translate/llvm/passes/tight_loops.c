/* Only a short loop that calls nothing benefits from vectorizing or unrolling. */
#include "support/base/containers.h"
#include "support/llvm/helpers.h"
#include "translate/llvm/passes/passes.h"

enum { MAX_LOOP_BLOCKS = 16 };

static bool contains_call(LLVMBasicBlockRef block)
{
    FOR_EACH_VALUE (instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
        if (is_non_intrinsic_call(instruction))
            return true;
    return false;
}

struct loop {
    LLVMBasicBlockRef blocks[MAX_LOOP_BLOCKS];
    unsigned count;
};

/* Returns false if the loop already has MAX_LOOP_BLOCKS blocks. */
static bool include_block(struct loop *loop, LLVMBasicBlockRef block)
{
    for (unsigned i = 0; i < loop->count; i++)
        if (loop->blocks[i] == block)
            return true;
    if (loop->count == MAX_LOOP_BLOCKS)
        return false;
    loop->blocks[loop->count++] = block;
    return true;
}

/* For each block so far, whether it makes a call. */
struct visited_block {
    LLVMBasicBlockRef key;
    bool value;
};

/* Walks back from the latch. A walk that reaches the entry has found no loop. */
static bool is_tight_loop(struct visited_block *visited, LLVMBasicBlockRef header,
                          LLVMBasicBlockRef latch)
{
    struct loop loop = {{header}, 1};
    include_block(&loop, latch);
    for (unsigned i = 0; i < loop.count; i++) {
        if (hmget(visited, loop.blocks[i]) || !LLVMGetPreviousBasicBlock(loop.blocks[i]))
            return false;
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(loop.blocks[i])); i && use;
             use = LLVMGetNextUse(use))
            if (!LLVMIsAInstruction(LLVMGetUser(use))
                || !include_block(&loop, LLVMGetInstructionParent(LLVMGetUser(use))))
                return false;
    }
    return true;
}

size_t count_tight_loops(LLVMValueRef function)
{
    struct visited_block *visited = nullptr;
    size_t count = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        hmput(visited, block, contains_call(block));
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
            count += hmgeti(visited, successor) >= 0 && is_tight_loop(visited, successor, block);
        }
    }
    hmfree(visited);
    return count;
}
