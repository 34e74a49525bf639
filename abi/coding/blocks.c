/* Successors and phis. A phi's operands are encoded at the terminators of its block's
 * predecessors, where they usually have a low move-to-front rank. */
#include "abi/coding/body_coder.h"
#include "abi/limits.h"
#include "support/base/containers.h"

static uint32_t get_target_count(const struct body_coder *state)
{
    return (uint32_t)arrlenu(state->targets);
}

/* `block` is used only when writing. */
static uint32_t add_target(struct body_coder *state, uint32_t block)
{
    uint32_t index = get_target_count(state);
    if (index == MAX_BLOCKS)
        reject(state->coder->error, "stream.limit", "a function has more than %d blocks",
               MAX_BLOCKS);
    struct target target = {.block = NO_INDEX, .last_predecessor = NO_INDEX};
    if (!state->coder->is_reading) {
        state->block_targets[block] = index;
        target.first_phi = state->block_starts[block];
    }
    arrput(state->targets, target);
    return index;
}

static uint32_t get_target_rank(const struct body_coder *state, uint32_t block)
{
    return get_rank(&state->recent_targets, state->block_targets[block], get_target_count(state));
}

static uint32_t remove_target(struct body_coder *state, uint32_t rank)
{
    uint32_t index = remove_by_rank(&state->recent_targets, rank, get_target_count(state));
    if (index == NO_INDEX || state->targets[index].block != NO_INDEX)
        return reject(state->coder->error, "block.exists", "no later block has rank %u", rank);
    return index;
}

static void bind_target(struct body_coder *state, uint32_t index, uint32_t block)
{
    state->targets[index].block = block;
    if (state->coder->is_reading) {
        arrput(state->block_targets, index);
        state->body->block_count++;
    }
}

void start_blocks(struct body_coder *state)
{
    state->block = state->recent_targets.count = 0;
    CLEAR_ARRAY(state->targets);
    CLEAR_ARRAY(state->block_targets);
    CLEAR_ARRAY(state->block_starts);
    CLEAR_ARRAY(state->phi_types);
    CLEAR_ARRAY(state->phi_edges);
    CLEAR_ARRAY(state->phi_operands);
    const struct instruction *instructions = state->body->instructions;
    for (uint32_t i = 0; i < arrlenu(instructions); i++)
        if (i == 0 || get_instruction_kind(&instructions[i - 1])->terminator) {
            arrput(state->block_starts, i);
            arrput(state->block_targets, NO_INDEX);
        }
    bind_target(state, add_target(state, 0), 0);
    state->targets[0].has_phi_types = true;
}

static uint32_t choose_code(const struct body_coder *state, uint32_t block)
{
    if (block <= state->block)
        return TO_EARLIER_BLOCK + 2 * (state->block - block);
    if (block == state->block + 1)
        return TO_NEXT_BLOCK;
    return state->block_targets[block] == NO_INDEX
        ? TO_NEW_TARGET
        : TO_KNOWN_TARGET + 2 * get_target_rank(state, block);
}

/* Returns NO_INDEX for the next block, whose target index is not known yet. */
static uint32_t resolve_successor_code(struct body_coder *state, uint32_t code, uint32_t block)
{
    if (code == TO_NEXT_BLOCK)
        return NO_INDEX;
    uint32_t distance = (code - TO_KNOWN_TARGET) / 2;
    if (code != TO_NEW_TARGET && code % 2 == TO_EARLIER_BLOCK % 2)
        return distance <= state->block
            ? state->block_targets[state->block - distance]
            : reject(state->coder->error, "block.exists", "a successor is before the entry");
    uint32_t index =
        code == TO_NEW_TARGET ? add_target(state, block) : remove_target(state, distance);
    push_front(&state->recent_targets, index);
    return index;
}

static uint32_t code_successor_count(struct coder *coder, const struct instruction *terminator)
{
    switch (get_instruction_kind(terminator)->terminator) {
    case TERMINATOR_SUCCESSOR_PER_OPERAND: return terminator->operand_count;
    case TERMINATOR_SUCCESSOR_LIST:
        return code_count(coder, STREAM_BLOCK, terminator->successor_count);
    default: return get_fixed_successor_count(get_instruction_kind(terminator));
    }
}

