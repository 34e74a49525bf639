/* Split vectors that no CPU could hold into their lanes: those of pointers, of 16-bit reals, of
 * odd or wide integers, and those of more than 1024 lanes. All others stay vectors.
 * Needs:   mend-calls, expand-constant-exprs, expand-struct-regs.
 * Ensures: lanes are i1, i8, i16, i32, i64, float or double, and no vector of i1 is in memory. */
#include <assert.h>

#include "finalize/ir/expansions.h"
#include "finalize/ir/slices.h"
#include "finalize/ir/splitter.h"

enum { MOST_LANES = 1024 };

static bool is_vector(LLVMValueRef value)
{
    return is_kind(LLVMTypeOf(value), LLVMVectorTypeKind);
}

static bool applies_to(const struct pexe_context *ctx, LLVMTypeRef type)
{
    if (!is_kind(type, LLVMVectorTypeKind))
        return false;
    LLVMTypeRef lane = lane_type(type);
    bool is_plain = is_kind(lane, LLVMFloatTypeKind) || is_kind(lane, LLVMDoubleTypeKind)
        || (is_kind(lane, LLVMIntegerTypeKind) && is_machine_width(lane_bits(ctx, lane), 64));
    return !is_plain || member_count(type) > MOST_LANES;
}

static LLVMTypeRef *part_types(const struct pexe_context *ctx, LLVMTypeRef type)
{
    (void)ctx;
    LLVMTypeRef *types = nullptr;
    for (unsigned i = 0; i < member_count(type); i++)
        arrput(types, lane_type(type));
    return types;
}

static uint64_t bit_offset(const struct pexe_context *ctx, LLVMTypeRef type, unsigned part)
{
    return (uint64_t)part * lane_bits(ctx, type);
}

static LLVMValueRef *split(struct pexe_context *ctx, LLVMValueRef value, bool is_signed)
{
    (void)is_signed;
    LLVMValueRef *lanes = nullptr;
    for (unsigned i = 0; i < member_count(LLVMTypeOf(value)); i++)
        arrput(lanes, build_extract(ctx, value, i));
    return lanes;
}

static LLVMValueRef join(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *lanes)
{
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++)
        whole = build_insert(ctx, whole, i, lanes[i]);
    return whole;
}

/* A scalar stands for every lane. */
static LLVMValueRef lane_of(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef value,
                            unsigned index)
{
    if (applies_to(ctx, LLVMTypeOf(value)))
        return parts_of(splitter, value)[index];
    return is_vector(value) ? build_extract(ctx, value, index) : value;
}

static unsigned lane_count(LLVMValueRef value)
{
    return is_vector(value) ? member_count(LLVMTypeOf(value)) : 1;
}

static LLVMValueRef *lanes_of(struct pexe_context *ctx, struct splitter *splitter,
                              LLVMValueRef value)
{
    LLVMValueRef *lanes = nullptr;
    for (unsigned i = 0; i < lane_count(value); i++)
        arrput(lanes, lane_of(ctx, splitter, value, i));
    return lanes;
}

static LLVMValueRef build_lane(struct pexe_context *ctx, LLVMValueRef model, LLVMValueRef *operands)
{
    assert(operands);
    LLVMTypeRef type = lane_type(LLVMTypeOf(model));
    unsigned count = (unsigned)arrlenu(operands);
    if (LLVMIsAGetElementPtrInst(model))
        return LLVMBuildGEP2(ctx->builder, LLVMGetGEPSourceElementType(model), operands[0],
                             operands + 1, count - 1, "");
    if (is_call(model))
        return build_lanewise(ctx, intrinsic_name(model), type, operands,
                              (unsigned)arrlenu(operands));
    return build_like(ctx, model, type, operands);
}

static LLVMValueRef *expand_by_lane(struct pexe_context *ctx, struct splitter *splitter,
                                    LLVMValueRef instruction)
{
    unsigned count = (unsigned)LLVMGetNumOperands(instruction) - is_call(instruction);
    LLVMValueRef *lanes = nullptr;
    for (unsigned i = 0; i < lane_count(instruction); i++) {
        LLVMValueRef *operands = nullptr;
        for (unsigned j = 0; j < count; j++)
            arrput(operands, lane_of(ctx, splitter, LLVMGetOperand(instruction, j), i));
        arrput(lanes, build_lane(ctx, instruction, operands));
        arrfree(operands);
    }
    return lanes;
}

static LLVMValueRef build_is_lane(struct pexe_context *ctx, LLVMValueRef index, unsigned lane)
{
    return build_compare_with(ctx, LLVMIntEQ,
                              build_resize(ctx, index, integer_type(ctx, 32), false), lane);
}

static LLVMValueRef *expand_element_access(struct pexe_context *ctx, struct splitter *splitter,
                                           LLVMValueRef access)
{
    LLVMValueRef *old = operand_parts(splitter, access, 0), *lanes = nullptr;
    if (LLVMIsAInsertElementInst(access)) {
        for (unsigned i = 0; i < arrlenu(old); i++)
            arrput(lanes,
                   build_select(ctx, build_is_lane(ctx, LLVMGetOperand(access, 2), i),
                                LLVMGetOperand(access, 1), old[i]));
        return lanes;
    }
    LLVMValueRef lane = old[0];
    for (unsigned i = 1; i < arrlenu(old); i++)
        lane = build_select(ctx, build_is_lane(ctx, LLVMGetOperand(access, 1), i), old[i], lane);
    arrput(lanes, lane);
    return lanes;
}

