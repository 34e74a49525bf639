/* Addresses, loads and stores, stack slots and atomics. */
#include "finalize/freeze/body.h"
#include "support/base/containers.h"
#include "support/llvm/mapping.h"

static struct operand constant_word(uint64_t word)
{
    return (struct operand){.kind = OPERAND_CONSTANT, .addend = sign_extend(word, SCALAR_I32)};
}

static uint64_t size_of(const struct body_freezer *state, LLVMTypeRef type)
{
    return LLVMABISizeOfType(state->freezer->layout, type);
}

bool has_constant_index(LLVMValueRef gep)
{
    return LLVMGetNumOperands(gep) == 2 && LLVMIsAConstantInt(LLVMGetOperand(gep, 1));
}

uint32_t constant_offset(const struct freezer *freezer, LLVMValueRef gep)
{
    return (uint32_t)((uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(gep, 1))
                      * LLVMABISizeOfType(freezer->layout, LLVMGetGEPSourceElementType(gep)));
}

static bool is_plain_access_through(LLVMValueRef access, LLVMValueRef pointer)
{
    return (LLVMIsALoadInst(access)
            || (LLVMIsAStoreInst(access) && LLVMGetOperand(access, 0) != pointer))
        && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic;
}

/* Then the offset goes into each access, and the address needs no value of its own. */
static bool is_only_accessed(LLVMValueRef gep)
{
    for (LLVMUseRef use = LLVMGetFirstUse(gep); use; use = LLVMGetNextUse(use))
        if (!is_plain_access_through(LLVMGetUser(use), gep))
            return false;
    return true;
}

static void freeze_index(struct body_freezer *state)
{
    LLVMValueRef gep = state->source;
    if (LLVMGetNumOperands(gep) != 2 || type_of(state, gep).lanes)
        cannot_freeze(state->freezer, "address computation", gep);
    struct instruction_descriptor descriptor = {.opcode = OP_index,
                                                .flags = LLVMIsInBounds(gep) ? FLAG_IN_BOUNDS : 0};
    if (!has_constant_index(gep)) {
        if (LLVMGEPGetNoWrapFlags(gep) & LLVMGEPFlagNUW)
            descriptor.flags |= FLAG_NO_UNSIGNED_WRAP;
        emit_direct(state, descriptor, (uint32_t)size_of(state, LLVMGetGEPSourceElementType(gep)),
                    2);
    } else if (!is_only_accessed(gep)) {
        struct operand operands[] = {operand_for(state, LLVMGetOperand(gep, 0)),
                                     constant_word(constant_offset(state->freezer, gep))};
        emit(state, descriptor, 1, operands, 2);
    }
}

static enum order order_for(LLVMAtomicOrdering ordering)
{
    enum order order = ORDER_SEQUENTIAL;
    while (order != ORDER_RELAXED && llvm_orders[order] != ordering)
        order--;
    return order;
}

static struct instruction_descriptor access_shape(struct body_freezer *state, enum opcode opcode,
                                                  LLVMValueRef value)
{
    struct instruction_descriptor descriptor = {.opcode = opcode, .type = type_of(state, value)};
    descriptor.flags = source_flags(state, opcode);
    unsigned alignment = LLVMGetAlignment(state->source);
    if (instruction_kinds[opcode].is_aligned)
        descriptor.alignment_log2 = log2_of(alignment);
    else if (alignment < size_of(state, LLVMTypeOf(value)))
        cannot_freeze(state->freezer, "misaligned atomic access", state->source);
    return descriptor;
}

static void freeze_access(struct body_freezer *state)
{
    LLVMValueRef access = state->source;
    bool is_store = LLVMIsAStoreInst(access);
    LLVMValueRef operands[] = {LLVMGetOperand(access, is_store),
                               is_store ? LLVMGetOperand(access, 0) : access};
    LLVMAtomicOrdering ordering = LLVMGetOrdering(access);
    if (ordering != LLVMAtomicOrderingNotAtomic) {
        struct instruction_descriptor descriptor =
            access_shape(state, is_store ? OP_atomic_store : OP_atomic_load, operands[1]);
        descriptor.variant = (uint8_t)order_for(ordering);
        emit_with(state, descriptor, 0, operands, 1 + is_store);
        return;
    }

    struct instruction_descriptor descriptor =
        access_shape(state, is_store ? OP_store : OP_load, operands[1]);
    /* More than the natural alignment gains nothing, and would multiply the forms. */
    uint8_t natural = log2_of((unsigned)size_of(state, LLVMTypeOf(operands[1])));
    if (descriptor.alignment_log2 > natural)
        descriptor.alignment_log2 = natural;
    uint32_t offset = 0;
    if (LLVMIsAGetElementPtrInst(operands[0]) && hmgeti(state->values, operands[0]) < 0) {
        offset = constant_offset(state->freezer, operands[0]);
        descriptor.flags |= offset && LLVMIsInBounds(operands[0]) ? FLAG_IN_BOUNDS : 0;
        operands[0] = LLVMGetOperand(operands[0], 0);
    }
    emit_with(state, descriptor, offset, operands, 1 + is_store);
}

