#include "translate/builtin/emit/emit.h"

#include "support/base/containers.h"

uint32_t add_jump_table(struct emitter *emitter)
{
    uint32_t start = UINT32_MAX;
    FOR_EACH_SUCCESSOR (edge, emitter->ir, emitter->block) {
        uint32_t offset = add_pool_label(emitter->buffer, emitter->destinations[edge->block]);
        start = offset < start ? offset : start;
    }
    return start;
}

static void emit_move(struct emitter *emitter, struct machine_move move)
{
    const struct emitter_hooks *hooks = emitter->target->hooks;
    physical_register destination = (physical_register)move.destination.index;
    physical_register source = (physical_register)move.source.index;
    if (move.destination.kind == LOCATION_SLOT)
        hooks->emit_spill(emitter, move.type, move.destination.index, source);
    else if (move.source.kind == LOCATION_SLOT)
        hooks->emit_reload(emitter, move.type, destination, move.source.index);
    else if (move.source.kind == LOCATION_CONSTANT)
        hooks->emit_constant(emitter, destination, move.source.index);
    else
        hooks->emit_copy(emitter, move.type, destination, source);
}

/* The address map is exact for instructions that can fault or call. The others share a location
 * from their block, which keeps the map short. */
static void record_location(struct emitter *emitter, const struct machine_instruction *instruction)
{
    struct machine_code *output = emitter->buffer->output;
    bool is_significant = instruction->address.is_present || instruction->clobbers
        || instruction->opcode == MACHINE_LABEL || instruction->opcode == MACHINE_TAIL_CALL
        || instruction->opcode == MACHINE_TRAP || instruction->opcode == MACHINE_JUMP_INDIRECT;
    if (!is_significant || instruction->opcode == MACHINE_ENTRY
        || instruction->opcode == MACHINE_RETURN)
        return;
    struct code_location location = {get_raw_offset(emitter->buffer), instruction->location};
    if (arrlenu(output->locations) && arrlast(output->locations).offset == location.offset)
        (void)arrpop(output->locations);
    if (!arrlenu(output->locations)
        || arrlast(output->locations).instruction != location.instruction)
        arrput(output->locations, location);
}

/* A copy of an interpreter's dispatch at each handler is shorter and better predicted than a jump
 * to it; so is a return from a function without a frame. */
static bool should_duplicate(const struct emitter *emitter, block_id index)
{
    enum { MAX_DISPATCH_SIZE = 12, MAX_RETURN_SIZE = 3 };
    const struct ir_block *block = &emitter->ir->blocks[index];
    const uint32_t *first_moves = emitter->function->first_moves;
    uint32_t size = block->end_instruction - block->first_instruction
        + first_moves[block->end_instruction] - first_moves[block->first_instruction];
    enum ir_opcode terminator = get_terminator(emitter->ir, index)->opcode;
    if (terminator == IR_JUMP_INDIRECT)
        return size <= MAX_DISPATCH_SIZE && !emitter->ir->prefers_small_code;
    return terminator == IR_RETURN && size <= MAX_RETURN_SIZE && !emitter->frame.local_size
        && !emitter->frame.saved_registers;
}

static void emit_block(struct emitter *emitter, block_id index, block_id next);

static void continue_at(struct emitter *emitter, block_id destination, block_id next)
{
    if (destination == next)
        return;
    if (should_duplicate(emitter, destination))
        emit_block(emitter, destination, next);
    else
        emitter->target->hooks->emit_jump(emitter, destination);
}

static void emit_branch(struct emitter *emitter, block_id next)
{
    const struct ir_successor *edges =
        emitter->ir->successors + emitter->ir->blocks[emitter->block].first_successor;
    block_id destinations[] = {emitter->destinations[edges[0].block],
                               emitter->destinations[edges[1].block]};
    bool is_inverted =
        destinations[0] == next || (destinations[1] != next && edges[1].weight > edges[0].weight);
    emitter->target->hooks->emit_branch(emitter, emitter->instruction, is_inverted,
                                        destinations[is_inverted]);
    continue_at(emitter, destinations[!is_inverted], next);
}

static void emit_block(struct emitter *emitter, block_id index, block_id next)
{
    const struct machine_function *function = emitter->function;
    const struct emitter_hooks *hooks = emitter->target->hooks;
    const struct ir_block *block = &emitter->ir->blocks[index];
    emitter->block = index;
    for (uint32_t i = block->first_instruction; i < block->end_instruction; i++) {
        const struct machine_instruction *instruction = &function->instructions[i];
        const struct machine_operand *operands = get_machine_operands(function, instruction);
        emitter->instruction = instruction;
        for (uint32_t j = function->first_moves[i]; j < function->first_moves[i + 1]; j++)
            emit_move(emitter, function->moves[j]);
        record_location(emitter, instruction);
        switch (instruction->opcode) {
        case MACHINE_LABEL:
        case MACHINE_COPY:
        case MACHINE_ENTRY: break;
        case MACHINE_GET_STACK:
            hooks->emit_constant(emitter, operands->reg, instruction->symbol);
            break;
        case MACHINE_SET_STACK:
            hooks->emit_copy(emitter, IR_I32, emitter->target->registers.stack_pointer,
                             operands->reg);
            break;
        case MACHINE_JUMP:
            continue_at(emitter, emitter->destinations[get_successor(emitter->ir, index, 0)], next);
            break;
        case MACHINE_BRANCH: emit_branch(emitter, next); break;
        default: hooks->emit_instruction(emitter, instruction);
        }
    }
}

/* The top of a hot loop: the padding runs once for many executions of the block. */
static bool should_align(const struct emitter *emitter, block_id previous, block_id index)
{
    enum { MIN_RATIO = 6 };
    const struct ir_function *function = emitter->ir;
    const struct ir_block *block = &function->blocks[index];
    return emitter->target->loop_alignment_log2 && !function->prefers_small_code
        && block->loop != function->blocks[previous].loop
        && function->loops[block->loop].depth
        >= function->loops[function->blocks[previous].loop].depth
        && block->frequency >= MIN_RATIO * ENTRY_FREQUENCY
        && block->frequency / (MIN_RATIO / 2) > function->blocks[previous].frequency;
}

bool emit_function(struct machine_function *function, struct code_buffer *buffer,
                   struct machine_code *output)
{
    struct ir_function *ir = function->ir;
    const struct builtin_target *target = ir->target;
    struct emitter emitter = {.function = function,
                              .ir = ir,
                              .target = target,
                              .buffer = buffer,
                              .instruction = function->instructions};
    if (!lay_out_frame(&emitter))
        return false;
    buffer->target = target;
    reset_code_buffer(buffer, output, (uint32_t)arrlenu(ir->blocks));
    const block_id *order = order_code_blocks(&emitter);
    target->hooks->emit_prologue(&emitter);
    for (const block_id *block = order; *block != NO_BLOCK; block++) {
        if (block > order && should_align(&emitter, block[-1], *block))
            append_alignment(buffer, target->loop_alignment_log2);
        bind_label(buffer, *block);
        emitter.previous.raw_offset = UINT32_MAX;
        emit_block(&emitter, *block, block[1]);
    }
    /* A label that no jump reaches gets the entry block's address. */
    for (size_t i = 0; i < arrlenu(ir->label_blocks); i++)
        arrput(output->label_offsets, buffer->labels[emitter.destinations[ir->label_blocks[i]]]);
    output->alignment_log2 = ir->prefers_small_code ? target->instruction_alignment_log2
                                                    : target->function_alignment_log2;
    finish_code(buffer);
    return true;
}
