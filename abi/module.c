#include "abi/module.h"

#include "support/base/containers.h"

void free_body(struct body *body)
{
    arrfree(body->instructions);
    arrfree(body->operands);
    arrfree(body->successors);
    arrfree(body->labels);
    body->block_count = 0;
}

void free_module(struct module *module)
{
    for (size_t i = 0; i < arrlenu(module->signatures); i++)
        arrfree(module->signatures[i].parameters);
    for (size_t i = 0; i < arrlenu(module->functions); i++) {
        arrfree(module->functions[i].parameter_hints);
        free_body(&module->functions[i].body);
    }
    for (size_t i = 0; i < arrlenu(module->variables); i++) {
        arrfree(module->variables[i].bytes);
        arrfree(module->variables[i].relocations);
    }
    arrfree(module->signatures);
    arrfree(module->functions);
    arrfree(module->variables);
    arrfree(module->groups);
}

const struct signature *get_called_signature(const struct module *module,
                                             const struct instruction *instruction)
{
    uint32_t index = instruction->immediate;
    if (instruction->descriptor.opcode == OP_call && index < arrlenu(module->functions))
        index = module->functions[index].signature;
    else if (instruction->descriptor.opcode != OP_call_indirect)
        return nullptr;
    return index < arrlenu(module->signatures) ? &module->signatures[index] : nullptr;
}

struct type get_parameter_type(const struct module *module, const struct instruction *instruction,
                               uint32_t position)
{
    const struct signature *signature = get_called_signature(module, instruction);
    if (signature && position < arrlenu(signature->parameters))
        return signature->parameters[position];
    char letter = 'v';
    if (instruction->descriptor.opcode == OP_syscall) {
        const struct syscall *call = find_syscall(instruction->immediate);
        if (call && position < call->word_count + (call->behaviour == SYSCALL_CANCELLABLE))
            letter = position == 0 && call->behaviour == SYSCALL_CANCELLABLE ? 'p' : 'i';
    } else if (instruction->descriptor.opcode == OP_primitive) {
        const struct primitive *primitive = find_primitive(instruction->immediate);
        if (primitive && position < strlen(primitive->parameters))
            letter = primitive->parameters[position];
    }
    return get_letter_type(letter, &instruction->descriptor);
}

uint32_t get_variable_operand_count(const struct module *module,
                                    const struct instruction *instruction)
{
    switch (instruction->descriptor.opcode) {
    case OP_phi: return instruction->operand_count ? instruction->operand_count : 1;
    case OP_switch: return instruction->operand_count ? instruction->operand_count - 1 : 0;
    case OP_vector:
    case OP_shuffle: return instruction->descriptor.type.lanes;
    case OP_return: return instruction->descriptor.type.scalar != SCALAR_VOID;
    case OP_call:
    case OP_call_indirect:
        const struct signature *signature = get_called_signature(module, instruction);
        return (uint32_t)arrlenu(signature->parameters);
    default:
        uint32_t count = 0;
        while (get_parameter_type(module, instruction, count).scalar)
            count++;
        return count;
    }
}
