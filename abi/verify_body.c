/* The rules that involve several instructions: control flow, SSA form and placement. */
#include "abi/flow.h"
#include "abi/limits.h"
#include "abi/verify.h"
#include "support/base/containers.h"

struct definition {
    struct type type;
    bool is_slot;
    uint32_t block;
};

struct verifier {
    const struct module *module;
    const struct function *function;
    const struct body *body;
    struct validation_error *error;
    struct flow flow;
    struct dominator_node *dominator_tree;
    struct definition *values;
    bool *is_label;

    /* The current position. */
    const struct instruction *instruction;
    uint32_t block, value_count;
    uint64_t frame_size;
};

static bool verify_block_references(const struct body *body, struct validation_error *error)
{
    if (!body->block_count)
        return reject(error, "block.exists", "a function needs a block");
    size_t successor_count = arrlenu(body->successors);
    for (size_t i = 0; i < successor_count + arrlenu(body->labels); i++) {
        uint32_t block =
            i < successor_count ? body->successors[i].block : body->labels[i - successor_count];
        if (block == 0 || block >= body->block_count)
            return reject(error, "block.exists", "block %u is the entry or does not exist", block);
    }
    return true;
}

static void find_definitions(struct verifier *verifier)
{
    const struct type *parameters = get_signature(verifier->module, verifier->function)->parameters;
    arrsetcap(verifier->values, arrlenu(parameters) + arrlenu(verifier->body->instructions));
    for (size_t i = 0; i < arrlenu(parameters); i++)
        arrput(verifier->values, ((struct definition){.type = parameters[i]}));
    verifier->value_count = (uint32_t)arrlenu(parameters);
    uint32_t block = 0;
    for (size_t i = 0; i < arrlenu(verifier->body->instructions); i++) {
        const struct instruction *instruction = &verifier->body->instructions[i];
        struct definition value = {get_result_type(instruction),
                                   instruction->descriptor.opcode == OP_slot, block};
        if (value.type.scalar)
            arrput(verifier->values, value);
        block += get_instruction_kind(instruction)->terminator != TERMINATOR_NONE;
    }
}

static bool verify_value(const struct verifier *verifier, uint32_t position, uint32_t value)
{
    bool is_phi = verifier->instruction->descriptor.opcode == OP_phi;
    const struct flow *flow = &verifier->flow;
    uint32_t use_block =
        is_phi ? flow->edges[flow->first_edge[verifier->block] + position].from : verifier->block;
    if (is_phi ? value >= arrlenu(verifier->values) || verifier->values[value].block > use_block
               : value >= verifier->value_count)
        return reject(verifier->error, "value.defined", "value %u is not defined here", value);
    uint32_t definition_block = verifier->values[value].block;
    if (!dominates(verifier->dominator_tree, definition_block, use_block))
        return reject(verifier->error, "value.dominates",
                      "the definition of value %u does not dominate this use", value);
    return is_same_type(verifier->values[value].type,
                        get_operand_type(verifier->module, verifier->instruction, position))
        || reject(verifier->error, "operand.type", "value %u has the wrong type", value);
}

static bool verify_phi(const struct verifier *verifier)
{
    const struct instruction *phi = verifier->instruction;
    const uint32_t *first_edge = &verifier->flow.first_edge[verifier->block];
    if (phi->operand_count != first_edge[1] - first_edge[0])
        return reject(verifier->error, "phi.operands", "it needs one operand per predecessor");
    return phi[-1].descriptor.opcode == OP_phi || get_instruction_kind(&phi[-1])->terminator
        || reject(verifier->error, "phi.first", "it follows an instruction that is not a phi");
}

static bool verify_slot(struct verifier *verifier)
{
    const struct instruction *slot = verifier->instruction;
    verifier->frame_size += slot->immediate + (UINT64_C(1) << slot->descriptor.alignment_log2);
    if (verifier->frame_size > MAX_FRAME_SIZE)
        return reject(verifier->error, "slot.total", "the slots exceed %d bytes in total",
                      MAX_FRAME_SIZE);
    return verifier->block == 0
        || reject(verifier->error, "slot.entry", "it is outside the entry block");
}

static bool is_operand_slot(const struct verifier *verifier)
{
    struct operand operand = *get_operands(verifier->body, verifier->instruction);
    return operand.kind == OPERAND_VALUE && operand.index < verifier->value_count
        && verifier->values[operand.index].is_slot;
}

