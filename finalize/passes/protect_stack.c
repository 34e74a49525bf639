/* Implement -fstack-protector and its variants. A back end orders slots freely, so a protected
 * function's slots become one, laid out from low addresses to high:
 *
 *     scalars | variables whose address is taken | array | canary | array | canary ...
 *
 * Slots with disjoint lifetimes share a region. Each ends where its region ends, so an overflow of
 * any of them reaches the canary first.
 * Needs:   keep-protected-frames, before the optimiser.
 * Ensures: a protected function checks its canaries before it returns, makes a tail call or
 *          throws; no function has a stack protector attribute. */
#include <llvm-c/DebugInfo.h>

#include "finalize/ir/calls.h"
#include "finalize/ir/slot_conflicts.h"

enum protection_level { PROTECT_NONE, PROTECT_BUFFERS, PROTECT_STRONG, PROTECT_ALL };
static const char *const level_attributes[] = {
    [PROTECT_BUFFERS] = "ssp", [PROTECT_STRONG] = "sspstrong", [PROTECT_ALL] = "sspreq"};

/* In the order of their addresses. */
enum slot_kind { SLOT_SCALAR, SLOT_ADDRESS_TAKEN, SLOT_ARRAY };

struct slot {
    size_t index; /* Among the function's static allocas. */
    enum slot_kind kind;
    uint64_t size; /* A multiple of the alignment. */
    unsigned alignment;
};

struct frame {
    uint64_t *slot_offsets; /* By index. */
    uint64_t *canary_offsets;
    uint64_t size;
    unsigned alignment;
};

static enum protection_level get_protection_level(LLVMValueRef function)
{
    enum protection_level level = PROTECT_ALL;
    while (level && !find_attribute(function, FUNCTION_ATTRIBUTE_INDEX, level_attributes[level]))
        level--;
    return level;
}

/* The value of --param=ssp-buffer-size. */
static uint64_t get_min_buffer_size(LLVMValueRef function)
{
    constexpr uint64_t DEFAULT_SIZE = 8;
    static const char name[] = "stack-protector-buffer-size";
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX, name, sizeof name - 1);
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : nullptr;
    return length ? strtoull(value, nullptr, 10) : DEFAULT_SIZE;
}

static bool is_static_alloca(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) && LLVMIsAConstantInt(LLVMGetOperand(value, 0))
        && LLVMGetInstructionParent(value) == LLVMGetEntryBasicBlock(get_parent_function(value));
}

static uint64_t get_element_count(LLVMValueRef slot)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 0));
}

static bool contains_array(const struct pexe_context *ctx, LLVMTypeRef type, uint64_t min_size)
{
    if (is_kind(type, LLVMArrayTypeKind))
        return size_of(ctx, type) >= min_size;
    for (unsigned i = 0; is_kind(type, LLVMStructTypeKind) && i < member_count(type); i++)
        if (contains_array(ctx, member_type(type, i), min_size))
            return true;
    return false;
}

static enum slot_kind classify_slot(const struct pexe_context *ctx, LLVMValueRef slot,
                                    uint64_t min_array_size)
{
    if (get_element_count(slot) > 1
        || contains_array(ctx, LLVMGetAllocatedType(slot), min_array_size))
        return SLOT_ARRAY;
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_store_to_slot = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != slot;
        if (!is_store_to_slot && !LLVMIsALoadInst(user) && !is_lifetime_marker(user))
            return SLOT_ADDRESS_TAKEN;
    }
    return SLOT_SCALAR;
}

static bool has_vulnerable_slot(const struct pexe_context *ctx, LLVMValueRef function)
{
    enum protection_level level = get_protection_level(function);
    if (level == PROTECT_NONE)
        return false;
    uint64_t min_array_size = level == PROTECT_BUFFERS ? get_min_buffer_size(function) : 0;
    enum slot_kind min_kind = level == PROTECT_BUFFERS ? SLOT_ARRAY : SLOT_ADDRESS_TAKEN;
    FOR_EACH_INSTRUCTION (slot, function)
        if (LLVMIsAAllocaInst(slot)
            && (!is_static_alloca(slot) || classify_slot(ctx, slot, min_array_size) >= min_kind))
            return true;
    return false;
}

