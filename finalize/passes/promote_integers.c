/* Hold an integer of an odd width in the next machine width, and a wide one as limbs. The bits
 * above its own width are always zero. split-i64 is the same rewrite with limbs of 32 bits.
 * Needs:   the prerequisites below, and a little-endian layout.
 * Ensures: integers have 1, 8, 16, 32 or 64 bits; after split-i64, not 64.
 * Leaves:  whole values where something else fixes their type: atomic instructions, calls of
 *          declared functions, reals wider than double, and for split-i64, 64-bit addresses and
 *          lanes of vectors. */
#include <assert.h>

#include "finalize/ir/expansions.h"
#include "finalize/ir/limbs.h"
#include "finalize/ir/slices.h"
#include "finalize/ir/splitter.h"
#include "finalize/ir/wide_operations.h"

static unsigned widest_limb(const struct pexe_context *ctx)
{
    return *(const unsigned *)ctx->state;
}

static bool applies_to(const struct pexe_context *ctx, LLVMTypeRef type)
{
    return is_kind(type, LLVMIntegerTypeKind)
        && !is_machine_width(LLVMGetIntTypeWidth(type), widest_limb(ctx));
}

/* An integer that is not split counts as one limb of its own type. */
struct instruction_descriptor {
    LLVMTypeRef limb;
    unsigned limb_bits, count, spare_bits;
};

static struct instruction_descriptor shape_of(const struct pexe_context *ctx, LLVMTypeRef type)
{
    unsigned bits = LLVMGetIntTypeWidth(type), width = bits == 1 ? 1 : 8;
    while (width < bits && width < widest_limb(ctx))
        width *= 2;
    unsigned padded = (unsigned)round_up(bits, width);
    return (struct instruction_descriptor){integer_type(ctx, width), width, padded / width,
                                           padded - bits};
}

static LLVMTypeRef *part_types(const struct pexe_context *ctx, LLVMTypeRef type)
{
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    LLVMTypeRef *types = nullptr;
    for (unsigned i = 0; i < descriptor.count; i++)
        arrput(types, descriptor.limb);
    return types;
}

static uint64_t bit_offset(const struct pexe_context *ctx, LLVMTypeRef type, unsigned part)
{
    return (uint64_t)part * shape_of(ctx, type).limb_bits;
}

/* Most constants are short, and folding a shift takes time in proportion to the whole width. */
static LLVMValueRef *split_number(struct pexe_context *ctx, LLVMValueRef rest,
                                  struct instruction_descriptor descriptor)
{
    LLVMValueRef *limbs = nullptr;
    while (arrlenu(limbs) < descriptor.count) {
        arrput(limbs, build_resize(ctx, rest, descriptor.limb, false));
        if (descriptor.count > 1)
            rest = build_with(ctx, LLVMLShr, rest, descriptor.limb_bits);
        for (bool is_spent = LLVMIsNull(rest); is_spent && arrlenu(limbs) < descriptor.count;)
            arrput(limbs, LLVMConstNull(descriptor.limb));
    }
    return limbs;
}

static LLVMValueRef *split(struct pexe_context *ctx, LLVMValueRef value, bool is_signed)
{
    (void)is_signed;
    LLVMTypeRef type = LLVMTypeOf(value);
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    if (LLVMIsAConstantInt(value) || LLVMIsUndef(value))
        return split_number(ctx, LLVMIsUndef(value) ? LLVMConstNull(type) : value, descriptor);
    LLVMValueRef *whole = nullptr;
    arrput(whole, value);
    LLVMValueRef *limbs =
        build_slices(ctx, whole, lane_bits(ctx, type), descriptor.limb, descriptor.count);
    arrfree(whole);
    return limbs;
}

static LLVMValueRef join(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *limbs)
{
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    LLVMValueRef whole = LLVMConstNull(type);
    for (unsigned i = 0; i < descriptor.count; i++)
        whole = build_binary(ctx, LLVMOr, whole,
                             build_with(ctx, LLVMShl, build_resize(ctx, limbs[i], type, false),
                                        (int64_t)i * descriptor.limb_bits));
    return whole;
}

