#include "translate/builtin/lower/lower.h"

#include "support/base/containers.h"
#include "translate/builtin/analysis/slot_sharing.h"
#include "translate/builtin/lower/lowering.h"

static node_id lower_address(struct ir_function *function, struct operand address)
{
    struct code_symbol symbol = {.kind = SYMBOL_FUNCTION, .index = address.index};
    if (address.kind == OPERAND_LABEL)
        symbol = (struct code_symbol){SYMBOL_LABEL, address.index, (uint32_t)address.addend};
    if (address.kind != OPERAND_VARIABLE)
        return make_symbol(function, symbol);
    symbol.kind = SYMBOL_VARIABLE;
    return build_immediate(function, IR_ADD, make_symbol(function, symbol), address.addend);
}

static void build_increment(struct lowering *state, struct deferred_increment increment)
{
    if (state->values[increment.value].form == FORM_DEFERRED)
        state->values[increment.value] = make_node_value(
            build_immediate(state->function, IR_ADD, increment.base, increment.addend));
}

void build_deferred_increments(struct lowering *state)
{
    for (size_t i = 0; i < arrlenu(state->increments); i++)
        build_increment(state, state->increments[i]);
    CLEAR_ARRAY(state->increments);
}

struct lowered_value get_value(struct lowering *state, struct operand operand, struct type type)
{
    if (operand.kind == OPERAND_VALUE) {
        if (state->values[operand.index].form == FORM_DEFERRED)
            build_increment(state, state->increments[state->values[operand.index].index]);
        return state->values[operand.index];
    }
    if (operand.kind != OPERAND_CONSTANT && operand.kind != OPERAND_UNDEFINED)
        return make_node_value(lower_address(state->function, operand));
    uint64_t bits = operand.kind == OPERAND_CONSTANT ? (uint64_t)operand.addend : 0;
    return make_node_value(
        make_constant(state->function, get_scalar_type(type.scalar),
                      (int64_t)(bits & get_low_mask(get_scalar_bits(type.scalar)))));
}

struct lowered_value get_operand_value(struct lowering *state, uint32_t index)
{
    struct operand operand = get_operands(state->body, state->instruction)[index];
    bool needs_type = operand.kind == OPERAND_CONSTANT || operand.kind == OPERAND_UNDEFINED;
    return get_value(state, operand,
                     needs_type ? get_operand_type(state->module, state->instruction, index)
                                : (struct type){});
}

node_id get_scalar_operand(struct lowering *state, uint32_t index)
{
    return get_operand_value(state, index).index;
}

static bool defer_increment(struct lowering *state, struct lowered_value *result)
{
    const struct instruction *instruction = state->instruction;
    const struct operand *operands = get_operands(state->body, instruction);
    if (operands[0].kind != OPERAND_VALUE || operands[1].kind != OPERAND_CONSTANT
        || instruction->descriptor.type.lanes || instruction->descriptor.type.scalar == SCALAR_I1)
        return false;
    node_id base = get_scalar_operand(state, 0);
    if (get_node(state->function, base)->opcode != IR_PHI)
        return false;
    int64_t scale = instruction->descriptor.opcode == OP_index ? instruction->immediate : 1;
    *result = (struct lowered_value){.form = FORM_DEFERRED,
                                     .index = (uint32_t)arrlenu(state->increments)};
    arrput(state->increments,
           ((struct deferred_increment){state->next_value, base, operands[1].addend * scale}));
    return true;
}

static struct lowered_value lower_instruction(struct lowering *state)
{
    const struct instruction *instruction = state->instruction;
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    enum opcode opcode = descriptor->opcode;
    struct lowered_value result;
    if ((opcode == OP_add || opcode == OP_index) && defer_increment(state, &result))
        return result;
    if (opcode == OP_call || opcode == OP_call_indirect)
        return lower_call(state);
    if (opcode == OP_syscall || opcode == OP_primitive)
        return make_node_value(lower_import(state));
    if (get_instruction_kind(instruction)->feature == FEATURE_ATOMICS)
        return make_node_value(lower_atomic_instruction(state));
    if (opcode >= OP_index)
        return lower_memory_instruction(state);
    if (descriptor->type.lanes || descriptor->second.lanes)
        return lower_vector_instruction(state);

