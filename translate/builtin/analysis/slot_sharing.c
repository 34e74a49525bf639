#include "translate/builtin/analysis/slot_sharing.h"

#include <sys/param.h>

#include "support/base/containers.h"
#include "translate/builtin/analysis/position_set.h"

enum { WORK_PER_INSTRUCTION = 64, MAX_GROUPS_TRIED = 256 };

/* A slot_begin or slot_end. Index 0 ends a list. */
struct lifetime_marker {
    uint32_t instruction, block, next;
};

struct stack_slot {
    uint32_t instruction, size, alignment;
    uint32_t first_marker, last_marker;
    struct position_set lifetime; /* Of instruction indices; empty if it is not known. */
};

struct block_state {
    uint32_t first_instruction;
    uint32_t visit, marked_visit; /* Equal to the present visit if it is queued, or has a marker. */
    uint32_t first_marked_instruction;
};

struct slot_analysis {
    struct ir_function *function;
    const struct body *body;
    struct stack_slot *slots;        /* An stb_ds array. */
    struct lifetime_marker *markers; /* Likewise. */
    struct block_state *blocks;
    uint32_t *pending, pending_count, visit;
    struct position_set_builder builder;
    int64_t remaining_work;
};

static void add_slot(struct slot_analysis *state, uint32_t index)
{
    const struct instruction *instruction = &state->body->instructions[index];
    uint32_t alignment = 1U << instruction->descriptor.alignment_log2;
    uint32_t stack_alignment = state->function->target->convention.stack_alignment;
    uint32_t padding = alignment > stack_alignment ? alignment - stack_alignment : 0;
    arrput(state->slots,
           ((struct stack_slot){.instruction = index,
                                .size = instruction->immediate + padding,
                                .alignment = MIN(alignment, stack_alignment)}));
}

/* Returns false if lifetimes cannot be trusted: a second return revives slots that have ended. */
static bool find_markers(struct slot_analysis *state, const uint32_t *slot_by_value)
{
    arrput(state->markers, (struct lifetime_marker){});
    state->blocks =
        NEW_ARRAY(&state->function->arena, struct block_state, state->body->block_count + 1);
    for (uint32_t i = 0, block = 0; i < arrlenu(state->body->instructions); i++) {
        const struct instruction *instruction = &state->body->instructions[i];
        enum opcode opcode = instruction->descriptor.opcode;
        if (opcode == OP_primitive
            && find_primitive(instruction->immediate)->behaviour == PRIMITIVE_RETURNS_TWICE)
            return false;
        if (get_instruction_kind(instruction)->terminator)
            state->blocks[++block].first_instruction = i + 1;
        if (opcode != OP_slot_begin && opcode != OP_slot_end)
            continue;
        struct stack_slot *slot =
            &state->slots[slot_by_value[get_operands(state->body, instruction)->index]];
        uint32_t marker = (uint32_t)arrlenu(state->markers);
        arrput(state->markers, ((struct lifetime_marker){i, block, 0}));
        *(slot->last_marker ? &state->markers[slot->last_marker].next : &slot->first_marker) =
            marker;
        slot->last_marker = marker;
    }
    return true;
}

/* The slot exists from `start` to `end` in `block`; UINT32_MAX is past the block's end. */
static void extend_lifetime(struct slot_analysis *state, uint32_t block, uint32_t start,
                            uint32_t end)
{
    uint32_t terminator = state->blocks[block + 1].first_instruction - 1;
    add_positions(&state->builder, start, MIN(end, terminator) + 1);
    state->remaining_work -= 1 + (MIN(end, terminator) - start) / CHUNK_BITS;
    const struct instruction *instruction = &state->body->instructions[terminator];
    for (uint32_t i = 0; end == UINT32_MAX && i < instruction->successor_count; i++) {
        uint32_t successor = get_successors(state->body, instruction)[i].block;
        state->remaining_work--;
        if (state->blocks[successor].visit != state->visit) {
            state->blocks[successor].visit = state->visit;
            state->pending[state->pending_count++] = successor;
        }
    }
}

