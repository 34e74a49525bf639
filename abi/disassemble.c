#include "abi/disassemble.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "support/base/containers.h"

/* Each list of names follows the order of its enum's bits or values. */
const char *const feature_names[] = {"vectors", "atomics",   "thread-pointer",
                                     "labels",  "unwinding", "tail-calls"};
const char *const instruction_flag_names[] = {
    "no-signed-wrap", "no-unsigned-wrap", "in-bounds",   "tail",     "disjoint",   "not-negative",
    "exact",          "volatile",         "weighted",    "not-zero", "no-unwind",  "must-tail",
    "reassociate",    "no-nan",           "no-infinity", "any-zero", "reciprocal", "contract",
    "approximate"};
const char *const function_flag_names[] = {
    "address-taken", "may-unwind", "uses-labels", "reaches-null", "no-return", "cold", "small"};
static const char *const parameter_hint_names[] = {"no-alias"};
const char *const update_names[UPDATE_COUNT] = {"swap", "add",  "sub",  "and",  "nand", "or",
                                                "xor",  "smax", "smin", "umax", "umin"};

static void print_flags(FILE *out, uint32_t bits, const char *const names[])
{
    for (; bits; bits &= bits - 1)
        fprintf(out, " %s", names[__builtin_ctz(bits)]);
}

static void print_type(FILE *out, struct type type)
{
    fputs(get_scalar_name(type.scalar), out);
    if (type.lanes)
        fprintf(out, "x%u", type.lanes);
}

