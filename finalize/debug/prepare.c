#include "finalize/debug/prepare.h"

#include <llvm-c/Target.h>
#include <string.h>

#include "finalize/ir/calls.h"
#include "support/llvm/debug_file.h"

enum { LARGEST_NOTED_VARIABLE = 1 << 16 };

static const char stand_in_file[] = "<no source>";

static bool is_only_read(LLVMValueRef address)
{
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_part = LLVMIsAGetElementPtrInst(user)
            || (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr);
        if (is_part ? !is_only_read(user) : !LLVMIsALoadInst(user))
            return false;
    }
    return true;
}

/* False if the constant holds an address, or a number of an unusual type. */
static bool put_constant(LLVMTargetDataRef layout, LLVMValueRef constant, uint8_t *place)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return true;
    if (is_aggregate(type)) {
        bool is_struct = is_kind(type, LLVMStructTypeKind), is_plain = true;
        for (unsigned i = 0; is_plain && i < member_count(type); i++)
            is_plain = put_constant(
                layout, LLVMGetAggregateElement(constant, i),
                place
                    + (is_struct ? LLVMOffsetOfElement(layout, type, i)
                                 : i * LLVMABISizeOfType(layout, member_type(type, i))));
        return is_plain;
    }
    unsigned bits = (unsigned)LLVMSizeOfTypeInBits(layout, type);
    if ((!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant)) || bits > 64
        || is_kind(type, LLVMVectorTypeKind))
        return false;
    uint64_t number = LLVMConstIntGetZExtValue(
        LLVMConstBitCast(constant, LLVMIntTypeInContext(LLVMGetTypeContext(type), bits)));
    for (unsigned bit = 0; bit < bits; bit += 8)
        *place++ = (uint8_t)(number >> bit);
    return true;
}

static LLVMValueRef initial_bytes(LLVMModuleRef module, LLVMValueRef variable)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
    uint64_t size = LLVMABISizeOfType(layout, LLVMGlobalGetValueType(variable));
    if (size > LARGEST_NOTED_VARIABLE)
        return nullptr;
    uint8_t *bytes = allocate(size, 1);
    LLVMValueRef array = put_constant(layout, LLVMGetInitializer(variable), bytes)
        ? LLVMConstStringInContext2(LLVMGetModuleContext(module), (char *)bytes, size, true)
        : nullptr;
    free(bytes);
    return array;
}

void note_constant_variables(LLVMModuleRef module)
{
    FOR_EACH_VARIABLE (variable, module) {
        LLVMValueRef *entry = get_descriptions(variable), bytes;
        /* A section's variables can be reached from its bounds. */
        if (entry && LLVMGetInitializer(variable)
            && (LLVMIsGlobalConstant(variable)
                || (is_only_read(variable) && !LLVMGetSection(variable)))
            && (bytes = initial_bytes(module, variable))) {
            arrins(entry, 0, bytes);
            LLVMAddNamedMetadataOperand(
                module, CONSTANT_LIST,
                make_tuple(LLVMGetModuleContext(module), entry, arrlenu(entry)));
        }
        arrfree(entry);
    }
}

static bool has_locations(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function)
        if (LLVMInstructionGetDebugLoc(instruction))
            return true;
    return false;
}

void add_stand_in_subprograms(LLVMModuleRef module)
{
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file =
        LLVMDIBuilderCreateFile(builder, stand_in_file, strlen(stand_in_file), "", 0);
    make_compile_unit(builder, file, LLVMDWARFEmissionFull);
    set_dwarf_version(module, DEBUG_DWARF_VERSION);
    FOR_EACH_FUNCTION (function, module) {
        bool is_bare = !LLVMIsDeclaration(function) && !LLVMGetSubprogram(function)
            && !has_locations(function);
        if (is_bare)
            LLVMSetSubprogram(function, make_subprogram(builder, file, get_value_name(function)));
        if (LLVMIsDeclaration(function) || !LLVMGetSubprogram(function))
            continue;
        LLVMMetadataRef nowhere = LLVMDIBuilderCreateDebugLocation(
            LLVMGetModuleContext(module), 0, 0, LLVMGetSubprogram(function), nullptr);
        FOR_EACH_INSTRUCTION (instruction, function)
            if (is_bare || (is_call(instruction) && !LLVMInstructionGetDebugLoc(instruction)))
                LLVMInstructionSetDebugLoc(instruction, nowhere);
    }
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}

bool is_stand_in(LLVMMetadataRef scope)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    return length == strlen(stand_in_file) && memcmp(name, stand_in_file, length) == 0;
}
