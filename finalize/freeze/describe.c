/* The lists of the debug file, from what freezing has left behind. */
#include "finalize/debug/pointer_markers.h"
#include "finalize/debug/prepare.h"
#include "finalize/freeze/freezer.h"
#include "finalize/ir/ir.h"
#include "support/llvm/debug_file.h"

/* An expression as the translator will take it. */
struct portable_expression {
    LLVMValueRef node; /* null if it cannot be read. */
    enum record_kind kind;
    unsigned operand_count;
};

struct describer {
    struct freezer *freezer;
    LLVMModuleRef lists;
    LLVMContextRef llvm;
    struct pointer_annotation *facts;
    struct {
        LLVMValueRef key;
        struct portable_expression value;
    } *expressions[2]; /* Those of values, and of addresses. */
    struct value_map *placed_variables;
};

static struct portable_expression convert_expression(const struct describer *state,
                                                     LLVMValueRef expression, bool is_address)
{
    struct portable_expression converted = {.kind = is_address ? RECORD_ADDRESS : RECORD_VALUE,
                                            .operand_count = 1};
    struct debug_operation *operations;
    if (!read_expression(expression, &operations))
        return converted;
    size_t count = arrlenu(operations);
    for (size_t i = 0; i < count; i++) {
        enum dwarf_operation next = i + 1 < count ? operations[i + 1].code : DW_OP_stack_value;
        /* This loads one of our pointers, which a debugger would take to be as wide as the CPU's.
         */
        if (operations[i].code == DW_OP_deref
            && (is_address || (next != DW_OP_stack_value && next != DW_OP_LLVM_fragment)))
            operations[i] = (struct debug_operation){DW_OP_deref_size, 1, {sizeof(uint32_t)}};
        if (operations[i].code != DW_OP_LLVM_arg)
            continue;
        converted.kind = RECORD_COMPUTED_VALUE;
        if (operations[i].arguments[0] >= converted.operand_count)
            converted.operand_count = (unsigned)operations[i].arguments[0] + 1;
    }
    converted.node = make_expression(state->lists, operations, count);
    arrfree(operations);
    return converted;
}

static struct portable_expression expression_of(struct describer *state, LLVMDbgRecordRef record,
                                                bool is_address)
{
    LLVMValueRef key = wrap_node(state->llvm, LLVMDbgVariableRecordGetExpression(record));
    if (hmgeti(state->expressions[is_address], key) < 0)
        hmput(state->expressions[is_address], key, convert_expression(state, key, is_address));
    return hmget(state->expressions[is_address], key);
}

/* Unlike freezing, this must add nothing to the module. */
static struct operand find_operand(const struct describer *state, struct source_function *source,
                                   LLVMValueRef value)
{
    struct freezer *freezer = state->freezer;
    if (hmgeti(source->values, value) >= 0)
        return hmget(source->values, value);
    if (hmgeti(freezer->variable_numbers, value) >= 0)
        return (struct operand){OPERAND_VARIABLE, hmget(freezer->variable_numbers, value), 0};
    if (hmgeti(freezer->function_numbers, value) >= 0)
        return (struct operand){OPERAND_FUNCTION, hmget(freezer->function_numbers, value), 0};

    /* An address that only loads and stores use has no value of its own. */
    struct operand unknown = {.kind = OPERAND_UNDEFINED};
    bool is_index = LLVMIsAGetElementPtrInst(value)
        || (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
    if (!is_index || !has_constant_index(value))
        return unknown;
    struct operand base = find_operand(state, source, LLVMGetOperand(value, 0));
    base.addend += (int32_t)constant_offset(freezer, value);
    return base.kind == OPERAND_VALUE || base.kind == OPERAND_VARIABLE ? base : unknown;
}

static bool is_plain_constant(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
        value = LLVMGetOperand(value, 0);
    return LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)
        || LLVMIsAConstantPointerNull(value);
}

/* null if the pexe does not have the value. */
static LLVMValueRef describe_operand(const struct describer *state, struct source_function *source,
                                     LLVMValueRef value)
{
    if (!value || is_plain_constant(value))
        return value;
    struct operand operand = find_operand(state, source, value);
    if (operand.kind == OPERAND_UNDEFINED || operand.kind == OPERAND_CONSTANT)
        return nullptr;
    const LLVMValueRef fields[] = {make_integer_metadata(state->llvm, operand.kind),
                                   make_integer_metadata(state->llvm, operand.index),
                                   make_integer_metadata(state->llvm, operand.addend)};
    return make_tuple(state->llvm, fields, COUNT_OF(fields));
}

