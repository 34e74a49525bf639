/* Address modes, and the operands that may be in memory. */
#include "translate/builtin/x86_64/select.h"

enum { MAX_DEPTH = 4, MAX_SHIFT = 3, UNMAPPED_MARGIN = 1 << 16 };

struct address_search {
    const struct selector *selector;
    bool is_access, allows_anchor;
    node_id root; /* It is folded whatever its uses. */
};

static bool should_fold(const struct address_search *search, node_id id, enum ir_opcode opcode)
{
    if (id == search->root)
        return read_node(search->selector, id).opcode == opcode;
    return (search->is_access ? can_fold_into_address : can_fold)(search->selector, id, opcode);
}

static bool has_base(const struct address_search *search, const struct address_match *match)
{
    return match->base
        || (match->anchor && read_node(search->selector, match->anchor).opcode == IR_FRAME_ADDRESS);
}

static bool add_anchor(const struct address_search *search, struct address_match *match, node_id id)
{
    enum ir_opcode opcode = read_node(search->selector, id).opcode;
    if (!search->allows_anchor || match->anchor
        || (opcode != IR_SYMBOL && opcode != IR_FRAME_ADDRESS))
        return false;
    if (opcode == IR_FRAME_ADDRESS && match->base) {
        if (match->index)
            return false;
        match->index = match->base;
        match->base = NULL_NODE;
    }
    match->anchor = id;
    return true;
}

static bool add_scaled_index(const struct address_search *search, struct address_match *match,
                             node_id id)
{
    const struct ir_function *function = search->selector->function;
    const struct ir_node *node = get_node(function, id);
    int64_t shift, addend;
    if (match->index || !should_fold(search, id, IR_SHL)
        || !get_constant(function, node->operands[1], &shift) || shift > MAX_SHIFT)
        return false;
    match->index = node->operands[0];
    match->shift = (uint8_t)shift;
    node = get_node(function, match->index);
    if (node->type == IR_I32 && can_fold(search->selector, match->index, IR_ADD)
        && get_constant(function, node->operands[1], &addend)) {
        match->offset += addend * (1 << shift);
        match->index = node->operands[0];
    }
    return true;
}

static bool add_term(const struct address_search *search, struct address_match *match, node_id id,
                     unsigned depth)
{
    const struct ir_node *node = get_node(search->selector->function, id);
    int64_t sum = (int64_t)((uint64_t)match->offset + (uint64_t)node->constant);
    if (node->opcode == IR_CONSTANT && (node->type == IR_I32 || sum == (int32_t)sum)) {
        match->offset = sum;
        return true;
    }
    if (add_anchor(search, match, id) || add_scaled_index(search, match, id))
        return true;
    if (depth < MAX_DEPTH && should_fold(search, id, IR_ADD)) {
        struct address_match saved = *match;
        /* If the right operand takes both registers, it is tried again as a whole. */
        const unsigned right_depths[] = {depth + 1, MAX_DEPTH};
        for (unsigned i = 0; i < 2; i++) {
            if (add_term(search, match, node->operands[1], right_depths[i])
                && add_term(search, match, node->operands[0], depth + 1))
                return true;
            *match = saved;
        }
    }
    if (has_base(search, match) && match->index)
        return false;
    *(has_base(search, match) ? &match->index : &match->base) = id;
    return true;
}

static struct address_match search_address(struct address_search search, node_id id, int32_t offset)
{
    struct address_match match = {.offset = offset};
    add_term(&search, &match, id, 0);
    match.offset = (int32_t)match.offset;
    if (!match.anchor
        || is_small_offset(read_node(search.selector, match.anchor).offset + match.offset))
        return match;
    search.allows_anchor = false;
    return search_address(search, id, offset);
}

struct address_match match_address(const struct selector *selector, node_id address, int32_t offset)
{
    return search_address((struct address_search){selector, true, true, NULL_NODE}, address,
                          offset);
}

struct address_match match_sum(const struct selector *selector, node_id sum)
{
    return search_address((struct address_search){selector, false, true, sum}, sum, 0);
}

/* A clean base plus a small offset needs no prefix: the sum wraps only into unmapped memory. */
void use_address(struct selector *selector, struct address_match match)
{
    struct machine_instruction *instruction = get_last_instruction(selector);
    bool is_safe_base = !match.anchor && !read_node(selector, match.base).is_dirty
        && match.offset > -UNMAPPED_MARGIN && match.offset < UNMAPPED_MARGIN;
    bool must_wrap =
        match.index || (match.base ? !is_safe_base : !match.anchor && match.offset < 0);
    instruction->address =
        (struct machine_address){.anchor = match.anchor,
                                 .offset = (int32_t)match.offset,
                                 .is_present = true,
                                 .has_base = match.base,
                                 .has_index = match.index,
                                 .must_wrap = must_wrap && instruction->opcode != X86_LEA,
                                 .shift = match.shift};
    if (match.base)
        use_value(selector, match.base, IN_REGISTER);
    if (match.index)
        use_value(selector, match.index, IN_REGISTER);
}

void use_access(struct selector *selector, node_id access, int32_t extra_offset)
{
    struct ir_node node = read_node(selector, access);
    get_last_instruction(selector)->location = node.location;
    use_address(selector,
                match_address(selector, node.operands[0],
                              (int32_t)((uint32_t)node.offset + (uint32_t)extra_offset)));
}

bool is_memory_operand(const struct selector *selector, node_id id, unsigned size)
{
    const struct ir_node *load = get_node(selector->function, id);
    if (!can_fold_load(selector, id) || get_access_size(load) < size)
        return false;
    return size < VECTOR_SIZE || uses_vex(selector->function->target)
        || !(load->variant & ACCESS_MISALIGNED);
}

void use_register_or_slot(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    if (node.opcode == IR_TRUNCATE || node.opcode == IR_ZERO_EXTEND)
        node = read_node(selector, node.operands[0]);
    bool has_no_home = is_integer_type(node.type)
        && (node.opcode < IR_STACK_PARAMETER || node.opcode == IR_TRUNCATE);
    use_value(selector, id, has_no_home ? IN_REGISTER : IN_REGISTER_OR_MEMORY);
}

void use_rm(struct selector *selector, node_id id, unsigned size)
{
    if (is_memory_operand(selector, id, size))
        use_access(selector, id, 0);
    else if (get_type_size(read_node(selector, id).type) < size)
        use_value(selector, id, IN_REGISTER);
    else
        use_register_or_slot(selector, id);
}

bool is_immediate(const struct selector *selector, node_id id)
{
    const struct ir_node *node = get_node(selector->function, id);
    return node->opcode == IR_SYMBOL
        || (node->opcode == IR_CONSTANT && is_integer_type(node->type)
            && node->constant == (int32_t)node->constant);
}

void use_immediate(struct selector *selector, node_id id)
{
    const struct ir_node *node = get_node(selector->function, id);
    if (node->opcode == IR_SYMBOL)
        get_last_instruction(selector)->symbol = id;
    else
        get_last_instruction(selector)->immediate = (int32_t)node->constant;
}
