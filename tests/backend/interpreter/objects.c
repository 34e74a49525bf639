/* Objects, their addresses and their bytes. No address is used twice, so a dangling pointer is
 * always detected. The variables come first, then one object for each function's code. */
#include "support/base/containers.h"
#include "tests/backend/interpreter/machine.h"

enum { GUARD_SIZE = 1 << 16, MAX_ACCESSED_OBJECT_SIZE = 1 << 26, LABEL_SIZE = 4 };

static bool allocates_downward(const struct machine *machine)
{
    return machine->options.layout_seed & 1;
}

struct lane create_object(struct machine *machine, enum object_kind kind, uint32_t size,
                          unsigned alignment_log2)
{
    /* With seed 0 an address has no more than the alignment that was asked for. */
    uint32_t seed = machine->options.layout_seed, index = (uint32_t)arrlenu(machine->objects);
    int64_t alignment = INT64_C(1) << alignment_log2;
    int64_t gap = 1 + ((seed * index * 0x9e3779b1U) >> 24);
    int64_t address = allocates_downward(machine)
        ? ((int64_t)machine->next_address - size - gap) & -alignment
        : (machine->next_address + gap + alignment - 1) & -alignment;
    if (!seed)
        address |= alignment;
    if (address < GUARD_SIZE || address + size > UINT32_MAX - GUARD_SIZE)
        stop_run(machine, RUN_UNSUPPORTED, "no address is left for an object of %u bytes", size);
    machine->next_address = (uint32_t)address + (allocates_downward(machine) ? 0 : size);
    struct object object = {.kind = kind,
                            .address = (uint32_t)address,
                            .size = size,
                            .exists = true,
                            .is_known_to_others = kind != OBJECT_STACK};
    arrput(machine->objects, object);
    return (struct lane){.bits = object.address, .object = index};
}

void create_static_objects(struct machine *machine)
{
    const struct module *module = machine->module;
    uint32_t displacement = machine->options.layout_seed * 0x9e3779b1U >> 2;
    machine->next_address = allocates_downward(machine) ? UINT32_MAX - GUARD_SIZE - displacement
                                                        : GUARD_SIZE + displacement;
    arrput(machine->objects, (struct object){}); /* NO_OBJECT */
    for (uint32_t i = 0; i < arrlenu(module->variables); i++) {
        create_object(machine, OBJECT_VARIABLE, module->variables[i].size,
                      module->variables[i].alignment_log2);
        arrlast(machine->objects).index = i;
    }
    for (uint32_t i = 0; i < arrlenu(module->functions); i++) {
        const struct function *function = &module->functions[i];
        create_object(machine, OBJECT_CODE, function->body.block_count * LABEL_SIZE,
                      function->alignment_log2 > 2 ? function->alignment_log2 : 2);
        arrlast(machine->objects).index = i;
    }
}

void destroy_object(struct machine *machine, uint32_t object)
{
    free(machine->objects[object].cells);
    machine->objects[object].cells = nullptr;
    machine->objects[object].exists = false;
}

struct lane get_address_lane(const struct machine *machine, struct operand address)
{
    const struct module *module = machine->module;
    uint32_t object = 1 + address.index, offset = (uint32_t)address.addend;
    if (address.kind != OPERAND_VARIABLE)
        object += (uint32_t)arrlenu(module->variables);
    if (address.kind == OPERAND_LABEL)
        offset = module->functions[address.index].body.labels[address.addend] * LABEL_SIZE;
    return (struct lane){.bits = machine->objects[object].address + offset, .object = object};
}

uint32_t find_object(const struct machine *machine, uint32_t address)
{
    for (uint32_t low = 1, high = (uint32_t)arrlenu(machine->objects); low < high;) {
        uint32_t middle = (low + high) / 2;
        const struct object *object = &machine->objects[middle];
        if (address - object->address < object->size)
            return middle;
        if ((address < object->address) != allocates_downward(machine))
            high = middle;
        else
            low = middle + 1;
    }
    return NO_OBJECT;
}

