/* Expand the atomic instructions that few CPUs have into loops that compare and swap.
 * Needs:   nothing.
 * Ensures: atomic instructions are aligned, work on integers of 8 to 64 bits or on pointers, and
 *          do only exchanges and integer arithmetic. Wider or misaligned ones call the generic
 *          __atomic_ functions, which take a lock. */
#include "finalize/ir/calls.h"

#define STRONGEST LLVMAtomicOrderingSequentiallyConsistent

static bool is_lock_free(const struct pexe_context *ctx, LLVMTypeRef type, struct place place)
{
    return size_of(ctx, type) <= 8 && place.alignment >= size_of(ctx, type);
}

static LLVMValueRef build_in_memory(struct pexe_context *ctx, LLVMValueRef value)
{
    struct place place = build_local(ctx, LLVMTypeOf(value), 1);
    build_store(ctx, value, place);
    return place.address;
}

/* `nobuiltin` keeps a later run of this pass from taking the object for an aligned one. */
static LLVMValueRef call_library(struct pexe_context *ctx, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef call = build_named_call(ctx, name, result, arguments, count);
    add_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "nobuiltin");
    return call;
}

static LLVMValueRef build_atomic_load(struct pexe_context *ctx, LLVMTypeRef type,
                                      struct place place, LLVMAtomicOrdering order)
{
    if (is_lock_free(ctx, type, place)) {
        LLVMValueRef load = build_load(ctx, type, place);
        LLVMSetOrdering(load, order);
        return load;
    }
    struct place result = build_local(ctx, type, 1);
    call_library(ctx, "__atomic_load", LLVMVoidTypeInContext(ctx->llvm),
                 VALUES(constant(word_type(ctx), (int64_t)size_of(ctx, type)), place.address,
                        result.address, constant_i32(ctx, __ATOMIC_SEQ_CST)));
    return build_load(ctx, type, result);
}

struct swap {
    LLVMValueRef old, succeeded;
};

static struct swap build_swap(struct pexe_context *ctx, struct place place, LLVMValueRef expected,
                              LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_lock_free(ctx, type, place)) {
        LLVMValueRef pair = LLVMBuildAtomicCmpXchg(ctx->builder, place.address, expected, value,
                                                   STRONGEST, STRONGEST, false);
        LLVMValueRef old = build_extract(ctx, pair, 0);
        return (struct swap){old, build_extract(ctx, pair, 1)};
    }
    LLVMValueRef old = build_in_memory(ctx, expected), order = constant_i32(ctx, __ATOMIC_SEQ_CST);
    LLVMValueRef succeeded =
        call_library(ctx, "__atomic_compare_exchange", integer_type(ctx, 1),
                     VALUES(constant(word_type(ctx), (int64_t)size_of(ctx, type)), place.address,
                            old, build_in_memory(ctx, value), order, order));
    return (struct swap){build_load(ctx, type, (struct place){old, 1, false}), succeeded};
}

static LLVMValueRef build_update(struct pexe_context *ctx, LLVMAtomicRMWBinOp operation,
                                 LLVMValueRef old, LLVMValueRef value)
{
    static const char *const intrinsics[] = {
        [LLVMAtomicRMWBinOpMax] = "smax",         [LLVMAtomicRMWBinOpMin] = "smin",
        [LLVMAtomicRMWBinOpUMax] = "umax",        [LLVMAtomicRMWBinOpUMin] = "umin",
        [LLVMAtomicRMWBinOpFMax] = "maxnum",      [LLVMAtomicRMWBinOpFMin] = "minnum",
        [LLVMAtomicRMWBinOpFMaximum] = "maximum", [LLVMAtomicRMWBinOpFMinimum] = "minimum",
        [LLVMAtomicRMWBinOpUSubSat] = "usub.sat",
    };
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(old)), one_less, at_least;
    switch (operation) {
    case LLVMAtomicRMWBinOpXchg: return value;
    case LLVMAtomicRMWBinOpAdd: return build_binary(ctx, LLVMAdd, old, value);
    case LLVMAtomicRMWBinOpSub: return build_binary(ctx, LLVMSub, old, value);
    case LLVMAtomicRMWBinOpAnd: return build_binary(ctx, LLVMAnd, old, value);
    case LLVMAtomicRMWBinOpOr: return build_binary(ctx, LLVMOr, old, value);
    case LLVMAtomicRMWBinOpXor: return build_binary(ctx, LLVMXor, old, value);
    case LLVMAtomicRMWBinOpFAdd: return build_binary(ctx, LLVMFAdd, old, value);
    case LLVMAtomicRMWBinOpFSub: return build_binary(ctx, LLVMFSub, old, value);
    case LLVMAtomicRMWBinOpNand:
        return LLVMBuildNot(ctx->builder, build_binary(ctx, LLVMAnd, old, value), "");
    case LLVMAtomicRMWBinOpUIncWrap:
        at_least = build_compare(ctx, LLVMIntUGE, old, value);
        return build_select(ctx, at_least, zero, build_with(ctx, LLVMAdd, old, 1));
    case LLVMAtomicRMWBinOpUDecWrap:
        one_less = build_with(ctx, LLVMSub, old, 1);
        return build_intrinsic(ctx, "umin", LLVMTypeOf(old), VALUES(one_less, value));
    case LLVMAtomicRMWBinOpUSubCond:
        at_least = build_compare(ctx, LLVMIntUGE, old, value);
        return build_select(ctx, at_least, build_binary(ctx, LLVMSub, old, value), old);
    default:
        return build_intrinsic(ctx, intrinsics[operation], LLVMTypeOf(old), VALUES(old, value));
    }
}