static LLVMValueRef describe_record(struct describer *state, struct source_function *source,
                                    LLVMDbgRecordRef record, size_t position)
{
    bool is_address = LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare;
    struct portable_expression expression = expression_of(state, record, is_address);
    LLVMMetadataRef location = LLVMDbgRecordGetDebugLoc(record);
    LLVMValueRef *fields = nullptr;
    arrsetlen(fields, RECORD_OPERANDS);
    fields[RECORD_INSTRUCTION] = make_integer_metadata(state->llvm, (int64_t)position);
    fields[RECORD_KIND] = make_integer_metadata(state->llvm, expression.kind);
    fields[RECORD_VARIABLE] = wrap_node(state->llvm, LLVMDbgVariableRecordGetVariable(record));
    fields[RECORD_EXPRESSION] =
        expression.node ? expression.node : make_expression(state->lists, nullptr, 0);
    fields[RECORD_LOCATION] = wrap_node(state->llvm, location);

    bool is_known = expression.node;
    for (unsigned i = 0; is_known && i < expression.operand_count; i++) {
        arrput(fields, describe_operand(state, source, LLVMDbgVariableRecordGetValue(record, i)));
        is_known = arrlast(fields);
    }
    LLVMValueRef marker = is_known || is_address
        ? nullptr
        : find_pointer_marker(state->lists, state->facts, fields[RECORD_VARIABLE], location);
    if (!is_known)
        arrsetlen(fields, RECORD_OPERANDS);
    if (marker) {
        fields[RECORD_KIND] = make_integer_metadata(state->llvm, RECORD_VALUE);
        fields[RECORD_EXPRESSION] = marker;
        arrput(fields, LLVMConstNull(LLVMInt32TypeInContext(state->llvm)));
    }
    LLVMValueRef tuple = make_tuple(state->llvm, fields, arrlenu(fields));
    arrfree(fields);
    return tuple;
}

/* Inlined code that has no source belongs to the line that called it. */
static LLVMMetadataRef source_location(LLVMValueRef origin)
{
    LLVMMetadataRef location =
        LLVMIsAInstruction(origin) ? LLVMInstructionGetDebugLoc(origin) : nullptr;
    while (location && is_stand_in(LLVMDILocationGetScope(location))
           && LLVMDILocationGetInlinedAt(location))
        location = LLVMDILocationGetInlinedAt(location);
    return location;
}

static bool is_about_variable(LLVMDbgRecordRef record)
{
    return LLVMDbgRecordGetKind(record) != LLVMDbgRecordLabel;
}

/* A pass that splits a value adds records for its parts, but LLVM-C cannot remove the old one. That
 * would hide a parameter, since the code generator moves the parts' records ahead of it. */
static bool is_left_from_split(LLVMDbgRecordRef record)
{
    LLVMValueRef value = LLVMDbgVariableRecordGetValue(record, 0);
    if (!value || is_scalar_type(LLVMTypeOf(value)) || !LLVMIsUndef(value))
        return false;
    for (LLVMDbgRecordRef later = record; (later = LLVMGetNextDbgRecord(later));)
        if (is_about_variable(later)
            && LLVMDbgVariableRecordGetVariable(later) == LLVMDbgVariableRecordGetVariable(record)
            && LLVMDbgRecordGetDebugLoc(later) == LLVMDbgRecordGetDebugLoc(record))
            return true;
    return false;
}

static LLVMValueRef *describe_records(struct describer *state, struct source_function *source)
{
    LLVMValueRef *records = nullptr;
    size_t position = 0, count = arrlenu(source->origins);
    while (!LLVMIsAInstruction(source->origins[position])) /* Constant vectors come first. */
        position++;
    for (size_t i = 0; i < arrlenu(source->order.blocks); i++)
        FOR_EACH_VALUE (instruction, LLVMGetFirstInstruction(source->order.blocks[i]),
                        LLVMGetNextInstruction) {
            for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
                 record = LLVMGetNextDbgRecord(record))
                if (is_about_variable(record) && !is_left_from_split(record))
                    arrput(records, describe_record(state, source, record, position));
            while (position < count && source->origins[position] == instruction)
                position++;
        }
    return records;
}

