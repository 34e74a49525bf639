/* Address modes, loads, stores and atomic operations. For a load or store, `condition` holds its
 * enum access. */
#include "abi/module.h"
#include "translate/builtin/aarch64/select.h"

enum {
    MAX_FOLDED_ADDITIONS = 4,
    MAX_EXTENSION_SHIFT = 4,
    UNMAPPED_MARGIN_LOG2 = 16,
    MAX_SMALL_LOOP_BLOCKS = 16
};

struct address_match {
    node_id anchor, base, index;
    int32_t offset;
    uint8_t shift;
};

static void fold_offsets(const struct selector *selector, enum a64_opcode opcode,
                         struct address_match *match)
{
    int64_t addend;
    for (unsigned i = 0; i < MAX_FOLDED_ADDITIONS; i++) {
        struct ir_node sum = read_node(selector, match->base);
        if (!can_fold_into_address(selector, match->base, IR_ADD)
            || !get_constant(selector->function, sum.operands[1], &addend)
            || !is_a64_access_offset(opcode, match->offset + addend)
            || read_node(selector, sum.operands[0]).is_dirty)
            return;
        match->base = sum.operands[0];
        match->offset += (int32_t)addend;
    }
}

/* The low 12 bits of the address can be the offset only if the linker finds them aligned. In a
 * small loop, the address is better kept in a register. */
static bool can_access_symbol(const struct selector *selector, enum a64_opcode opcode,
                              struct ir_node symbol, int32_t offset)
{
    const struct ir_function *function = selector->function;
    uint32_t loop = function->blocks[selector->block].loop;
    unsigned size_log2 = get_a64_access_size_log2(opcode);
    return symbol.symbol.kind == SYMBOL_VARIABLE
        && function->module->variables[symbol.symbol.index].alignment_log2 >= size_log2
        && (symbol.offset + offset) % (1 << size_log2) == 0
        && (loop == NO_LOOP || function->loops[loop].block_count > MAX_SMALL_LOOP_BLOCKS);
}

/* A register offset is added in 64 bits, so it must be so small that the sum could wrap only into
 * unmapped memory. An index into the frame is added in a W register. */
static void fold_index(const struct selector *selector, enum a64_opcode opcode,
                       struct address_match *match)
{
    if (!can_fold_into_address(selector, match->base, IR_ADD))
        return;
    struct ir_node sum = read_node(selector, match->base),
                   base = read_node(selector, sum.operands[0]);
    struct ir_node term = read_node(selector, sum.operands[1]);
    bool is_frame =
        base.opcode == IR_FRAME_ADDRESS && is_small_offset((int64_t)base.offset + match->offset);
    if (is_frame ? sum.use_count > 1
                 : match->offset || base.is_dirty || term.width > UNMAPPED_MARGIN_LOG2)
        return;
    int64_t shift;
    bool is_scaled = term.opcode == IR_SHL
        && get_constant(selector->function, term.operands[1], &shift)
        && (is_frame ? shift <= MAX_EXTENSION_SHIFT : shift == get_a64_access_size_log2(opcode));
    if (!is_frame && !is_scaled && is_complex_a64_operand(selector, sum.operands[1]))
        return;
    match->anchor = is_frame ? sum.operands[0] : NULL_NODE;
    match->base = is_frame ? NULL_NODE : sum.operands[0];
    match->index = is_scaled ? term.operands[0] : sum.operands[1];
    match->shift = is_scaled ? (uint8_t)shift : 0;
}

static void use_access(struct selector *selector, struct ir_node access)
{
    struct machine_instruction *instruction = get_last_instruction(selector);
    enum a64_opcode opcode = instruction->opcode;
    struct address_match match = {.base = access.operands[0], .offset = access.offset};
    fold_offsets(selector, opcode, &match);
    struct ir_node base = read_node(selector, match.base);
    if ((base.opcode == IR_FRAME_ADDRESS || base.opcode == IR_SYMBOL)
        && is_small_offset((int64_t)base.offset + match.offset)
        && (base.opcode != IR_SYMBOL || can_access_symbol(selector, opcode, base, match.offset)))
        match = (struct address_match){.anchor = match.base, .offset = match.offset};
    else
        fold_index(selector, opcode, &match);
    instruction->location = access.location;
    instruction->condition = access.variant;
    instruction->address = (struct machine_address){.anchor = match.anchor,
                                                    .offset = match.offset,
                                                    .is_present = true,
                                                    .has_base = match.base,
                                                    .has_index = match.index,
                                                    .must_wrap = match.base
                                                        && read_node(selector, match.base).is_dirty,
                                                    .shift = match.shift};
    if (match.base)
        use_value(selector, match.base, IN_REGISTER);
    if (match.index)
        use_value(selector, match.index, IN_REGISTER);
}

