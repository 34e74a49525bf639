/* Allocation on the stack, with a probe in every page so that it cannot skip the guard. */
#include "translate/builtin/ir/control.h"
#include "translate/builtin/legalize/memory.h"

node_id build_get_stack(struct ir_function *function, enum reserved_frame_object object)
{
    return append_node(function,
                       (struct ir_node){.opcode = IR_GET_STACK,
                                        .type = IR_I32,
                                        .width = 32,
                                        .operands = {make_frame_address(function, object)}});
}

void build_set_stack(struct ir_function *function, node_id address)
{
    function->has_dynamic_stack = true;
    append_node(function, (struct ir_node){.opcode = IR_SET_STACK, .operands = {address}});
}

node_id build_aligned_address(struct ir_function *function, node_id address, uint32_t alignment)
{
    return build_immediate(function, IR_AND,
                           build_immediate(function, IR_ADD, address, alignment - 1),
                           -(int64_t)alignment);
}

static void probe_stack(struct ir_function *function, node_id address)
{
    build_load(function, IR_I32, 4,
               (struct memory_access){.address = address, .alignment = 4, .is_volatile = true});
}

static void lower_stack_pointer(struct ir_function *function, node_id distance)
{
    node_id address =
        build_binary(function, IR_SUB, build_get_stack(function, FRAME_OUTGOING), distance);
    build_set_stack(function, address);
    probe_stack(function, address);
}

node_id build_stack_allocation(struct ir_function *function, node_id size, uint32_t alignment)
{
    uint32_t stack_alignment = function->target->convention.stack_alignment;
    uint32_t slack = (alignment > stack_alignment ? alignment : stack_alignment) - 1;
    node_id total =
        build_immediate(function, IR_AND, build_immediate(function, IR_UADD_SATURATE, size, slack),
                        -(int64_t)stack_alignment);
    probe_stack(function, build_get_stack(function, FRAME_OUTGOING));

    block_id header = create_block(function), step = create_block(function);
    node_id remainder = add_phi(function, header, IR_I32);
    build_jump(function, header, &total, 1);
    start_block(function, header);
    build_rare_exit(
        function, build_compare_immediate(function, IF_GREATER, remainder, STACK_GUARD_SIZE), step);
    block_id rest = function->current_block;

    start_block(function, step);
    lower_stack_pointer(function, make_i32(function, STACK_GUARD_SIZE));
    build_jump(function, header,
               (node_id[]){build_immediate(function, IR_ADD, remainder, -STACK_GUARD_SIZE)}, 1);

    start_block(function, rest);
    lower_stack_pointer(function, remainder);
    node_id address = build_get_stack(function, FRAME_DYNAMIC);
    return alignment > stack_alignment ? build_aligned_address(function, address, alignment)
                                       : address;
}
