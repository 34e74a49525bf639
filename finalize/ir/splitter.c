#include "finalize/ir/splitter.h"

#include "finalize/ir/debug_values.h"

struct split_value {
    LLVMValueRef key;
    LLVMValueRef *parts;
    bool is_replaced; /* Otherwise the whole value stays, and the parts are taken from it. */
};

struct splitter {
    struct pexe_context *ctx;
    const struct splitting *splitting;
    struct split_value *values;
    LLVMValueRef *phis;
    LLVMValueRef *dead;
};

static bool is_split(const struct splitter *splitter, LLVMValueRef value)
{
    return splitter->splitting->representation.applies_to(splitter->ctx, LLVMTypeOf(value));
}

static bool is_concerned(const struct splitter *splitter, LLVMValueRef instruction)
{
    if (is_split(splitter, instruction))
        return true;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        if (is_split(splitter, LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

static void remember(struct splitter *splitter, LLVMValueRef value, LLVMValueRef *parts,
                     bool is_replaced)
{
    hmputs(splitter->values, ((struct split_value){value, parts, is_replaced}));
}

LLVMValueRef *parts_of(struct splitter *splitter, LLVMValueRef value)
{
    if (hmgeti(splitter->values, value) < 0) {
        LLVMValueRef *parts = nullptr;
        if (!is_split(splitter, value))
            arrput(parts, value);
        else if (LLVMIsConstant(value)) /* The builder folds it. */
            parts = splitter->splitting->representation.split(splitter->ctx, value, false);
        else
            bug("a value is used before it is split");
        remember(splitter, value, parts, false);
    }
    return hmgetp(splitter->values, value)->parts;
}

LLVMValueRef *operand_parts(struct splitter *splitter, LLVMValueRef instruction, unsigned number)
{
    return parts_of(splitter, LLVMGetOperand(instruction, number));
}

void set_parts(struct splitter *splitter, LLVMValueRef instruction, LLVMValueRef *parts)
{
    arrput(splitter->dead, instruction);
    if (is_split(splitter, instruction)) {
        remember(splitter, instruction, parts, true);
        return;
    }
    if (parts && parts[0])
        LLVMReplaceAllUsesWith(instruction, parts[0]);
    arrfree(parts);
}

void set_whole(struct splitter *splitter, LLVMValueRef instruction, LLVMValueRef value)
{
    LLVMValueRef *parts = nullptr;
    arrput(parts, value);
    set_parts(splitter, instruction, parts);
}

static LLVMValueRef whole_of(struct splitter *splitter, LLVMValueRef value)
{
    const struct split_value *known = hmgetp_null(splitter->values, value);
    if (!known || !known->is_replaced)
        return value;
    return splitter->splitting->representation.join(splitter->ctx, LLVMTypeOf(value), known->parts);
}

static void keep_whole(struct splitter *splitter, LLVMValueRef instruction)
{
    struct pexe_context *ctx = splitter->ctx;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        LLVMSetOperand(instruction, i, whole_of(splitter, LLVMGetOperand(instruction, i)));
    if (!is_split(splitter, instruction))
        return;
    if (LLVMIsACallBrInst(instruction))
        fail("cannot split the result of 'asm goto'; run lower-asm first");
    position_after(ctx, instruction);
    remember(splitter, instruction,
             splitter->splitting->representation.split(ctx, instruction, false), false);
}

/* These do the same to each part, whatever the parts are. */
static bool expand_by_part(struct splitter *splitter, LLVMValueRef instruction)
{
    struct pexe_context *ctx = splitter->ctx;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMPHI && opcode != LLVMFreeze
        && (opcode != LLVMSelect
            || LLVMTypeOf(LLVMGetOperand(instruction, 0)) != integer_type(ctx, 1)))
        return false;
    LLVMTypeRef *types =
        splitter->splitting->representation.part_types(ctx, LLVMTypeOf(instruction));
    LLVMValueRef *parts = nullptr;
    for (size_t i = 0; i < arrlenu(types); i++) {
        if (opcode == LLVMPHI)
            arrput(parts, LLVMBuildPhi(ctx->builder, types[i], ""));
        else if (opcode == LLVMFreeze)
            arrput(parts,
                   LLVMBuildFreeze(ctx->builder, operand_parts(splitter, instruction, 0)[i], ""));
        else
            arrput(parts,
                   build_select(ctx, LLVMGetOperand(instruction, 0),
                                operand_parts(splitter, instruction, 1)[i],
                                operand_parts(splitter, instruction, 2)[i]));
    }
    arrfree(types);
    if (opcode == LLVMPHI)
        arrput(splitter->phis, instruction);
    set_parts(splitter, instruction, parts);
    return true;
}

static void complete_phi(struct splitter *splitter, LLVMValueRef phi)
{
    LLVMValueRef *phis = parts_of(splitter, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        position_before(splitter->ctx, LLVMGetBasicBlockTerminator(block));
        LLVMValueRef *parts = parts_of(splitter, LLVMGetIncomingValue(phi, i));
        for (size_t j = 0; j < arrlenu(phis); j++)
            LLVMAddIncoming(phis[j], &parts[j], &block, 1);
    }
}

static void describe_parts(struct splitter *splitter, LLVMValueRef function)
{
    struct pexe_context *ctx = splitter->ctx;
    struct debug_value *records = find_debug_values(function);
    for (size_t i = 0; i < arrlenu(records); i++) {
        const struct split_value *known = hmgetp_null(splitter->values, records[i].value);
        for (unsigned j = 0; known && known->is_replaced && j < arrlenu(known->parts); j++)
            describe_part(ctx, &records[i], known->parts[j],
                          splitter->splitting->bit_offset(ctx, LLVMTypeOf(known->key), j));
    }
    arrfree(records);
}

/* Each definition comes before its uses, but for those in phis. */
static LLVMValueRef *list_work(struct splitter *splitter, LLVMValueRef function)
{
    struct pexe_context *ctx = splitter->ctx;
    run_llvm_passes_on(function, "unreachableblockelim");
    /* This adds the blocks that keep_whole needs, before anything refers to the phis it replaces.
     */
    LLVMValueRef *calls = find_instructions(function, is_call), *work = nullptr;
    for (size_t i = 0; i < arrlenu(calls); i++)
        if (is_split(splitter, calls[i]))
            position_after(ctx, calls[i]);
    arrfree(calls);

    for (const LLVMBasicBlockRef *block = pexe_dominator_order(pexe_dominators(ctx, function));
         *block; block++)
        FOR_EACH_VALUE (instruction, LLVMGetFirstInstruction(*block), LLVMGetNextInstruction)
            if (is_concerned(splitter, instruction))
                arrput(work, instruction);
    return work;
}

static void clean_up(struct splitter *splitter, LLVMValueRef function)
{
    for (size_t i = 0; i < arrlenu(splitter->dead); i++) {
        LLVMValueRef dead = splitter->dead[i];
        if (LLVMGetFirstUse(dead))
            LLVMReplaceAllUsesWith(dead, LLVMGetPoison(LLVMTypeOf(dead)));
        LLVMInstructionEraseFromParent(dead);
    }
    for (size_t i = 0; i < hmlenu(splitter->values); i++)
        arrfree(splitter->values[i].parts);
    hmfree(splitter->values);
    arrfree(splitter->phis);
    arrfree(splitter->dead);
    run_llvm_passes_on(function, "dce");
}

static void split_in_function(struct splitter *splitter, LLVMValueRef function)
{
    struct pexe_context *ctx = splitter->ctx;
    LLVMValueRef first = get_first_instruction(function);
    while (first && !is_concerned(splitter, first))
        first = get_next_instruction(first);
    if (!first)
        return;

    LLVMValueRef *work = list_work(splitter, function);
    for (size_t i = 0; i < arrlenu(work); i++) {
        position_before(ctx, work[i]);
        if (!splitter->splitting->expand(ctx, splitter, work[i])
            && !expand_by_part(splitter, work[i]))
            keep_whole(splitter, work[i]);
    }
    arrfree(work);
    for (size_t i = 0; i < arrlenu(splitter->phis); i++)
        complete_phi(splitter, splitter->phis[i]);
    describe_parts(splitter, function);
    clean_up(splitter, function);
}

static bool reduce_in_function(const struct splitter *splitter, LLVMValueRef function)
{
    bool has_changed = false;
    FOR_EACH_INSTRUCTION (instruction, function)
        if (is_concerned(splitter, instruction))
            has_changed |= splitter->splitting->reduce(splitter->ctx, instruction);
    return has_changed;
}

void split_values(struct pexe_context *ctx, const struct splitting *splitting)
{
    struct splitter splitter = {.ctx = ctx, .splitting = splitting};
    /* This also visits the helper functions that `reduce` adds at the end. */
    for (LLVMValueRef function = LLVMGetFirstFunction(ctx->module); function && splitting->reduce;
         function = LLVMGetNextFunction(function))
        while (reduce_in_function(&splitter, function))
            continue;
    convert_signatures(ctx, &splitting->representation, nullptr);
    FOR_EACH_FUNCTION (function, ctx->module)
        split_in_function(&splitter, function);
    delete_unused_intrinsics(ctx);
}
