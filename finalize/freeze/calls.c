/* Calls of functions, of intrinsics, and of the __pexe_ functions that stand for imports. */
#include "finalize/freeze/body.h"
#include "support/base/containers.h"
#include "support/base/strings.h"
#include "support/llvm/mapping.h"

static const char import_prefix[] = "__pexe_";

static bool is_true(LLVMValueRef call, unsigned position)
{
    return !LLVMIsNull(LLVMGetOperand(call, position));
}

static uint8_t argument_alignment(LLVMValueRef call, unsigned position)
{
    LLVMAttributeRef align =
        LLVMGetCallSiteEnumAttribute(call, position + 1, get_llvm_attribute_kind("align"));
    return align ? log2_of((unsigned)LLVMGetEnumAttributeValue(align)) : 0;
}

static void describe_block_operation(LLVMValueRef call, struct instruction_descriptor *descriptor)
{
    descriptor->alignment_log2 = argument_alignment(call, 0);
    if (descriptor->opcode == OP_fill)
        descriptor->type = make_scalar_type(SCALAR_I8);
    else if (argument_alignment(call, 1) < descriptor->alignment_log2)
        descriptor->alignment_log2 = argument_alignment(call, 1);
    descriptor->flags = is_true(call, 3) ? FLAG_VOLATILE : 0;
}

static enum opcode opcode_of_intrinsic(const struct body_freezer *state, LLVMValueRef intrinsic)
{
    for (enum opcode opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        const char *name = llvm_operations[opcode].intrinsic;
        if (name && LLVMLookupIntrinsicID(name, strlen(name)) == LLVMGetIntrinsicID(intrinsic))
            return opcode;
    }
    cannot_freeze(state->freezer, "intrinsic", intrinsic);
}

static void freeze_intrinsic(struct body_freezer *state, LLVMValueRef intrinsic)
{
    LLVMValueRef call = state->source;
    struct numbered_value **known = &state->freezer->intrinsic_opcodes;
    if (hmgeti(*known, intrinsic) < 0)
        hmput(*known, intrinsic, opcode_of_intrinsic(state, intrinsic));
    struct instruction_descriptor descriptor = {.opcode = hmget(*known, intrinsic)};
    const struct instruction_kind *kind = &instruction_kinds[descriptor.opcode];
    if (kind->result == 'T')
        descriptor.type = type_of(state, call);

    switch (descriptor.opcode) {
    case OP_abs:
    case OP_leading_zeros:
    case OP_trailing_zeros: descriptor.flags = is_true(call, 1) ? kind->flags : 0; break;
    case OP_copy:
    case OP_move:
    case OP_fill: describe_block_operation(call, &descriptor); break;
    case OP_prefetch: descriptor.variant = is_true(call, 1) ? PREFETCH_WRITE : PREFETCH_READ; break;
    case OP_slot_begin:
    case OP_slot_end:
        if (state->marked_slot_count < 2 || !is_slot_worth_marking(state, LLVMGetOperand(call, 0)))
            return;
        break;
    case OP_frame_address:
    case OP_return_address:
        if (is_true(call, 0))
            cannot_freeze(state->freezer, "look into an outer frame", call);
        break;
    default: descriptor.flags = kind->flags & source_math_flags(state);
    }
    emit_direct(state, descriptor, 0, strlen(kind->operands));
}

static bool freeze_known_syscall(struct body_freezer *state)
{
    LLVMValueRef call = state->source, number = LLVMIsAConstantInt(LLVMGetOperand(call, 1));
    if (!number)
        return false;
    uint32_t immediate = (uint32_t)LLVMConstIntGetZExtValue(number);
    const struct syscall *syscall = find_syscall(immediate);
    if (!syscall) {
        enum { NO_SUCH_CALL = -38 }; /* The portable machine's ENOSYS. */
        hmput(state->values, call,
              ((struct operand){.kind = OPERAND_CONSTANT, .addend = NO_SUCH_CALL}));
        return true;
    }
    LLVMValueRef *operands = nullptr;
    if (syscall->behaviour == SYSCALL_CANCELLABLE)
        arrput(operands, LLVMGetOperand(call, 0));
    for (unsigned i = 0; i < syscall->word_count; i++)
        arrput(operands, LLVMGetOperand(call, 2 + i));
    state->freezer->module.uses_syscall[immediate] = true;
    emit_with(state, (struct instruction_descriptor){.opcode = OP_syscall}, immediate, operands,
              arrlenu(operands));
    arrfree(operands);
    return true;
}

