#include "frontend/plugin/pointer_facts.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Target.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"
#include "support/llvm/helpers.h"
#include "support/llvm/implicit_pointers.h"

struct finder {
    LLVMContextRef llvm;
    LLVMTargetDataRef layout;
    LLVMMetadataRef empty_expression;
    struct pointer_annotation *facts;
    /* The source variable in each of the function's allocas. */
    struct {
        LLVMValueRef key, value;
    } *variables;
};

static LLVMValueRef callee_of(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)
        ? LLVMIsAFunction(LLVMGetCalledValue(instruction))
        : nullptr;
}

static bool is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

/* The one value that is ever stored in a pointer variable, or null. */
static LLVMValueRef only_value_of(LLVMValueRef alloca)
{
    if (!LLVMIsAAllocaInst(alloca) || !is_pointer(LLVMGetAllocatedType(alloca)))
        return nullptr;
    LLVMValueRef value = nullptr;
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use), callee = callee_of(user);
        if (!value && LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != alloca)
            value = LLVMGetOperand(user, 0);
        else if (!LLVMIsALoadInst(user)
                 && (!callee || !has_prefix(get_value_name(callee), "llvm.lifetime.")))
            return nullptr;
    }
    return value;
}

static bool add_offset(const struct finder *state, LLVMValueRef gep, int64_t *offset)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        if (!LLVMIsAConstantInt(LLVMGetOperand(gep, i)))
            return false;
        int32_t index = (int32_t)LLVMConstIntGetSExtValue(LLVMGetOperand(gep, i));
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += (int64_t)LLVMOffsetOfElement(state->layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            *offset += index * (int64_t)LLVMABISizeOfType(state->layout, type);
        }
    }
    return true;
}

static uint32_t position_of(LLVMValueRef argument)
{
    uint32_t position = 0;
    while ((argument = LLVMGetPreviousParam(argument)))
        position++;
    return position;
}

static struct pointer_annotation evaluate(struct finder *state, LLVMValueRef pointer)
{
    enum { MOST_STEPS = 64 }; /* `p = p + 1` has no end. */
    int64_t offset = 0;
    for (int step = 0; pointer && step < MOST_STEPS; step++) {
        LLVMValueRef variable = hmget(state->variables, pointer);
        if (variable)
            return (struct pointer_annotation){
                .base = BASE_VARIABLE,
                .target = get_variable_id(get_variable_name(variable),
                                          LLVMDIVariableGetLine(unwrap_node(variable))),
                .offset = offset};
        if (LLVMIsAArgument(pointer))
            return (struct pointer_annotation){
                .base = BASE_ARGUMENT, .target = position_of(pointer), .offset = offset};
        if (LLVMIsALoadInst(pointer))
            pointer = only_value_of(LLVMGetOperand(pointer, 0));
        else if (LLVMIsAGetElementPtrInst(pointer) && add_offset(state, pointer, &offset))
            pointer = LLVMGetOperand(pointer, 0);
        else
            break;
    }
    return (struct pointer_annotation){.base = BASE_UNKNOWN};
}

static void add_fact(struct finder *state, uint64_t key, LLVMValueRef pointer)
{
    struct pointer_annotation fact = evaluate(state, pointer);
    fact.key = key;
    add_pointer_annotation(&state->facts, fact);
}

static void find_variables(struct finder *state, LLVMValueRef instruction)
{
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
         record = LLVMGetNextDbgRecord(record)) {
        if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
            continue;
        LLVMValueRef address = LLVMDbgVariableRecordGetValue(record, 0);
        LLVMMetadataRef expression = LLVMDbgVariableRecordGetExpression(record);
        if (address && LLVMIsAAllocaInst(address) && expression == state->empty_expression)
            hmput(state->variables, address,
                  wrap_node(state->llvm, LLVMDbgVariableRecordGetVariable(record)));
    }
}

