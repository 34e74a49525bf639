#include "tests/backend/reducer/edit.h"

#include "abi/flow.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "tests/tools/forge.h"

constexpr uint32_t none = UINT32_MAX;

struct instruction_state {
    uint32_t block, value;
    bool is_live;
};

struct editor {
    const struct body *body;
    struct edit edit;
    struct flow flow;
    struct instruction_state *instructions;
    uint32_t *definitions; /* The instruction of each value; `none` for a parameter. */
    uint32_t *terminators; /* Of each block. */
    uint32_t *new_blocks;  /* The new index of each block; `none` if it is unreachable. */
    uint32_t *new_values;
    uint32_t replaced_value;
    struct operand replacement;
};

static void index_instructions(struct editor *editor, size_t parameter_count)
{
    arrsetcap(editor->terminators, editor->body->block_count);
    arrsetcap(editor->definitions, parameter_count + arrlenu(editor->body->instructions));
    if (!editor->terminators || !editor->definitions)
        bug("the function has no block");
    while (arrlenu(editor->definitions) < parameter_count)
        arrput(editor->definitions, none);
    for (uint32_t i = 0; i < arrlenu(editor->body->instructions); i++) {
        const struct instruction *instruction = &editor->body->instructions[i];
        struct instruction_state state = {(uint32_t)arrlenu(editor->terminators), none, false};
        if (get_result_type(instruction).scalar) {
            state.value = (uint32_t)arrlenu(editor->definitions);
            arrput(editor->definitions, i);
        }
        arrput(editor->instructions, state);
        if (get_instruction_kind(instruction)->terminator) {
            arrput(editor->terminators, i);
            arrput(editor->new_blocks, none);
        }
    }
}

static bool becomes_jump(const struct editor *editor, uint32_t index)
{
    return editor->edit.kind == EDIT_KEEP_SUCCESSOR && editor->edit.first == index;
}

static bool keeps_edge(const struct editor *editor, struct edge edge)
{
    uint32_t terminator = editor->terminators[edge.from];
    const struct successor *successors =
        get_successors(editor->body, &editor->body->instructions[terminator]);
    return editor->new_blocks[edge.from] != none
        && (!becomes_jump(editor, terminator) || successors[editor->edit.choice].block == edge.to);
}

static void mark_reachable(struct editor *editor, uint32_t block)
{
    const struct instruction *terminator = &editor->body->instructions[editor->terminators[block]];
    editor->new_blocks[block] = 0;
    for (uint32_t i = 0; i < terminator->successor_count; i++) {
        uint32_t target = get_successors(editor->body, terminator)[i].block;
        if (editor->new_blocks[target] == none && keeps_edge(editor, (struct edge){block, target}))
            mark_reachable(editor, target);
    }
}

/* Returns them in a new array, with the old value numbers. */
static struct operand *list_operands(const struct editor *editor, uint32_t index)
{
    const struct instruction *instruction = &editor->body->instructions[index];
    uint32_t first_edge = editor->flow.first_edge[editor->instructions[index].block];
    struct operand *operands = nullptr;
    for (uint32_t i = 0; i < instruction->operand_count && !becomes_jump(editor, index); i++) {
        struct operand operand = get_operands(editor->body, instruction)[i];
        if (operand.kind == OPERAND_VALUE && operand.index == editor->replaced_value)
            operand = editor->replacement;
        if (instruction->descriptor.opcode != OP_phi
            || keeps_edge(editor, editor->flow.edges[first_edge + i]))
            arrput(operands, operand);
    }
    return operands;
}

static void mark_live(struct editor *editor, uint32_t index)
{
    if (index == none || editor->instructions[index].is_live)
        return;
    editor->instructions[index].is_live = true;
    struct operand *operands = list_operands(editor, index);
    for (size_t i = 0; i < arrlenu(operands); i++)
        if (operands[i].kind == OPERAND_VALUE)
            mark_live(editor, editor->definitions[operands[i].index]);
    arrfree(operands);
}

static bool must_keep(const struct editor *editor, uint32_t index)
{
    const struct instruction *instruction = &editor->body->instructions[index];
    if (editor->new_blocks[editor->instructions[index].block] == none)
        return false;
    if (get_instruction_kind(instruction)->terminator)
        return true;
    bool has_effect =
        !get_result_type(instruction).scalar || instruction->descriptor.opcode > OP_atomic_load;
    return has_effect
        && (editor->edit.kind != EDIT_REMOVE_EFFECTS
            || index - editor->edit.first >= editor->edit.count);
}

