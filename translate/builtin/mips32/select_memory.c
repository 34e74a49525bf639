/* Addresses, loads, stores and atomic operations. */
#include "translate/builtin/mips32/select.h"

/* The sum of these; `base` and `anchor` may be null. A frame address as the anchor has no base. */
struct address_match {
    node_id base, anchor;
    int32_t offset;
};

static int32_t add_wrapping(int32_t offset, int64_t addend)
{
    return (int32_t)((uint32_t)offset + (uint32_t)addend);
}

/* Whether the node has this opcode, and its offset stays small for every part of an access. */
static bool is_anchor(const struct selector *selector, node_id id, enum ir_opcode opcode,
                      int32_t offset)
{
    const struct ir_node *node = get_node(selector->function, id);
    return node->opcode == opcode && is_small_offset((int64_t)node->offset + offset);
}

static struct address_match match_address(const struct selector *selector, struct ir_node access)
{
    const struct ir_function *function = selector->function;
    node_id base = access.operands[0];
    int32_t offset = has_property(&access, IS_ACCESS) ? access.offset : 0;
    int64_t addend;
    const struct ir_node *node = get_node(function, base);
    /* The addition has its own instruction anyway if another use needs its value. */
    while (can_fold_into_address(selector, base, IR_ADD)
           && get_constant(function, node->operands[1], &addend) && is_signed_16(offset + addend)) {
        offset += (int32_t)addend;
        node = get_node(function, base = node->operands[0]);
    }
    if (is_anchor(selector, base, IR_SYMBOL, offset)
        || is_anchor(selector, base, IR_FRAME_ADDRESS, offset))
        return (struct address_match){NULL_NODE, base, offset};
    if (can_fold(selector, base, IR_ADD) && !(access.variant & ACCESS_MISALIGNED)
        && is_anchor(selector, node->operands[1], IR_SYMBOL, offset))
        return (struct address_match){node->operands[0], node->operands[1], offset};
    return (struct address_match){base, NULL_NODE, offset};
}

/* Returns the address of byte `distance` of the access. A symbol's high half is a constant of its
 * own, which a loop can keep in a register. */
static struct address_match select_address(struct selector *selector, struct ir_node access,
                                           int32_t distance)
{
    struct address_match match = match_address(selector, access);
    match.offset = add_wrapping(match.offset, distance);
    struct ir_node anchor = read_node(selector, match.anchor);
    if (!match.anchor || anchor.opcode != IR_SYMBOL)
        return match;
    anchor.variant = SYMBOL_HIGH_HALF;
    anchor.offset += match.offset;
    anchor.hoisted = NULL_NODE;
    node_id high = intern_node(selector->function, &anchor);
    return (struct address_match){
        match.base ? add_register_form(selector, MIPS_ADDU, NULL_NODE, match.base, high) : high,
        high, 0};
}

static void use_address(struct selector *selector, struct address_match match)
{
    get_last_instruction(selector)->address = (struct machine_address){
        .anchor = match.anchor, .offset = match.offset, .is_present = true, .has_base = match.base};
    if (match.base)
        use_value(selector, match.base, IN_REGISTER);
}

static node_id add_load(struct selector *selector, enum mips_opcode opcode, node_id result,
                        struct ir_node access, int32_t distance)
{
    struct address_match address = select_address(selector, access, distance);
    result = add_register_form(selector, opcode, result, NULL_NODE, NULL_NODE);
    use_address(selector, address);
    return result;
}

static void add_store(struct selector *selector, enum mips_opcode opcode, node_id value,
                      struct ir_node access, int32_t distance)
{
    struct address_match address = select_address(selector, access, distance);
    add_instruction(selector, opcode, access.operation_type);
    use_source(selector, value);
    use_address(selector, address);
}

/* A misaligned f64 is aligned to 4 bytes. */
static void select_misaligned_load(struct selector *selector, node_id result, struct ir_node load,
                                   bool is_signed)
{
    unsigned size = get_access_size(&load);
    if (size == 4) {
        node_id upper_bytes = add_load(selector, MIPS_LWL, NULL_NODE, load, 3);
        struct address_match address = select_address(selector, load, 0);
        add_tied_form(selector, MIPS_LWR, result, upper_bytes);
        use_address(selector, address);
        return;
    }
    node_id low = add_load(selector, size == 8 ? MIPS_LW : MIPS_LBU, NULL_NODE, load, 0);
    if (size == 8) {
        add_register_form(selector, MIPS_MAKE_DOUBLE, result, low,
                          add_load(selector, MIPS_LW, NULL_NODE, load, 4));
        return;
    }
    node_id high = add_load(selector, is_signed ? MIPS_LB : MIPS_LBU, NULL_NODE, load, 1);
    add_tied_form(selector, MIPS_INS, result, low);
    use_source(selector, high);
    get_last_instruction(selector)->immediate = make_bit_field(8, 24);
}

