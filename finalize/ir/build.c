#include "finalize/ir/build.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void position_before(struct pexe_context *ctx, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(ctx->builder, instruction);
    LLVMSetCurrentDebugLocation2(ctx->builder, LLVMInstructionGetDebugLoc(instruction));
}

void position_at_end(struct pexe_context *ctx, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(ctx->builder, block);
    LLVMSetCurrentDebugLocation2(ctx->builder, nullptr);
}

/* LLVM-C cannot change a phi's incoming block, so the phis are made again. */
void rename_predecessor(struct pexe_context *ctx, LLVMBasicBlockRef block, LLVMBasicBlockRef old,
                        LLVMBasicBlockRef replacement)
{
    FOR_EACH_VALUE (phi, LLVMGetFirstInstruction(block), LLVMGetNextInstruction) {
        if (!LLVMIsAPHINode(phi))
            break;
        position_before(ctx, phi);
        LLVMValueRef copy = LLVMBuildPhi(ctx->builder, LLVMTypeOf(phi), "");
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef value = LLVMGetIncomingValue(phi, i);
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
            if (from != old || replacement)
                LLVMAddIncoming(copy, &value, from == old ? &replacement : &from, 1);
        }
        replace_instruction(phi, copy);
    }
}

static LLVMValueRef start_of_normal_edge(struct pexe_context *ctx, LLVMValueRef invoke)
{
    LLVMBasicBlockRef target = LLVMGetNormalDest(invoke);
    bool is_shared = LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(target)));
    if (!is_shared && !LLVMIsAPHINode(LLVMGetFirstInstruction(target)))
        return LLVMGetFirstInstruction(target);
    LLVMBasicBlockRef edge = LLVMInsertBasicBlockInContext(ctx->llvm, target, "");
    LLVMSetNormalDest(invoke, edge);
    rename_predecessor(ctx, target, LLVMGetInstructionParent(invoke), edge);
    position_at_end(ctx, edge);
    return LLVMBuildBr(ctx->builder, target);
}

void position_after(struct pexe_context *ctx, LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMIsAInvokeInst(instruction) ? start_of_normal_edge(ctx, instruction)
                                                       : LLVMGetNextInstruction(instruction);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(ctx->builder, next);
    LLVMSetCurrentDebugLocation2(ctx->builder, LLVMInstructionGetDebugLoc(instruction));
}

void position_at_entry(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef first = get_first_instruction(function);
    while (LLVMIsAAllocaInst(first) && LLVMIsAConstantInt(LLVMGetOperand(first, 0)))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(ctx->builder, first);
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    LLVMSetCurrentDebugLocation2(
        ctx->builder,
        scope ? LLVMDIBuilderCreateDebugLocation(ctx->llvm, 0, 0, scope, nullptr) : nullptr);
}

LLVMBasicBlockRef add_block(struct pexe_context *ctx, LLVMValueRef function)
{
    return LLVMAppendBasicBlockInContext(ctx->llvm, function, "");
}