void expose_pointer(struct machine *machine, struct lane pointer)
{
    machine->objects[pointer.object].is_known_to_others = true;
}

struct lane load_lane(const struct cell *cells, enum scalar scalar)
{
    struct lane lane = {.object = scalar == SCALAR_PTR ? cells->object : NO_OBJECT};
    for (unsigned i = 0; i < get_scalar_bits(scalar) / 8; i++) {
        if (cells[i].is_poison)
            return poison_lane;
        lane.bits |= (uint64_t)cells[i].bits << 8 * i;
        lane.undefined |= (uint64_t)(uint8_t)~cells[i].defined << 8 * i;
        if (cells[i].object != lane.object || cells[i].is_jump_buffer)
            lane.object = NO_OBJECT;
    }
    return lane;
}

void store_lane(struct cell *cells, struct lane lane, enum scalar scalar)
{
    for (unsigned i = 0; i < get_scalar_bits(scalar) / 8; i++)
        cells[i] = (struct cell){.bits = (uint8_t)(lane.bits >> 8 * i),
                                 .defined = (uint8_t)~(lane.undefined >> 8 * i),
                                 .is_poison = lane.is_poison,
                                 .object = lane.object};
}

static void allocate_cells(struct machine *machine, struct object *object)
{
    if (object->size > MAX_ACCESSED_OBJECT_SIZE)
        stop_run(machine, RUN_UNSUPPORTED, "an object has %u bytes", object->size);
    object->cells = allocate(object->size, sizeof *object->cells);
    if (object->kind != OBJECT_VARIABLE)
        return;
    const struct variable *variable = &machine->module->variables[object->index];
    for (size_t i = 0; i < object->size; i++)
        object->cells[i] = (struct cell){
            .bits = i < arrlenu(variable->bytes) ? variable->bytes[i] : 0, .defined = UINT8_MAX};
    for (size_t i = 0; i < arrlenu(variable->relocations); i++)
        store_lane(object->cells + variable->relocations[i].offset,
                   get_address_lane(machine, variable->relocations[i].target), SCALAR_PTR);
}

static bool is_hidden_by_tail_call(const struct machine *machine, uint32_t object)
{
    for (const struct frame *frame = machine->frame; frame; frame = frame->caller)
        for (size_t i = 0; frame->is_in_tail_call && i < arrlenu(frame->stack_objects); i++)
            if (frame->stack_objects[i] == object)
                return true;
    return false;
}

struct cell *access_memory(struct machine *machine, struct lane pointer, uint32_t size,
                           uint32_t alignment, enum access_kind kind)
{
    uint32_t address = (uint32_t)require_defined(machine, pointer, "the address");
    uint32_t index = pointer.object ? pointer.object : find_object(machine, address);
    struct object *object = &machine->objects[index];
    uint32_t offset = address - object->address;
    if (!object->exists || object->kind == OBJECT_CODE)
        stop_run(machine, RUN_UNDEFINED, "address %#x is in no live object", address);
    if (!pointer.object && !object->is_known_to_others)
        stop_run(machine, RUN_UNDEFINED, "address %#x is in an object that has not escaped",
                 address);
    if ((uint64_t)offset + size > object->size)
        stop_run(machine, RUN_UNDEFINED, "%u bytes at offset %d are outside an object of %u bytes",
                 size, (int32_t)offset, object->size);
    if (address % alignment)
        stop_run(machine, RUN_UNDEFINED, "address %#x is not aligned to %u", address, alignment);
    if (object->kind == OBJECT_STACK && is_hidden_by_tail_call(machine, index))
        stop_run(machine, RUN_UNDEFINED, "the callee of a tail call uses its caller's stack");
    if (kind != ACCESS_READ && object->kind == OBJECT_VARIABLE
        && machine->module->variables[object->index].is_constant)
        stop_run(machine, RUN_UNDEFINED, "constant v%u is written", object->index);
    if (kind == ACCESS_WRITE)
        object->last_plain_write_step = machine->step;
    if (!object->cells)
        allocate_cells(machine, object);
    return object->cells + offset;
}