static void code_successors(struct body_coder *state, struct instruction *terminator,
                            struct form *form)
{
    struct coder *coder = state->coder;
    uint32_t count = code_successor_count(coder, terminator);
    if (!count || !charge_operands(state, count))
        return;
    if (coder->is_reading) {
        terminator->first_successor = (uint32_t)arrlenu(state->body->successors);
        terminator->successor_count = count;
        memset(arraddnptr(state->body->successors, count), 0, count * sizeof(struct successor));
    }
    arrsetlen(state->successor_targets, count);
    for (uint32_t i = count; i-- > 0 && !has_failed(coder);) {
        struct successor *successor = &get_successors(state->body, terminator)[i];
        uint32_t code = coder->is_reading ? 0 : choose_code(state, successor->block);
        code = get_fixed_successor_count(get_instruction_kind(terminator))
            ? code_in_form(coder, &form->fields[FORM_SUCCESSOR + i], STREAM_BLOCK, TO_KNOWN_TARGET,
                           code)
            : code_uint32(coder, STREAM_BLOCK, code);
        state->successor_targets[i] = resolve_successor_code(state, code, successor->block);
        if (terminator->descriptor.flags & FLAG_WEIGHTED)
            successor->weight = (uint8_t)code_bounded(coder, STREAM_COUNTS, successor->weight,
                                                      MAX_WEIGHT, "a weight");
    }
}

static enum next_block_code choose_next_block_code(const struct body_coder *state, uint32_t next)
{
    if (next == state->body->block_count)
        return NEXT_IS_END;
    if (state->block_targets[next] == NO_INDEX)
        return NEXT_IS_NEW_TARGET;
    return get_target_rank(state, next) ? NEXT_IS_RANKED_TARGET : NEXT_IS_FRONT_TARGET;
}

/* Returns its target index, or NO_INDEX at the end of the function. */
static uint32_t code_next_block(struct body_coder *state, struct form *form)
{
    uint32_t next = state->block + 1, rank = 0;
    if (!state->coder->is_reading)
        form->fields[FORM_NEXT_BLOCK] = choose_next_block_code(state, next);
    enum next_block_code next_block_code = form->fields[FORM_NEXT_BLOCK];
    if (next_block_code == NEXT_IS_END)
        return NO_INDEX;
    if (next_block_code == NEXT_IS_RANKED_TARGET) {
        rank = state->coder->is_reading ? 1 : get_target_rank(state, next);
        rank = 1 + code_bounded(state->coder, STREAM_BLOCK, rank - 1, MAX_RANK, "a rank");
    }
    uint32_t index = next_block_code == NEXT_IS_NEW_TARGET ? add_target(state, next)
                                                           : remove_target(state, rank);
    bind_target(state, index, next);
    return index;
}

/* Once for each block, when they are first needed. Void ends the list. */
static void code_phi_types(struct body_coder *state, struct target *target)
{
    if (target->has_phi_types)
        return;
    target->has_phi_types = true;
    target->first_type = (uint32_t)arrlenu(state->phi_types);
    for (;; target->phi_count++) {
        struct type type = {0};
        if (!state->coder->is_reading) {
            struct instruction_descriptor descriptor =
                state->body->instructions[target->first_phi + target->phi_count].descriptor;
            type = descriptor.opcode == OP_phi ? descriptor.type : type;
        }
        type = code_type(state->coder, STREAM_PHI_TYPE, type);
        if (!encode_type(type) || !charge_instruction(state))
            return;
        arrput(state->phi_types, type);
    }
}