void select_mips_load(struct selector *selector, node_id result, struct ir_node load,
                      bool is_signed)
{
    unsigned size = get_access_size(&load);
    if (load.variant & ACCESS_MISALIGNED)
        select_misaligned_load(selector, result, load, is_signed);
    else if (size == 1)
        add_load(selector, is_signed ? MIPS_LB : MIPS_LBU, result, load, 0);
    else if (size == 2)
        add_load(selector, is_signed ? MIPS_LH : MIPS_LHU, result, load, 0);
    else
        add_load(selector, get_access_opcode(false, load.type), result, load, 0);
}

static void select_misaligned_store(struct selector *selector, struct ir_node store)
{
    node_id value = store.operands[1];
    switch (get_access_size(&store)) {
    case 2:
        add_store(selector, MIPS_SB, value, store, 0);
        add_store(selector, MIPS_SB, add_immediate_form(selector, MIPS_SRL, NULL_NODE, value, 8),
                  store, 1);
        break;
    case 4:
        add_store(selector, MIPS_SWL, value, store, 3);
        add_store(selector, MIPS_SWR, value, store, 0);
        break;
    default:
        add_store(selector, MIPS_SWC1, value, store, 0);
        add_store(selector, MIPS_SW,
                  add_register_form(selector, MIPS_MFHC1, NULL_NODE, value, NULL_NODE), store, 4);
    }
}

void select_mips_store(struct selector *selector, struct ir_node store)
{
    unsigned size = get_access_size(&store);
    enum mips_opcode opcode = size == 1 ? MIPS_SB
        : size == 2                     ? MIPS_SH
                                        : get_access_opcode(true, store.operation_type);
    if (store.variant & ACCESS_MISALIGNED)
        select_misaligned_store(selector, store);
    else
        add_store(selector, opcode, store.operands[1], store, 0);
}

/* The hint, 0 for a load and 1 for a store, is in `condition`. */
void select_mips_prefetch(struct selector *selector, struct ir_node prefetch)
{
    add_store(selector, MIPS_PREF, make_i32(selector->function, 0), prefetch, 0);
    get_last_instruction(selector)->condition = prefetch.variant == PREFETCH_WRITE;
}

static void select_atomic_loop(struct selector *selector, node_id id, struct ir_node node)
{
    bool has_expected = node.opcode == IR_COMPARE_SWAP;
    enum mips_opcode opcode = has_expected ? MIPS_COMPARE_SWAP
        : node.opcode == IR_ATOMIC_ADD     ? MIPS_ATOMIC_ADD
                                           : MIPS_ATOMIC_SWAP;
    struct machine_instruction *instruction = add_instruction(selector, opcode, IR_I32);
    instruction->immediate = (int32_t)get_access_size(&node);
    instruction->clobbers = get_register_bit(ATOMIC_MASK) | get_register_bit(ATOMIC_SHIFT);
    define_fixed(selector, id, ATOMIC_RESULT);
    use_fixed(selector, node.operands[0], ATOMIC_ADDRESS);
    use_fixed(selector, node.operands[1 + has_expected], ATOMIC_VALUE);
    if (has_expected)
        use_fixed(selector, node.operands[1], ATOMIC_EXPECTED);
}

/* A release has a barrier before the access, and an acquire has one after it. */
void select_mips_atomic(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    if (node.order >= ORDER_RELEASE && node.opcode != IR_ATOMIC_LOAD)
        add_instruction(selector, MIPS_SYNC, IR_VOID);
    if (node.opcode == IR_ATOMIC_LOAD)
        select_mips_load(selector, id, node, false);
    else if (node.opcode == IR_ATOMIC_STORE)
        select_mips_store(selector, node);
    else
        select_atomic_loop(selector, id, node);
    if (node.order != ORDER_RELAXED && node.order != ORDER_RELEASE)
        add_instruction(selector, MIPS_SYNC, IR_VOID);
}
