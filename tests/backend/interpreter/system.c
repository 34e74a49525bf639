/* The part of docs/system-interface.md that needs no kernel: the primitives on strings, setjmp and
 * the thread pointer; writing to standard output; and exit. */
#include <signal.h>

#include "support/base/containers.h"
#include "tests/backend/interpreter/machine.h"

enum { JUMP_BUFFER_SIZE = 512, JUMP_BUFFER_ALIGNMENT = 8 };

/* Only argc is modeled: the rest depends on the process. */
struct lane create_start_block(struct machine *machine)
{
    struct lane block = create_object(machine, OBJECT_SYSTEM, 4, 2);
    store_lane(access_memory(machine, block, 4, 4, ACCESS_WRITE), (struct lane){.bits = 1},
               SCALAR_I32);
    return block;
}

static uint32_t read_word(struct machine *machine, uint32_t position)
{
    return (uint32_t)require_defined(machine, read_operand(machine, position, 0), "an argument");
}

static struct lane offset_pointer(struct lane pointer, uint32_t offset)
{
    pointer.bits = (uint32_t)(pointer.bits + offset);
    return pointer;
}

static uint8_t read_byte(struct machine *machine, uint32_t position, uint32_t offset)
{
    struct lane pointer = offset_pointer(read_operand(machine, position, 0), offset);
    struct lane byte = load_lane(access_memory(machine, pointer, 1, 1, ACCESS_READ), SCALAR_I8);
    return (uint8_t)require_defined(machine, byte, "a byte of the buffer");
}

void execute_syscall(struct machine *machine)
{
    const char *name = find_syscall(get_current_instruction(machine)->immediate)->name;
    if (strcmp(name, "exit") == 0 || strcmp(name, "exit_group") == 0) {
        machine->result.exit_status = (uint8_t)read_word(machine, 0);
        stop_run(machine, RUN_EXITED, "status %u", machine->result.exit_status);
    }
    if (strcmp(name, "write") != 0 || read_word(machine, 0) || read_word(machine, 1) != 1)
        stop_run(machine, RUN_UNSUPPORTED, "this use of system call %s is not modeled", name);
    uint32_t size = read_word(machine, 3);
    for (uint32_t i = 0; i < size; i++) {
        uint8_t byte = read_byte(machine, 2, i);
        arrput(machine->result.output, byte);
    }
    *get_result_lanes(machine) = (struct lane){.bits = size};
}

static struct lane compare_bytes(struct machine *machine, uint32_t size, bool stops_at_null)
{
    for (uint32_t position = 0; !stops_at_null && size && position < 2; position++)
        access_memory(machine, read_operand(machine, position, 0), size, 1, ACCESS_READ);
    for (uint32_t i = 0; i < size; i++) {
        uint8_t left = read_byte(machine, 0, i), right = read_byte(machine, 1, i);
        uint64_t magnitude = 1 + machine->options.layout_seed * 0x12345U % INT32_MAX;
        if (left != right)
            return make_lane(left < right ? -magnitude : magnitude, 0, SCALAR_I32);
        if (stops_at_null && !left)
            break;
    }
    return (struct lane){};
}

/* Returns `size` if the byte is absent. */
static uint32_t find_byte(struct machine *machine, uint8_t expected, uint32_t size,
                          bool stops_at_null)
{
    uint32_t offset = 0;
    for (; offset < size; offset++) {
        uint8_t byte = read_byte(machine, 0, offset);
        if (byte == expected || (stops_at_null && !byte))
            break;
    }
    return offset;
}

static struct cell *access_jump_buffer(struct machine *machine, enum access_kind kind)
{
    return access_memory(machine, read_operand(machine, 0, 0), JUMP_BUFFER_SIZE,
                         JUMP_BUFFER_ALIGNMENT, kind);
}

static void execute_setjmp(struct machine *machine)
{
    const struct frame *frame = machine->frame;
    struct cell *cells = access_jump_buffer(machine, ACCESS_WRITE);
    for (size_t i = 0; i < JUMP_BUFFER_SIZE; i++)
        cells[i] = (struct cell){.is_jump_buffer = true,
                                 .object = (uint32_t)arrlenu(machine->jump_points)};
    struct jump_point point = {frame->start_step, machine->step, frame->block, frame->instruction,
                               arrlenu(frame->dynamic_objects)};
    arrput(machine->jump_points, point);
}