/* By kind, then the largest first. */
static int compare_slots(const void *first_element, const void *second_element)
{
    const struct slot *first = first_element, *second = second_element;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

static bool can_share_region(const struct slot_conflicts *conflicts, const struct slot *region,
                             const struct slot *slot)
{
    for (size_t i = 0; i < arrlenu(region); i++)
        if (region[i].kind != slot->kind || have_conflict(conflicts, region[i].index, slot->index))
            return false;
    return true;
}

/* Each region is a growable array of slots, of which the first is the largest. */
static struct slot **assign_regions(const struct pexe_context *ctx, LLVMValueRef function,
                                    const LLVMValueRef *allocas)
{
    size_t slot_count = arrlenu(allocas);
    struct slot *slots = allocate(slot_count, sizeof *slots), **regions = nullptr;
    for (size_t i = 0; i < slot_count; i++) {
        uint64_t size =
            size_of(ctx, LLVMGetAllocatedType(allocas[i])) * get_element_count(allocas[i]);
        unsigned alignment = LLVMGetAlignment(allocas[i]);
        slots[i] = (struct slot){i, classify_slot(ctx, allocas[i], 0),
                                 round_up(size ? size : 1, alignment), alignment};
    }
    qsort(slots, slot_count, sizeof *slots, compare_slots);

    struct slot_conflicts conflicts = find_slot_conflicts(function, allocas);
    for (size_t i = 0; i < slot_count; i++) {
        size_t region_index = 0;
        while (region_index < arrlenu(regions)
               && !can_share_region(&conflicts, regions[region_index], &slots[i]))
            region_index++;
        if (region_index == arrlenu(regions))
            arrput(regions, nullptr);
        arrput(regions[region_index], slots[i]);
    }
    free(conflicts.rows);
    free(slots);
    return regions;
}

static struct frame lay_out_frame(const struct pexe_context *ctx, LLVMValueRef function,
                                  const LLVMValueRef *allocas)
{
    unsigned canary_size = LLVMPointerSize(ctx->layout);
    struct frame frame = {.slot_offsets = allocate(arrlenu(allocas), sizeof(uint64_t)),
                          .alignment = canary_size};
    struct slot **regions = assign_regions(ctx, function, allocas);
    for (size_t i = 0; i < arrlenu(regions); i++) {
        struct slot *region = regions[i];
        unsigned alignment = canary_size;
        for (size_t j = 0; j < arrlenu(region); j++)
            alignment = region[j].alignment > alignment ? region[j].alignment : alignment;
        frame.alignment = alignment > frame.alignment ? alignment : frame.alignment;
        frame.size = round_up(frame.size + region->size, alignment);
        for (size_t j = 0; j < arrlenu(region); j++)
            frame.slot_offsets[region[j].index] = frame.size - region[j].size;
        if (region->kind == SLOT_ARRAY && i + 1 < arrlenu(regions)) {
            arrput(frame.canary_offsets, frame.size);
            frame.size += canary_size;
        }
        arrfree(region);
    }
    arrfree(regions);
    /* The last canary also lies above every dynamic alloca. */
    arrput(frame.canary_offsets, frame.size);
    frame.size += canary_size;
    return frame;
}

/* Leaves the builder after the addresses of the old slots. */
static struct place merge_slots(struct pexe_context *ctx, LLVMValueRef function,
                                const LLVMValueRef *allocas, const struct frame *frame)
{
    position_at_entry(ctx, function);
    struct place base =
        build_local(ctx, LLVMArrayType2(integer_type(ctx, 8), frame->size), frame->alignment);
    for (size_t i = 0; i < arrlenu(allocas); i++) {
        LLVMValueRef offset = constant(word_type(ctx), (int64_t)frame->slot_offsets[i]);
        LLVMReplaceAllUsesWith(allocas[i],
                               LLVMBuildInBoundsGEP2(ctx->builder, integer_type(ctx, 8),
                                                     base.address, &offset, 1, ""));
    }
    base.is_volatile = true;
    return base;
}

static LLVMValueRef build_guard_load(struct pexe_context *ctx)
{
    LLVMValueRef guard = LLVMGetNamedGlobal(ctx->module, STACK_GUARD_NAME);
    if (!guard)
        guard = LLVMAddGlobal(ctx->module, word_type(ctx), STACK_GUARD_NAME);
    /* Volatile, or the value that the canary is compared with could be spilled to the stack. */
    return build_load(ctx, word_type(ctx),
                      (struct place){guard, LLVMPointerSize(ctx->layout), true});
}

/* Returns the first instruction that the check must precede, or null if the block does not leave
 * the function. An exception unwinds by returning, so it uses the return address too. */
static LLVMValueRef find_function_exit(LLVMBasicBlockRef block)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    LLVMValueRef call = LLVMIsACallInst(LLVMGetPreviousInstruction(terminator));
    if (LLVMIsAReturnInst(terminator))
        return call && LLVMIsTailCall(call) ? call : terminator;
    if (LLVMIsAUnreachableInst(terminator) && call) {
        LLVMValueRef callee = called_function(call);
        return find_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "nounwind")
                || (callee && find_attribute(callee, FUNCTION_ATTRIBUTE_INDEX, "nounwind"))
            ? nullptr
            : call;
    }
    return LLVMIsAResumeInst(terminator);
}

