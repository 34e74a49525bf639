/* The instructions on memory and the stack, from `index` to `fence`. */
#include "support/base/containers.h"
#include "tests/backend/interpreter/machine.h"

enum { MAX_STACK_OBJECT_SIZE = 1 << 22 };

static bool is_in_bounds(const struct machine *machine, struct lane pointer, int64_t offset)
{
    uint32_t address = (uint32_t)pointer.bits;
    const struct object *object =
        &machine->objects[pointer.object ? pointer.object : find_object(machine, address)];
    int64_t start = (int64_t)address - object->address;
    return !offset
        || (!pointer.is_stray && object->size && start >= 0 && start <= object->size
            && start + offset >= 0 && start + offset <= object->size);
}

/* No wrap is certain only inside an object, since objects may lie anywhere. */
static struct lane advance_pointer(struct machine *machine, struct lane pointer, struct lane index,
                                   uint32_t scale)
{
    if (pointer.is_poison || index.is_poison)
        return poison_lane;
    if (pointer.undefined || index.undefined)
        return breaks_promise(machine, ADDRESS_FLAGS) ? poison_lane
                                                      : make_lane(0, UINT64_MAX, SCALAR_PTR);
    int64_t offset = sign_extend(index.bits, SCALAR_I32) * scale;
    enum instruction_flag broken = !is_in_bounds(machine, pointer, offset) ? ADDRESS_FLAGS
        : offset < 0                                                       ? FLAG_NO_UNSIGNED_WRAP
                                                                           : 0;
    if (breaks_promise(machine, broken))
        return poison_lane;
    pointer.is_stray |= !pointer.object && broken & FLAG_IN_BOUNDS;
    /* What is computed from a null pointer belongs to no object that it could access. */
    enum function_flag flags = machine->module->functions[machine->frame->function].flags;
    if (!pointer.bits && !pointer.object && !(flags & FUNCTION_REACHES_NULL))
        pointer.object = get_address_lane(machine, (struct operand){OPERAND_FUNCTION, 0, 0}).object;
    pointer.bits = (uint32_t)(pointer.bits + (uint64_t)offset);
    return pointer;
}

static enum access_kind get_write_kind(const struct instruction *instruction)
{
    return instruction->descriptor.flags & FLAG_VOLATILE ? ACCESS_VOLATILE_WRITE : ACCESS_WRITE;
}

static void execute_load_or_store(struct machine *machine, const struct instruction *instruction)
{
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    struct type type = descriptor->type;
    bool is_store = instruction->operand_count == 2;
    uint32_t lane_size = get_scalar_bits(type.scalar) / 8;
    uint32_t alignment = get_instruction_kind(instruction)->is_aligned
        ? 1U << descriptor->alignment_log2
        : lane_size;
    struct lane pointer = advance_pointer(machine, read_operand(machine, 0, 0),
                                          (struct lane){.bits = instruction->immediate}, 1);
    struct cell *cells = access_memory(machine, pointer, lane_size * count_lanes(type), alignment,
                                       is_store ? get_write_kind(instruction) : ACCESS_READ);
    for (uint32_t i = 0; i < count_lanes(type); i++, cells += lane_size) {
        if (is_store) {
            struct lane stored = read_operand(machine, 1, i);
            expose_pointer(machine, stored);
            store_lane(cells, stored, type.scalar);
        } else {
            get_result_lanes(machine)[i] = load_lane(cells, type.scalar);
        }
    }
}

static void execute_block_operation(struct machine *machine, const struct instruction *instruction)
{
    uint32_t size = (uint32_t)require_defined(machine, read_operand(machine, 2, 0), "the size");
    uint32_t alignment = 1U << instruction->descriptor.alignment_log2;
    if (!size)
        return;
    struct lane destination = read_operand(machine, 0, 0), source = read_operand(machine, 1, 0);
    struct cell *cells =
        access_memory(machine, destination, size, alignment, get_write_kind(instruction));
    machine->step += size / 16;
    if (instruction->descriptor.opcode == OP_fill) {
        for (uint32_t i = 0; i < size; i++)
            store_lane(cells + i, source, SCALAR_I8);
        return;
    }
    memmove(cells, access_memory(machine, source, size, alignment, ACCESS_READ),
            size * sizeof *cells);
    uint64_t distance = (uint64_t)llabs((int64_t)(destination.bits - source.bits));
    if (instruction->descriptor.opcode == OP_copy && distance && distance < size)
        stop_run(machine, RUN_UNDEFINED, "the areas of %u bytes overlap", size);
}

static uint64_t compute_update(enum update update, uint64_t old, uint64_t operand,
                               enum scalar scalar)
{
    bool is_signed_less = sign_extend(old, scalar) < sign_extend(operand, scalar);
    switch (update) {
    case UPDATE_ADD: return old + operand;
    case UPDATE_SUB: return old - operand;
    case UPDATE_AND: return old & operand;
    case UPDATE_NAND: return ~(old & operand);
    case UPDATE_OR: return old | operand;
    case UPDATE_XOR: return old ^ operand;
    case UPDATE_SMAX: return is_signed_less ? operand : old;
    case UPDATE_SMIN: return is_signed_less ? old : operand;
    case UPDATE_UMAX: return old < operand ? operand : old;
    case UPDATE_UMIN: return old < operand ? old : operand;
    default: return operand;
    }
}

