/* The debug file's records, which say where source variables are. LLVM-C cannot make a record of
 * several values. So what one computes is built as unused instructions, and LLVM makes the record
 * when it deletes them. */
#include "support/base/containers.h"
#include "translate/llvm/lower/lowering.h"

/* Returns null for a value that is defined later. */
static LLVMValueRef lower_record_operand(struct function_lowering *state, LLVMValueRef described)
{
    if (LLVMIsAConstant(described))
        return described;
    struct lowering *unit = state->unit;
    struct operand operand = {(enum operand_kind)get_integer_member(described, OPERAND_FIELD_KIND),
                              (uint32_t)get_integer_member(described, OPERAND_FIELD_INDEX),
                              get_integer_member(described, OPERAND_FIELD_ADDEND)};
    if (operand.kind == OPERAND_VALUE && operand.index >= arrlenu(state->values))
        return nullptr;
    LLVMValueRef value = lower_operand(state, operand, make_scalar_type(SCALAR_PTR));
    if (operand.kind != OPERAND_VALUE || !operand.addend)
        return value;
    LLVMValueRef offset = lower_integer(unit, SCALAR_I32, (uint64_t)operand.addend);
    return LLVMBuildGEP2(unit->builder, unit->scalars[SCALAR_I8], value, &offset, 1, "");
}

static LLVMValueRef convert_to_integer(const struct lowering *unit, LLVMValueRef value)
{
    if (value && LLVMTypeOf(value) == unit->scalars[SCALAR_PTR])
        return LLVMBuildPtrToInt(unit->builder, value, unit->scalars[SCALAR_I32], "");
    return value && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind ? value : nullptr;
}

static LLVMOpcode get_llvm_opcode(enum dwarf_operation code)
{
    switch (code) {
    case DW_OP_plus:
    case DW_OP_plus_uconst: return LLVMAdd;
    case DW_OP_minus: return LLVMSub;
    case DW_OP_mul: return LLVMMul;
    case DW_OP_div: return LLVMSDiv;
    case DW_OP_mod: return LLVMSRem;
    case DW_OP_and: return LLVMAnd;
    case DW_OP_or: return LLVMOr;
    case DW_OP_xor: return LLVMXor;
    case DW_OP_shl: return LLVMShl;
    case DW_OP_shr: return LLVMLShr;
    case DW_OP_shra: return LLVMAShr;
    default: return 0;
    }
}

/* Only a constant can differ in width from the other operand. */
static LLVMValueRef build_binary(const struct lowering *unit, LLVMOpcode opcode, LLVMValueRef left,
                                 LLVMValueRef right)
{
    if (LLVMIsAConstantInt(right))
        right = LLVMBuildIntCast2(unit->builder, right, LLVMTypeOf(left), true, "");
    else if (LLVMIsAConstantInt(left))
        left = LLVMBuildIntCast2(unit->builder, left, LLVMTypeOf(right), true, "");
    return LLVMTypeOf(left) == LLVMTypeOf(right)
        ? LLVMBuildBinOp(unit->builder, opcode, left, right, "")
        : nullptr;
}

/* Applies `operation` to `stack`. Returns false if no LLVM instruction corresponds to it. */
static bool evaluate_operation(const struct lowering *unit, const struct debug_operation *operation,
                               const LLVMValueRef *operands, LLVMValueRef **stack)
{
    enum dwarf_operation code = operation->code;
    uint64_t argument = operation->arguments[0];
    LLVMValueRef result = nullptr;
    if (code == DW_OP_plus_uconst)
        arrput(*stack, lower_integer(unit, SCALAR_I64, argument));

    if (code == DW_OP_LLVM_arg) {
        result = convert_to_integer(unit, operands[argument]);
    } else if (code == DW_OP_constu || code == DW_OP_consts) {
        result = lower_integer(unit, SCALAR_I64, argument);
    } else if (code == DW_OP_LLVM_convert && arrlen(*stack) >= 1) {
        result = LLVMBuildIntCast2(unit->builder, arrpop(*stack),
                                   LLVMIntTypeInContext(unit->context, (unsigned)argument),
                                   operation->arguments[1] == DW_ATE_signed, "");
    } else if (get_llvm_opcode(code) && arrlen(*stack) >= 2) {
        LLVMValueRef right = arrpop(*stack), left = arrpop(*stack);
        result = build_binary(unit, get_llvm_opcode(code), left, right);
    }
    arrput(*stack, result);
    return result;
}

/* Computes until the operands have become one value, and leaves the rest in the expression. */
static LLVMValueRef combine_operands(const struct lowering *unit, const LLVMValueRef *operands,
                                     LLVMValueRef *expression)
{
    struct debug_operation *operations;
    read_expression(*expression, &operations);
    size_t count = arrlenu(operations), end = count, next = 0;
    while (end && operations[end - 1].code != DW_OP_LLVM_arg)
        end--;
    LLVMValueRef *stack = nullptr;
    bool is_known = true;
    while (is_known && next < count && (next < end || arrlen(stack) > 1))
        is_known = evaluate_operation(unit, &operations[next++], operands, &stack);
    LLVMValueRef value = is_known && arrlen(stack) == 1 ? stack[0] : nullptr;
    if (value)
        *expression = make_expression(unit->output, operations + next, count - next);
    arrfree(stack);
    arrfree(operations);
    return value;
}

/* Keeps only the fragment of `expression`, for a value that is optimized out. */
static LLVMValueRef strip_computation(const struct lowering *unit, LLVMValueRef expression)
{
    struct debug_operation *operations;
    read_expression(expression, &operations);
    bool is_fragment = operations && arrlast(operations).code == DW_OP_LLVM_fragment;
    expression =
        make_expression(unit->output, is_fragment ? &arrlast(operations) : nullptr, is_fragment);
    arrfree(operations);
    return expression;
}

void lower_record(struct function_lowering *state, LLVMValueRef record)
{
    const struct lowering *unit = state->unit;
    LLVMValueRef *operands = nullptr, expression = LLVMGetOperand(record, RECORD_EXPRESSION);
    for (unsigned i = RECORD_OPERANDS; i < get_member_count(record); i++)
        arrput(operands, lower_record_operand(state, LLVMGetOperand(record, i)));
    LLVMValueRef value = operands ? operands[0] : nullptr;
    if (operands && get_integer_member(record, RECORD_KIND) == RECORD_COMPUTED_VALUE)
        value = combine_operands(unit, operands, &expression);
    arrfree(operands);
    if (!value) {
        value = LLVMGetPoison(unit->scalars[SCALAR_I32]);
        expression = strip_computation(unit, expression);
    }
    (get_integer_member(record, RECORD_KIND) == RECORD_ADDRESS
         ? LLVMDIBuilderInsertDeclareRecordAtEnd
         : LLVMDIBuilderInsertDbgValueRecordAtEnd)(
        unit->debug_builder, value, unwrap_node(LLVMGetOperand(record, RECORD_VARIABLE)),
        unwrap_node(expression), unwrap_node(LLVMGetOperand(record, RECORD_LOCATION)),
        LLVMGetInsertBlock(unit->builder));
}