static void find_lifetime(struct slot_analysis *state, struct stack_slot *slot)
{
    state->visit++;
    for (uint32_t i = slot->first_marker; i; i = state->markers[i].next) {
        struct lifetime_marker marker = state->markers[i], next = state->markers[marker.next];
        struct block_state *block = &state->blocks[marker.block];
        if (block->marked_visit != state->visit) {
            block->marked_visit = state->visit;
            block->first_marked_instruction = marker.instruction;
        }
        if (state->body->instructions[marker.instruction].descriptor.opcode == OP_slot_begin)
            extend_lifetime(state, marker.block, marker.instruction,
                            marker.next && next.block == marker.block ? next.instruction
                                                                      : UINT32_MAX);
    }
    while (state->pending_count) {
        uint32_t index = state->pending[--state->pending_count];
        const struct block_state *block = &state->blocks[index];
        extend_lifetime(state, index, block->first_instruction,
                        block->marked_visit == state->visit ? block->first_marked_instruction
                                                            : UINT32_MAX);
    }
    slot->lifetime = finish_set(&state->builder, nullptr);
}

static int compare_largest_first(const void *first, const void *second)
{
    const struct stack_slot *a = first, *b = second;
    if (a->size != b->size)
        return a->size < b->size ? 1 : -1;
    return (a->instruction > b->instruction) - (a->instruction < b->instruction);
}

/* Each group is its largest slot, whose lifetime grows to include the others'. */
static void group_slots(struct slot_analysis *state, uint32_t *objects)
{
    struct ir_function *function = state->function;
    size_t count = arrlenu(state->slots), group_count = 0;
    qsort(state->slots, count, sizeof *state->slots, compare_largest_first);
    struct stack_slot **groups = NEW_ARRAY(&function->arena, struct stack_slot *, count);
    for (struct stack_slot *slot = state->slots; slot < state->slots + count; slot++) {
        size_t index = 0,
               tried_count = slot->lifetime.count ? MIN(group_count, MAX_GROUPS_TRIED) : 0;
        while (index < tried_count && sets_overlap(&groups[index]->lifetime, &slot->lifetime))
            index++;
        if (index == tried_count) {
            objects[slot->instruction] = add_frame_object(function, slot->size, slot->alignment);
            if (slot->lifetime.count)
                groups[group_count++] = slot;
            continue;
        }
        unite_sets(&function->arena, &groups[index]->lifetime, &slot->lifetime);
        objects[slot->instruction] = objects[groups[index]->instruction];
        struct frame_object *object = &function->frame_objects[objects[slot->instruction]];
        object->alignment = MAX(object->alignment, slot->alignment);
    }
}

uint32_t *assign_slot_objects(struct ir_function *function, const struct module *module,
                              const struct function *source)
{
    const struct body *body = &source->body;
    struct arena *arena = &function->arena;
    uint32_t entry_size = 0, instruction_count = (uint32_t)arrlenu(body->instructions);
    while (!get_instruction_kind(&body->instructions[entry_size])->terminator)
        entry_size++;
    uint32_t value = (uint32_t)arrlenu(get_signature(module, source)->parameters);
    uint32_t *slot_by_value = NEW_ARRAY(arena, uint32_t, value + entry_size);
    struct slot_analysis state = {.function = function, .body = body};
    for (uint32_t i = 0; i < entry_size; i++) {
        if (body->instructions[i].descriptor.opcode == OP_slot) {
            slot_by_value[value] = (uint32_t)arrlenu(state.slots);
            add_slot(&state, i);
        }
        value += get_result_type(&body->instructions[i]).scalar != SCALAR_VOID;
    }
    if (!state.slots)
        return nullptr;

    if (arrlenu(state.slots) > 1 && find_markers(&state, slot_by_value)) {
        state.pending = NEW_ARRAY(arena, uint32_t, body->block_count);
        state.builder = create_set_builder(arena, instruction_count);
        state.remaining_work = (int64_t)WORK_PER_INSTRUCTION * instruction_count;
        for (size_t i = 0; i < arrlenu(state.slots) && state.remaining_work > 0; i++)
            find_lifetime(&state, &state.slots[i]);
    }
    uint32_t *objects = NEW_ARRAY(arena, uint32_t, entry_size);
    group_slots(&state, objects);
    arrfree(state.slots);
    arrfree(state.markers);
    return objects;
}
