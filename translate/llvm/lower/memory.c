/* The instructions that address, access or order memory. */
#include <llvm/Config/llvm-config.h>

#include "support/base/containers.h"
#include "support/llvm/mapping.h"
#include "translate/llvm/lower/lowering.h"
#include "translate/llvm/rewrite.h"

static LLVMValueRef build_index(const struct lowering *unit, LLVMValueRef base, LLVMValueRef index,
                                uint32_t scale, enum instruction_flag flags)
{
    LLVMTypeRef byte = unit->scalars[SCALAR_I8];
    LLVMGEPNoWrapFlags no_wrap = (flags & FLAG_IN_BOUNDS ? LLVMGEPFlagInBounds : 0)
        | (flags & FLAG_NO_UNSIGNED_WRAP ? LLVMGEPFlagNUW : 0);
    if (flags & FLAG_IN_BOUNDS && LLVMIsAConstantInt(index) && LLVMConstIntGetSExtValue(index) >= 0)
        no_wrap |= LLVMGEPFlagNUW;
    return LLVMBuildGEPWithNoWrapFlags(unit->builder,
                                       scale == 1 ? byte : LLVMArrayType2(byte, scale), base,
                                       &index, 1, "", no_wrap);
}

static LLVMValueRef lower_access(const struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    const struct instruction *instruction = state->instruction;
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    LLVMValueRef address = state->operands[0];
    if (instruction->immediate)
        address =
            build_index(unit, address, lower_integer(unit, SCALAR_I32, instruction->immediate), 1,
                        descriptor->flags);
    LLVMValueRef access = instruction->operand_count == 1
        ? LLVMBuildLoad2(unit->builder, lower_type(unit, descriptor->type), address, "")
        : LLVMBuildStore(unit->builder, state->operands[1], address);
    bool is_atomic = get_instruction_kind(instruction)->variants;
    LLVMSetAlignment(access,
                     is_atomic ? get_scalar_bits(descriptor->type.scalar) / 8
                               : 1U << descriptor->alignment_log2);
    if (is_atomic)
        LLVMSetOrdering(access, llvm_orders[descriptor->variant]);
    apply_flags(access, descriptor->flags);
    if (unit->machine->settings->miscompiles_three_byte_stores && descriptor->opcode == OP_store
        && is_same_type(descriptor->type, (struct type){SCALAR_I8, 3}))
        LLVMSetVolatile(access, true);
    return access;
}

static LLVMValueRef build_compare_swap(const struct function_lowering *state, LLVMValueRef expected,
                                       LLVMValueRef replacement)
{
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    enum order on_failure = descriptor->variant & ~ORDER_RELEASE;
    LLVMValueRef swap =
        LLVMBuildAtomicCmpXchg(state->unit->builder, state->operands[0], expected, replacement,
                               llvm_orders[descriptor->variant], llvm_orders[on_failure], false);
    apply_flags(swap, descriptor->flags);
    return LLVMBuildExtractValue(state->unit->builder, swap, 0, "");
}

/* An atomic minimum or maximum as a loop. Its first guess of the old value is the operand. */
static LLVMValueRef build_extremum_loop(const struct function_lowering *state)
{
    static const LLVMIntPredicate keeps_old[] = {[UPDATE_SMAX] = LLVMIntSGT,
                                                 [UPDATE_SMIN] = LLVMIntSLT,
                                                 [UPDATE_UMAX] = LLVMIntUGT,
                                                 [UPDATE_UMIN] = LLVMIntULT};
    const struct lowering *unit = state->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef operand = LLVMBuildFreeze(builder, state->operands[1], "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(unit->context, state->output, "");
    LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(unit->context, state->output, "");
    LLVMMoveBasicBlockAfter(loop, before);
    LLVMMoveBasicBlockAfter(after, loop);
    LLVMBuildBr(builder, loop);
    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef guess = LLVMBuildPhi(builder, LLVMTypeOf(operand), "");
    LLVMValueRef is_kept =
        LLVMBuildICmp(builder, keeps_old[state->instruction->immediate], guess, operand, "");
    LLVMValueRef old =
        build_compare_swap(state, guess, LLVMBuildSelect(builder, is_kept, guess, operand, ""));
    LLVMAddIncoming(guess, (LLVMValueRef[]){operand, old}, (LLVMBasicBlockRef[]){before, loop}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, old, guess, ""), after, loop);
    LLVMPositionBuilderAtEnd(builder, after);
    return old;
}

