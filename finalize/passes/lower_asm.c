/* Replace empty inline assembly, the only kind that means the same on every CPU. It is the usual
 * way to hide a value or memory from an optimiser, so what replaces it hides them from the
 * device's.
 * Needs:   nothing.
 * Ensures: no inline assembly; any that is not empty is refused. */
#include <ctype.h>
#include <string.h>

#include "finalize/ir/calls.h"
#include "support/base/assembly_text.h"

struct output {
    LLVMValueRef address; /* If it is in memory. */
    LLVMValueRef value;   /* The input that is tied to it, if any. */
};

struct operands {
    struct output *outputs;
    LLVMValueRef *inputs; /* Those tied to no output, and the addresses of all in memory. */
    bool touches_memory;
};

/* A constraint may list alternatives, as in "m|0". Negative if none is a number. */
static long tied_output(const char *constraint)
{
    for (const char *at = constraint; at; at = strchr(at, '|')) {
        at += strspn(at, "|%");
        if (isdigit((unsigned char)*at))
            return strtol(at, nullptr, 10);
    }
    return -1;
}

static struct operands read_operands(LLVMValueRef call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    char *list = format_string("%.*s", (int)length, text), *rest = list;
    struct operands operands = {0};
    unsigned next = 0;
    for (const char *constraint; (constraint = strsep(&rest, ","));) {
        bool is_output = *constraint == '=', is_in_memory = constraint[is_output] == '*';
        operands.touches_memory |= is_in_memory || strcmp(constraint, "~{memory}") == 0;
        if (!*constraint || *constraint == '~' || *constraint == '!')
            continue;
        LLVMValueRef argument = is_output && !is_in_memory ? nullptr : LLVMGetOperand(call, next++);
        long tie = is_output || is_in_memory ? -1 : tied_output(constraint);
        if (is_output)
            arrput(operands.outputs, ((struct output){.address = argument}));
        if (tie >= 0 && tie < arrlen(operands.outputs))
            operands.outputs[tie].value = argument;
        else if (argument)
            arrput(operands.inputs, argument);
    }
    free(list);
    return operands;
}

static LLVMValueRef build_opaque(struct pexe_context *ctx, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!is_portable_module(ctx) || is_aggregate(type) || lane_type(type) != type
        || lane_bits(ctx, type) > 64)
        return value;
    if (is_kind(type, LLVMPointerTypeKind))
        return build_named_call(ctx, "__pexe_opaque_ptr", type, VALUES(value));
    bool is_long = lane_bits(ctx, type) > 32;
    LLVMTypeRef word = integer_type(ctx, is_long ? 64 : 32);
    LLVMValueRef bits = build_bits_of(ctx, value);
    LLVMValueRef hidden = build_named_call(ctx, is_long ? "__pexe_opaque_i64" : "__pexe_opaque_i32",
                                           word, VALUES(build_resize(ctx, bits, word, false)));
    return build_bitcast(ctx, build_resize(ctx, hidden, LLVMTypeOf(bits), false), type);
}

static void build_barrier(struct pexe_context *ctx)
{
    if (is_portable_module(ctx))
        build_named_call(ctx, "__pexe_barrier", LLVMVoidTypeInContext(ctx->llvm), nullptr, 0);
    else
        LLVMBuildFence(ctx->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

static LLVMValueRef build_outputs(struct pexe_context *ctx, LLVMTypeRef type,
                                  const struct output *outputs)
{
    bool is_list = is_kind(type, LLVMStructTypeKind);
    LLVMValueRef result = is_list ? LLVMGetPoison(type) : nullptr;
    unsigned next = 0;
    for (size_t i = 0; i < arrlenu(outputs); i++) {
        LLVMValueRef value = outputs[i].value;
        if (outputs[i].address && value)
            build_store(ctx, value, (struct place){outputs[i].address, 1, false});
        if (outputs[i].address)
            continue;
        LLVMTypeRef wanted = is_list ? member_type(type, next) : type;
        value = build_opaque(
            ctx, value ? build_coerced(ctx, value, wanted, false) : LLVMConstNull(wanted));
        result = is_list ? build_insert(ctx, result, next++, value) : value;
    }
    return result;
}

/* An empty `asm goto` falls through. A switch that cannot tell keeps the other edges' phis whole.
 */
static void build_fall_through(struct pexe_context *ctx, LLVMValueRef call)
{
    unsigned count = LLVMGetCallBrNumIndirectDests(call);
    LLVMValueRef choice =
        LLVMBuildSwitch(ctx->builder, constant_i32(ctx, -1), LLVMGetCallBrDefaultDest(call), count);
    for (unsigned i = 0; i < count; i++)
        LLVMAddCase(choice, constant_i32(ctx, i), LLVMGetCallBrIndirectDest(call, i));
}

static void lower_statement(struct pexe_context *ctx, LLVMValueRef call)
{
    struct operands operands = read_operands(call);
    position_before(ctx, call);
    for (size_t i = 0; i < arrlenu(operands.inputs); i++)
        if (!LLVMIsConstant(operands.inputs[i]))
            build_opaque(ctx, operands.inputs[i]);
    LLVMValueRef result = build_outputs(ctx, LLVMTypeOf(call), operands.outputs);
    if (operands.touches_memory || !result)
        build_barrier(ctx);
    if (LLVMIsACallBrInst(call))
        build_fall_through(ctx, call);
    replace_call(ctx, call, result);
    arrfree(operands.outputs);
    arrfree(operands.inputs);
}

static bool is_assembly(LLVMValueRef instruction)
{
    return (is_call(instruction) || LLVMIsACallBrInst(instruction))
        && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static void lower_asm(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef *calls = find_instructions(function, is_assembly);
    for (size_t i = 0; i < arrlenu(calls); i++) {
        size_t length;
        const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(calls[i]), &length);
        if (is_empty_assembly(text, length))
            lower_statement(ctx, calls[i]);
        else
            pexe_reject(ctx, calls[i], "inline assembly is not portable");
    }
    arrfree(calls);
}

static void check_module_asm(struct pexe_context *ctx)
{
    size_t length;
    const char *text = LLVMGetModuleInlineAsm(ctx->module, &length);
    if (!is_empty_assembly(text, length))
        pexe_reject(ctx, nullptr, "assembly outside a function is not portable");
    LLVMSetModuleInlineAsm2(ctx->module, "", 0);
}

const struct pexe_pass lower_asm_pass = {
    .name = "lower-asm",
    .description = "Replace empty inline assembly with barriers, and refuse any other",
    .run_on_function = lower_asm,
    .run_on_module = check_module_asm,
};
