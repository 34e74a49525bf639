/* Atomic instructions. An update that the target lacks is a compare-and-swap loop. */
#include "translate/builtin/legalize/calls.h"
#include "translate/builtin/lower/lowering.h"

struct atomic_access {
    enum scalar scalar;
    enum order order;
    node_id address;
    bool is_volatile;
};

/* For a target without 64-bit atomic instructions. The runtime's routines take no order: every
 * one is sequentially consistent. */
static node_id call_atomic_routine(struct ir_function *function, enum ir_opcode opcode,
                                   node_id address, node_id first, node_id second)
{
    struct call_argument arguments[] = {
        {address, IR_I32, true}, {first, IR_I64, false}, {second, IR_I64, false}};
    if (opcode == IR_ATOMIC_LOAD)
        return call_routine(function, ROUTINE___atomic_load_8, IR_I64, arguments, 1);
    if (opcode == IR_ATOMIC_STORE)
        return call_routine(function, ROUTINE___atomic_store_8, IR_VOID, arguments, 2);

    /* The routine takes the expected value by address, and leaves the value that it found there. */
    struct memory_access expected = {
        .address = make_frame_address(function, add_frame_object(function, 8, 8)), .alignment = 8};
    build_store(function, first, 8, expected);
    arguments[1] = (struct call_argument){expected.address, IR_I32, true};
    call_routine(function, ROUTINE___atomic_compare_exchange_8, IR_VOID, arguments, 3);
    return build_load(function, IR_I64, 8, expected);
}

static node_id build_atomic(struct ir_function *function, enum ir_opcode opcode,
                            struct atomic_access access, node_id first, node_id second)
{
    enum ir_type type = get_scalar_type(access.scalar);
    if (!is_legal(function->target, IR_COMPARE_SWAP, type))
        return call_atomic_routine(function, opcode, access.address, first, second);
    struct ir_node node = {.opcode = opcode,
                           .type = opcode == IR_ATOMIC_STORE ? IR_VOID : type,
                           .operation_type = type,
                           .variant = (uint8_t)(get_bit_width(get_scalar_size(access.scalar)) - 1),
                           .operands = {access.address, first, second}};
    node.order = access.order;
    node.variant |= access.is_volatile ? ACCESS_VOLATILE : 0;
    return append_legal_node(function, node);
}

static node_id compute_update(struct ir_function *function, enum update update, enum scalar scalar,
                              node_id old, node_id operand)
{
    static const enum opcode opcodes[UPDATE_COUNT] = {
        [UPDATE_ADD] = OP_add,   [UPDATE_SUB] = OP_sub,   [UPDATE_AND] = OP_and,
        [UPDATE_NAND] = OP_and,  [UPDATE_OR] = OP_or,     [UPDATE_XOR] = OP_xor,
        [UPDATE_SMAX] = OP_smax, [UPDATE_SMIN] = OP_smin, [UPDATE_UMAX] = OP_umax,
        [UPDATE_UMIN] = OP_umin};
    if (update == UPDATE_SWAP)
        return operand;
    struct instruction_descriptor descriptor = {.opcode = opcodes[update],
                                                .type = make_scalar_type(scalar)};
    node_id result = lower_scalar_operation(function, &descriptor, (node_id[3]){old, operand});
    return update == UPDATE_NAND ? build_immediate(function, IR_XOR, result, -1) : result;
}

static node_id lower_update(struct ir_function *function, enum update update,
                            struct atomic_access access, node_id operand)
{
    enum ir_type type = get_scalar_type(access.scalar);
    if (update == UPDATE_SWAP && is_legal(function->target, IR_ATOMIC_SWAP, type))
        return build_atomic(function, IR_ATOMIC_SWAP, access, operand, NULL_NODE);
    if ((update == UPDATE_ADD || update == UPDATE_SUB)
        && is_legal(function->target, IR_ATOMIC_ADD, type))
        return build_atomic(function, IR_ATOMIC_ADD, access,
                            update == UPDATE_SUB ? build_negation(function, operand) : operand,
                            NULL_NODE);

    /* The first value is only a guess, so it may be torn. */
    node_id guess = load_scalar(function, access.scalar,
                                (struct memory_access){.address = access.address,
                                                       .alignment = get_scalar_size(access.scalar),
                                                       .is_volatile = true});
    block_id header = create_block(function), retry = create_block(function);
    node_id expected = add_phi(function, header, type);
    build_jump(function, header, &guess, 1);
    start_block(function, header);
    node_id desired = compute_update(function, update, access.scalar, expected, operand);
    node_id found = zero_extend_scalar(
        function, build_atomic(function, IR_COMPARE_SWAP, access, expected, desired),
        access.scalar);
    build_rare_exit(function, build_compare(function, IF_NOT_EQUAL, found, expected), retry);
    block_id rest = function->current_block;
    start_block(function, retry);
    build_jump(function, header, &found, 1);
    start_block(function, rest);
    return found;
}

node_id lower_atomic_instruction(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct instruction *instruction = state->instruction;
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    node_id operands[3] = {};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = get_scalar_operand(state, i);
    struct atomic_access access = {descriptor->type.scalar, descriptor->variant, operands[0],
                                   descriptor->flags & FLAG_VOLATILE};
    switch (descriptor->opcode) {
    case OP_atomic_load:
        return build_atomic(function, IR_ATOMIC_LOAD, access, NULL_NODE, NULL_NODE);
    case OP_atomic_store:
        return build_atomic(function, IR_ATOMIC_STORE, access, operands[1], NULL_NODE);
    case OP_atomic_update:
        return lower_update(function, instruction->immediate, access, operands[1]);
    case OP_compare_swap:
        return build_atomic(function, IR_COMPARE_SWAP, access,
                            zero_extend_scalar(function, operands[1], access.scalar), operands[2]);
    default:
        return append_node(function, (struct ir_node){.opcode = IR_FENCE, .order = access.order});
    }
}