    node_id operands[3] = {};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = get_scalar_operand(state, i);
    return make_node_value(lower_scalar_operation(state->function, descriptor, operands));
}

static void count_indirect_jump(struct lowering *state, const struct instruction *jump,
                                uint32_t block)
{
    for (uint32_t i = 0; i < jump->successor_count; i++) {
        struct source_block *target = &state->blocks[get_successors(state->body, jump)[i].block];
        target->indirect_count += target->last_indirect != block + 1;
        target->last_indirect = block + 1;
    }
}

static void find_source_blocks(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct body *body = state->body;
    state->blocks = NEW_ARRAY(&function->arena, struct source_block, body->block_count + 1);
    state->value_count = (uint32_t)arrlenu(get_signature(state->module, state->source)->parameters);
    state->blocks[0].first_value = state->value_count;
    for (uint32_t i = 0, block = 0; i < arrlenu(body->instructions); i++) {
        const struct instruction *instruction = &body->instructions[i];
        state->value_count += get_result_type(instruction).scalar != SCALAR_VOID;
        state->blocks[block].phi_count += instruction->descriptor.opcode == OP_phi;
        if (instruction->descriptor.opcode == OP_jump_indirect)
            count_indirect_jump(state, instruction, block);
        if (!get_instruction_kind(instruction)->terminator)
            continue;
        state->blocks[block].block = block ? create_block(function) : function->current_block;
        state->blocks[++block].first_instruction = i + 1;
        state->blocks[block].first_value = state->value_count;
    }
    for (size_t i = 0; i < arrlenu(body->labels); i++) {
        struct source_block *target = &state->blocks[body->labels[i]];
        if (!target->landing)
            target->landing = create_block(function);
        arrput(function->label_blocks, target->landing);
    }
}

static bool lower_block(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct source_block *block = &state->blocks[state->block];
    uint32_t index = block->first_instruction + block->phi_count;
    uint32_t terminator = block[1].first_instruction - 1;
    state->next_value = block->first_value + block->phi_count;
    function->current_location = index + 1;
    begin_source_block(state);
    for (; index < terminator && !state->has_tail_called; index++) {
        state->instruction = &state->body->instructions[index];
        function->current_location = index + 1;
        struct lowered_value result = lower_instruction(state);
        if (get_result_type(state->instruction).scalar)
            state->values[state->next_value++] = result;
        if (state->last_uses)
            release_operand_buffers(state);
        if (arrlenu(function->nodes) > MAX_NODES)
            return false;
    }
    state->instruction = &state->body->instructions[terminator];
    function->current_location = terminator + 1;
    if (!state->has_tail_called)
        lower_terminator(state);
    state->has_tail_called = false;
    return arrlenu(function->nodes) <= MAX_NODES;
}

bool lower_function(struct ir_function *function, const struct module *module, uint32_t index)
{
    const struct function *source = &module->functions[index];
    struct lowering state = {.function = function,
                             .module = module,
                             .source = source,
                             .body = &source->body,
                             .flow = find_flow(&source->body)};
    function->prefers_small_code = source->flags & (FUNCTION_SMALL | FUNCTION_COLD);
    find_source_blocks(&state);
    state.values = NEW_ARRAY(&function->arena, struct lowered_value, state.value_count);
    state.slot_objects = assign_slot_objects(function, module, source);
    if (module->features & FEATURE_VECTORS)
        find_last_uses(&state);
    lower_parameters(&state);

    bool fits = true;
    for (uint32_t block = 1; fits && block < state.body->block_count; block++) {
        declare_phis(&state, block);
        fits = arrlenu(function->nodes) <= MAX_NODES;
    }
    for (; fits && state.block < state.body->block_count; state.block++)
        fits = lower_block(&state);
    finish_unwind_exit(&state);

    free_flow(&state.flow);
    arrfree(state.parts);
    arrfree(state.edge_values);
    arrfree(state.increments);
    for (size_t i = 0; i < BUFFER_SIZE_CLASSES; i++)
        arrfree(state.free_buffers[i]);
    return fits;
}