static LLVMValueRef *clear_spare_bits(struct pexe_context *ctx, LLVMTypeRef type,
                                      LLVMValueRef *limbs)
{
    assert(limbs);
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    LLVMValueRef mask =
        build_with(ctx, LLVMLShr, LLVMConstAllOnes(descriptor.limb), descriptor.spare_bits);
    arrlast(limbs) = build_binary(ctx, LLVMAnd, arrlast(limbs), mask);
    return limbs;
}

/* A copy of an operand's limbs; if it is signed, with its sign in the spare bits. */
static LLVMValueRef *read_limbs(struct pexe_context *ctx, struct splitter *splitter,
                                LLVMValueRef instruction, unsigned number, bool is_signed)
{
    LLVMValueRef value = LLVMGetOperand(instruction, number), *parts = parts_of(splitter, value);
    LLVMValueRef *limbs = nullptr;
    for (size_t i = 0; i < arrlenu(parts); i++)
        arrput(limbs, parts[i]);
    assert(limbs);
    unsigned spare = is_signed ? shape_of(ctx, LLVMTypeOf(value)).spare_bits : 0;
    arrlast(limbs) =
        build_with(ctx, LLVMAShr, build_with(ctx, LLVMShl, arrlast(limbs), spare), spare);
    return limbs;
}

static LLVMValueRef *expand_arithmetic(struct pexe_context *ctx, struct splitter *splitter,
                                       LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMValueRef *left = read_limbs(ctx, splitter, instruction, 0, is_signed || opcode == LLVMAShr);
    LLVMValueRef *right = read_limbs(ctx, splitter, instruction, 1, is_signed);
    LLVMValueRef *limbs = build_limb_operation(ctx, opcode, left, right);
    arrfree(left);
    arrfree(right);
    bool stays_clear = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor
        || opcode == LLVMLShr || opcode == LLVMUDiv || opcode == LLVMURem;
    return stays_clear ? limbs : clear_spare_bits(ctx, LLVMTypeOf(instruction), limbs);
}

static LLVMValueRef expand_compare(struct pexe_context *ctx, struct splitter *splitter,
                                   LLVMValueRef compare)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(compare);
    LLVMValueRef *left = read_limbs(ctx, splitter, compare, 0, is_signed_predicate(predicate));
    LLVMValueRef *right = read_limbs(ctx, splitter, compare, 1, is_signed_predicate(predicate));
    LLVMValueRef result = build_limb_compare(ctx, predicate, left, right);
    arrfree(left);
    arrfree(right);
    return result;
}

static LLVMValueRef *expand_resize(struct pexe_context *ctx, struct splitter *splitter,
                                   LLVMValueRef cast)
{
    bool is_signed = LLVMIsASExtInst(cast);
    struct instruction_descriptor descriptor = shape_of(ctx, LLVMTypeOf(cast));
    LLVMValueRef *old = read_limbs(ctx, splitter, cast, 0, is_signed), *limbs = nullptr;
    for (size_t i = 0; i < descriptor.count && i < arrlenu(old); i++)
        arrput(limbs, build_resize(ctx, old[i], descriptor.limb, is_signed));
    assert(limbs);
    LLVMValueRef fill = is_signed
        ? build_with(ctx, LLVMAShr, arrlast(limbs), descriptor.limb_bits - 1)
        : LLVMConstNull(descriptor.limb);
    while (arrlenu(limbs) < descriptor.count)
        arrput(limbs, fill);
    arrfree(old);
    return LLVMIsAZExtInst(cast) ? limbs : clear_spare_bits(ctx, LLVMTypeOf(cast), limbs);
}

/* Memory is touched in pieces of machine widths, and never past the integer's last byte. */
static unsigned piece_bytes(struct instruction_descriptor descriptor, uint64_t bytes_left)
{
    unsigned bytes = descriptor.limb_bits / 8;
    while (bytes > bytes_left)
        bytes /= 2;
    return bytes;
}

