/* Stack slots for the intervals that leave their registers. Those that never overlap share one. */
#include <sys/param.h>

#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

enum { MAX_SLOTS_TRIED = 128 };

struct spill_slot {
    uint32_t object;
    struct position_set positions;
};

uint32_t add_spill_object(struct ir_function *function, enum ir_type type)
{
    uint32_t size = get_type_size(type);
    uint32_t object =
        add_frame_object(function, size, MIN(size, function->target->convention.stack_alignment));
    function->frame_objects[object].is_spill_slot = true;
    return object;
}

static uint32_t find_slot(struct allocator *allocator, const struct live_interval *interval)
{
    /* After a second return, values are needed again whose intervals have ended. */
    if (!is_tracked(interval) || allocator->ir->calls_returns_twice
        || allocator->remaining_work < 0)
        return add_spill_object(allocator->ir, interval->type);
    size_t count = arrlenu(allocator->slots), index = count - MIN(count, MAX_SLOTS_TRIED);
    for (; index < count; index++) {
        const struct spill_slot *slot = &allocator->slots[index];
        if (allocator->ir->frame_objects[slot->object].size == get_type_size(interval->type)
            && !sets_overlap(&slot->positions, &interval->positions))
            break;
    }
    if (index == count)
        arrput(allocator->slots,
               (struct spill_slot){.object = add_spill_object(allocator->ir, interval->type)});
    allocator->remaining_work -=
        unite_sets(allocator->arena, &allocator->slots[index].positions, &interval->positions);
    return allocator->slots[index].object;
}

struct value_location get_home(struct allocator *allocator, uint32_t index)
{
    struct live_interval *interval = &allocator->intervals[index];
    if (interval->constant)
        return (struct value_location){LOCATION_CONSTANT, interval->constant};
    if (!interval->slot)
        interval->slot = find_slot(allocator, interval);
    return (struct value_location){LOCATION_SLOT, interval->slot};
}
