/* The choice of a selector for each node, and those for memory and control flow. */
#include "translate/builtin/x86_64/select.h"

static void select_load(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_access_size(&node);
    if (!is_integer_type(node.type))
        add_instruction(selector, X86_FLOAD, node.type);
    else
        add_sized(selector,
                  size == 1       ? X86_MOVZXB
                      : size == 2 ? X86_MOVZXW
                                  : X86_MOV,
                  get_type_size(node.type));
    define_value(selector, id, TIE_NONE);
    if (node.opcode == IR_LOAD)
        use_access(selector, id, 0);
    else
        use_address(selector, match_address(selector, node.operands[0], 0));
}

static bool reads_stored_bytes(const struct selector *selector, node_id id, struct ir_node store)
{
    const struct ir_node *load = get_node(selector->function, id);
    return can_fold_load(selector, id) && load->operands[0] == store.operands[0]
        && load->offset == store.offset && get_access_size(load) == get_access_size(&store);
}

static bool is_store_immediate(const struct selector *selector, node_id value, unsigned size)
{
    return is_immediate(selector, value)
        && (size >= 4 || read_node(selector, value).opcode == IR_CONSTANT);
}

static void add_store(struct selector *selector, enum x86_opcode opcode,
                      enum x86_opcode immediate_opcode, node_id value, unsigned size)
{
    if (is_store_immediate(selector, value, size)) {
        add_sized(selector, immediate_opcode, size);
        use_immediate(selector, value);
    } else {
        add_sized(selector, opcode, size);
        use_value(selector, value, IN_REGISTER);
    }
}

static bool select_update_in_memory(struct selector *selector, struct ir_node store)
{
    static const enum x86_opcode opcodes[IR_OPCODE_COUNT] = {[IR_ADD] = X86_ADD,
                                                             [IR_SUB] = X86_SUB,
                                                             [IR_AND] = X86_AND,
                                                             [IR_OR] = X86_OR,
                                                             [IR_XOR] = X86_XOR};
    struct ir_node value = read_node(selector, store.operands[1]);
    enum x86_opcode opcode = opcodes[value.opcode];
    if (!opcode || value.use_count != 1 || store.variant & ACCESS_VOLATILE)
        return false;
    for (unsigned i = 0; i < (opcode == X86_SUB ? 1U : 2U); i++)
        if (reads_stored_bytes(selector, value.operands[i], store)) {
            add_store(selector, opcode + TO_MEMORY_FORM, opcode + TO_IMMEDIATE_FORM,
                      value.operands[!i], get_access_size(&store));
            use_access(selector, value.operands[i], 0);
            return true;
        }
    return false;
}

static void select_store(struct selector *selector, node_id id, struct ir_node node)
{
    if (!is_integer_type(node.operation_type)) {
        add_instruction(selector, X86_FSTORE, node.operation_type);
        use_value(selector, node.operands[1], IN_REGISTER);
    } else if (select_update_in_memory(selector, node)) {
        return;
    } else {
        add_store(selector, X86_MOV_MEMORY, X86_MOV_IMMEDIATE, node.operands[1],
                  get_access_size(&node));
    }
    use_access(selector, id, 0);
}

/* Loads and stores are ordered already, but for a store before a load. */
static void select_atomic_write(struct selector *selector, node_id id, struct ir_node node)
{
    unsigned size = get_access_size(&node);
    if (node.opcode == IR_COMPARE_SWAP) {
        add_sized(selector, X86_LOCK_CMPXCHG, size);
        use_value(selector, node.operands[2], IN_REGISTER);
        use_fixed(selector, node.operands[1], RAX);
        define_fixed(selector, id, RAX);
    } else if (node.opcode == IR_ATOMIC_STORE && node.order != ORDER_SEQUENTIAL) {
        add_store(selector, X86_MOV_MEMORY, X86_MOV_IMMEDIATE, node.operands[1], size);
    } else {
        node_id result = node.type ? id : create_temporary(selector, node.operation_type);
        add_sized(selector, node.opcode == IR_ATOMIC_ADD ? X86_LOCK_XADD : X86_XCHG, size);
        define_value(selector, result, TIE_REQUIRED);
        use_value(selector, node.operands[1], IN_REGISTER);
    }
    use_address(selector, match_address(selector, node.operands[0], 0));
}

static void select_jump_table(struct selector *selector, struct ir_node node)
{
    node_id address = create_temporary(selector, IR_I32);
    add_sized(selector, X86_LOAD_TABLE_ENTRY, 4)->address.must_wrap =
        read_node(selector, node.operands[0]).is_dirty;
    define_value(selector, address, TIE_NONE);
    use_value(selector, node.operands[0], IN_REGISTER);
    add_instruction(selector, MACHINE_JUMP_INDIRECT, IR_I32);
    use_value(selector, address, IN_REGISTER);
}

void select_x86_node(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    switch (node.opcode) {
    case IR_LOAD:
    case IR_ATOMIC_LOAD: select_load(selector, id, node); return;
    case IR_STORE: select_store(selector, id, node); return;
    case IR_ATOMIC_STORE:
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: select_atomic_write(selector, id, node); return;
    case IR_FENCE:
        if (node.order == ORDER_SEQUENTIAL) {
            add_sized(selector, X86_LOCK_OR, 4);
            use_address(selector,
                        (struct address_match){
                            .anchor = make_frame_address(selector->function, FRAME_OUTGOING)});
        }
        return;
    case IR_PREFETCH:
        add_sized(selector, X86_PREFETCHT0, 4);
        use_access(selector, id, 0);
        return;
    case IR_THREAD_POINTER:
        add_sized(selector, X86_MOV_FS, 4);
        define_value(selector, id, TIE_NONE);
        use_address(selector, (struct address_match){});
        return;
    case IR_BRANCH: {
        enum x86_condition condition = select_condition(selector, node.operands[0], true);
        add_instruction(selector, MACHINE_BRANCH, IR_VOID)->condition = condition;
        return;
    }
    case IR_JUMP_TABLE: select_jump_table(selector, node); return;
    case IR_SELECT: select_conditional_move(selector, id); return;
    case IR_TO_VECTOR:
    case IR_GET_LANE:
    case IR_SET_LANE:
    case IR_SHUFFLE: select_lane_operation(selector, id); return;
    default: break;
    }
    if ((node.opcode == IR_COMPARE || node.opcode == IR_FCOMPARE) && node.type == IR_I32)
        select_comparison_value(selector, id);
    else if (is_integer_type(node.operation_type))
        select_integer_operation(selector, id);
    else
        select_sse_operation(selector, id);
}
