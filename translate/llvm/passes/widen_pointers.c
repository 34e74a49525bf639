/* Makes pointers 64 bits in registers and leaves them 32 in memory.
 *
 * Every pointer keeps a clear upper half, so unsigned comparisons and conversions to integers stay
 * as they are. Address arithmetic must wrap at 32 bits whether it is marked inbounds or not:
 * compressors keep bases far outside any object. */
#include <stdint.h>
#include <string.h>

#include "support/base/containers.h"
#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

/* The runtime maps nothing this near to 0 or to 4 GiB, so an access that would wrap by less than
 * this faults whether it wraps or not. */
enum { UNMAPPED_MARGIN = 4096 };

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static bool contains_pointers(LLVMTypeRef type)
{
    return LLVMGetTypeKind(is_vector(type) ? LLVMGetElementType(type) : type)
        == LLVMPointerTypeKind;
}

/* i32, in as many lanes as the type has. */
static LLVMTypeRef get_word_type(LLVMTypeRef type)
{
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    return is_vector(type) ? LLVMVectorType(word, LLVMGetVectorSize(type)) : word;
}

static LLVMValueRef convert_to_words(LLVMBuilderRef builder, LLVMValueRef value)
{
    LLVMTypeRef words = get_word_type(LLVMTypeOf(value));
    return contains_pointers(LLVMTypeOf(value))
        ? LLVMBuildPtrToInt(builder, value, words, "")
        : LLVMBuildIntCast2(builder, value, words, true, "");
}

/* Broadcasts a scalar `value` if `words` is a vector type. */
static LLVMValueRef build_splat(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef words)
{
    if (LLVMTypeOf(value) == words)
        return value;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(value));
    LLVMValueRef first = LLVMBuildInsertElement(builder, LLVMGetPoison(words), value, zero, "");
    return LLVMBuildShuffleVector(builder, first, first, LLVMConstNull(words), "");
}

static LLVMTargetDataRef get_data_layout(LLVMBuilderRef builder)
{
    return LLVMGetModuleDataLayout(
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder))));
}

static LLVMValueRef add_words(LLVMBuilderRef builder, LLVMValueRef sum, LLVMValueRef term)
{
    return sum ? LLVMBuildAdd(builder, sum, term, "") : term;
}

/* The number of bytes that a getelementptr adds, as i32. */
static LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef gep)
{
    LLVMTargetDataRef layout = get_data_layout(builder);
    LLVMTypeRef words = get_word_type(LLVMTypeOf(gep)), type = LLVMGetGEPSourceElementType(gep);
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetTypeContext(words));
    LLVMValueRef offset = nullptr;
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i), term;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(
                is_vector(LLVMTypeOf(index)) ? LLVMGetAggregateElement(index, 0) : index);
            term = LLVMConstInt(word, LLVMOffsetOfElement(layout, type, field), false);
            type = LLVMStructGetTypeAtIndex(type, field);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            uint32_t scale = (uint32_t)LLVMABISizeOfType(layout, type);
            term = convert_to_words(builder, index);
            if (scale != 1)
                term = LLVMBuildMul(
                    builder, term,
                    build_splat(builder, LLVMConstInt(word, scale, false), LLVMTypeOf(term)), "");
        }
        offset = add_words(builder, offset, build_splat(builder, term, words));
    }
    return offset ? offset : LLVMConstNull(words);
}

static LLVMValueRef build_wrapping_sum(LLVMBuilderRef builder, LLVMValueRef base,
                                       LLVMValueRef offset, LLVMTypeRef pointers)
{
    LLVMValueRef start = build_splat(builder, convert_to_words(builder, base), LLVMTypeOf(offset));
    return LLVMBuildIntToPtr(builder, LLVMBuildAdd(builder, start, offset, ""), pointers, "");
}

/* Returns an unsigned upper bound of `value`, looking through `depth` levels of operands. */
static uint64_t get_upper_bound(LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAConstantInt(value))
        return LLVMConstIntGetZExtValue(value);
    if (LLVMIsAZExtInst(value))
        return (UINT64_C(1) << LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0)))) - 1;
    if (!depth || !LLVMIsABinaryOperator(value))
        return UINT32_MAX;
    LLVMValueRef right = LLVMGetOperand(value, 1);
    uint64_t a = get_upper_bound(LLVMGetOperand(value, 0), depth - 1),
             b = get_upper_bound(right, depth - 1);
    uint64_t bound = UINT32_MAX;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMAnd: bound = a < b ? a : b; break;
    case LLVMMul: bound = a * b; break;
    case LLVMAdd:
    case LLVMOr:
    case LLVMXor: bound = a + b; break;
    case LLVMShl: bound = b < 32 ? a << b : bound; break;
    case LLVMLShr: bound = LLVMIsAConstantInt(right) && b < 32 ? a >> b : a; break;
    default: break;
    }
    return bound < UINT32_MAX ? bound : UINT32_MAX;
}

/* Whether an access may add the offset in 64 bits, which folds into its addressing mode. */
static bool can_fold_offset(LLVMValueRef base, LLVMValueRef offset)
{
    enum { DEPTH = 4 };
    if (is_vector(LLVMTypeOf(offset)))
        return false;
    if (LLVMIsAConstantInt(offset) && llabs(LLVMConstIntGetSExtValue(offset)) < UNMAPPED_MARGIN)
        return true;
    /* Static data is in the lower 2 GiB. */
    return get_upper_bound(offset, DEPTH)
        < (LLVMIsAGlobalVariable(base) ? INT32_MAX : UNMAPPED_MARGIN);
}