static LLVMValueRef *load_limbs(struct pexe_context *ctx, LLVMTypeRef type, struct place place)
{
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    uint64_t size = LLVMStoreSizeOfType(ctx->layout, type);
    LLVMValueRef *limbs = nullptr;
    for (uint64_t at = 0; at < size; at += piece_bytes(descriptor, size - at)) {
        int64_t shift = (int64_t)(8 * at % descriptor.limb_bits);
        LLVMValueRef piece =
            build_load(ctx, integer_type(ctx, 8 * piece_bytes(descriptor, size - at)),
                       build_offset(ctx, place, at));
        piece = build_with(ctx, LLVMShl, build_resize(ctx, piece, descriptor.limb, false), shift);
        if (shift == 0)
            arrput(limbs, piece);
        else
            arrlast(limbs) = build_binary(ctx, LLVMOr, arrlast(limbs), piece);
    }
    return lane_bits(ctx, type) % 8 ? clear_spare_bits(ctx, type, limbs) : limbs;
}

static void store_limbs(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *limbs,
                        struct place place)
{
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    uint64_t size = LLVMStoreSizeOfType(ctx->layout, type);
    for (uint64_t at = 0; at < size; at += piece_bytes(descriptor, size - at)) {
        LLVMValueRef piece = build_with(ctx, LLVMLShr, limbs[8 * at / descriptor.limb_bits],
                                        (int64_t)(8 * at % descriptor.limb_bits));
        piece = build_resize(ctx, piece, integer_type(ctx, 8 * piece_bytes(descriptor, size - at)),
                             false);
        build_store(ctx, piece, build_offset(ctx, place, at));
    }
}

static LLVMTypeRef all_limbs_type(struct instruction_descriptor descriptor)
{
    return descriptor.count == 1 ? descriptor.limb
                                 : LLVMVectorType(descriptor.limb, descriptor.count);
}

static unsigned lanes_to_fill(const struct pexe_context *ctx,
                              struct instruction_descriptor descriptor, LLVMTypeRef vector)
{
    return descriptor.count * descriptor.limb_bits / lane_bits(ctx, vector);
}

static LLVMValueRef *expand_cast_to_limbs(struct pexe_context *ctx, LLVMValueRef value,
                                          LLVMTypeRef type)
{
    if (!is_kind(LLVMTypeOf(value), LLVMVectorTypeKind)) {
        struct place place = build_local(ctx, LLVMTypeOf(value), 1);
        build_store(ctx, value, place);
        return load_limbs(ctx, type, place);
    }
    struct instruction_descriptor descriptor = shape_of(ctx, type);
    value = build_lane_range(ctx, value, 0, lanes_to_fill(ctx, descriptor, LLVMTypeOf(value)));
    value = build_bitcast(ctx, value, all_limbs_type(descriptor));
    LLVMValueRef *limbs = nullptr;
    for (unsigned i = 0; i < descriptor.count; i++)
        arrput(limbs, descriptor.count == 1 ? value : build_extract(ctx, value, i));
    return limbs;
}

static LLVMValueRef expand_cast_from_limbs(struct pexe_context *ctx, const LLVMValueRef *limbs,
                                           LLVMTypeRef from, LLVMTypeRef type)
{
    if (!is_kind(type, LLVMVectorTypeKind)) {
        struct place place = build_local(ctx, type, 1);
        store_limbs(ctx, from, limbs, place);
        return build_load(ctx, type, place);
    }
    struct instruction_descriptor descriptor = shape_of(ctx, from);
    LLVMValueRef all = LLVMGetPoison(all_limbs_type(descriptor));
    for (unsigned i = 0; i < descriptor.count; i++)
        all = descriptor.count == 1 ? limbs[0] : build_insert(ctx, all, i, limbs[i]);
    all = build_bitcast(ctx, all,
                        LLVMVectorType(lane_type(type), lanes_to_fill(ctx, descriptor, type)));
    return build_lane_range(ctx, all, 0, member_count(type));
}