static LLVMTypeRef stored_type(const struct pexe_context *ctx, LLVMTypeRef type)
{
    if (is_kind(type, LLVMPointerTypeKind))
        return type;
    return integer_type(ctx, (unsigned)LLVMSizeOfTypeInBits(ctx->layout, type));
}

/* A function (ptr, value) that retries a swap until it has done the operation. */
static LLVMValueRef find_update_loop(struct pexe_context *ctx, LLVMAtomicRMWBinOp operation,
                                     LLVMTypeRef type, unsigned alignment)
{
    char *type_name = LLVMPrintTypeToString(type);
    char *name = format_string("atomic.%d.%s.%u", operation, type_name, alignment);
    LLVMDisposeMessage(type_name);
    LLVMValueRef function = find_definition(ctx->module, name);
    if (!function) {
        LLVMTypeRef parameters[] = {pointer_type(ctx), type}, stored = stored_type(ctx, type);
        function = begin_helper(ctx, name, LLVMFunctionType(type, parameters, 2, false));
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
        LLVMBasicBlockRef loop = add_block(ctx, function), done = add_block(ctx, function);
        LLVMBuildBr(ctx->builder, loop);
        position_at_end(ctx, loop);
        struct place place = {LLVMGetParam(function, 0), alignment, false};
        LLVMValueRef bits = build_atomic_load(ctx, stored, place, LLVMAtomicOrderingMonotonic);
        LLVMValueRef old = build_bitcast(ctx, bits, type);
        LLVMValueRef updated = build_update(ctx, operation, old, LLVMGetParam(function, 1));
        struct swap swap = build_swap(ctx, place, bits, build_bitcast(ctx, updated, stored));
        LLVMBuildCondBr(ctx->builder, swap.succeeded, done, loop);
        position_at_end(ctx, done);
        LLVMBuildRet(ctx->builder, old);
    }
    free(name);
    return function;
}

static void replace_with_loop(struct pexe_context *ctx, LLVMValueRef instruction,
                              LLVMAtomicRMWBinOp operation, struct place place, LLVMValueRef value)
{
    LLVMValueRef loop = find_update_loop(ctx, operation, LLVMTypeOf(value), place.alignment);
    position_before(ctx, instruction);
    replace_instruction(instruction, build_call(ctx, loop, VALUES(place.address, value)));
}

static void expand_instruction(struct pexe_context *ctx, LLVMValueRef atomic)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(atomic);
    struct place place = place_of(atomic);
    LLVMValueRef value = opcode == LLVMLoad ? atomic : LLVMGetOperand(atomic, opcode != LLVMStore);
    LLVMTypeRef type = LLVMTypeOf(value), stored = stored_type(ctx, type);
    LLVMAtomicRMWBinOp operation =
        opcode == LLVMAtomicRMW ? LLVMGetAtomicRMWBinOp(atomic) : LLVMAtomicRMWBinOpXchg;
    if (type == stored && is_lock_free(ctx, type, place) && operation <= LLVMAtomicRMWBinOpUMin)
        return;

    position_before(ctx, atomic);
    if (opcode == LLVMLoad) {
        LLVMValueRef bits = build_atomic_load(ctx, stored, place, LLVMGetOrdering(atomic));
        replace_instruction(atomic, build_bitcast(ctx, bits, type));
    } else if (opcode == LLVMStore && is_lock_free(ctx, type, place)) {
        LLVMSetOperand(atomic, 0, build_bitcast(ctx, value, stored));
    } else if (opcode == LLVMAtomicCmpXchg) {
        struct swap swap = build_swap(ctx, place, value, LLVMGetOperand(atomic, 2));
        LLVMValueRef pair = build_insert(ctx, LLVMGetPoison(LLVMTypeOf(atomic)), 0, swap.old);
        replace_instruction(atomic, build_insert(ctx, pair, 1, swap.succeeded));
    } else {
        replace_with_loop(ctx, atomic, operation, place, value);
    }
}

static void expand_atomics(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (LLVMIsAtomic(instruction) && !LLVMIsAFenceInst(instruction))
            expand_instruction(ctx, instruction);
}

const struct pexe_pass expand_atomics_pass = {
    .name = "expand-atomics",
    .description = "Leave only aligned atomic instructions on integers of up to 64 bits",
    .run_on_function = expand_atomics,
};