static bool is_access_through(LLVMValueRef user, LLVMValueRef address)
{
    return LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address);
}

static void widen_index(LLVMBuilderRef builder, LLVMValueRef gep)
{
    LLVMValueRef base = LLVMGetOperand(gep, 0), offset = build_offset(builder, gep);
    LLVMTypeRef pointers = LLVMTypeOf(gep),
                byte = LLVMInt8TypeInContext(LLVMGetTypeContext(pointers));
    if (can_fold_offset(base, offset)) {
        if (LLVMIsAAllocaInst(base) && LLVMGetGEPSourceElementType(gep) == byte)
            return; /* No stack is near either end, so this cannot wrap at all. */
        LLVMValueRef *accesses = nullptr,
                     direct = LLVMBuildGEP2(builder, byte, base, &offset, 1, "");
        for (LLVMUseRef use = LLVMGetFirstUse(gep); use; use = LLVMGetNextUse(use))
            if (is_access_through(LLVMGetUser(use), gep))
                arrput(accesses, LLVMGetUser(use));
        for (size_t i = 0; i < arrlenu(accesses); i++)
            LLVMSetOperand(accesses[i], LLVMIsAStoreInst(accesses[i]) != nullptr, direct);
        arrfree(accesses);
    }
    replace_instruction(gep, build_wrapping_sum(builder, base, offset, pointers));
}

static LLVMValueRef widen_constant(LLVMBuilderRef builder, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantVector(constant)) {
        LLVMValueRef *lanes = nullptr;
        for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
            arrput(lanes, widen_constant(builder, LLVMGetOperand(constant, i)));
        constant = LLVMConstVector(lanes, LLVMGetVectorSize(type));
        arrfree(lanes);
    }
    if (!LLVMIsAConstantExpr(constant))
        return constant;
    LLVMValueRef base = LLVMGetOperand(constant, 0);
    switch (LLVMGetConstOpcode(constant)) {
    case LLVMPtrToInt: return LLVMConstPtrToInt(widen_constant(builder, base), type);
    case LLVMGetElementPtr: break;
    default: return constant;
    }
    LLVMValueRef offset = build_offset(builder, constant);
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetTypeContext(type));
    if (LLVMIsAGlobalVariable(base) && can_fold_offset(base, offset))
        return LLVMConstGEP2(byte, base, &offset, 1);
    return build_wrapping_sum(builder, widen_constant(builder, base), offset, type);
}

static void widen_addresses(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAConstantExpr(operand) || LLVMIsAConstantVector(operand))
            LLVMSetOperand(instruction, i, widen_constant(builder, operand));
    }
    if (LLVMIsAGetElementPtrInst(instruction))
        widen_index(builder, instruction);
}

static void widen_load(LLVMBuilderRef builder, LLVMValueRef load)
{
    LLVMValueRef words =
        LLVMBuildLoad2(builder, get_word_type(LLVMTypeOf(load)), LLVMGetOperand(load, 0), "");
    LLVMSetAlignment(words, LLVMGetAlignment(load));
    LLVMSetVolatile(words, LLVMGetVolatile(load));
    LLVMSetOrdering(words, LLVMGetOrdering(load));
    replace_instruction(load, LLVMBuildIntToPtr(builder, words, LLVMTypeOf(load), ""));
}

static bool is_pointer_mask(LLVMValueRef instruction)
{
    static const char name[] = "llvm.ptrmask";
    return LLVMIsAIntrinsicInst(instruction)
        && LLVMGetIntrinsicID(LLVMGetCalledValue(instruction))
        == LLVMLookupIntrinsicID(name, sizeof name - 1);
}

static void widen_values(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : nullptr;
    if (!first || (!contains_pointers(LLVMTypeOf(first)) && !contains_pointers(type)))
        return;
    if (LLVMIsALoadInst(instruction) && contains_pointers(type)) {
        widen_load(builder, instruction);
    } else if (LLVMIsAStoreInst(instruction) || LLVMIsAICmpInst(instruction)) {
        for (unsigned i = 0; i < (LLVMIsAICmpInst(instruction) ? 2 : 1); i++)
            LLVMSetOperand(instruction, i,
                           convert_to_words(builder, LLVMGetOperand(instruction, i)));
    } else if (LLVMIsAIntToPtrInst(instruction)) {
        LLVMSetOperand(instruction, 0,
                       LLVMBuildIntCast2(builder, first, get_word_type(type), false, ""));
    } else if (contains_pointers(type) && is_pointer_mask(instruction)) {
        LLVMValueRef masked = LLVMBuildAnd(builder, convert_to_words(builder, first),
                                           LLVMGetOperand(instruction, 1), "");
        replace_instruction(instruction, LLVMBuildIntToPtr(builder, masked, type, ""));
    }
}

void widen_pointers(LLVMModuleRef module, LLVMTargetMachineRef target_machine)
{
    visit_instructions(module, widen_addresses);
    visit_instructions(module, widen_values);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target_machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
}