static void expand_bitcast(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef cast)
{
    LLVMValueRef value = LLVMGetOperand(cast, 0);
    LLVMTypeRef from = LLVMTypeOf(value), type = LLVMTypeOf(cast);
    if (from == type)
        set_parts(splitter, cast, read_limbs(ctx, splitter, cast, 0, false));
    else if (applies_to(ctx, type))
        set_parts(splitter, cast, expand_cast_to_limbs(ctx, value, type));
    else
        set_whole(splitter, cast,
                  expand_cast_from_limbs(ctx, parts_of(splitter, value), from, type));
}

static LLVMValueRef *expand_freeze(struct pexe_context *ctx, struct splitter *splitter,
                                   LLVMValueRef freeze)
{
    LLVMValueRef *limbs = read_limbs(ctx, splitter, freeze, 0, false);
    for (size_t i = 0; i < arrlenu(limbs); i++)
        limbs[i] = LLVMBuildFreeze(ctx->builder, limbs[i], "");
    return clear_spare_bits(ctx, LLVMTypeOf(freeze), limbs);
}

static bool expand(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAtomic(instruction))
        return false;
    if (LLVMIsABinaryOperator(instruction))
        set_parts(splitter, instruction, expand_arithmetic(ctx, splitter, instruction));
    else if (LLVMIsAICmpInst(instruction))
        set_whole(splitter, instruction, expand_compare(ctx, splitter, instruction));
    else if (LLVMIsATruncInst(instruction) || LLVMIsAZExtInst(instruction)
             || LLVMIsASExtInst(instruction))
        set_parts(splitter, instruction, expand_resize(ctx, splitter, instruction));
    else if (LLVMIsABitCastInst(instruction))
        expand_bitcast(ctx, splitter, instruction);
    else if (LLVMIsAFreezeInst(instruction))
        set_parts(splitter, instruction, expand_freeze(ctx, splitter, instruction));
    else if (LLVMIsALoadInst(instruction))
        set_parts(splitter, instruction, load_limbs(ctx, type, place_of(instruction)));
    else if (LLVMIsAStoreInst(instruction)) {
        LLVMValueRef value = LLVMGetOperand(instruction, 0);
        store_limbs(ctx, LLVMTypeOf(value), parts_of(splitter, value), place_of(instruction));
        set_whole(splitter, instruction, nullptr);
    } else
        return false;
    return true;
}

/* A wide switch becomes one on the position of the case that matches. */
static bool reduce_switch(struct pexe_context *ctx, LLVMValueRef instruction)
{
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    struct instruction_descriptor descriptor = shape_of(ctx, LLVMTypeOf(value));
    LLVMValueRef key = descriptor.count == 1 ? build_resize(ctx, value, descriptor.limb, false)
                                             : constant_i32(ctx, 0);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(instruction); i++) {
        LLVMValueRef label = LLVMGetSwitchCaseValue(instruction, i);
        if (descriptor.count > 1)
            key = build_select(ctx, build_compare(ctx, LLVMIntEQ, value, label),
                               constant_i32(ctx, i), key);
        LLVMSetSwitchCaseValue(instruction, i,
                               descriptor.count > 1
                                   ? constant_i32(ctx, i)
                                   : build_resize(ctx, label, descriptor.limb, false));
    }
    LLVMSetOperand(instruction, 0, key);
    return true;
}

/* For an instruction that takes an integer of any width, from this operand on. */
static bool resize_operands(struct pexe_context *ctx, LLVMValueRef instruction, unsigned first,
                            LLVMTypeRef type, bool is_signed)
{
    bool has_changed = false;
    for (unsigned i = first; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (applies_to(ctx, LLVMTypeOf(operand)) && LLVMTypeOf(operand) != type) {
            LLVMSetOperand(instruction, i, build_resize(ctx, operand, type, is_signed));
            has_changed = true;
        }
    }
    return has_changed;
}

