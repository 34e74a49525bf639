#include "abi/verify.h"
#include "support/base/containers.h"

static unsigned get_total_bits(struct type type)
{
    return get_scalar_bits(type.scalar) * (type.lanes ? type.lanes : 1);
}

static bool are_related(struct type type, enum type_relation relation, struct type second)
{
    bool same_lanes = type.lanes == second.lanes;
    switch (relation) {
    case SAME_LANES: return same_lanes;
    case NARROWER: return same_lanes && get_total_bits(type) < get_total_bits(second);
    case WIDER: return same_lanes && get_total_bits(type) > get_total_bits(second);
    case SAME_SIZE: return get_total_bits(type) == get_total_bits(second);
    case SAME_SCALAR: return type.scalar == second.scalar;
    case SELECTS: return same_lanes || !second.lanes;
    default: return true;
    }
}

static bool verify_descriptor(const struct instruction_descriptor *descriptor,
                              struct validation_error *error)
{
    const struct instruction_kind *kind = &instruction_kinds[descriptor->opcode];
    if ((kind->types && !type_is_in(descriptor->type, kind->types))
        || (kind->seconds && !type_is_in(descriptor->second, kind->seconds))
        || !are_related(descriptor->type, kind->relation, descriptor->second))
        return reject(error, "instruction.type", "the opcode does not support these types");
    if (descriptor->flags & ~kind->flags
        || (descriptor->flags & MATH_FLAGS && !is_float(descriptor->type)))
        return reject(error, "instruction.flags", "it cannot have the flags %#x",
                      descriptor->flags);
    if (kind->variants && !kind->variants->names[descriptor->variant])
        return reject(error, "instruction.variant", "it has no variant %u", descriptor->variant);
    return true;
}

static bool has_valid_immediate(const struct module *module, const struct instruction *instruction)
{
    uint32_t immediate = instruction->immediate;
    switch (get_instruction_kind(instruction)->immediate) {
    case IMMEDIATE_UPDATE: return immediate < UPDATE_COUNT;
    case IMMEDIATE_SIZE: return immediate <= INT32_MAX;
    case IMMEDIATE_FUNCTION:
    case IMMEDIATE_SIGNATURE: return get_called_signature(module, instruction);
    case IMMEDIATE_SYSCALL: return immediate < IMPORT_NUMBERS && module->uses_syscall[immediate];
    case IMMEDIATE_PRIMITIVE:
        return immediate < IMPORT_NUMBERS && module->uses_primitive[immediate];
    default: return true;
    }
}

bool verify_immediate(const struct module *module, const struct instruction *instruction,
                      struct validation_error *error)
{
    return has_valid_immediate(module, instruction)
        || reject(error, "instruction.immediate", "%u is out of range or not declared",
                  instruction->immediate);
}

/* For an operand that is not a value; verify_body.c checks those. */
static bool verify_operand(const struct module *module, const struct function *function,
                           struct operand operand, struct type type, struct validation_error *error)
{
    if (operand.kind == OPERAND_UNDEFINED)
        return true;
    if (operand.kind == OPERAND_CONSTANT)
        return operand.addend == sign_extend((uint64_t)operand.addend, type.scalar)
            || reject(error, "operand.constant", "%lld does not fit %s", (long long)operand.addend,
                      get_scalar_name(type.scalar));
    if (!type_is_in(type, HAS_PTR | HAS_I32 | AS_SCALAR))
        return reject(error, "operand.type", "an address must be a ptr or an i32");
    if (operand.kind == OPERAND_LABEL && !(function->flags & FUNCTION_USES_LABELS))
        return reject(error, "address.label", "the function does not declare that it uses labels");
    return verify_address(module, operand, error);
}

static bool verify_cases(const struct operand *operands, uint32_t count,
                         struct validation_error *error)
{
    for (uint32_t i = 1; i < count; i++)
        if (operands[i].kind != OPERAND_CONSTANT
            || (i > 1 && operands[i].addend <= operands[i - 1].addend))
            return reject(error, "switch.cases", "the cases must be constants in ascending order");
    return true;
}

static bool verify_shuffle_mask(const struct operand *operands,
                                const struct instruction_descriptor *descriptor,
                                struct validation_error *error)
{
    for (uint32_t i = 0; i < descriptor->type.lanes; i++) {
        struct operand lane_index = operands[2 + i];
        if (lane_index.kind != OPERAND_UNDEFINED
            && (lane_index.kind != OPERAND_CONSTANT || lane_index.addend < 0
                || lane_index.addend >= INT64_C(2) * descriptor->second.lanes))
            return reject(error, "shuffle.lanes", "mask element %u is not a constant in range", i);
    }
    return true;
}

bool verify_instruction(const struct module *module, const struct function *function,
                        const struct instruction *instruction, struct validation_error *error)
{
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    if (!verify_descriptor(descriptor, error)
        || !verify_features(module, get_required_features(descriptor), error)
        || (get_instruction_kind(instruction)->immediate
            && !verify_immediate(module, instruction, error)))
        return false;
    if (!is_same_type(descriptor->type, get_implied_type(module, function, instruction)))
        return reject(error, "instruction.result", "its type is not the function's result type");
    if (instruction->operand_count != get_implied_operand_count(module, instruction))
        return reject(error, "instruction.operands", "it cannot have %u operands",
                      instruction->operand_count);

    const struct operand *operands = get_operands(&function->body, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].kind != OPERAND_VALUE
            && !verify_operand(module, function, operands[i],
                               get_operand_type(module, instruction, i), error))
            return false;
    if (descriptor->opcode == OP_switch)
        return verify_cases(operands, instruction->operand_count, error);
    if (descriptor->opcode == OP_shuffle)
        return verify_shuffle_mask(operands, descriptor, error);
    return descriptor->opcode != OP_unwind || function->flags & FUNCTION_MAY_UNWIND
        || reject(error, "unwind.declared", "the function does not declare that it may unwind");
}
