/* A priority-based allocator. Coalesced intervals take registers in order of their density of
 * executed uses. One that finds none is split: first into regions, then within blocks. */
#include "support/base/containers.h"
#include "translate/builtin/regalloc/allocator.h"

static register_mask find_allocatable(const struct ir_function *function, unsigned limit)
{
    /* An instruction may need this many at once, with those that it clobbers. */
    enum { MIN_REGISTERS = 6 };
    const struct register_file *registers = &function->target->registers;
    register_mask allocatable = 0;
    for (const physical_register *reg = registers->allocation_order; *reg != NO_REGISTER; reg++)
        if (*reg != registers->frame_pointer || !function->has_dynamic_stack)
            allocatable |= get_register_bit(*reg);
    if (!limit)
        return allocatable;

    limit = limit < MIN_REGISTERS ? MIN_REGISTERS : limit;
    register_mask limited = 0;
    for (unsigned pass = 0; pass < 2; pass++)
        for (const physical_register *reg = registers->allocation_order; *reg != NO_REGISTER;
             reg++) {
            register_mask same_class = is_float_register(function->target, *reg)
                ? registers->float_registers
                : ~registers->float_registers;
            unsigned count = (unsigned)__builtin_popcountll(limited & same_class);
            if (pass ? count < limit : count < limit / 2 && registers->callee_saved >> *reg & 1)
                limited |= get_register_bit(*reg) & allocatable;
        }
    return limited;
}

static void set_work_limit(struct allocator *allocator)
{
    enum { WORK_PER_INSTRUCTION = 48, MIN_WORK = 500000 };
    allocator->remaining_work =
        MIN_WORK + (int64_t)WORK_PER_INSTRUCTION * allocator->instruction_count;
}

void allocate_registers(struct machine_function *function, unsigned register_limit)
{
    struct ir_function *ir = function->ir;
    uint32_t count = (uint32_t)arrlenu(function->instructions);
    struct allocator allocator = {.function = function,
                                  .ir = ir,
                                  .arena = &ir->arena,
                                  .registers = &ir->target->registers,
                                  .allocatable = find_allocatable(ir, register_limit),
                                  .instruction_count = count,
                                  .blocks = NEW_ARRAY(&ir->arena, block_id, count),
                                  .builder = create_set_builder(&ir->arena, 2 * count)};
    for (uint32_t i = 0; i < ir->reachable_count; i++) {
        const struct ir_block *block = &ir->blocks[ir->order[i]];
        for (uint32_t j = block->first_instruction; j < block->end_instruction; j++)
            allocator.blocks[j] = ir->order[i];
    }
    function->used_registers = 0;

    create_intervals(&allocator);
    collect_occurrences(&allocator, false);
    set_work_limit(&allocator);
    compute_liveness(&allocator);
    set_work_limit(&allocator);
    coalesce_intervals(&allocator);
    collect_occurrences(&allocator, true);
    create_occupancy(&allocator);
    set_work_limit(&allocator);
    assign_registers(&allocator);
    set_work_limit(&allocator);
    resolve_locations(&allocator);

    arrfree(allocator.pieces);
    arrfree(allocator.occupants);
    arrfree(allocator.evicted);
    arrfree(allocator.region_blocks);
    arrfree(allocator.region_nodes);
    arrfree(allocator.region_stack);
    arrfree(allocator.slots);
}
