/* A debugger assumes the platform's C convention when it calls a function or shows its result. A
 * function that departs from it gets DW_CC_nocall, so that gdb shows no value instead of a wrong
 * one.
 */
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "translate/llvm/lower/lowering.h"

/* Operand indices in the nodes of llvm/IR/DebugInfoMetadata.h. The last is a derived type's base
 * type, and a subroutine type's list of the result and parameter types. */
enum {
    SUBPROGRAM_TYPE = 4,
    SUBPROGRAM_DECLARATION = 6,
    TYPE_CONTENT = LLVM_VERSION_MAJOR >= 21 ? 5 : 3,
};

/* LLVM-C has no accessor for a type's encoding. */
static bool has_field(LLVMValueRef node, const char *field)
{
    char *string = LLVMPrintValueToString(node);
    bool is_found = strstr(string, field);
    LLVMDisposeMessage(string);
    return is_found;
}

/* Whether a value of `source_type` is passed as the C convention passes `type`. */
static bool is_same_scalar(LLVMValueRef source_type, struct type type)
{
    if (!source_type || !type.scalar || type.lanes)
        return !source_type && !type.scalar;
    bool is_float = type.scalar == SCALAR_F32 || type.scalar == SCALAR_F64;
    uint64_t size = LLVMDITypeGetSizeInBits(unwrap_node(source_type));
    uint64_t passed_size = get_scalar_bits(type.scalar);
    bool has_same_size = size == passed_size || (!is_float && size < 32 && passed_size == 32);
    switch (LLVMGetDINodeTag(unwrap_node(source_type))) {
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type: return is_same_scalar(LLVMGetOperand(source_type, TYPE_CONTENT), type);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return !is_float && passed_size == 32;
    case DW_TAG_enumeration_type: return !is_float && has_same_size;
    case DW_TAG_base_type:
        return has_same_size && is_float == has_field(source_type, "encoding: DW_ATE_float")
            && !has_field(source_type, "encoding: DW_ATE_complex_float");
    default: return false;
    }
}

static bool follows_c_convention(const struct function_lowering *state, LLVMValueRef source_types)
{
    const struct lowering *unit = state->unit;
    const struct signature *signature = get_signature(unit->module, state->function);
    if (returns_unwind_flag(unit->module, state->function)
        || get_member_count(source_types) != arrlenu(signature->parameters) + 1)
        return false;
    for (unsigned i = 0; i < get_member_count(source_types); i++) {
        struct type type = i ? signature->parameters[i - 1] : signature->result;
        bool is_word = type.scalar <= SCALAR_I32 || type.scalar == SCALAR_PTR;
        if (!is_same_scalar(LLVMGetOperand(source_types, i), type)
            || (unit->machine->settings->debugger_passes_only_words && !is_word))
            return false;
    }
    return true;
}

/* Only LLVM's parser can make such a node. */
static LLVMMetadataRef make_nocall_type(LLVMContextRef context, LLVMValueRef source_types)
{
    static const char source[] =
        "!type = !{!0}\n!0 = distinct !DISubroutineType(cc: DW_CC_nocall, types: null)";
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(source, sizeof source - 1, "", true);
    LLVMModuleRef module;
    char *message;
    LLVMContextSetDiscardValueNames(context, false); /* The parser requires it. */
    if (LLVMParseIRInContext(context, buffer, &module, &message))
        bug("LLVM: %s", message);
    LLVMContextSetDiscardValueNames(context, true);
    LLVMValueRef type;
    LLVMGetNamedMetadataOperands(module, "type", &type);
    LLVMDisposeModule(module);
    LLVMReplaceMDNodeOperandWith(type, TYPE_CONTENT, unwrap_node(source_types));
    return unwrap_node(type);
}

void describe_calling_convention(const struct function_lowering *state)
{
    LLVMValueRef subprogram = wrap_node(state->unit->context, state->subprogram);
    LLVMValueRef type = LLVMGetOperand(subprogram, SUBPROGRAM_TYPE);
    LLVMValueRef source_types = type ? LLVMGetOperand(type, TYPE_CONTENT) : nullptr;
    if (!source_types || follows_c_convention(state, source_types))
        return;
    LLVMMetadataRef nocall_type = make_nocall_type(state->unit->context, source_types);
    LLVMReplaceMDNodeOperandWith(subprogram, SUBPROGRAM_TYPE, nocall_type);
    /* A member function's entry has the attribute only in its declaration. */
    LLVMValueRef declaration = LLVMGetOperand(subprogram, SUBPROGRAM_DECLARATION);
    if (declaration)
        LLVMReplaceMDNodeOperandWith(declaration, SUBPROGRAM_TYPE, nocall_type);
}