static void add_call_facts(struct finder *state, LLVMValueRef call)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(call);
    LLVMValueRef callee = callee_of(call);
    if (!location || !callee || LLVMGetIntrinsicID(callee))
        return;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (is_pointer(LLVMTypeOf(LLVMGetOperand(call, i))))
            add_fact(state, get_argument_key(state->llvm, location, get_value_name(callee), i),
                     LLVMGetOperand(call, i));
}

static void add_function_facts(struct finder *state, LLVMValueRef function)
{
    LLVMValueRef first = get_first_instruction(function);
    bool calls_itself = false;
    for (LLVMValueRef each = first; each; each = get_next_instruction(each)) {
        find_variables(state, each);
        calls_itself |= callee_of(each) == function;
    }
    /* Recursion may become a loop, in which the arguments change. */
    for (LLVMValueRef each = first; each && !calls_itself; each = get_next_instruction(each)) {
        LLVMValueRef variable = hmget(state->variables, each);
        if (variable && is_pointer(LLVMGetAllocatedType(each)))
            add_fact(state, get_variable_key(state->llvm, variable), only_value_of(each));
        add_call_facts(state, each);
    }
    hmfree(state->variables);
}

/* Returns an stb_ds array. */
static struct pointer_annotation *find_facts(LLVMValueRef embedded)
{
    size_t size;
    const char *bitcode = LLVMGetRawDataValues(LLVMGetInitializer(embedded), &size);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "", false);
    struct finder state = {.llvm = LLVMContextCreate()};
    LLVMModuleRef module;
    if (LLVMParseBitcodeInContext2(state.llvm, buffer, &module))
        bug("cannot read the module that clang embedded");
    state.layout = LLVMGetModuleDataLayout(module);
    state.empty_expression = unwrap_node(make_expression(module, nullptr, 0));
    FOR_EACH_FUNCTION (each, module)
        add_function_facts(&state, each);
    LLVMContextDispose(state.llvm);
    LLVMDisposeMemoryBuffer(buffer);

    struct pointer_annotation *known = nullptr;
    for (size_t i = 0; i < hmlenu(state.facts); i++)
        if (state.facts[i].base != BASE_UNKNOWN)
            arrput(known, state.facts[i]);
    hmfree(state.facts);
    return known;
}

/* clang has put it on the list of globals to keep. */
static void delete_embedded(LLVMModuleRef module, LLVMValueRef embedded)
{
    static const char list_name[] = "llvm.compiler.used";
    LLVMValueRef list = LLVMGetNamedGlobal(module, list_name), *kept = nullptr;
    LLVMValueRef members = LLVMGetInitializer(list);
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(members); i++)
        if (LLVMGetOperand(members, i) != embedded)
            arrput(kept, LLVMGetOperand(members, i));
    LLVMDeleteGlobal(list);
    if (kept) {
        members = LLVMConstArray2(LLVMTypeOf(embedded), kept, arrlenu(kept));
        list = LLVMAddGlobal(module, LLVMTypeOf(members), list_name);
        LLVMSetInitializer(list, members);
        LLVMSetLinkage(list, LLVMAppendingLinkage);
        LLVMSetSection(list, "llvm.metadata");
    }
    arrfree(kept);
    LLVMDeleteGlobal(embedded);
}

void note_pointer_facts(LLVMModuleRef module)
{
    LLVMValueRef embedded = LLVMGetNamedGlobal(module, "llvm.embedded.module");
    if (!embedded)
        return;
    LLVMValueRef *units = read_named_list(module, UNIT_LIST);
    struct pointer_annotation *facts = arrlen(units) == 1 ? find_facts(embedded) : nullptr;
    if (facts) {
        LLVMContextRef llvm = LLVMGetModuleContext(module);
        LLVMMetadataRef bytes =
            LLVMMDStringInContext2(llvm, (const char *)facts, arrlenu(facts) * sizeof *facts);
        const LLVMValueRef entry[] = {get_compile_unit_file(units[0]), wrap_node(llvm, bytes)};
        LLVMAddNamedMetadataOperand(module, POINTER_ANNOTATION_LIST,
                                    make_tuple(llvm, entry, COUNT_OF(entry)));
    }
    arrfree(facts);
    arrfree(units);
    delete_embedded(module, embedded);
}
