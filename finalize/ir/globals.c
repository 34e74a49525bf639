#include "finalize/ir/globals.h"

#include <llvm-c/Comdat.h>

void take_identity(LLVMValueRef global, LLVMValueRef from)
{
    take_name(global, from);
    LLVMSetLinkage(global, LLVMGetLinkage(from));
    LLVMSetVisibility(global, LLVMGetVisibility(from));
    LLVMSetDLLStorageClass(global, LLVMGetDLLStorageClass(from));
    LLVMSetUnnamedAddress(global, LLVMGetUnnamedAddress(from));
    LLVMSetSection(global, section_of(from));
    LLVMSetAlignment(global, LLVMGetAlignment(from));
    LLVMSetComdat(global, LLVMGetComdat(from));

    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMGlobalAddMetadata(global, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
}

LLVMValueRef add_variable(struct pexe_context *ctx, const char *name, LLVMValueRef initialiser)
{
    LLVMValueRef variable = LLVMAddGlobal(ctx->module, LLVMTypeOf(initialiser), name);
    LLVMSetInitializer(variable, initialiser);
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetAlignment(variable, LLVMABIAlignmentOfType(ctx->layout, LLVMTypeOf(initialiser)));
    return variable;
}

unsigned variable_alignment(const struct pexe_context *ctx, LLVMValueRef variable)
{
    unsigned declared = LLVMGetAlignment(variable);
    return declared ? declared : LLVMPreferredAlignmentOfGlobal(ctx->layout, variable);
}

const char *section_of(LLVMValueRef global)
{
    const char *section = LLVMGetSection(global);
    return section ? section : "";
}

LLVMValueRef constant_address(const struct pexe_context *ctx, LLVMValueRef base, int64_t offset)
{
    LLVMValueRef index = constant(word_type(ctx), offset);
    return LLVMIsNull(index) ? base : LLVMConstGEP2(integer_type(ctx, 8), base, &index, 1);
}

static void filter_list(struct pexe_context *ctx, LLVMValueRef list, struct value_map *dropped)
{
    LLVMValueRef *kept = nullptr;
    for (unsigned i = 0; i < member_count(LLVMGlobalGetValueType(list)); i++) {
        LLVMValueRef member = LLVMGetAggregateElement(LLVMGetInitializer(list), i);
        if (!hmget(dropped, member))
            arrput(kept, member);
    }
    if (kept) {
        LLVMValueRef members = LLVMConstArray2(pointer_type(ctx), kept, arrlenu(kept));
        take_identity(add_variable(ctx, "", members), list);
    }
    LLVMDeleteGlobal(list);
    arrfree(kept);
}

void stop_keeping(struct pexe_context *ctx, LLVMValueRef *variables)
{
    static const char *const lists[] = {"llvm.used", "llvm.compiler.used"};
    struct value_map *dropped = nullptr;
    for (size_t i = 0; i < arrlenu(variables); i++)
        hmput(dropped, variables[i], variables[i]);
    for (size_t i = 0; dropped && i < COUNT_OF(lists); i++) {
        LLVMValueRef list = LLVMGetNamedGlobal(ctx->module, lists[i]);
        if (list && !LLVMIsDeclaration(list))
            filter_list(ctx, list, dropped);
    }
    hmfree(dropped);
}

uint64_t append_variable(struct pexe_context *ctx, struct block_of_variables *block,
                         LLVMValueRef variable)
{
    unsigned alignment = variable_alignment(ctx, variable);
    uint64_t offset = round_up(block->size, alignment);
    if (offset > block->size)
        arrput(block->pieces,
               LLVMConstNull(LLVMArrayType2(integer_type(ctx, 8), offset - block->size)));
    arrput(block->pieces, LLVMGetInitializer(variable));
    block->size = offset + size_of(ctx, LLVMGlobalGetValueType(variable));
    if (block->alignment < alignment)
        block->alignment = alignment;
    return offset;
}

LLVMValueRef define_block(struct pexe_context *ctx, struct block_of_variables *block,
                          const char *name)
{
    unsigned count = (unsigned)arrlenu(block->pieces);
    LLVMValueRef variable =
        add_variable(ctx, name, LLVMConstStructInContext(ctx->llvm, block->pieces, count, true));
    LLVMSetAlignment(variable, block->alignment ? block->alignment : 1);
    arrfree(block->pieces);
    return variable;
}

static void add_constant_step(struct address_step **steps, uint64_t offset)
{
    if (*steps && !arrlast(*steps).index)
        arrlast(*steps).offset = (int64_t)((uint64_t)arrlast(*steps).offset + offset);
    else if (offset)
        arrput(*steps, ((struct address_step){.offset = (int64_t)offset}));
}

struct address_step *address_steps(const struct pexe_context *ctx, LLVMValueRef gep)
{
    struct address_step *steps = nullptr;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && is_kind(type, LLVMStructTypeKind)) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            add_constant_step(&steps, member_offset(ctx, type, field));
            type = member_type(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        uint64_t stride = size_of(ctx, type);
        if (LLVMIsAConstantInt(index) && lane_bits(ctx, LLVMTypeOf(index)) <= 64)
            add_constant_step(&steps, (uint64_t)LLVMConstIntGetSExtValue(index) * stride);
        else if (stride)
            arrput(steps, ((struct address_step){.index = index, .stride = stride}));
    }
    return steps;
}

bool find_constant_offset(const struct pexe_context *ctx, LLVMValueRef gep, int64_t *offset)
{
    struct address_step *steps = address_steps(ctx, gep);
    bool is_constant = !steps || (arrlen(steps) == 1 && !steps[0].index);
    *offset = steps ? steps[0].offset : 0;
    arrfree(steps);
    return is_constant;
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}