static void execute_atomic_update(struct machine *machine, const struct instruction *instruction)
{
    enum scalar scalar = instruction->descriptor.type.scalar;
    uint32_t size = get_scalar_bits(scalar) / 8;
    struct cell *cells = access_memory(machine, read_operand(machine, 0, 0), size, size,
                                       get_write_kind(instruction));
    struct lane old = *get_result_lanes(machine) = load_lane(cells, scalar);
    struct lane operand = read_operand(machine, 1, 0), updated = old;
    if (instruction->descriptor.opcode == OP_compare_swap) {
        if (require_defined(machine, old, "the old value")
            == require_defined(machine, operand, "the expected value"))
            updated = read_operand(machine, 2, 0);
        expose_pointer(machine, updated);
    } else if (instruction->immediate == UPDATE_SWAP) {
        updated = operand;
    } else {
        updated = make_lane(compute_update(instruction->immediate, old.bits, operand.bits, scalar),
                            old.undefined | operand.undefined ? UINT64_MAX : 0, scalar);
        updated.is_poison = old.is_poison || operand.is_poison;
    }
    store_lane(cells, updated, scalar);
}

static uint32_t allocate_stack(struct machine *machine, uint64_t size)
{
    unsigned alignment_log2 = get_current_instruction(machine)->descriptor.alignment_log2;
    if (size + (UINT64_C(1) << alignment_log2) > MAX_STACK_OBJECT_SIZE)
        stop_run(machine, RUN_UNSUPPORTED, "%llu bytes with alignment 2^%u may overflow the stack",
                 (unsigned long long)size, alignment_log2);
    struct lane pointer = create_object(machine, OBJECT_STACK, (uint32_t)size, alignment_log2);
    *get_result_lanes(machine) = pointer;
    arrput(machine->frame->stack_objects, pointer.object);
    return pointer.object;
}

void release_dynamic_objects(struct machine *machine, size_t remaining_count)
{
    while (arrlenu(machine->frame->dynamic_objects) > remaining_count)
        destroy_object(machine, arrpop(machine->frame->dynamic_objects));
}

static void restore_stack(struct machine *machine)
{
    struct frame *frame = machine->frame;
    uint64_t address = require_defined(machine, read_operand(machine, 0, 0), "the position");
    for (size_t i = arrlenu(frame->dynamic_objects); i-- > 0;) {
        const struct object *object = &machine->objects[frame->dynamic_objects[i]];
        if (object->is_stack_position && object->address == address) {
            release_dynamic_objects(machine, i + 1);
            return;
        }
    }
    stop_run(machine, RUN_UNDEFINED, "the position was not saved by this call, or was released");
}

void execute_memory_instruction(struct machine *machine)
{
    const struct instruction *instruction = get_current_instruction(machine);
    struct frame *frame = machine->frame;
    enum opcode opcode = instruction->descriptor.opcode;
    uint32_t object;
    switch (opcode) {
    case OP_index:
        *get_result_lanes(machine) =
            advance_pointer(machine, read_operand(machine, 0, 0), read_operand(machine, 1, 0),
                            instruction->immediate);
        break;
    case OP_load:
    case OP_store:
    case OP_atomic_load:
    case OP_atomic_store: execute_load_or_store(machine, instruction); break;
    case OP_copy:
    case OP_move:
    case OP_fill: execute_block_operation(machine, instruction); break;
    case OP_atomic_update:
    case OP_compare_swap: execute_atomic_update(machine, instruction); break;
    case OP_slot:
        object = allocate_stack(machine, instruction->immediate);
        machine->objects[object].exists =
            !frame->layout->is_scoped_slot[frame->layout->result_values[frame->instruction]];
        break;
    case OP_slot_begin:
    case OP_slot_end:
        object = read_operand(machine, 0, 0).object;
        destroy_object(machine, object);
        machine->objects[object].exists = opcode == OP_slot_begin;
        break;
    case OP_grow_stack:
        object = allocate_stack(machine,
                                require_defined(machine, read_operand(machine, 0, 0), "the size"));
        arrput(frame->dynamic_objects, object);
        break;
    case OP_save_stack:
        object = allocate_stack(machine, 0);
        machine->objects[object].is_stack_position = true;
        arrput(frame->dynamic_objects, object);
        break;
    case OP_restore_stack: restore_stack(machine); break;
    case OP_frame_address:
    case OP_return_address:
        struct lane *reported = &frame->reported_addresses[opcode - OP_frame_address];
        if (!reported->object)
            *reported = create_object(machine, OBJECT_STACK, 0, 0);
        *get_result_lanes(machine) = *reported;
        break;
    case OP_thread_pointer:
        /* It may be read at any time during the call, so it must not have changed since. */
        *get_result_lanes(machine) = machine->thread_pointer_step < frame->start_step
            ? machine->thread_pointer
            : make_lane(0, UINT64_MAX, SCALAR_PTR);
        break;
    default: break; /* prefetch, barrier and fence have no effect on one thread. */
    }
}