void select_a64_load(struct selector *selector, enum a64_opcode opcode, node_id result,
                     node_id load)
{
    begin_a64(selector, opcode, read_node(selector, result).type, result, 0);
    use_access(selector, read_node(selector, load));
}

void select_a64_store(struct selector *selector, struct ir_node node)
{
    enum { PREFETCH_FOR_STORE = 16 };
    if (node.opcode == IR_PREFETCH) {
        begin_a64(selector, A64_PRFM, IR_VOID, NULL_NODE,
                  node.variant == PREFETCH_WRITE ? PREFETCH_FOR_STORE : 0);
    } else {
        add_instruction(selector,
                        get_a64_access_opcode(true, node.operation_type, get_access_size(&node)),
                        node.operation_type);
        use_a64_operand(selector, node.operands[1]);
    }
    use_access(selector, node);
}

static node_id clean_address(struct selector *selector, node_id address)
{
    if (!read_node(selector, address).is_dirty)
        return address;
    node_id clean = create_temporary(selector, IR_I32);
    add_a64(selector, A64_ADD_IMMEDIATE, IR_I32, clean, address, NULL_NODE, 0);
    return clean;
}

static void select_update(struct selector *selector, node_id id, struct ir_node node,
                          node_id address, uint32_t size)
{
    bool acquires = node.order != ORDER_RELAXED && node.order != ORDER_RELEASE;
    bool releases = node.order >= ORDER_RELEASE, is_compared = node.opcode == IR_COMPARE_SWAP;
    uint32_t bits =
        size | (acquires ? UPDATE_ACQUIRE_BIT : 0) | (releases ? UPDATE_RELEASE_BIT : 0);
    node_id value = node.operands[is_compared ? 2 : 1];
    if (!has_cpu_feature(selector->function->target->machine, CPU_AARCH64_LSE)) {
        begin_a64(selector,
                  is_compared                        ? A64_EXCLUSIVE_CAS
                      : node.opcode == IR_ATOMIC_ADD ? A64_EXCLUSIVE_ADD
                                                     : A64_EXCLUSIVE_SWAP,
                  node.type, id, bits);
        use_late(selector, address);
        use_late(selector, value);
        if (is_compared)
            use_late(selector, node.operands[1]);
    } else if (is_compared) {
        add_a64_tied(selector, A64_CAS, node.type, id, node.operands[1], address, value);
        get_last_instruction(selector)->immediate =
            (int32_t)(size | (acquires ? CAS_ACQUIRE_BIT : 0) | (releases ? ORDERED_BIT : 0));
    } else {
        add_a64(selector, node.opcode == IR_ATOMIC_ADD ? A64_LDADD : A64_SWP, node.type, id,
                address, value, bits);
    }
    get_last_instruction(selector)->address.is_present = true;
    /* An acquire and a release do not keep an earlier store before a later load. */
    if (node.order == ORDER_SEQUENTIAL && (is_compared || node.variant & ACCESS_VOLATILE))
        add_instruction(selector, A64_DMB_ISH, IR_VOID);
}

void select_a64_atomic(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    bool is_store = node.opcode == IR_ATOMIC_STORE,
         is_access = is_store || node.opcode == IR_ATOMIC_LOAD;
    uint32_t size = (uint32_t)(node.variant & ACCESS_SIZE_LOG2) << ACCESS_SIZE_SHIFT;
    if (is_access && node.order == ORDER_RELAXED) {
        node.offset = 0;
        node.variant |= ACCESS_VOLATILE;
        if (is_store) {
            select_a64_store(selector, node);
        } else {
            begin_a64(selector, get_a64_access_opcode(false, node.type, get_access_size(&node)),
                      node.type, id, 0);
            use_access(selector, node);
        }
        return;
    }
    node_id address = clean_address(selector, node.operands[0]);
    if (!is_access) {
        select_update(selector, id, node, address, size);
        return;
    }
    struct machine_instruction *instruction =
        add_instruction(selector, is_store ? A64_STLR : A64_LDAR, node.operation_type);
    instruction->immediate = (int32_t)size;
    instruction->address.is_present = true;
    if (is_store)
        use_a64_operand(selector, node.operands[1]);
    else
        define_value(selector, id, TIE_NONE);
    use_value(selector, address, IN_REGISTER);
}