static void copy_instruction(const struct editor *editor, uint32_t index, struct body *edited)
{
    const struct instruction *instruction = &editor->body->instructions[index];
    const struct successor *successors = get_successors(editor->body, instruction);
    struct instruction_descriptor descriptor =
        becomes_jump(editor, index) ? SHAPE(jump, .flags = 0) : instruction->descriptor;
    if (editor->edit.kind == EDIT_CLEAR_FLAGS && editor->edit.first == index)
        descriptor.flags = 0;
    struct operand *operands = list_operands(editor, index);
    for (size_t i = 0; i < arrlenu(operands); i++)
        if (operands[i].kind == OPERAND_VALUE)
            operands[i].index = editor->new_values[operands[i].index];
    add_instruction(edited, descriptor, instruction->immediate, operands, arrlenu(operands));
    arrfree(operands);
    for (uint32_t i = 0; i < instruction->successor_count; i++)
        if (!becomes_jump(editor, index) || i == editor->edit.choice) {
            add_successor(edited, editor->new_blocks[successors[i].block]);
            arrlast(edited->successors).weight = descriptor.flags ? successors[i].weight : 0;
        }
}

static void rebuild_body(struct editor *editor, struct body *edited)
{
    const struct body *body = editor->body;
    if (!editor->new_blocks)
        bug("the function has no block");
    mark_reachable(editor, 0);
    for (uint32_t i = 0, count = 0; i < body->block_count; i++)
        if (editor->new_blocks[i] != none)
            editor->new_blocks[i] = count++;
    for (uint32_t i = 0; i < arrlenu(body->instructions); i++)
        if (must_keep(editor, i))
            mark_live(editor, i);
    for (uint32_t i = 0, count = 0; i < arrlenu(editor->definitions); i++) {
        arrput(editor->new_values, count);
        count +=
            editor->definitions[i] == none || editor->instructions[editor->definitions[i]].is_live;
    }
    *edited = (struct body){};
    for (uint32_t i = 0; i < arrlenu(body->instructions); i++)
        if (editor->instructions[i].is_live)
            copy_instruction(editor, i, edited);
    for (size_t i = 0; i < arrlenu(body->labels); i++) {
        uint32_t block = editor->new_blocks[body->labels[i]];
        arrput(edited->labels, block == none ? 1 : block);
    }
}

static bool is_applicable(const struct module *module, const struct instruction *instruction,
                          struct edit edit)
{
    struct type type = get_result_type(instruction);
    bool is_removable = type.scalar && instruction->descriptor.opcode <= OP_atomic_load;
    switch (edit.kind) {
    case EDIT_KEEP_SUCCESSOR:
        return instruction->descriptor.opcode != OP_jump
            && edit.choice < instruction->successor_count;
    case EDIT_FORWARD_OPERAND:
        return is_removable && edit.choice < instruction->operand_count
            && is_same_type(type, get_operand_type(module, instruction, edit.choice));
    case EDIT_USE_CONSTANT: return is_removable && edit.choice < 2;
    case EDIT_CLEAR_FLAGS: return !edit.choice && instruction->descriptor.flags;
    default: return true;
    }
}

bool apply_edit(const struct module *module, const struct function *function, struct edit edit,
                struct body *edited)
{
    const struct body *body = &function->body;
    const struct instruction *instruction = &body->instructions[edit.first];
    if (!is_applicable(module, instruction, edit))
        return false;
    struct editor editor = {
        .body = body, .edit = edit, .flow = find_flow(body), .replaced_value = none};
    index_instructions(&editor, arrlenu(get_signature(module, function)->parameters));
    if (edit.kind == EDIT_FORWARD_OPERAND || edit.kind == EDIT_USE_CONSTANT) {
        editor.replaced_value = editor.instructions[edit.first].value;
        editor.replacement = edit.kind == EDIT_FORWARD_OPERAND
            ? get_operands(body, instruction)[edit.choice]
            : constant(sign_extend(edit.choice, get_result_type(instruction).scalar));
    }
    rebuild_body(&editor, edited);
    free_flow(&editor.flow);
    arrfree(editor.instructions);
    arrfree(editor.definitions);
    arrfree(editor.terminators);
    arrfree(editor.new_blocks);
    arrfree(editor.new_values);

    bool is_simpler = arrlenu(edited->instructions) < arrlenu(body->instructions)
        || edit.kind == EDIT_KEEP_SUCCESSOR || edit.kind == EDIT_CLEAR_FLAGS;
    if (!is_simpler)
        free_body(edited);
    return is_simpler;
}
