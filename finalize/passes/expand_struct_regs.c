/* Split structs and arrays that are held in registers into their scalar members.
 * Needs:   mend-calls, expand-constant-exprs.
 * Ensures: no aggregate is loaded, stored, merged, passed or returned. A result of up to 8 bytes
 *          is packed in an integer; any other, or one with a pointer, goes through memory.
 * Leaves:  what only gives an aggregate (cmpxchg, landingpad, a declared function), used only by
 *          extractvalue or by something else that needs it whole. */
#include "finalize/ir/splitter.h"

struct leaf {
    LLVMTypeRef type;
    uint64_t offset;
};

static bool applies_to(const struct pexe_context *ctx, LLVMTypeRef type)
{
    (void)ctx;
    return is_aggregate(type);
}

static void add_leaves(const struct pexe_context *ctx, struct leaf **leaves, LLVMTypeRef type,
                       uint64_t offset)
{
    if (!is_aggregate(type))
        arrput(*leaves, ((struct leaf){type, offset}));
    for (unsigned i = 0; is_aggregate(type) && i < member_count(type); i++)
        add_leaves(ctx, leaves, member_type(type, i), offset + member_offset(ctx, type, i));
}

static struct leaf *leaves_of(const struct pexe_context *ctx, LLVMTypeRef type)
{
    struct leaf *leaves = nullptr;
    add_leaves(ctx, &leaves, type, 0);
    return leaves;
}

static size_t count_leaves(LLVMTypeRef type)
{
    if (is_kind(type, LLVMArrayTypeKind))
        return member_count(type) * count_leaves(member_type(type, 0));
    size_t count = !is_aggregate(type);
    for (unsigned i = 0; is_aggregate(type) && i < member_count(type); i++)
        count += count_leaves(member_type(type, i));
    return count;
}

static LLVMTypeRef *part_types(const struct pexe_context *ctx, LLVMTypeRef type)
{
    struct leaf *leaves = leaves_of(ctx, type);
    LLVMTypeRef *types = nullptr;
    for (size_t i = 0; i < arrlenu(leaves); i++)
        arrput(types, leaves[i].type);
    arrfree(leaves);
    return types;
}

static uint64_t bit_offset(const struct pexe_context *ctx, LLVMTypeRef type, unsigned part)
{
    struct leaf *leaves = leaves_of(ctx, type);
    uint64_t offset = part < arrlenu(leaves) ? leaves[part].offset : 0;
    arrfree(leaves);
    return 8 * offset;
}

static void extract_leaves(struct pexe_context *ctx, LLVMValueRef **parts, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!is_aggregate(type))
        arrput(*parts, value);
    for (unsigned i = 0; is_aggregate(type) && i < member_count(type); i++)
        extract_leaves(ctx, parts, build_extract(ctx, value, i));
}

static LLVMValueRef *split(struct pexe_context *ctx, LLVMValueRef value, bool is_signed)
{
    (void)is_signed;
    LLVMValueRef *parts = nullptr;
    extract_leaves(ctx, &parts, value);
    return parts;
}

static LLVMValueRef insert_leaves(struct pexe_context *ctx, LLVMTypeRef type,
                                  const LLVMValueRef **next)
{
    if (!is_aggregate(type))
        return *(*next)++;
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < member_count(type); i++)
        whole = build_insert(ctx, whole, i, insert_leaves(ctx, member_type(type, i), next));
    return whole;
}

static LLVMValueRef join(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *parts)
{
    return insert_leaves(ctx, type, &parts);
}

/* Where the member that an extractvalue or insertvalue names starts among the parts. */
static size_t first_leaf(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    size_t first = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        unsigned index = LLVMGetIndices(instruction)[i];
        if (is_kind(type, LLVMArrayTypeKind))
            first += index * count_leaves(member_type(type, 0));
        for (unsigned j = 0; is_kind(type, LLVMStructTypeKind) && j < index; j++)
            first += count_leaves(member_type(type, j));
        type = member_type(type, index);
    }
    return first;
}

static LLVMValueRef *expand_member_access(struct splitter *splitter, LLVMValueRef instruction)
{
    LLVMValueRef *whole = operand_parts(splitter, instruction, 0), *parts = nullptr;
    size_t first = first_leaf(instruction), count = count_leaves(LLVMTypeOf(instruction));
    if (LLVMIsAExtractValueInst(instruction)) {
        for (size_t i = 0; i < count; i++)
            arrput(parts, whole[first + i]);
        return parts;
    }
    LLVMValueRef *member = operand_parts(splitter, instruction, 1);
    for (size_t i = 0; i < count; i++)
        arrput(parts, i - first < arrlenu(member) ? member[i - first] : whole[i]);
    return parts;
}

static LLVMValueRef *expand_memory_access(struct pexe_context *ctx, struct splitter *splitter,
                                          LLVMValueRef access)
{
    bool is_load = LLVMIsALoadInst(access);
    struct leaf *leaves = leaves_of(ctx, LLVMTypeOf(is_load ? access : LLVMGetOperand(access, 0)));
    LLVMValueRef *parts = nullptr;
    for (size_t i = 0; i < arrlenu(leaves); i++) {
        struct place place = build_offset(ctx, place_of(access), leaves[i].offset);
        if (is_load)
            arrput(parts, build_load(ctx, leaves[i].type, place));
        else
            build_store(ctx, operand_parts(splitter, access, 0)[i], place);
    }
    arrfree(leaves);
    return parts;
}

static bool expand(struct pexe_context *ctx, struct splitter *splitter, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMExtractValue:
    case LLVMInsertValue:
        set_parts(splitter, instruction, expand_member_access(splitter, instruction));
        return true;
    case LLVMLoad:
    case LLVMStore:
        set_parts(splitter, instruction, expand_memory_access(ctx, splitter, instruction));
        return true;
    default: return false;
    }
}

static void expand_struct_regs(struct pexe_context *ctx)
{
    static const struct splitting splitting = {
        .representation = {applies_to, part_types, split, join, .packed_bits = 64},
        .expand = expand,
        .bit_offset = bit_offset,
    };
    split_values(ctx, &splitting);
}

const struct pexe_pass expand_struct_regs_pass = {
    .name = "expand-struct-regs",
    .description = "Split structs and arrays in registers into their members",
    .prerequisites = PREREQUISITES("mend-calls", "expand-constant-exprs"),
    .run_on_module = expand_struct_regs,
};
