#include <stdarg.h>

#include "support/base/containers.h"
#include "tests/backend/interpreter/machine.h"

void stop_run(struct machine *machine, enum run_outcome outcome, const char *format, ...)
{
    const struct frame *frame = machine->frame;
    char *message = machine->result.message;
    size_t length = 0, capacity = sizeof machine->result.message;
    if (frame)
        length = (size_t)snprintf(message, capacity,
                                  "f%u, b%u, instruction %u (%s): ", frame->function, frame->block,
                                  frame->instruction - frame->layout->block_starts[frame->block],
                                  get_instruction_kind(get_current_instruction(machine))->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, capacity - length, format, arguments);
    va_end(arguments);
    machine->result.outcome = outcome;
    longjmp(machine->stop, 1);
}

static void run_until_stopped(struct machine *machine)
{
    if (setjmp(machine->stop))
        return;
    create_static_objects(machine);
    start_entry_function(machine);
    while (++machine->step <= machine->options.max_steps)
        execute_instruction(machine);
    stop_run(machine, RUN_UNSUPPORTED, "the program has not ended after %llu steps",
             (unsigned long long)machine->options.max_steps);
}

struct run_result interpret_module(struct module *module, struct run_options options)
{
    struct machine machine = {
        .module = module,
        .options = options,
        .layouts = allocate(arrlenu(module->functions), sizeof *machine.layouts),
        .thread_pointer = make_lane(0, UINT64_MAX, SCALAR_PTR),
    };
    run_until_stopped(&machine);
    while (machine.frame)
        pop_frame(&machine);
    for (uint32_t i = 0; i < arrlenu(machine.objects); i++)
        destroy_object(&machine, i);
    for (size_t i = 0; i < arrlenu(module->functions); i++)
        free_function_layout(&machine.layouts[i]);
    free(machine.layouts);
    arrfree(machine.objects);
    arrfree(machine.jump_points);
    arrfree(machine.scratch_lanes);
    return machine.result;
}

struct run_result interpret_in_several_layouts(struct module *module, uint64_t max_steps)
{
    enum { LAYOUT_COUNT = 8 };
    struct run_result first =
        interpret_module(module, (struct run_options){.max_steps = max_steps});
    for (uint32_t seed = 1; seed < LAYOUT_COUNT && first.outcome <= RUN_TRAPPED; seed++) {
        struct run_result other = interpret_module(
            module, (struct run_options){.max_steps = max_steps, .layout_seed = seed});
        size_t size = arrlenu(first.output);
        if (other.outcome != first.outcome || other.exit_status != first.exit_status
            || arrlenu(other.output) != size
            || (size && memcmp(other.output, first.output, size) != 0)) {
            first.outcome = RUN_UNDEFINED;
            strcpy(first.message, "the result depends on the addresses of objects");
        }
        arrfree(other.output);
    }
    return first;
}
