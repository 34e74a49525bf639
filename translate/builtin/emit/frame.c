/* The offsets of the frame objects. */
#include "support/base/containers.h"
#include "translate/builtin/emit/emit.h"

/* It leaves room for the offsets that is_small_offset accepts. */
constexpr uint64_t MAX_ADDRESSABLE_FRAME = 0x7E000000;

/* Small objects come first, where short displacements reach them. */
static unsigned get_rank(const struct frame_object *object)
{
    enum { SMALL = 32, MEDIUM = 256 };
    if (object->is_spill_slot)
        return object->size > 4;
    return 2 + (object->size > SMALL) + (object->size > MEDIUM);
}

bool lay_out_frame(struct emitter *emitter)
{
    enum { RANK_COUNT = 5 };
    struct ir_function *function = emitter->ir;
    const struct builtin_target *target = emitter->target;
    struct frame_object *objects = function->frame_objects;
    struct frame *frame = &emitter->frame;
    frame->has_frame_pointer = function->has_dynamic_stack;
    frame->saves_return_address = function->has_calls || function->uses_return_address;
    frame->saved_registers = emitter->function->used_registers & target->registers.callee_saved;
    if (frame->has_frame_pointer)
        frame->saved_registers |= get_register_bit(target->registers.frame_pointer);

    uint32_t stack_alignment = target->convention.stack_alignment;
    uint64_t size = objects[FRAME_DYNAMIC].offset =
        (uint32_t)align_up(objects[FRAME_OUTGOING].size, stack_alignment);
    for (unsigned rank = 0; rank < RANK_COUNT; rank++)
        for (size_t i = RESERVED_FRAME_OBJECTS; i < arrlenu(objects); i++)
            if (get_rank(&objects[i]) == rank) {
                size = align_up(size, objects[i].alignment);
                objects[i].offset = (uint32_t)size;
                size += objects[i].size;
            }
    if (size > MAX_ADDRESSABLE_FRAME)
        return false;

    frame->local_size = (uint32_t)size;
    uint32_t save_size = target->hooks->get_save_area_size(emitter);
    bool needs_alignment = function->has_calls || frame->has_frame_pointer
        || arrlenu(objects) > RESERVED_FRAME_OBJECTS;
    frame->size = (uint32_t)align_up(size + save_size, needs_alignment ? stack_alignment : 1);
    frame->local_size = frame->size - save_size;
    objects[FRAME_INCOMING].offset = frame->size;
    objects[FRAME_RETURN_ADDRESS].offset = frame->size - target->word_size;
    return true;
}

struct frame_address get_frame_address(const struct emitter *emitter, uint32_t object,
                                       int32_t offset)
{
    const struct register_file *registers = &emitter->target->registers;
    bool uses_frame_pointer = emitter->frame.has_frame_pointer && object > FRAME_DYNAMIC;
    return (struct frame_address){uses_frame_pointer ? registers->frame_pointer
                                                     : registers->stack_pointer,
                                  (int32_t)emitter->ir->frame_objects[object].offset + offset};
}