static bool is_valid_tail_call(const struct verifier *verifier)
{
    const struct instruction *call = verifier->instruction, *next = call + 1;
    if (get_called_signature(verifier->module, call)
            != get_signature(verifier->module, verifier->function)
        || next->descriptor.opcode != OP_return)
        return false;
    const struct operand *result = get_operands(verifier->body, next);
    return !result || (result->kind == OPERAND_VALUE && result->index == verifier->value_count);
}

static bool verify_tail_call(const struct verifier *verifier)
{
    if (!is_valid_tail_call(verifier))
        return reject(
            verifier->error, "call.tail",
            "it must have its caller's signature, and its result must be returned immediately");
    /* Some CPUs return a vector through the frame that the call replaces. */
    return !verifier->instruction->descriptor.type.lanes
        || reject(verifier->error, "call.vector", "a guaranteed tail call cannot return a vector");
}

static bool follows_call(const struct verifier *verifier)
{
    return verifier->instruction != verifier->body->instructions
        && get_called_signature(verifier->module, verifier->instruction - 1);
}

static bool reaches_only_labels(const struct verifier *verifier)
{
    for (uint32_t i = 0; i < verifier->instruction->successor_count; i++)
        if (!verifier->is_label[get_successors(verifier->body, verifier->instruction)[i].block])
            return false;
    return true;
}

static bool verify_placement(struct verifier *verifier)
{
    struct validation_error *error = verifier->error;
    switch (verifier->instruction->descriptor.opcode) {
    case OP_phi: return verify_phi(verifier);
    case OP_slot: return verify_slot(verifier);
    case OP_slot_begin:
    case OP_slot_end:
        return is_operand_slot(verifier)
            || reject(error, "slot.named", "its operand is not a slot");
    case OP_on_unwind:
        return follows_call(verifier) || reject(error, "unwind.call", "it does not follow a call");
    case OP_jump_indirect:
        return reaches_only_labels(verifier)
            || reject(error, "jump.labels", "a successor has no label");
    default:
        return !(verifier->instruction->descriptor.flags & FLAG_MUST_TAIL)
            || verify_tail_call(verifier);
    }
}

static bool verify_in_context(struct verifier *verifier)
{
    const struct instruction *instruction = verifier->instruction;
    if (!verifier->dominator_tree[verifier->block].size)
        return reject(verifier->error, "block.reachable", "block %u is unreachable",
                      verifier->block);
    if (!verify_instruction(verifier->module, verifier->function, instruction, verifier->error)
        || !verify_placement(verifier))
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        struct operand operand = get_operands(verifier->body, instruction)[i];
        if (operand.kind == OPERAND_VALUE && !verify_value(verifier, i, operand.index))
            return false;
    }
    return true;
}

static bool verify_instructions(struct verifier *verifier)
{
    for (size_t i = 0; i < arrlenu(verifier->body->instructions); i++) {
        const struct instruction *instruction = &verifier->body->instructions[i];
        verifier->instruction = instruction;
        if (!verify_in_context(verifier))
            return prefix_error_location(verifier->error, "instruction %zu (%s)", i,
                                         get_instruction_kind(instruction)->name);
        verifier->value_count += get_result_type(instruction).scalar != SCALAR_VOID;
        verifier->block += get_instruction_kind(instruction)->terminator != TERMINATOR_NONE;
    }
    return true;
}

bool verify_body(const struct module *module, uint32_t function, struct validation_error *error)
{
    const struct body *body = &module->functions[function].body;
    if (!verify_block_references(body, error))
        return prefix_error_location(error, "function %u", function);

    struct verifier verifier = {
        .module = module,
        .function = &module->functions[function],
        .body = body,
        .error = error,
        .flow = find_flow(body),
        .is_label = allocate(body->block_count, sizeof(bool)),
    };
    verifier.dominator_tree = find_dominators(body->block_count, verifier.flow.edges,
                                              verifier.flow.first_edge[body->block_count]);
    for (size_t i = 0; i < arrlenu(body->labels); i++)
        verifier.is_label[body->labels[i]] = true;
    find_definitions(&verifier);
    bool is_valid =
        verify_instructions(&verifier) || prefix_error_location(error, "function %u", function);

    free_flow(&verifier.flow);
    free(verifier.dominator_tree);
    free(verifier.is_label);
    arrfree(verifier.values);
    return is_valid;
}

bool verify_module(const struct module *module, struct validation_error *error)
{
    bool is_valid = verify_declarations(module, error);
    for (uint32_t i = 0; is_valid && i < arrlenu(module->functions); i++)
        is_valid = verify_body(module, i, error);
    return is_valid;
}