LLVMValueRef begin_helper(struct pexe_context *ctx, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(ctx->module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    position_at_end(ctx, add_block(ctx, function));
    return function;
}

static LLVMValueRef fill_lanes(LLVMTypeRef type, LLVMValueRef lane)
{
    if (!is_kind(type, LLVMVectorTypeKind))
        return lane;
    LLVMValueRef *lanes = nullptr;
    for (unsigned i = 0; i < member_count(type); i++)
        arrput(lanes, lane);
    LLVMValueRef vector = LLVMConstVector(lanes, member_count(type));
    arrfree(lanes);
    return vector;
}

LLVMValueRef constant(LLVMTypeRef type, int64_t number)
{
    unsigned bits = LLVMGetIntTypeWidth(lane_type(type));
    uint64_t mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    return fill_lanes(type, LLVMConstInt(lane_type(type), (uint64_t)number & mask, bits > 64));
}

LLVMValueRef real_constant(LLVMTypeRef type, double number)
{
    return fill_lanes(type, LLVMConstReal(lane_type(type), number));
}

LLVMValueRef constant_i32(const struct pexe_context *ctx, int64_t number)
{
    return constant(integer_type(ctx, 32), number);
}

LLVMValueRef build_binary(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef left,
                          LLVMValueRef right)
{
    bool is_shift = opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    bool is_sum = opcode == LLVMAdd || opcode == LLVMOr || opcode == LLVMXor;
    bool is_product = opcode == LLVMMul || opcode == LLVMAnd;
    if (LLVMIsNull(right) && (is_shift || is_sum || is_product || opcode == LLVMSub))
        return is_product ? right : left;
    if (LLVMIsNull(left) && (is_shift || is_sum || is_product))
        return is_sum ? right : left;
    if (opcode == LLVMAnd && right == LLVMConstAllOnes(LLVMTypeOf(right)))
        return left;
    return LLVMBuildBinOp(ctx->builder, opcode, left, right, "");
}

LLVMValueRef build_with(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef left,
                        int64_t right)
{
    return build_binary(ctx, opcode, left, constant(LLVMTypeOf(left), right));
}

LLVMValueRef build_compare(struct pexe_context *ctx, LLVMIntPredicate predicate, LLVMValueRef left,
                           LLVMValueRef right)
{
    return LLVMBuildICmp(ctx->builder, predicate, left, right, "");
}

LLVMValueRef build_compare_with(struct pexe_context *ctx, LLVMIntPredicate predicate,
                                LLVMValueRef left, int64_t right)
{
    return build_compare(ctx, predicate, left, constant(LLVMTypeOf(left), right));
}

LLVMValueRef build_real_compare(struct pexe_context *ctx, LLVMRealPredicate predicate,
                                LLVMValueRef left, LLVMValueRef right)
{
    return LLVMBuildFCmp(ctx->builder, predicate, left, right, "");
}

LLVMValueRef build_select(struct pexe_context *ctx, LLVMValueRef condition, LLVMValueRef if_true,
                          LLVMValueRef if_false)
{
    if (if_true == if_false)
        return if_true;
    if (LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? if_false : if_true;
    return LLVMBuildSelect(ctx->builder, condition, if_true, if_false, "");
}

LLVMValueRef build_negate_if(struct pexe_context *ctx, LLVMValueRef condition, LLVMValueRef value)
{
    return build_select(ctx, condition, LLVMBuildNeg(ctx->builder, value, ""), value);
}

LLVMValueRef build_resize(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef type,
                          bool is_signed)
{
    return LLVMBuildIntCast2(ctx->builder, value, type, is_signed, "");
}

LLVMValueRef build_bitcast(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMBuildBitCast(ctx->builder, value, type, "");
}

LLVMValueRef build_bits_of(struct pexe_context *ctx, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return build_bitcast(ctx, value, shaped_like(type, integer_type(ctx, lane_bits(ctx, type))));
}

LLVMValueRef build_stand_in(struct pexe_context *ctx, LLVMValueRef value)
{
    return LLVMBuildFreeze(ctx->builder, value, "");
}

void remove_stand_in(LLVMValueRef stand_in)
{
    replace_instruction(stand_in, LLVMGetOperand(stand_in, 0));
}

LLVMValueRef build_extract(struct pexe_context *ctx, LLVMValueRef whole, unsigned index)
{
    if (is_aggregate(LLVMTypeOf(whole)))
        return LLVMBuildExtractValue(ctx->builder, whole, index, "");
    return LLVMBuildExtractElement(ctx->builder, whole, constant_i32(ctx, index), "");
}

LLVMValueRef build_insert(struct pexe_context *ctx, LLVMValueRef whole, unsigned index,
                          LLVMValueRef member)
{
    if (is_aggregate(LLVMTypeOf(whole)))
        return LLVMBuildInsertValue(ctx->builder, whole, member, index, "");
    return LLVMBuildInsertElement(ctx->builder, whole, member, constant_i32(ctx, index), "");
}

LLVMValueRef build_lane_range(struct pexe_context *ctx, LLVMValueRef vector, unsigned first,
                              unsigned count)
{
    unsigned size = member_count(LLVMTypeOf(vector));
    if (first == 0 && count == size)
        return vector;
    LLVMValueRef *picks = nullptr;
    for (unsigned i = first; i < first + count; i++)
        arrput(picks, constant_i32(ctx, i < size ? i : size));
    LLVMValueRef mask = LLVMConstVector(picks, count);
    arrfree(picks);
    return LLVMBuildShuffleVector(ctx->builder, vector, LLVMConstNull(LLVMTypeOf(vector)), mask,
                                  "");
}

struct place place_of(LLVMValueRef access)
{
    return (struct place){LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0),
                          LLVMGetAlignment(access), LLVMGetVolatile(access)};
}

struct place build_offset(struct pexe_context *ctx, struct place place, uint64_t offset)
{
    if (offset == 0)
        return place;
    LLVMValueRef index = constant(word_type(ctx), (int64_t)offset);
    place.address = LLVMBuildGEP2(ctx->builder, integer_type(ctx, 8), place.address, &index, 1, "");
    while (offset % place.alignment)
        place.alignment /= 2;
    return place;
}

static LLVMValueRef set_access(LLVMValueRef access, struct place place)
{
    LLVMSetAlignment(access, place.alignment);
    LLVMSetVolatile(access, place.is_volatile);
    return access;
}

LLVMValueRef build_load(struct pexe_context *ctx, LLVMTypeRef type, struct place place)
{
    return set_access(LLVMBuildLoad2(ctx->builder, type, place.address, ""), place);
}

LLVMValueRef build_store(struct pexe_context *ctx, LLVMValueRef value, struct place place)
{
    return set_access(LLVMBuildStore(ctx->builder, value, place.address), place);
}

void build_copy(struct pexe_context *ctx, struct place to, struct place from, uint64_t size)
{
    LLVMBuildMemCpy(ctx->builder, to.address, to.alignment, from.address, from.alignment,
                    constant(word_type(ctx), (int64_t)size));
}

struct place build_local(struct pexe_context *ctx, LLVMTypeRef type, unsigned alignment)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ctx->builder));
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ctx->llvm);
    LLVMPositionBuilderBeforeDbgRecords(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMSetCurrentDebugLocation2(builder, nullptr);
    LLVMValueRef local = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    if (LLVMGetAlignment(local) < alignment)
        LLVMSetAlignment(local, alignment);
    return (struct place){.address = local, .alignment = LLVMGetAlignment(local)};
}