static void code_edge(struct body_coder *state, struct target *target)
{
    code_phi_types(state, target);
    uint32_t count = target->phi_count;
    /* A repeated edge takes no bytes, but a code generator may expand it. */
    if (!count || !charge_operands(state, count) || target->last_predecessor == state->block)
        return;
    target->last_predecessor = state->block;
    uint32_t position = target->edge_count++, previous_operands = target->last_phi_operands;
    arrput(state->phi_edges, ((struct phi_edge){(uint32_t)(target - state->targets), position}));
    target->last_phi_operands = (uint32_t)arrlenu(state->phi_operands);
    struct operand *arguments = arraddnptr(state->phi_operands, count);
    for (uint32_t i = count; i-- > 0;) {
        struct operand operand = {0};
        if (!state->coder->is_reading)
            operand = get_operands(state->body,
                                   &state->body->instructions[target->first_phi + i])[position];
        arguments[i] =
            code_phi_operand(state, operand, state->phi_types[target->first_type + i],
                             position ? &state->phi_operands[previous_operands + i] : nullptr);
    }
}

void code_terminator(struct body_coder *state, struct instruction *terminator, struct form *form)
{
    struct coder *coder = state->coder;
    code_successors(state, terminator, form);
    uint32_t next = code_next_block(state, form);
    for (uint32_t i = terminator->successor_count; i-- > 0 && !has_failed(coder);) {
        uint32_t index =
            state->successor_targets[i] == NO_INDEX ? next : state->successor_targets[i];
        if (index == NO_INDEX)
            reject(coder->error, "block.exists", "the last block falls through");
        else
            code_edge(state, &state->targets[index]);
        if (coder->is_reading) /* finish_blocks maps the target index to a block index. */
            get_successors(state->body, terminator)[i].block = index;
    }
}

uint32_t start_next_block(struct body_coder *state)
{
    struct target *target = &state->targets[state->block_targets[++state->block]];
    code_phi_types(state, target);
    if (state->coder->is_reading)
        target->first_phi = (uint32_t)arrlenu(state->body->instructions);
    for (uint32_t i = 0; i < target->phi_count; i++) {
        struct instruction_descriptor descriptor = {
            .opcode = OP_phi, .type = state->phi_types[target->first_type + i]};
        if (state->coder->is_reading)
            arrput(state->body->instructions, (struct instruction){.descriptor = descriptor});
        define_value(state, descriptor.type, true);
    }
    return target->phi_count;
}

/* Transposes `phi_operands`, which is grouped by edge, into the operand list of each phi. */
static void attach_phi_operands(struct body_coder *state)
{
    struct body *body = state->body;
    size_t operand_count = arrlenu(body->operands);
    for (uint32_t i = 0; i < get_target_count(state); i++) {
        const struct target *target = &state->targets[i];
        for (uint32_t j = 0; j < target->phi_count && target->block != NO_INDEX; j++) {
            struct instruction *phi = &body->instructions[target->first_phi + j];
            phi->first_operand = (uint32_t)operand_count;
            phi->operand_count = target->edge_count;
            operand_count += target->edge_count;
        }
    }
    arrsetlen(body->operands, operand_count);
    const struct operand *arguments = state->phi_operands;
    for (size_t i = 0; i < arrlenu(state->phi_edges); i++) {
        struct phi_edge edge = state->phi_edges[i];
        const struct target *target = &state->targets[edge.target];
        for (uint32_t j = 0; j < target->phi_count && target->block != NO_INDEX; j++)
            get_operands(body, &body->instructions[target->first_phi + j])[edge.predecessor_index] =
                arguments[j];
        arguments += target->phi_count;
    }
}

void finish_blocks(struct body_coder *state)
{
    if (!state->coder->is_reading || has_failed(state->coder))
        return;
    struct successor *successors = state->body->successors;
    for (size_t i = 0, count = arrlenu(successors); i < count; i++)
        successors[i].block = state->targets[successors[i].block].block;
    attach_phi_operands(state);
}

void free_blocks(struct body_coder *state)
{
    arrfree(state->targets);
    arrfree(state->block_targets);
    arrfree(state->block_starts);
    arrfree(state->successor_targets);
    arrfree(state->phi_types);
    arrfree(state->phi_edges);
    arrfree(state->phi_operands);
}
