#include "finalize/ir/debug_values.h"

#include "support/llvm/debug_file.h"

/* Positions in LLVM's metadata nodes, for which LLVM-C has no accessors. */
enum { VARIABLE_TYPE_OPERAND = 3, BASE_TYPE_OPERAND = 5 };

struct bit_range {
    uint64_t first, count;
};

struct debug_value *find_debug_values(LLVMValueRef function)
{
    struct debug_value *found = nullptr;
    FOR_EACH_INSTRUCTION (instruction, function)
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
             record = LLVMGetNextDbgRecord(record)) {
            LLVMDbgRecordKind kind = LLVMDbgRecordGetKind(record);
            if (kind == LLVMDbgRecordValue || kind == LLVMDbgRecordAssign)
                arrput(found,
                       ((struct debug_value){record, LLVMDbgVariableRecordGetValue(record, 0),
                                             instruction}));
        }
    return found;
}

static LLVMMetadataRef operand_of(LLVMContextRef llvm, LLVMMetadataRef node, unsigned position)
{
    LLVMValueRef operand = LLVMGetOperand(LLVMMetadataAsValue(llvm, node), position);
    return operand ? LLVMValueAsMetadata(operand) : nullptr;
}

static uint64_t size_in_bits(LLVMContextRef llvm, LLVMMetadataRef variable)
{
    LLVMMetadataRef type = operand_of(llvm, variable, VARIABLE_TYPE_OPERAND);
    while (type && !LLVMDITypeGetSizeInBits(type)
           && LLVMGetMetadataKind(type) == LLVMDIDerivedTypeMetadataKind)
        type = operand_of(llvm, type, BASE_TYPE_OPERAND);
    return type ? LLVMDITypeGetSizeInBits(type) : 0;
}

/* Empty unless the expression is, or is just a range. */
static struct bit_range described_bits(LLVMValueRef expression, uint64_t variable_bits)
{
    struct debug_operation *operations;
    struct bit_range range = {0};
    if (read_expression(expression, &operations) && !operations)
        range.count = variable_bits;
    else if (operations && operations[0].code == DW_OP_LLVM_fragment)
        range = (struct bit_range){operations[0].arguments[0], operations[0].arguments[1]};
    arrfree(operations);
    return range;
}

/* Then it ignores the bits that promotion adds. */
static bool starts_by_converting(LLVMValueRef expression)
{
    struct debug_operation *operations;
    read_expression(expression, &operations);
    bool is_converted = operations && operations[0].code == DW_OP_LLVM_convert;
    arrfree(operations);
    return is_converted;
}

static bool is_only_widened(const struct pexe_context *ctx, LLVMValueRef whole, LLVMValueRef part)
{
    return is_kind(LLVMTypeOf(whole), LLVMIntegerTypeKind)
        && lane_bits(ctx, LLVMTypeOf(part)) >= lane_bits(ctx, LLVMTypeOf(whole));
}

/* null if the part says nothing about the variable. */
static LLVMValueRef expression_for_part(const struct pexe_context *ctx,
                                        const struct debug_value *whole, LLVMValueRef part,
                                        uint64_t bit_offset)
{
    LLVMValueRef expression =
        wrap_node(ctx->llvm, LLVMDbgVariableRecordGetExpression(whole->record));
    uint64_t variable_bits =
        size_in_bits(ctx->llvm, LLVMDbgVariableRecordGetVariable(whole->record));
    struct bit_range range = described_bits(expression, variable_bits);
    if (bit_offset >= range.count)
        return is_only_widened(ctx, whole->value, part) && starts_by_converting(expression)
            ? expression
            : nullptr;
    uint64_t count = LLVMSizeOfTypeInBits(ctx->layout, LLVMTypeOf(part));
    if (count > range.count - bit_offset)
        count = range.count - bit_offset;
    struct debug_operation fragment = {DW_OP_LLVM_fragment, 2, {range.first + bit_offset, count}};
    return make_expression(ctx->module, &fragment, count != variable_bits);
}

void describe_part(struct pexe_context *ctx, const struct debug_value *whole, LLVMValueRef part,
                   uint64_t bit_offset)
{
    LLVMValueRef expression = expression_for_part(ctx, whole, part, bit_offset);
    if (!expression)
        return;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ctx->module);
    LLVMDIBuilderInsertDbgValueRecordBefore(
        builder, part, LLVMDbgVariableRecordGetVariable(whole->record), unwrap_node(expression),
        LLVMDbgRecordGetDebugLoc(whole->record), whole->before);
    LLVMDisposeDIBuilder(builder);
}

void describe_as_member(struct pexe_context *ctx, LLVMValueRef global, LLVMValueRef whole,
                        uint64_t offset)
{
    LLVMValueRef *descriptions = get_descriptions(global);
    for (size_t i = 0; i < arrlenu(descriptions); i++) {
        prepend_to_description(ctx->module, descriptions[i],
                               &(struct debug_operation){DW_OP_plus_uconst, 1, {offset}}, 1);
        add_description(whole, descriptions[i]);
    }
    arrfree(descriptions);
}

void describe_thread_local(struct pexe_context *ctx, LLVMValueRef global, int64_t offset)
{
    LLVMValueRef *entry = get_descriptions(global);
    if (!entry)
        return;
    arrins(entry, 0, make_integer_metadata(ctx->llvm, offset));
    LLVMAddNamedMetadataOperand(ctx->module, THREAD_LOCAL_LIST,
                                make_tuple(ctx->llvm, entry, arrlenu(entry)));
    arrfree(entry);
}