static void build_check(struct pexe_context *ctx, LLVMValueRef function_exit, struct place base,
                        const struct frame *frame)
{
    LLVMValueRef function = get_parent_function(function_exit);
    LLVMBasicBlockRef intact = add_block(ctx, function), corrupt = add_block(ctx, function);
    LLVMMoveBasicBlockAfter(intact, LLVMGetInstructionParent(function_exit));
    position_before(ctx, function_exit);
    if (!LLVMInstructionGetDebugLoc(function_exit) && LLVMGetSubprogram(function))
        LLVMSetCurrentDebugLocation2(ctx->builder,
                                     LLVMDIBuilderCreateDebugLocation(
                                         ctx->llvm, 0, 0, LLVMGetSubprogram(function), nullptr));
    LLVMValueRef guard = build_guard_load(ctx), difference = constant(word_type(ctx), 0);
    for (size_t i = 0; i < arrlenu(frame->canary_offsets); i++) {
        LLVMValueRef canary =
            build_load(ctx, word_type(ctx), build_offset(ctx, base, frame->canary_offsets[i]));
        difference =
            build_binary(ctx, LLVMOr, difference, build_binary(ctx, LLVMXor, canary, guard));
    }
    LLVMBuildCondBr(ctx->builder, build_compare_with(ctx, LLVMIntEQ, difference, 0), intact,
                    corrupt);

    LLVMPositionBuilderAtEnd(ctx->builder, corrupt);
    build_named_call(ctx, STACK_CHECK_FAILURE_NAME, LLVMVoidTypeInContext(ctx->llvm), nullptr, 0);
    LLVMBuildUnreachable(ctx->builder);

    position_at_end(ctx, intact);
    FOR_EACH_VALUE (instruction, function_exit, LLVMGetNextInstruction) {
        LLVMInstructionRemoveFromParent(instruction);
        LLVMInsertIntoBuilder(ctx->builder, instruction);
    }
}

static void protect_function(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef *allocas = find_instructions(function, is_static_alloca), *exits = nullptr;
    struct frame frame = lay_out_frame(ctx, function, allocas);
    FOR_EACH_INSTRUCTION (marker, function)
        if (is_lifetime_marker(marker))
            LLVMInstructionEraseFromParent(marker);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        if (find_function_exit(block))
            arrput(exits, find_function_exit(block));

    struct place base = merge_slots(ctx, function, allocas, &frame);
    LLVMValueRef guard = build_guard_load(ctx);
    for (size_t i = 0; i < arrlenu(frame.canary_offsets); i++)
        build_store(ctx, guard, build_offset(ctx, base, frame.canary_offsets[i]));
    for (size_t i = 0; i < arrlenu(allocas); i++)
        LLVMInstructionEraseFromParent(allocas[i]);
    for (size_t i = 0; i < arrlenu(exits); i++)
        build_check(ctx, exits[i], base, &frame);
    arrfree(exits);
    arrfree(allocas);
    arrfree(frame.canary_offsets);
    free(frame.slot_offsets);
}

static void protect_stack(struct pexe_context *ctx, LLVMValueRef function)
{
    if (get_protection_level(function) == PROTECT_ALL || has_vulnerable_slot(ctx, function))
        protect_function(ctx, function);
    for (enum protection_level level; (level = get_protection_level(function));)
        remove_attribute(function, FUNCTION_ATTRIBUTE_INDEX, level_attributes[level]);
}

/* resolve-symbols kept these visible, for this pass. */
static void internalize_symbols(struct pexe_context *ctx)
{
    const LLVMValueRef symbols[] = {LLVMGetNamedGlobal(ctx->module, STACK_GUARD_NAME),
                                    LLVMGetNamedFunction(ctx->module, STACK_CHECK_FAILURE_NAME)};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (is_portable_module(ctx) && symbols[i] && !LLVMIsDeclaration(symbols[i]))
            LLVMSetLinkage(symbols[i], LLVMInternalLinkage);
}

const struct pexe_pass protect_stack_pass = {
    .name = "protect-stack",
    .description = "Add the canaries that -fstack-protector asks for",
    .run_on_function = protect_stack,
    .finish = internalize_symbols,
};

/* LLVM drops a function's protection when it inlines it into a caller that has none, such as one of
 * libc's. */
static void keep_protected_frame(struct pexe_context *ctx, LLVMValueRef function)
{
    if (has_vulnerable_slot(ctx, function)
        && !find_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "alwaysinline"))
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "noinline");
}

const struct pexe_pass keep_protected_frames_pass = {
    .name = "keep-protected-frames",
    .description = "Prevent the inlining of functions that need a stack canary",
    .run_on_function = keep_protected_frame,
};