static void describe_function(struct describer *state, struct source_function *source)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(source->function);
    LLVMValueRef *locations = nullptr;
    bool has_source = subprogram && !is_stand_in(subprogram);
    for (size_t i = 0; subprogram && i < arrlenu(source->origins); i++) {
        LLVMMetadataRef location = source_location(source->origins[i]);
        has_source |= location && !is_stand_in(LLVMDILocationGetScope(location));
        arrput(locations, wrap_node(state->llvm, location));
    }
    LLVMValueRef *records = has_source ? describe_records(state, source) : nullptr;
    const LLVMValueRef fields[FUNCTION_FIELD_COUNT] = {
        [FUNCTION_FIELD_NAME] = make_string_metadata(state->llvm, get_value_name(source->function)),
        [FUNCTION_FIELD_SUBPROGRAM] = has_source ? wrap_node(state->llvm, subprogram) : nullptr,
        [FUNCTION_FIELD_LOCATIONS] =
            make_tuple(state->llvm, locations, has_source ? arrlenu(locations) : 0),
        [FUNCTION_FIELD_RECORDS] = make_tuple(state->llvm, records, arrlenu(records)),
    };
    LLVMAddNamedMetadataOperand(state->lists, FUNCTION_LIST,
                                make_tuple(state->llvm, fields, COUNT_OF(fields)));
    arrfree(locations);
    arrfree(records);
}

/* The entries of all lists of variables have descriptions after their first field. */
static LLVMValueRef variable_in(LLVMValueRef entry, unsigned position)
{
    return LLVMGetOperand(LLVMGetOperand(entry, position), 0);
}

static void add_variable_entry(struct describer *state, const char *list, LLVMValueRef entry)
{
    for (unsigned i = 1; i < get_member_count(entry); i++)
        hmput(state->placed_variables, variable_in(entry, i), entry);
    LLVMAddNamedMetadataOperand(state->lists, list, entry);
}

static void describe_variables(struct describer *state, LLVMModuleRef module)
{
    for (size_t i = 0; i < hmlenu(state->freezer->variable_numbers); i++) {
        LLVMValueRef variable = state->freezer->variable_numbers[i].key;
        LLVMValueRef *fields = get_descriptions(variable);
        arrins(fields, 0, make_string_metadata(state->llvm, get_value_name(variable)));
        add_variable_entry(state, VARIABLE_LIST, make_tuple(state->llvm, fields, arrlenu(fields)));
        arrfree(fields);
    }
    LLVMValueRef *entries = read_named_list(module, THREAD_LOCAL_LIST);
    for (size_t i = 0; i < arrlenu(entries); i++)
        add_variable_entry(state, THREAD_LOCAL_LIST, entries[i]);
    arrfree(entries);
    entries = read_named_list(module, CONSTANT_LIST);
    for (size_t i = 0; i < arrlenu(entries); i++)
        if (!hmget(state->placed_variables, variable_in(entries[i], 1)))
            add_variable_entry(state, CONSTANT_LIST, entries[i]);
    arrfree(entries);
}

/* gdb steps to the end of a prologue only if the producer's name starts with clang's. */
static void drop_vendor_names(const struct describer *state)
{
    enum { UNIT_PRODUCER = 1 };
    LLVMValueRef *units = read_named_list(state->lists, UNIT_LIST);
    for (size_t i = 0; i < arrlenu(units); i++) {
        const char *clang = strstr(get_string_member(units[i], UNIT_PRODUCER), "clang version");
        if (clang)
            LLVMReplaceMDNodeOperandWith(units[i], UNIT_PRODUCER,
                                         unwrap_node(make_string_metadata(state->llvm, clang)));
    }
    arrfree(units);
}

LLVMModuleRef describe_frozen(struct freezer *freezer, LLVMModuleRef module)
{
    LLVMContextRef llvm = LLVMGetModuleContext(module);
    struct describer state = {.freezer = freezer,
                              .llvm = llvm,
                              .lists = LLVMModuleCreateWithNameInContext("", llvm),
                              .facts = read_pointer_facts(module)};
    set_dwarf_version(state.lists, DEBUG_DWARF_VERSION);
    copy_named_list(state.lists, module, UNIT_LIST);
    drop_vendor_names(&state);
    for (size_t i = 0; i < arrlenu(freezer->functions); i++)
        describe_function(&state, &freezer->functions[i]);
    describe_variables(&state, module);
    hmfree(state.facts);
    hmfree(state.expressions[false]);
    hmfree(state.expressions[true]);
    hmfree(state.placed_variables);
    return state.lists;
}
