/* Call library routines for what is too long to spell out: libm's functions, `frem`, and division
 * of up to 128 bits. The optimiser has dropped the unused parts of libc by now, and a program may
 * have a `sin` of its own, so the routines come from support.bc, under names of their own.
 * Needs:   nothing.
 * Ensures: none of those operations is left. Outside a pexe, libm's are only declared, and wide
 *          division is left to promote-integers. */
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

#include "finalize/ir/calls.h"
#include "support/os/file.h"

#define PREFIX "support."

static const char libm_intrinsics[] =
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 "
    "log log2 log10 pow powi ldexp frexp modf sincos";

static LLVMValueRef call_routine(struct pexe_context *ctx, const char *name, const char *suffix,
                                 LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    char *full_name = format_string("%s%s%s", is_portable_module(ctx) ? PREFIX : "", name, suffix);
    LLVMValueRef call = build_named_call(ctx, full_name, result, arguments, count);
    add_attribute(call, FUNCTION_ATTRIBUTE_INDEX, "nounwind");
    free(full_name);
    return call;
}

static LLVMValueRef build_division(struct pexe_context *ctx, LLVMValueRef division)
{
    static const char *const names[] = {[LLVMUDiv] = "__udivti3",
                                        [LLVMSDiv] = "__divti3",
                                        [LLVMURem] = "__umodti3",
                                        [LLVMSRem] = "__modti3"};
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    LLVMTypeRef wide = integer_type(ctx, 128);
    LLVMValueRef operands[2];
    for (unsigned i = 0; i < 2; i++)
        operands[i] = build_resize(ctx, LLVMGetOperand(division, i), wide,
                                   opcode == LLVMSDiv || opcode == LLVMSRem);
    return build_resize(ctx, call_routine(ctx, names[opcode], "", wide, operands, 2),
                        LLVMTypeOf(division), false);
}

/* Fills in one result, or two for the intrinsics that give a pair. */
static void build_math_call(struct pexe_context *ctx, const char *name, LLVMValueRef *operands,
                            unsigned count, LLVMValueRef results[2])
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    bool is_double = is_kind(type, LLVMDoubleTypeKind);
    const char *suffix = is_double ? "" : "f";
    if (strcmp(name, "powi") == 0) {
        results[0] =
            call_routine(ctx, is_double ? "__powidf2" : "__powisf2", "", type, operands, count);
    } else if (strcmp(name, "sincos") == 0) {
        for (int i = 0; i < 2; i++)
            results[i] = call_routine(ctx, i ? "cos" : "sin", suffix, type, operands, count);
    } else if (strcmp(name, "frexp") == 0 || strcmp(name, "modf") == 0) {
        LLVMTypeRef second = *name == 'f' ? integer_type(ctx, 32) : type;
        struct place place = build_local(ctx, second, 1);
        results[0] = call_routine(ctx, name, suffix, type, VALUES(operands[0], place.address));
        results[1] = build_load(ctx, second, place);
    } else {
        results[0] = call_routine(ctx, name, suffix, type, operands, count);
    }
}

/* 16-bit reals go through float, and any integer through int. */
static LLVMValueRef build_operand(struct pexe_context *ctx, LLVMValueRef operand, unsigned lane)
{
    if (is_kind(LLVMTypeOf(operand), LLVMVectorTypeKind))
        operand = build_extract(ctx, operand, lane);
    LLVMTypeRef type = LLVMTypeOf(operand);
    if (is_kind(type, LLVMDoubleTypeKind))
        return operand;
    return build_coerced(ctx, operand,
                         is_real(type) ? LLVMFloatTypeInContext(ctx->llvm) : integer_type(ctx, 32),
                         true);
}