static LLVMValueRef *expand_shuffle(struct pexe_context *ctx, struct splitter *splitter,
                                    LLVMValueRef shuffle)
{
    unsigned count = lane_count(LLVMGetOperand(shuffle, 0));
    LLVMValueRef *lanes = nullptr;
    for (unsigned i = 0; i < lane_count(shuffle); i++) {
        int pick = LLVMGetMaskValue(shuffle, i);
        if (pick == LLVMGetUndefMaskElem())
            arrput(lanes, LLVMConstNull(lane_type(LLVMTypeOf(shuffle))));
        else
            arrput(lanes,
                   lane_of(ctx, splitter, LLVMGetOperand(shuffle, (unsigned)pick / count),
                           (unsigned)pick % count));
    }
    return lanes;
}

static LLVMValueRef *expand_bitcast(struct pexe_context *ctx, struct splitter *splitter,
                                    LLVMValueRef cast)
{
    LLVMValueRef source = LLVMGetOperand(cast, 0), *old = lanes_of(ctx, splitter, source);
    LLVMTypeRef lane = lane_type(LLVMTypeOf(cast));
    if (is_kind(lane, LLVMPointerTypeKind))
        return old;
    LLVMValueRef *lanes = build_slices(ctx, old, lane_bits(ctx, LLVMTypeOf(source)),
                                       integer_type(ctx, lane_bits(ctx, lane)), lane_count(cast));
    for (size_t i = 0; i < arrlenu(lanes); i++)
        lanes[i] = build_bitcast(ctx, lanes[i], lane);
    arrfree(old);
    return lanes;
}

static LLVMValueRef *expand_memory_access(struct pexe_context *ctx, struct splitter *splitter,
                                          LLVMValueRef access)
{
    LLVMValueRef value = LLVMIsALoadInst(access) ? access : LLVMGetOperand(access, 0),
                 *lanes = nullptr;
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned i = 0; i < member_count(type); i++) {
        struct place place = build_offset(ctx, place_of(access), member_offset(ctx, type, i));
        if (value == access)
            arrput(lanes, build_load(ctx, lane_type(type), place));
        else
            build_store(ctx, parts_of(splitter, value)[i], place);
    }
    return lanes;
}

static bool works_by_lane(LLVMValueRef instruction)
{
    if (is_call(instruction))
        return is_lanewise_intrinsic(intrinsic_name(instruction));
    if (LLVMIsASelectInst(instruction))
        return is_vector(LLVMGetOperand(instruction, 0));
    return LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction)
        || LLVMIsACmpInst(instruction) || LLVMIsACastInst(instruction)
        || LLVMIsAGetElementPtrInst(instruction);
}

static bool expand(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMValueRef *lanes;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMExtractElement:
    case LLVMInsertElement: lanes = expand_element_access(ctx, splitter, instruction); break;
    case LLVMShuffleVector: lanes = expand_shuffle(ctx, splitter, instruction); break;
    case LLVMBitCast: lanes = expand_bitcast(ctx, splitter, instruction); break;
    case LLVMLoad:
    case LLVMStore: lanes = expand_memory_access(ctx, splitter, instruction); break;
    default:
        if (!works_by_lane(instruction))
            return false;
        lanes = expand_by_lane(ctx, splitter, instruction);
    }
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (is_vector(instruction) && !applies_to(ctx, type)) {
        set_whole(splitter, instruction, join(ctx, type, lanes));
        arrfree(lanes);
    } else {
        set_parts(splitter, instruction, lanes);
    }
    return true;
}

static bool reduce(struct pexe_context *ctx, LLVMValueRef instruction)
{
    return has_prefix(intrinsic_name(instruction), "vector.reduce.")
        && expand_intrinsic(ctx, instruction);
}

/* Lanes that are not whole bytes lie in memory as the bits of one integer. */
static void access_as_integers(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (access, function) {
        if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
            continue;
        LLVMValueRef value = LLVMIsALoadInst(access) ? access : LLVMGetOperand(access, 0);
        LLVMTypeRef type = LLVMTypeOf(value);
        if (!is_vector(value) || lane_bits(ctx, type) % 8 == 0)
            continue;
        LLVMTypeRef bits = integer_type(ctx, member_count(type) * lane_bits(ctx, type));
        position_before(ctx, access);
        if (value == access) {
            LLVMValueRef loaded = build_load(ctx, bits, place_of(access));
            replace_instruction(access, build_bitcast(ctx, loaded, type));
        } else {
            LLVMValueRef stand_in = build_stand_in(ctx, value);
            LLVMSetOperand(access, 0, build_bitcast(ctx, stand_in, bits));
            remove_stand_in(stand_in);
        }
    }
}

static void scalarise_vectors(struct pexe_context *ctx)
{
    static const struct splitting splitting = {
        .representation = {applies_to, part_types, split, join, .packed_bits = 64},
        .expand = expand,
        .reduce = reduce,
        .bit_offset = bit_offset,
    };
    if (require_little_endian(ctx))
        split_values(ctx, &splitting);
}

const struct pexe_pass scalarise_vectors_pass = {
    .name = "scalarise-vectors",
    .description = "Split vectors of pointers, 16-bit reals and odd integers into their lanes",
    .prerequisites = PREREQUISITES("mend-calls", "expand-constant-exprs", "expand-struct-regs"),
    .run_on_function = access_as_integers,
    .run_on_module = scalarise_vectors,
};