/* Values that were computed again, and slots that were written, become undefined. */
static void discard_changes_since(struct machine *machine, uint64_t step)
{
    struct frame *frame = machine->frame;
    const uint32_t *first_lanes = frame->layout->first_lanes;
    for (size_t value = 0; value + 1 < arrlenu(first_lanes); value++)
        if (frame->definition_steps[value] > step)
            for (uint32_t i = first_lanes[value]; i < first_lanes[value + 1]; i++)
                frame->lanes[i] = poison_lane;
    for (size_t i = 0; i < arrlenu(frame->stack_objects); i++) {
        struct object *object = &machine->objects[frame->stack_objects[i]];
        if (object->cells && object->last_plain_write_step > step)
            memset(object->cells, 0, object->size * sizeof *object->cells);
    }
}

/* Makes the setjmp the current instruction, and returns its result. */
static uint32_t execute_longjmp(struct machine *machine)
{
    const struct cell *cells = access_jump_buffer(machine, ACCESS_READ);
    for (size_t i = 0; i < JUMP_BUFFER_SIZE; i++)
        if (!cells[i].is_jump_buffer || cells[i].object != cells->object)
            stop_run(machine, RUN_UNDEFINED, "byte %zu of the buffer is not from a setjmp", i);
    struct jump_point point = machine->jump_points[cells->object];
    uint32_t result = read_word(machine, 1);
    struct frame *frame = machine->frame;
    while (frame && frame->start_step != point.frame_start_step)
        frame = frame->caller;
    if (!frame)
        stop_run(machine, RUN_UNDEFINED, "the function that called setjmp has ended");
    while (machine->frame != frame)
        pop_frame(machine);
    release_dynamic_objects(machine, point.dynamic_object_count);
    discard_changes_since(machine, point.step);
    frame->block = point.block;
    frame->instruction = point.instruction;
    frame->is_in_tail_call = false;
    return result ? result : 1;
}

static void set_thread_pointer(struct machine *machine)
{
    struct lane pointer = read_operand(machine, 0, 0);
    struct lane word = load_lane(access_memory(machine, pointer, 4, 4, ACCESS_READ), SCALAR_PTR);
    if (require_defined(machine, word, "the word at the thread pointer") != pointer.bits)
        stop_run(machine, RUN_UNDEFINED, "the word at the thread pointer is not its address");
    expose_pointer(machine, pointer);
    machine->thread_pointer = (struct lane){.bits = pointer.bits};
    machine->thread_pointer_step = machine->step;
}

void execute_primitive(struct machine *machine)
{
    enum primitive_number number = get_current_instruction(machine)->immediate;
    struct lane result = {};
    switch (number) {
    case PRIMITIVE_set_thread_pointer: set_thread_pointer(machine); break;
    case PRIMITIVE_setjmp: execute_setjmp(machine); break;
    case PRIMITIVE_longjmp: result.bits = execute_longjmp(machine); break;
    case PRIMITIVE_trap:
        machine->result.exit_status = 128 + SIGILL;
        stop_run(machine, RUN_TRAPPED, "trap");
    case PRIMITIVE_memcmp: result = compare_bytes(machine, read_word(machine, 2), false); break;
    case PRIMITIVE_strcmp: result = compare_bytes(machine, UINT32_MAX, true); break;
    case PRIMITIVE_strlen: result.bits = find_byte(machine, 0, UINT32_MAX, true); break;
    case PRIMITIVE_strchrnul:
        result =
            offset_pointer(read_operand(machine, 0, 0),
                           find_byte(machine, (uint8_t)read_word(machine, 1), UINT32_MAX, true));
        break;
    case PRIMITIVE_memchr:
        uint32_t size = read_word(machine, 2);
        uint32_t offset = find_byte(machine, (uint8_t)read_word(machine, 1), size, false);
        if (offset < size)
            result = offset_pointer(read_operand(machine, 0, 0), offset);
        break;
    default:
        stop_run(machine, RUN_UNSUPPORTED, "primitive %s is not modeled",
                 find_primitive(number)->name);
    }
    *get_result_lanes(machine) = result;
}