static void freeze_update(struct body_freezer *state)
{
    LLVMValueRef source = state->source;
    enum update update = 0;
    while (llvm_updates[update] != LLVMGetAtomicRMWBinOp(source))
        if (++update == UPDATE_COUNT)
            cannot_freeze(state->freezer, "atomic operation", source);
    struct instruction_descriptor descriptor = access_shape(state, OP_atomic_update, source);
    descriptor.variant = (uint8_t)order_for(LLVMGetOrdering(source));
    if (descriptor.type.scalar != SCALAR_PTR) {
        emit_direct(state, descriptor, update, 2);
        return;
    }
    struct operand operands[] = {operand_for(state, LLVMGetOperand(source, 0)),
                                 operand_for(state, LLVMGetOperand(source, 1))};
    operands[1] =
        emit(state, (struct instruction_descriptor){.opcode = OP_from_pointer}, 0, &operands[1], 1);
    descriptor.type.scalar = SCALAR_I32;
    struct operand old = emit(state, descriptor, update, operands, 2);
    emit(state, (struct instruction_descriptor){.opcode = OP_to_pointer}, 0, &old, 1);
}

static void freeze_compare_swap(struct body_freezer *state)
{
    LLVMValueRef source = state->source;
    enum order success = order_for(LLVMGetCmpXchgSuccessOrdering(source));
    enum order failure = order_for(LLVMGetCmpXchgFailureOrdering(source));
    struct instruction_descriptor descriptor =
        access_shape(state, OP_compare_swap, LLVMGetOperand(source, 1));
    bool is_sequential = success == ORDER_SEQUENTIAL || failure == ORDER_SEQUENTIAL;
    descriptor.variant = (uint8_t)(is_sequential ? ORDER_SEQUENTIAL : success | failure);
    emit_direct(state, descriptor, 0, 3);
}

/* compare_swap gives only the old value. It never fails spuriously, so that tells all. */
static bool freeze_swap_result(struct body_freezer *state)
{
    LLVMValueRef swap = LLVMGetOperand(state->source, 0);
    if (!LLVMIsAAtomicCmpXchgInst(swap))
        return false;
    LLVMValueRef operands[] = {swap, LLVMGetOperand(swap, 1)};
    struct operand old = operand_for(state, swap);
    struct instruction_descriptor equal = {
        .opcode = OP_compare, .variant = IF_EQUAL, .type = type_of(state, operands[1])};
    if (LLVMGetIndices(state->source)[0] == 0)
        hmput(state->values, state->source, old);
    else
        emit_with(state, equal, 0, operands, 2);
    return true;
}

static void freeze_fence(struct body_freezer *state)
{
    struct instruction_descriptor descriptor = {.opcode = OP_barrier};
    if (!LLVMIsAtomicSingleThread(state->source))
        descriptor = (struct instruction_descriptor){
            .opcode = OP_fence, .variant = (uint8_t)order_for(LLVMGetOrdering(state->source))};
    emit(state, descriptor, 0, nullptr, 0);
}

static bool is_slot(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) && LLVMIsAConstantInt(LLVMGetOperand(value, 0))
        && !LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(value));
}

static uint64_t slot_size(const struct body_freezer *state, LLVMValueRef slot)
{
    return size_of(state, LLVMGetAllocatedType(slot))
        * LLVMConstIntGetZExtValue(LLVMGetOperand(slot, 0));
}

/* Marks let slots share space, which for small ones saves less than the marks cost. */
bool is_slot_worth_marking(const struct body_freezer *state, LLVMValueRef pointer)
{
    enum { LARGEST_UNMARKED = 16 };
    return is_slot(pointer) && slot_size(state, pointer) > LARGEST_UNMARKED;
}

static void freeze_alloca(struct body_freezer *state)
{
    LLVMValueRef alloca = state->source;
    struct instruction_descriptor descriptor = {
        .opcode = OP_slot, .alignment_log2 = log2_of(LLVMGetAlignment(alloca))};
    if (is_slot(alloca)) {
        if (slot_size(state, alloca) > INT32_MAX)
            cannot_freeze(state->freezer, "local variable, which is too large", alloca);
        emit(state, descriptor, (uint32_t)slot_size(state, alloca), nullptr, 0);
        return;
    }
    struct operand size[] = {operand_for(state, LLVMGetOperand(alloca, 0)),
                             constant_word(size_of(state, LLVMGetAllocatedType(alloca)))};
    if (size[1].addend != 1) {
        /* The product must not wrap. One near 2^32 overflows every stack. */
        struct instruction_descriptor arithmetic = {.opcode = OP_umin,
                                                    .type = make_scalar_type(SCALAR_I32)};
        uint32_t element_size = (uint32_t)size[1].addend;
        struct operand counts[] = {size[0],
                                   constant_word(element_size ? UINT32_MAX / element_size : 0)};
        size[0] = emit(state, arithmetic, 0, counts, 2);
        arithmetic.opcode = OP_mul;
        size[0] = emit(state, arithmetic, 0, size, 2);
    }
    descriptor.opcode = OP_grow_stack;
    emit(state, descriptor, 0, size, 1);
}

bool freeze_memory_instruction(struct body_freezer *state)
{
    switch (LLVMGetInstructionOpcode(state->source)) {
    case LLVMGetElementPtr: freeze_index(state); return true;
    case LLVMLoad:
    case LLVMStore: freeze_access(state); return true;
    case LLVMAtomicRMW: freeze_update(state); return true;
    case LLVMAtomicCmpXchg: freeze_compare_swap(state); return true;
    case LLVMExtractValue: return freeze_swap_result(state);
    case LLVMFence: freeze_fence(state); return true;
    case LLVMAlloca: freeze_alloca(state); return true;
    default: return false;
    }
}
