/* A symbolic check of the allocation, which shares no analysis with the allocator. It runs the
 * moves and instructions on facts of the form "this location holds this value", and keeps at each
 * block's entry those that hold on all paths. */
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "translate/builtin/regalloc/regalloc.h"

struct binding {
    struct value_location location;
    node_id value;
};

struct checker {
    const struct machine_function *function;
    uint32_t function_index;
    struct binding *bindings; /* An stb_ds array, in no order. */
};

static node_id get_value(const struct checker *checker, node_id id)
{
    const struct ir_node *node = get_node(checker->function->ir, id);
    return node->opcode == IR_HOISTED ? node->operands[0] : id;
}

static bool has_binding(const struct binding *bindings, struct binding binding)
{
    if (binding.location.kind == LOCATION_CONSTANT)
        return binding.location.index == binding.value;
    for (size_t i = 0; i < arrlenu(bindings); i++)
        if (bindings[i].value == binding.value
            && is_same_location(bindings[i].location, binding.location))
            return true;
    return false;
}

static void overwrite_location(struct checker *checker, struct value_location location)
{
    for (size_t i = arrlenu(checker->bindings); i-- > 0;)
        if (is_same_location(checker->bindings[i].location, location))
            arrdelswap(checker->bindings, i);
}

static void forget_value(struct checker *checker, node_id value)
{
    for (size_t i = arrlenu(checker->bindings); i-- > 0;)
        if (checker->bindings[i].value == value)
            arrdelswap(checker->bindings, i);
}

static void run_move(struct checker *checker, struct machine_move move)
{
    overwrite_location(checker, move.destination);
    if (move.source.kind == LOCATION_CONSTANT)
        arrput(checker->bindings, ((struct binding){move.destination, move.source.index}));
    for (size_t i = arrlenu(checker->bindings); i-- > 0;) {
        struct binding binding = checker->bindings[i];
        if (is_same_location(binding.location, move.source))
            arrput(checker->bindings, ((struct binding){move.destination, binding.value}));
    }
}

/* Its moves have run, so each destination is now wherever its source is. */
static void run_copy(struct checker *checker, const struct machine_operand *operands,
                     uint32_t count)
{
    struct binding *added = nullptr;
    for (uint32_t i = 0; i < count; i += 2)
        for (size_t j = 0; j < arrlenu(checker->bindings); j++)
            if (checker->bindings[j].value == get_value(checker, operands[i + 1].value))
                arrput(added, ((struct binding){checker->bindings[j].location, operands[i].value}));
    for (uint32_t i = 0; i < count; i += 2)
        forget_value(checker, operands[i].value);
    for (size_t i = 0; i < arrlenu(added); i++)
        if (get_value(checker, added[i].value) == added[i].value)
            arrput(checker->bindings, added[i]);
    arrfree(added);
}

static bool is_operand_valid(const struct checker *checker,
                             const struct machine_instruction *instruction,
                             const struct machine_operand *operand)
{
    const struct machine_operand *operands = get_machine_operands(checker->function, instruction);
    if (operand->reg == NO_REGISTER && operand->constraint != IN_REGISTER_OR_MEMORY)
        return false;
    if (operand->role < ROLE_DEFINITION
        && !has_binding(checker->bindings,
                        (struct binding){get_operand_location(checker->function, operand),
                                         get_value(checker, operand->value)}))
        return false;
    if (operand->role == ROLE_USE || operand->constraint == IN_FIXED_REGISTER
        || operand->reg == NO_REGISTER)
        return true;
    for (const struct machine_operand *other = operands;
         other < operands + instruction->operand_count; other++) {
        bool is_written = other->role == ROLE_DEFINITION && other->constraint != IN_FIXED_REGISTER;
        if (other != operand && other->reg == operand->reg
            && (is_written || operand->role == ROLE_TEMPORARY))
            return false;
    }
    return !(instruction->clobbers >> operand->reg & 1);
}

static void run_instruction(struct checker *checker, uint32_t index)
{
    const struct machine_function *function = checker->function;
    const struct machine_instruction *instruction = &function->instructions[index];
    const struct machine_operand *operands = get_machine_operands(function, instruction);
    for (uint32_t i = function->first_moves[index]; i < function->first_moves[index + 1]; i++)
        run_move(checker, function->moves[i]);
    if (instruction->opcode == MACHINE_COPY) {
        run_copy(checker, operands, instruction->operand_count);
        return;
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!is_operand_valid(checker, instruction, &operands[i]))
            bug("function %u: operand %u (%%%u) of machine instruction %u is in a wrong location",
                checker->function_index, i, operands[i].value, index);

    for (size_t i = arrlenu(checker->bindings); instruction->clobbers && i-- > 0;) {
        struct value_location location = checker->bindings[i].location;
        if (location.kind == LOCATION_REGISTER && instruction->clobbers >> location.index & 1)
            arrdelswap(checker->bindings, i);
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (operands[i].role < ROLE_DEFINITION)
            continue;
        struct binding binding = {make_register_location(operands[i].reg), operands[i].value};
        overwrite_location(checker, binding.location);
        forget_value(checker, binding.value);
        arrput(checker->bindings, binding);
    }
}

struct block_entry {
    struct binding *bindings; /* An stb_ds array. */
    bool is_reached, has_changed;
};

static void merge_into(const struct checker *checker, struct block_entry *entry)
{
    for (size_t i = 0; !entry->is_reached && i < arrlenu(checker->bindings); i++)
        arrput(entry->bindings, checker->bindings[i]);
    for (size_t i = arrlenu(entry->bindings); entry->is_reached && i-- > 0;)
        if (!has_binding(checker->bindings, entry->bindings[i])) {
            arrdelswap(entry->bindings, i);
            entry->has_changed = true;
        }
    entry->has_changed |= !entry->is_reached;
    entry->is_reached = true;
}

void check_allocation(const struct machine_function *function, uint32_t function_index)
{
    const struct ir_function *ir = function->ir;
    /* Facts only ever disappear, so an operand that fails once fails in the end. */
    struct checker checker = {function, function_index, nullptr};
    struct block_entry *entries = allocate(arrlenu(ir->blocks), sizeof *entries);
    entries[0].has_changed = true;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = 0; i < ir->reachable_count; i++) {
            block_id block = ir->order[i];
            if (!entries[block].has_changed)
                continue;
            entries[block].has_changed = false;
            has_changed = true;
            CLEAR_ARRAY(checker.bindings);
            for (size_t j = 0; j < arrlenu(entries[block].bindings); j++)
                arrput(checker.bindings, entries[block].bindings[j]);
            for (uint32_t j = ir->blocks[block].first_instruction;
                 j < ir->blocks[block].end_instruction; j++)
                run_instruction(&checker, j);
            FOR_EACH_SUCCESSOR (edge, ir, block)
                merge_into(&checker, &entries[edge->block]);
        }
    }
    for (size_t i = 0; i < arrlenu(ir->blocks); i++)
        arrfree(entries[i].bindings);
    free(entries);
    arrfree(checker.bindings);
}