LLVMValueRef build_call(struct pexe_context *ctx, LLVMValueRef function, LLVMValueRef *arguments,
                        unsigned count)
{
    LLVMValueRef call = LLVMBuildCall2(ctx->builder, LLVMGlobalGetValueType(function), function,
                                       arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef build_named_call(struct pexe_context *ctx, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *parameters = nullptr;
    for (unsigned i = 0; i < count; i++)
        arrput(parameters, LLVMTypeOf(arguments[i]));
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    arrfree(parameters);
    LLVMValueRef function = LLVMGetNamedFunction(ctx->module, name);
    if (!function) {
        function = LLVMAddFunction(ctx->module, name, type);
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    }
    return LLVMBuildCall2(ctx->builder, type, function, arguments, count, "");
}

LLVMValueRef declare_intrinsic(struct pexe_context *ctx, const char *name, LLVMTypeRef *types,
                               size_t count)
{
    char *full_name = format_string("llvm.%s", name);
    unsigned id = LLVMLookupIntrinsicID(full_name, strlen(full_name));
    if (!id)
        bug("there is no intrinsic %s", full_name);
    free(full_name);
    return LLVMGetIntrinsicDeclaration(ctx->module, id, types, count);
}

LLVMValueRef build_intrinsic(struct pexe_context *ctx, const char *name, LLVMTypeRef type,
                             LLVMValueRef *arguments, unsigned count)
{
    return build_call(ctx, declare_intrinsic(ctx, name, &type, 1), arguments, count);
}

void copy_fast_math_flags(LLVMValueRef to, LLVMValueRef from)
{
    if (LLVMIsAInstruction(to) && LLVMCanValueUseFastMathFlags(to)
        && LLVMCanValueUseFastMathFlags(from))
        LLVMSetFastMathFlags(to, LLVMGetFastMathFlags(from));
}

static LLVMValueRef build_operation(struct pexe_context *ctx, LLVMValueRef model, LLVMTypeRef type,
                                    LLVMValueRef *operands)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(model);
    switch (opcode) {
    case LLVMICmp: return build_compare(ctx, LLVMGetICmpPredicate(model), operands[0], operands[1]);
    case LLVMFCmp:
        return build_real_compare(ctx, LLVMGetFCmpPredicate(model), operands[0], operands[1]);
    case LLVMFNeg: return LLVMBuildFNeg(ctx->builder, operands[0], "");
    case LLVMSelect:
        return LLVMBuildSelect(ctx->builder, operands[0], operands[1], operands[2], "");
    default:
        if (LLVMIsACastInst(model))
            return LLVMBuildCast(ctx->builder, opcode, operands[0], type, "");
        return LLVMBuildBinOp(ctx->builder, opcode, operands[0], operands[1], "");
    }
}

LLVMValueRef build_like(struct pexe_context *ctx, LLVMValueRef model, LLVMTypeRef type,
                        LLVMValueRef *operands)
{
    LLVMValueRef result = build_operation(ctx, model, type, operands);
    if (result != operands[0])
        copy_fast_math_flags(result, model);
    return result;
}