/* On integers even for pointers, so that widening has nothing to do here. */
static LLVMValueRef lower_compare_swap(const struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    LLVMValueRef *operands = state->operands;
    bool is_pointer = descriptor->type.scalar == SCALAR_PTR;
    for (unsigned i = 1; is_pointer && i < 3; i++)
        operands[i] = LLVMBuildPtrToInt(unit->builder, operands[i], unit->scalars[SCALAR_I32], "");
    LLVMValueRef old = build_compare_swap(state, operands[1], operands[2]);
    return is_pointer ? LLVMBuildIntToPtr(unit->builder, old, unit->scalars[SCALAR_PTR], "") : old;
}

/* Adds a fence after the current instruction if it must be a full barrier and is not. Returns
 * `result`. */
static LLVMValueRef complete_barrier(const struct function_lowering *state, LLVMValueRef result)
{
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    bool is_full_barrier = descriptor->variant == ORDER_SEQUENTIAL
        && (descriptor->opcode == OP_compare_swap || descriptor->flags & FLAG_VOLATILE);
    if (is_full_barrier && state->unit->machine->settings->has_one_way_atomics)
        LLVMBuildFence(state->unit->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    return result;
}

static LLVMValueRef lower_block_operation(struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    unsigned pointer_count = descriptor->opcode == OP_fill ? 1 : 2;
    LLVMTypeRef overloads[3] = {unit->scalars[SCALAR_PTR], unit->scalars[SCALAR_PTR]};
    overloads[pointer_count] = unit->scalars[SCALAR_I32];
    arrput(state->operands,
           lower_integer(unit, SCALAR_I1, (descriptor->flags & FLAG_VOLATILE) != 0));
    LLVMValueRef call = call_intrinsic(unit, llvm_operations[descriptor->opcode].intrinsic,
                                       overloads, pointer_count + 1, state->operands, 4);
    for (unsigned i = 1; i <= pointer_count; i++)
        LLVMSetInstrParamAlignment(call, i, 1U << descriptor->alignment_log2);
    return call;
}

/* Those that are overloaded on the pointer type, if at all. */
static LLVMValueRef lower_pointer_intrinsic(struct function_lowering *state)
{
    enum { KEEP_IN_ALL_CACHES = 3, DATA_CACHE = 1 };
    struct lowering *unit = state->unit;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    bool is_lifetime = descriptor->opcode == OP_slot_begin || descriptor->opcode == OP_slot_end;
    if (is_lifetime && !LLVMIsAAllocaInst(state->operands[0])) /* It is from align_pointer. */
        state->operands[0] = LLVMGetOperand(state->operands[0], 0);
    if (descriptor->opcode == OP_prefetch) {
        arrput(state->operands, lower_integer(unit, SCALAR_I32, descriptor->variant));
        arrput(state->operands, lower_integer(unit, SCALAR_I32, KEEP_IN_ALL_CACHES));
        arrput(state->operands, lower_integer(unit, SCALAR_I32, DATA_CACHE));
    } else if (descriptor->opcode == OP_frame_address || descriptor->opcode == OP_return_address) {
        arrput(state->operands, lower_integer(unit, SCALAR_I32, 0));
    } else if (LLVM_VERSION_MAJOR < 22 && is_lifetime) {
        arrput(state->operands, state->operands[0]);
        state->operands[0] = lower_integer(unit, SCALAR_I64, UINT64_MAX); /* The whole slot. */
    }
    return call_intrinsic(unit, llvm_operations[descriptor->opcode].intrinsic,
                          &unit->scalars[SCALAR_PTR], 1, state->operands,
                          (unsigned)arrlenu(state->operands));
}

static LLVMValueRef make_opaque(const struct function_lowering *state)
{
    return build_assembly(state->unit->builder, "", "=r,0", state->operands[0], true);
}

/* A check may have split the entry block, and a slot must be in the first LLVM block. */
LLVMValueRef build_slot(const struct function_lowering *state, LLVMTypeRef type, unsigned alignment)
{
    LLVMBuilderRef builder = state->unit->builder;
    LLVMBasicBlockRef current_block = LLVMGetInsertBlock(builder);
    LLVMPositionBuilder(builder, state->blocks[0], LLVMGetBasicBlockTerminator(state->blocks[0]));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMSetAlignment(slot, alignment);
    LLVMPositionBuilderAtEnd(builder, current_block);
    return slot;
}

/* `allocation` has `alignment` spare bytes. */
static LLVMValueRef align_pointer(const struct lowering *unit, LLVMValueRef allocation,
                                  uint32_t alignment)
{
    LLVMValueRef address =
        LLVMBuildPtrToInt(unit->builder, allocation, unit->scalars[SCALAR_I32], "");
    LLVMValueRef padding = LLVMBuildAnd(unit->builder, LLVMBuildNeg(unit->builder, address, ""),
                                        lower_integer(unit, SCALAR_I32, alignment - 1), "");
    return build_index(unit, allocation, padding, 1, FLAG_IN_BOUNDS);
}

static LLVMValueRef lower_slot(const struct function_lowering *state)
{
    /* From 4096 on, LLVM's x86-64 prologue probes in a new block, which a branch to a
     * shrink-wrapped prologue skips. For MIPS, from 65536 on, it truncates the mask and zeroes the
     * stack pointer. */
    constexpr uint32_t MAX_FRAME_ALIGNMENT = 2048;
    LLVMTypeRef byte = state->unit->scalars[SCALAR_I8];
    uint64_t size = state->instruction->immediate;
    uint32_t alignment = 1U << state->instruction->descriptor.alignment_log2;
    if (alignment <= MAX_FRAME_ALIGNMENT)
        return build_slot(state, LLVMArrayType2(byte, size), alignment);
    return align_pointer(state->unit, build_slot(state, LLVMArrayType2(byte, size + alignment), 1),
                         alignment);
}

static LLVMValueRef lower_grow_stack(const struct function_lowering *state)
{
    constexpr uint32_t MAX_STACK_ALIGNMENT = 16;
    const struct lowering *unit = state->unit;
    LLVMTypeRef word = unit->scalars[SCALAR_I32];
    uint32_t alignment = 1U << state->instruction->descriptor.alignment_log2;
    bool is_padded = alignment > MAX_STACK_ALIGNMENT;
    /* A size that LLVM knew would become part of the frame, exceeding the limit on slots. */
    LLVMValueRef terms[] = {make_opaque(state), lower_integer(unit, SCALAR_I32, alignment)};
    LLVMValueRef size =
        is_padded ? call_intrinsic(unit, "llvm.uadd.sat", &word, 1, terms, 2) : terms[0];
    probe_stack(unit, size);
    LLVMValueRef allocation =
        LLVMBuildArrayAlloca(unit->builder, unit->scalars[SCALAR_I8], size, "");
    LLVMSetAlignment(allocation, is_padded ? 1 : alignment);
    return is_padded ? align_pointer(unit, allocation, alignment) : allocation;
}

LLVMValueRef lower_memory(struct function_lowering *state)
{
    const struct instruction *instruction = state->instruction;
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    LLVMBuilderRef builder = state->unit->builder;
    LLVMValueRef *operands = state->operands;
    switch (descriptor->opcode) {
    case OP_index:
        return build_index(state->unit, operands[0], operands[1], instruction->immediate,
                           descriptor->flags);
    case OP_load:
    case OP_store:
    case OP_atomic_load:
    case OP_atomic_store: return lower_access(state);
    case OP_atomic_update: {
        if (state->unit->machine->settings->miscompiles_narrow_atomic_extrema
            && descriptor->type.scalar < SCALAR_I32 && instruction->immediate >= UPDATE_SMAX)
            return build_extremum_loop(state);
        LLVMValueRef update =
            LLVMBuildAtomicRMW(builder, llvm_updates[instruction->immediate], operands[0],
                               operands[1], llvm_orders[descriptor->variant], false);
        apply_flags(update, descriptor->flags);
        return complete_barrier(state, update);
    }
    case OP_compare_swap: return complete_barrier(state, lower_compare_swap(state));
    case OP_fence: return LLVMBuildFence(builder, llvm_orders[descriptor->variant], false, "");
    case OP_barrier: return build_assembly(builder, "", "~{memory}", nullptr, true);
    case OP_opaque: return make_opaque(state);
    case OP_copy:
    case OP_move:
    case OP_fill: return lower_block_operation(state);
    case OP_slot: return lower_slot(state);
    case OP_grow_stack: return lower_grow_stack(state);
    case OP_prefetch:
    case OP_slot_begin:
    case OP_slot_end:
    case OP_save_stack:
    case OP_restore_stack:
    case OP_frame_address:
    case OP_return_address:
    case OP_thread_pointer: return lower_pointer_intrinsic(state);
    default: return nullptr;
    }
}
