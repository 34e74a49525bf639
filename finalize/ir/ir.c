#include "finalize/ir/ir.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

bool is_division(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

LLVMValueRef *find_instructions(LLVMValueRef function, bool (*test)(LLVMValueRef instruction))
{
    LLVMValueRef *found = nullptr;
    FOR_EACH_INSTRUCTION (instruction, function)
        if (test(instruction))
            arrput(found, instruction);
    return found;
}

void replace_instruction(LLVMValueRef old, LLVMValueRef replacement)
{
    /* In unreachable code, an instruction can be its own operand. */
    if (!is_kind(LLVMTypeOf(old), LLVMVoidTypeKind))
        LLVMReplaceAllUsesWith(old,
                               replacement == old ? LLVMGetPoison(LLVMTypeOf(old)) : replacement);
    LLVMInstructionEraseFromParent(old);
}

void take_name(LLVMValueRef value, LLVMValueRef from)
{
    char *name = format_string("%s", get_value_name(from));
    LLVMSetValueName2(from, "", 0);
    LLVMSetValueName2(value, name, strlen(name));
    free(name);
}

bool is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == 0))
            return true;
    return false;
}

LLVMValueRef find_definition(LLVMModuleRef module, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return function && !LLVMIsDeclaration(function) ? function : nullptr;
}

bool is_portable_module(const struct pexe_context *ctx)
{
    return strcmp(LLVMGetTarget(ctx->module), PORTABLE_TRIPLE) == 0;
}

bool require_little_endian(struct pexe_context *ctx)
{
    bool is_little = LLVMByteOrder(ctx->layout) == LLVMLittleEndian;
    if (!is_little)
        pexe_reject(ctx, nullptr, "this pass needs a little-endian data layout");
    return is_little;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void attach(LLVMValueRef owner, LLVMAttributeIndex index, LLVMAttributeRef attribute)
{
    (LLVMIsAFunction(owner) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(owner, index,
                                                                                  attribute);
}

LLVMAttributeRef find_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsAFunction(owner))
        return LLVMGetEnumAttributeAtIndex(owner, index, attribute_kind(name));
    return LLVMGetCallSiteEnumAttribute(owner, index, attribute_kind(name));
}

void add_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    attach(owner, index,
           LLVMCreateEnumAttribute(LLVMGetValueContext(owner), attribute_kind(name), 0));
}

void remove_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name)
{
    if (LLVMIsAFunction(owner))
        LLVMRemoveEnumAttributeAtIndex(owner, index, attribute_kind(name));
    else
        LLVMRemoveCallSiteEnumAttribute(owner, index, attribute_kind(name));
}

void copy_attributes(LLVMValueRef to, LLVMAttributeIndex to_index, LLVMValueRef from,
                     LLVMAttributeIndex from_index)
{
    bool is_function = LLVMIsAFunction(from);
    unsigned count = is_function ? LLVMGetAttributeCountAtIndex(from, from_index)
                                 : LLVMGetCallSiteAttributeCount(from, from_index);
    LLVMAttributeRef *attributes = allocate(count + 1, sizeof(LLVMAttributeRef));
    (is_function ? LLVMGetAttributesAtIndex : LLVMGetCallSiteAttributes)(from, from_index,
                                                                         attributes);
    for (unsigned i = 0; i < count; i++)
        attach(to, to_index, attributes[i]);
    free(attributes);
}

bool is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

bool is_aggregate(LLVMTypeRef type)
{
    return is_kind(type, LLVMStructTypeKind) || is_kind(type, LLVMArrayTypeKind);
}

bool is_real(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
    case LLVMPPC_FP128TypeKind: return true;
    default: return false;
    }
}

bool holds_pointer(LLVMTypeRef type)
{
    if (is_kind(type, LLVMArrayTypeKind))
        return holds_pointer(LLVMGetElementType(type));
    for (unsigned i = 0; is_kind(type, LLVMStructTypeKind) && i < member_count(type); i++)
        if (holds_pointer(member_type(type, i)))
            return true;
    return is_kind(lane_type(type), LLVMPointerTypeKind);
}

LLVMTypeRef lane_type(LLVMTypeRef type)
{
    return is_kind(type, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type;
}

LLVMTypeRef shaped_like(LLVMTypeRef descriptor, LLVMTypeRef lane)
{
    return is_kind(descriptor, LLVMVectorTypeKind)
        ? LLVMVectorType(lane, LLVMGetVectorSize(descriptor))
        : lane;
}

unsigned member_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    default: return LLVMGetVectorSize(type);
    }
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, index)
                                             : LLVMGetElementType(type);
}

uint64_t member_offset(const struct pexe_context *ctx, LLVMTypeRef type, unsigned index)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMOffsetOfElement(ctx->layout, type, index);
    case LLVMArrayTypeKind: return index * size_of(ctx, LLVMGetElementType(type));
    default: return (uint64_t)index * lane_bits(ctx, type) / 8;
    }
}

LLVMTypeRef *parameter_types(LLVMTypeRef function_type)
{
    LLVMTypeRef *types = nullptr;
    unsigned count = LLVMCountParamTypes(function_type);
    if (count)
        LLVMGetParamTypes(function_type, arraddnptr(types, count));
    return types;
}

unsigned lane_bits(const struct pexe_context *ctx, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(ctx->layout, lane_type(type));
}

uint64_t size_of(const struct pexe_context *ctx, LLVMTypeRef type)
{
    return LLVMABISizeOfType(ctx->layout, type);
}

uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

LLVMTypeRef integer_type(const struct pexe_context *ctx, unsigned bits)
{
    return LLVMIntTypeInContext(ctx->llvm, bits);
}

LLVMTypeRef pointer_type(const struct pexe_context *ctx)
{
    return LLVMPointerTypeInContext(ctx->llvm, 0);
}

LLVMTypeRef word_type(const struct pexe_context *ctx)
{
    return LLVMIntPtrTypeInContext(ctx->llvm, ctx->layout);
}

static void require_success(LLVMErrorRef error)
{
    if (error)
        bug("LLVM refused a pipeline: %s", LLVMGetErrorMessage(error));
}

void run_llvm_passes(struct pexe_context *ctx, const char *pipeline, LLVMTargetMachineRef costs)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
    require_success(LLVMRunPasses(ctx->module, pipeline, costs, options));
    LLVMDisposePassBuilderOptions(options);
}

void run_llvm_passes_on(LLVMValueRef function, const char *pipeline)
{
    bool is_unoptimised = find_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "optnone");
    remove_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "optnone");
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    require_success(LLVMRunPassesOnFunction(function, pipeline, nullptr, options));
    LLVMDisposePassBuilderOptions(options);
    if (is_unoptimised)
        add_attribute(function, FUNCTION_ATTRIBUTE_INDEX, "optnone");
}
