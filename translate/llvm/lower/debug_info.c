/* A debug translation: the debug file's names and metadata are attached to the code. */
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/helpers.h"
#include "translate/common/symbol_names.h"
#include "translate/llvm/lower/lowering.h"
#include "translate/llvm/rewrite.h"

/* Under its bare name, a function could be mistaken for one of the runtime's, or one that LLVM
 * knows. */
static void add_name(LLVMValueRef global, const char *name)
{
    char *combined =
        format_string("%s%c%s", get_value_name(global), NAME_SEPARATOR, name + (*name == '\1'));
    if (*name && *name != '.')
        LLVMSetValueName2(global, combined, strlen(combined));
    free(combined);
}

static void add_descriptions(LLVMValueRef global, LLVMValueRef entry)
{
    for (unsigned i = 1; i < get_member_count(entry); i++)
        add_description(global, LLVMGetOperand(entry, i));
}

static void describe_variables(struct lowering *unit)
{
    LLVMValueRef *entries = read_named_list(unit->debug_lists, VARIABLE_LIST);
    for (uint32_t i = 0; i < arrlenu(entries); i++) {
        add_name(lower_variable(unit, i), get_string_member(entries[i], 0));
        add_descriptions(lower_variable(unit, i), entries[i]);
    }
    arrfree(entries);
}

/* Only a debugger reads these. */
static void define_constants(struct lowering *unit)
{
    LLVMValueRef *entries = read_named_list(unit->debug_lists, CONSTANT_LIST);
    for (size_t i = 0; i < arrlenu(entries); i++) {
        LLVMValueRef bytes = LLVMGetOperand(entries[i], 0);
        LLVMValueRef global = LLVMAddGlobal(unit->output, LLVMTypeOf(bytes), "");
        LLVMSetInitializer(global, bytes);
        LLVMSetGlobalConstant(global, true);
        LLVMSetLinkage(global, LLVMPrivateLinkage);
        add_descriptions(global, entries[i]);
    }
    arrfree(entries);
}

void begin_debug_info(struct lowering *unit, const struct debug_file *file)
{
    unit->debug_lists = load_debug_lists(file, unit->context);
    unit->described_functions = read_named_list(unit->debug_lists, FUNCTION_LIST);
    if (arrlenu(unit->described_functions) != arrlenu(unit->module->functions)
        || LLVMGetNamedMetadataNumOperands(unit->debug_lists, VARIABLE_LIST)
            != arrlenu(unit->module->variables))
        fail("%s: the debug file's function or variable count differs from the module's",
             file->path);
    set_dwarf_version(unit->output, DEBUG_DWARF_VERSION);
    copy_named_list(unit->output, unit->debug_lists, UNIT_LIST);
    describe_variables(unit);
    define_constants(unit);
    describe_thread_locals(unit);
}

void begin_function_debug_info(struct function_lowering *state, uint32_t index)
{
    LLVMValueRef entry = state->unit->described_functions[index];
    if (index) /* The runtime calls the entry by name. */
        add_name(state->output, get_string_member(entry, FUNCTION_FIELD_NAME));
    state->subprogram = unwrap_node(LLVMGetOperand(entry, FUNCTION_FIELD_SUBPROGRAM));
    state->locations = LLVMGetOperand(entry, FUNCTION_FIELD_LOCATIONS);
    state->records = LLVMGetOperand(entry, FUNCTION_FIELD_RECORDS);
    if (state->subprogram) {
        LLVMSetSubprogram(state->output, state->subprogram);
        describe_calling_convention(state);
    }
}

void set_source_location(struct function_lowering *state)
{
    unsigned index = (unsigned)(state->instruction - state->body->instructions);
    if (!index || state->instruction[-1].descriptor.opcode == OP_grow_stack)
        record_thread_pointer(state);
    for (; state->next_record < get_member_count(state->records); state->next_record++) {
        LLVMValueRef record = LLVMGetOperand(state->records, state->next_record);
        if (get_integer_member(record, RECORD_INSTRUCTION) > index)
            break;
        if (!state->has_returned)
            lower_record(state, record);
    }
    LLVMSetCurrentDebugLocation2(state->unit->builder,
                                 index < get_member_count(state->locations)
                                     ? unwrap_node(LLVMGetOperand(state->locations, index))
                                     : nullptr);
}

/* LLVM's instruction selector folds a truncation into its users, and drops its records. */
static void preserve_truncation(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    if (!LLVMIsATruncInst(instruction))
        return;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (type != LLVMInt32TypeInContext(LLVMGetTypeContext(type)))
        return;
    LLVMValueRef copy = LLVMBuildTrunc(builder, LLVMGetOperand(instruction, 0), type, "");
    LLVMReplaceAllUsesWith(instruction, build_assembly(builder, "", "=r,0", copy, true));
}

void finish_debug_info(struct lowering *unit)
{
    /* This turns the instructions that only records use into parts of their expressions. */
    run_llvm_passes(unit->output, nullptr, "function(dce,redundant-dbg-inst-elim)");
    if (unit->machine->preserves_variables)
        visit_instructions(unit->output, preserve_truncation);
    arrfree(unit->described_functions);
    LLVMDisposeModule(unit->debug_lists);
}