static LLVMValueRef build_math(struct pexe_context *ctx, LLVMValueRef instruction, const char *name)
{
    LLVMTypeRef type = LLVMTypeOf(instruction),
                descriptor = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    bool is_pair = is_aggregate(type), is_vector = is_kind(descriptor, LLVMVectorTypeKind);
    unsigned count = (unsigned)LLVMGetNumOperands(instruction) - is_call(instruction);
    LLVMValueRef wholes[2] = {0};
    for (unsigned i = 0; i <= is_pair; i++)
        wholes[i] = LLVMGetPoison(is_pair ? member_type(type, i) : type);
    for (unsigned lane = 0; lane < (is_vector ? member_count(descriptor) : 1); lane++) {
        LLVMValueRef operands[2] = {0}, results[2] = {0};
        for (unsigned i = 0; i < count; i++)
            operands[i] = build_operand(ctx, LLVMGetOperand(instruction, i), lane);
        build_math_call(ctx, name, operands, count, results);
        for (unsigned i = 0; i <= is_pair; i++) {
            LLVMValueRef result =
                build_coerced(ctx, results[i], lane_type(LLVMTypeOf(wholes[i])), true);
            wholes[i] = is_vector ? build_insert(ctx, wholes[i], lane, result) : result;
        }
    }
    if (!is_pair)
        return wholes[0];
    return build_insert(ctx, build_insert(ctx, LLVMGetPoison(type), 0, wholes[0]), 1, wholes[1]);
}

static void call_routines(struct pexe_context *ctx, LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMTypeRef type = LLVMTypeOf(instruction);
        bool is_frem = LLVMGetInstructionOpcode(instruction) == LLVMFRem;
        if (is_frem || is_listed(libm_intrinsics, intrinsic_name(instruction))) {
            if (lane_bits(ctx, LLVMTypeOf(LLVMGetOperand(instruction, 0))) > 64)
                continue;
            position_before(ctx, instruction);
            replace_instruction(
                instruction,
                build_math(ctx, instruction, is_frem ? "fmod" : intrinsic_name(instruction)));
        } else if (is_division(instruction) && is_kind(type, LLVMIntegerTypeKind)
                   && lane_bits(ctx, type) > 64 && lane_bits(ctx, type) <= 128
                   && is_portable_module(ctx)) {
            position_before(ctx, instruction);
            replace_instruction(instruction, build_division(ctx, instruction));
        }
    }
}

static LLVMValueRef find_missing_routine(const struct pexe_context *ctx)
{
    FOR_EACH_FUNCTION (function, ctx->module)
        if (LLVMIsDeclaration(function) && has_prefix(get_value_name(function), PREFIX))
            return function;
    return nullptr;
}

/* The linker takes a linkonce definition only if something refers to it. */
static void set_apart(LLVMValueRef global)
{
    if (LLVMIsDeclaration(global))
        return;
    char *name = format_string(PREFIX "%s", get_value_name(global));
    LLVMSetValueName2(global, name, strlen(name));
    LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
    free(name);
}

static void link_routines(struct pexe_context *ctx)
{
    char *path = get_installed_path("lib/pexe/support.bc");
    struct bytes file = read_file(path, INT32_MAX);
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange((char *)file.data, file.size, path, false);
    LLVMModuleRef support;
    if (LLVMGetBitcodeModuleInContext2(ctx->llvm, buffer, &support))
        fail("%s: the bitcode is damaged", path);
    FOR_EACH_FUNCTION (function, support)
        set_apart(function);
    FOR_EACH_VARIABLE (variable, support)
        set_apart(variable);
    LLVMSetTarget(support, PORTABLE_TRIPLE);
    if (LLVMLinkModules2(ctx->module, support))
        fail("%s: cannot link it with the program", path);
    if (find_missing_routine(ctx))
        fail("%s: it does not define %s", path,
             get_value_name(find_missing_routine(ctx)) + strlen(PREFIX));
    free(file.data);
    free(path);
}

/* A routine may use an operation that needs another. */
static void link_support(struct pexe_context *ctx)
{
    while (find_missing_routine(ctx)) {
        link_routines(ctx);
        FOR_EACH_FUNCTION (function, ctx->module)
            if (has_prefix(get_value_name(function), PREFIX))
                call_routines(ctx, function);
    }
}

const struct pexe_pass link_support_pass = {
    .name = "link-support",
    .description = "Call library routines for libm's intrinsics, frem and 128-bit division",
    .run_on_function = call_routines,
    .run_on_module = link_support,
    .finish = delete_unused_intrinsics,
};