/* For a cast that gives an integer of any width. */
static bool resize_result(struct pexe_context *ctx, LLVMValueRef cast, LLVMTypeRef type)
{
    if (LLVMTypeOf(cast) == type)
        return false;
    LLVMValueRef stand_in = build_stand_in(ctx, LLVMGetOperand(cast, 0));
    LLVMValueRef result = build_like(ctx, cast, type, &stand_in);
    remove_stand_in(stand_in);
    replace_instruction(cast, build_resize(ctx, result, LLVMTypeOf(cast), false));
    return true;
}

static bool reduce_real_cast(struct pexe_context *ctx, LLVMValueRef cast)
{
    bool to_real = is_real(LLVMTypeOf(cast));
    struct instruction_descriptor descriptor =
        shape_of(ctx, LLVMTypeOf(to_real ? LLVMGetOperand(cast, 0) : cast));
    if (descriptor.count > 1)
        return reduce_wide_operation(ctx, cast, descriptor.limb_bits);
    return to_real ? resize_operands(ctx, cast, 0, descriptor.limb, LLVMIsASIToFPInst(cast))
                   : resize_result(ctx, cast, descriptor.limb);
}

static bool reduce(struct pexe_context *ctx, LLVMValueRef instruction)
{
    position_before(ctx, instruction);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall: return expand_intrinsic(ctx, instruction);
    case LLVMSwitch: return reduce_switch(ctx, instruction);
    case LLVMGetElementPtr: return resize_operands(ctx, instruction, 1, word_type(ctx), true);
    case LLVMAlloca:
    case LLVMIntToPtr: return resize_operands(ctx, instruction, 0, word_type(ctx), false);
    case LLVMExtractElement:
        return resize_operands(ctx, instruction, 1, integer_type(ctx, 32), false);
    case LLVMInsertElement:
        return resize_operands(ctx, instruction, 2, integer_type(ctx, 32), false);
    case LLVMPtrToInt: return resize_result(ctx, instruction, word_type(ctx));
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPToSI:
    case LLVMFPToUI: return reduce_real_cast(ctx, instruction);
    default: return reduce_wide_operation(ctx, instruction, widest_limb(ctx));
    }
}

/* In memory an i1 is a byte, like any other integer of under 8 bits. */
static void widen_stored_bits(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMTypeRef bit = integer_type(ctx, 1), byte = integer_type(ctx, 8);
    FOR_EACH_INSTRUCTION (access, function) {
        if (LLVMIsALoadInst(access) && LLVMTypeOf(access) == bit) {
            position_before(ctx, access);
            replace_instruction(
                access, build_resize(ctx, build_load(ctx, byte, place_of(access)), bit, false));
        } else if (LLVMIsAStoreInst(access) && LLVMTypeOf(LLVMGetOperand(access, 0)) == bit) {
            position_before(ctx, access);
            LLVMSetOperand(access, 0, build_resize(ctx, LLVMGetOperand(access, 0), byte, false));
        }
    }
}

static void split_into_limbs(struct pexe_context *ctx, unsigned limb_bits)
{
    static const struct splitting splitting = {
        .representation = {applies_to, part_types, split, join, 0},
        .expand = expand,
        .reduce = reduce,
        .bit_offset = bit_offset,
    };
    ctx->state = &limb_bits;
    if (require_little_endian(ctx))
        split_values(ctx, &splitting);
    ctx->state = nullptr;
}

static void promote_integers(struct pexe_context *ctx)
{
    split_into_limbs(ctx, 64);
}

static void split_i64(struct pexe_context *ctx)
{
    split_into_limbs(ctx, 32);
}

const struct pexe_pass promote_integers_pass = {
    .name = "promote-integers",
    .description = "Widen integers of odd widths, and split those of more than 64 bits",
    .prerequisites = PREREQUISITES("expand-arith-with-overflow", "scalarise-vectors"),
    .run_on_function = widen_stored_bits,
    .run_on_module = promote_integers,
};

const struct pexe_pass split_i64_pass = {
    .name = "split-i64",
    .description = "Do 64-bit integer arithmetic on pairs of 32-bit integers",
    .prerequisites = PREREQUISITES("promote-integers"),
    .run_on_module = split_i64,
};