static bool freeze_import(struct body_freezer *state, const char *name)
{
    static const struct {
        const char *name;
        enum opcode opcode;
    } instructions[] = {{"multiply_high", OP_multiply_high},
                        {"barrier", OP_barrier},
                        {"opaque_i32", OP_opaque},
                        {"opaque_i64", OP_opaque},
                        {"opaque_ptr", OP_opaque}};

    unsigned count = LLVMGetNumArgOperands(state->source);
    struct instruction_descriptor descriptor = {.opcode = OP_primitive,
                                                .type = type_of(state, state->source)};
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        if (strcmp(name, instructions[i].name) == 0) {
            descriptor.opcode = instructions[i].opcode;
            emit_direct(state, descriptor, 0, count);
            return true;
        }
    for (uint32_t number = 0; number < IMPORT_NUMBERS; number++) {
        const struct primitive *primitive = find_primitive(number);
        if (!primitive || strcmp(name, primitive->name) != 0
            || count != strlen(primitive->parameters))
            continue;
        if (number != PRIMITIVE_syscall || !freeze_known_syscall(state)) {
            state->freezer->module.uses_primitive[number] = true;
            emit_direct(state, descriptor, number, count);
        }
        return true;
    }
    return false;
}

/* LLVM marks most calls as tail calls; the mark matters only just before a return. */
static bool precedes_return(LLVMValueRef call)
{
    LLVMValueRef next = LLVMGetNextInstruction(call);
    if (LLVMIsABranchInst(next) && !LLVMIsConditional(next))
        next = LLVMGetFirstInstruction(LLVMGetSuccessor(next, 0));
    if (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    return LLVMIsAReturnInst(next);
}

static enum instruction_flag call_flags(const struct body_freezer *state, bool callee_may_unwind)
{
    LLVMValueRef call = state->source;
    if (!LLVMIsACallInst(call))
        return 0;
    enum instruction_flag flags = 0;
    if (LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail)
        flags = FLAG_MUST_TAIL;
    else if (LLVMIsTailCall(call) && precedes_return(call))
        flags = FLAG_TAIL;
    if (callee_may_unwind && frozen_function(state)->flags & FUNCTION_MAY_UNWIND
        && has_attribute(call, "nounwind"))
        flags |= FLAG_NO_UNWIND;
    return flags;
}

static void freeze_indirect_call(struct body_freezer *state,
                                 struct instruction_descriptor descriptor)
{
    LLVMValueRef call = state->source, *operands = nullptr;
    arrput(operands, LLVMGetCalledValue(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arrput(operands, LLVMGetOperand(call, i));
    descriptor.opcode = OP_call_indirect;
    descriptor.flags = call_flags(state, true);
    emit_with(state, descriptor,
              signature_number(state->freezer, LLVMGetCalledFunctionType(call), call), operands,
              arrlenu(operands));
    arrfree(operands);
}

void freeze_call(struct body_freezer *state)
{
    LLVMValueRef call = state->source, callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        cannot_freeze(state->freezer, "inline assembly", call);
    struct instruction_descriptor descriptor = {.opcode = OP_call, .type = type_of(state, call)};
    size_t length;
    const char *name = LLVMGetValueName2(callee, &length);

    if (!LLVMIsAFunction(callee)
        || LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee)) {
        freeze_indirect_call(state, descriptor);
    } else if (LLVMGetIntrinsicID(callee)) {
        freeze_intrinsic(state, callee);
    } else if (!LLVMIsDeclaration(callee) || !has_prefix(name, import_prefix)
               || !freeze_import(state, name + strlen(import_prefix))) {
        uint32_t number = function_number(state->freezer, callee);
        descriptor.flags =
            call_flags(state, state->freezer->module.functions[number].flags & FUNCTION_MAY_UNWIND);
        emit_direct(state, descriptor, number, LLVMGetNumArgOperands(call));
    }
}
