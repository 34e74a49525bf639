/* Frame objects for vectors in memory. One whose value is read only in its own block is reused
 * after its last use, which keeps the frame in proportion to the values that are live together. */
#include "support/base/containers.h"
#include "translate/builtin/lower/lowering.h"

constexpr uint32_t NEVER_RELEASED = UINT32_MAX;

void find_last_uses(struct lowering *state)
{
    state->last_uses = NEW_ARRAY(&state->function->arena, uint32_t, state->value_count);
    for (const struct source_block *block = state->blocks;
         block < state->blocks + state->body->block_count; block++)
        for (uint32_t i = block->first_instruction; i < block[1].first_instruction; i++) {
            const struct instruction *instruction = &state->body->instructions[i];
            const struct operand *operands = get_operands(state->body, instruction);
            for (uint32_t j = 0; j < instruction->operand_count; j++) {
                uint32_t value = operands[j].index;
                if (operands[j].kind != OPERAND_VALUE || state->last_uses[value] == NEVER_RELEASED)
                    continue;
                bool is_local = instruction->descriptor.opcode != OP_phi
                    && value >= block->first_value + block->phi_count;
                state->last_uses[value] = is_local ? i : NEVER_RELEASED;
            }
        }
}

uint32_t allocate_buffer(struct lowering *state, struct type type)
{
    unsigned size_class = get_bit_width(get_vector_size(type) - 1);
    if (arrlenu(state->free_buffers[size_class]))
        return arrpop(state->free_buffers[size_class]);
    return add_frame_object(state->function, 1U << size_class,
                            state->function->target->convention.stack_alignment);
}

void release_buffer(struct lowering *state, uint32_t buffer)
{
    unsigned size_class = get_bit_width(state->function->frame_objects[buffer].size - 1);
    arrput(state->free_buffers[size_class], buffer);
}

void release_operand_buffers(struct lowering *state)
{
    uint32_t index = (uint32_t)(state->instruction - state->body->instructions);
    const struct operand *operands = get_operands(state->body, state->instruction);
    for (uint32_t i = 0; i < state->instruction->operand_count; i++) {
        uint32_t value = operands[i].index;
        if (operands[i].kind == OPERAND_VALUE && state->values[value].form == FORM_MEMORY
            && state->last_uses[value] == index) {
            state->last_uses[value] = NEVER_RELEASED;
            release_buffer(state, state->values[value].index);
        }
    }
}

struct memory_access get_buffer_access(struct ir_function *function, uint32_t buffer)
{
    return (struct memory_access){.address = make_frame_address(function, buffer),
                                  .alignment = function->frame_objects[buffer].alignment};
}
