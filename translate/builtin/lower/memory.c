/* The instructions that address or access memory and the stack. */
#include "support/base/diagnostic.h"
#include "translate/builtin/lower/lowering.h"

node_id load_scalar(struct ir_function *function, enum scalar scalar, struct memory_access access)
{
    node_id value = build_load(function, get_scalar_type(scalar), get_scalar_size(scalar), access);
    return scalar == SCALAR_I1 ? extend_bits(function, value, 1, false) : value;
}

static struct memory_access get_access(struct lowering *state, uint32_t operand)
{
    const struct instruction *instruction = state->instruction;
    return (struct memory_access){.address = get_scalar_operand(state, operand),
                                  .offset = (int32_t)instruction->immediate,
                                  .alignment = 1U << instruction->descriptor.alignment_log2,
                                  .is_volatile = instruction->descriptor.flags & FLAG_VOLATILE};
}

/* The frame is aligned only as the stack is, so a more aligned slot lies within a larger object. */
static node_id lower_slot(struct lowering *state)
{
    struct ir_function *function = state->function;
    uint32_t alignment = 1U << state->instruction->descriptor.alignment_log2;
    node_id address = make_frame_address(
        function, state->slot_objects[state->instruction - state->body->instructions]);
    return alignment > function->target->convention.stack_alignment
        ? build_aligned_address(function, address, alignment)
        : address;
}

static node_id lower_address_instruction(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct instruction *instruction = state->instruction;
    switch (instruction->descriptor.opcode) {
    case OP_index: {
        node_id offset =
            build_immediate(function, IR_MUL, get_scalar_operand(state, 1), instruction->immediate);
        return build_binary(function, IR_ADD, get_scalar_operand(state, 0), offset);
    }
    case OP_slot: return lower_slot(state);
    case OP_grow_stack:
        return build_stack_allocation(function, get_scalar_operand(state, 0),
                                      1U << instruction->descriptor.alignment_log2);
    case OP_save_stack: return build_get_stack(function, FRAME_OUTGOING);
    case OP_frame_address: return make_frame_address(function, add_frame_object(function, 4, 4));
    case OP_return_address:
        function->uses_return_address = true;
        return load_scalar(
            function, SCALAR_PTR,
            (struct memory_access){.address = make_frame_address(function, FRAME_RETURN_ADDRESS),
                                   .alignment = 4});
    case OP_thread_pointer: return build_unary(function, IR_THREAD_POINTER, IR_I32, NULL_NODE);
    default: bug("opcode %u has no lowering", instruction->descriptor.opcode);
    }
}

struct lowered_value lower_memory_instruction(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct instruction_descriptor *descriptor = &state->instruction->descriptor;
    struct type type = descriptor->type;
    struct memory_access access;
    switch (descriptor->opcode) {
    case OP_load:
        access = get_access(state, 0);
        return type.lanes ? load_vector(state, type, access)
                          : make_node_value(load_scalar(function, type.scalar, access));
    case OP_store:
        access = get_access(state, 0);
        if (type.lanes)
            store_vector(state, get_operand_value(state, 1), type, access);
        else
            build_store(function, get_scalar_operand(state, 1), get_scalar_size(type.scalar),
                        access);
        break;
    case OP_copy:
    case OP_move: {
        access = get_access(state, 0);
        struct memory_access source = get_access(state, 1);
        build_block_copy(function, access, source, get_scalar_operand(state, 2),
                         descriptor->opcode == OP_move);
        break;
    }
    case OP_fill: {
        access = get_access(state, 0);
        node_id byte = get_scalar_operand(state, 1);
        build_block_fill(function, access, byte, get_scalar_operand(state, 2));
        break;
    }
    case OP_prefetch:
        append_node(function,
                    (struct ir_node){.opcode = IR_PREFETCH,
                                     .variant = descriptor->variant,
                                     .operands = {get_scalar_operand(state, 0)}});
        break;
    case OP_barrier: append_node(function, (struct ir_node){.opcode = IR_BARRIER}); break;
    case OP_restore_stack: build_set_stack(function, get_scalar_operand(state, 0)); break;
    case OP_slot_begin:
    case OP_slot_end: break;
    default: return make_node_value(lower_address_instruction(state));
    }
    return (struct lowered_value){};
}