static void print_constant(FILE *out, int64_t bits, enum scalar scalar)
{
    union {
        int64_t i64;
        int32_t i32;
        double f64;
        float f32;
    } value = {.i64 = bits};
    if (scalar == SCALAR_F32)
        value.i32 = (int32_t)bits;
    double number = scalar == SCALAR_F32 ? (double)value.f32 : value.f64;
    int fraction_bits = (scalar == SCALAR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    if (!is_float(make_scalar_type(scalar)))
        fprintf(out, "%" PRId64, scalar == SCALAR_I1 ? -bits : bits);
    else if (isnan(number))
        fprintf(out, "%snan:%#" PRIx64, bits < 0 ? "-" : "",
                (uint64_t)bits & ((UINT64_C(1) << fraction_bits) - 1));
    else
        fprintf(out, "%a", number);
}

static void print_operand(FILE *out, struct operand operand, enum scalar scalar)
{
    switch (operand.kind) {
    case OPERAND_VALUE: fprintf(out, "%%%u", operand.index); break;
    case OPERAND_CONSTANT: print_constant(out, operand.addend, scalar); break;
    case OPERAND_UNDEFINED: fputs("undefined", out); break;
    case OPERAND_FUNCTION: fprintf(out, "f%u", operand.index); break;
    case OPERAND_LABEL: fprintf(out, "f%u.label%" PRId64, operand.index, operand.addend); break;
    case OPERAND_VARIABLE:
        fprintf(out, "v%u", operand.index);
        if (operand.addend)
            fprintf(out, "%+" PRId64, operand.addend);
    }
}

static void print_immediate(FILE *out, const struct instruction *instruction)
{
    uint32_t immediate = instruction->immediate;
    switch (get_instruction_kind(instruction)->immediate) {
    case IMMEDIATE_NONE: break;
    case IMMEDIATE_OFFSET: fprintf(out, " offset=%d", (int32_t)immediate); break;
    case IMMEDIATE_SIZE: fprintf(out, " size=%u", immediate); break;
    case IMMEDIATE_UPDATE: fprintf(out, " %s", update_names[immediate]); break;
    case IMMEDIATE_FUNCTION: fprintf(out, " f%u", immediate); break;
    case IMMEDIATE_SIGNATURE: fprintf(out, " signature=%u", immediate); break;
    case IMMEDIATE_SYSCALL: fprintf(out, " %s", find_syscall(immediate)->name); break;
    case IMMEDIATE_PRIMITIVE: fprintf(out, " %s", find_primitive(immediate)->name); break;
    }
}

static void print_instruction(FILE *out, const struct module *module, const struct body *body,
                              const struct instruction *instruction)
{
    const struct instruction_kind *kind = get_instruction_kind(instruction);
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    fputs(kind->name, out);
    for (unsigned i = 0; i < 2; i++)
        if ((i ? descriptor->second : descriptor->type).scalar) {
            fputc('.', out);
            print_type(out, i ? descriptor->second : descriptor->type);
        }
    if (kind->variants)
        fprintf(out, " %s", kind->variants->names[descriptor->variant]);
    print_flags(out, descriptor->flags, instruction_flag_names);
    if (kind->is_aligned)
        fprintf(out, " align=%u", 1U << descriptor->alignment_log2);
    print_immediate(out, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        print_operand(out, get_operands(body, instruction)[i],
                      get_operand_type(module, instruction, i).scalar);
    }
    for (uint32_t i = 0; i < instruction->successor_count; i++) {
        struct successor successor = get_successors(body, instruction)[i];
        fprintf(out, "%s b%u", i ? "," : " ->", successor.block);
        if (descriptor->flags & FLAG_WEIGHTED)
            fprintf(out, " weight=%u", successor.weight);
    }
    fputc('\n', out);
}

void print_signature(FILE *out, const struct module *module, uint32_t index)
{
    const struct signature *signature = &module->signatures[index];
    fprintf(out, "signature %u(", index);
    for (size_t i = 0; i < arrlenu(signature->parameters); i++) {
        fputs(i ? ", " : "", out);
        print_type(out, signature->parameters[i]);
    }
    fputs(") -> ", out);
    print_type(out, signature->result);
    fputc('\n', out);
}

void print_function(FILE *out, const struct module *module, uint32_t index)
{
    const struct function *function = &module->functions[index];
    const struct signature *signature = get_signature(module, function);
    const struct body *body = &function->body;
    fprintf(out, "\nfunction f%u(", index);
    uint32_t value = 0, block = 0;
    for (; value < arrlenu(signature->parameters); value++) {
        fputs(value ? ", " : "", out);
        print_type(out, signature->parameters[value]);
        print_flags(out, function->parameter_hints[value], parameter_hint_names);
        fprintf(out, " %%%u", value);
    }
    fputs(") -> ", out);
    print_type(out, signature->result);
    print_flags(out, function->flags, function_flag_names);
    if (function->alignment_log2)
        fprintf(out, " align=%u", 1U << function->alignment_log2);
    fputc('\n', out);
    for (size_t i = 0; i < arrlenu(body->labels); i++)
        fprintf(out, "label%zu = b%u\n", i, body->labels[i]);

    for (size_t i = 0; i < arrlenu(body->instructions); i++) {
        const struct instruction *instruction = &body->instructions[i];
        if (i == 0 || get_instruction_kind(instruction - 1)->terminator)
            fprintf(out, "b%u:\n", block++);
        fputs("    ", out);
        if (get_result_type(instruction).scalar)
            fprintf(out, "%%%u = ", value++);
        print_instruction(out, module, body, instruction);
    }
}

void print_variable(FILE *out, const struct module *module, uint32_t index)
{
    const struct variable *variable = &module->variables[index];
    fprintf(out, "%s v%u size=%u align=%u \"", variable->is_constant ? "constant" : "variable",
            index, variable->size, 1U << variable->alignment_log2);
    for (size_t i = 0; i < arrlenu(variable->bytes); i++) {
        uint8_t byte = variable->bytes[i];
        bool is_printable = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        fprintf(out, is_printable ? "%c" : "\\x%02x", byte);
    }
    fputs("\"\n", out);
    for (size_t i = 0; i < arrlenu(variable->relocations); i++) {
        fprintf(out, "    at %u: ", variable->relocations[i].offset);
        print_operand(out, variable->relocations[i].target, SCALAR_PTR);
        fputc('\n', out);
    }
}
