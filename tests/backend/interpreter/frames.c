/* The call stack. */
#include "support/base/containers.h"
#include "tests/backend/interpreter/machine.h"

enum { MAX_CALL_DEPTH = 1000 };

static void compute_function_layout(const struct module *module, const struct function *function,
                                    struct function_layout *layout)
{
    const struct body *body = &function->body;
    const struct type *parameters = get_signature(module, function)->parameters;
    uint32_t lane_count = 0;
    layout->flow = find_flow(body);
    layout->is_scoped_slot =
        allocate(arrlenu(parameters) + arrlenu(body->instructions), sizeof(bool));
    for (size_t i = 0; i < arrlenu(parameters); i++) {
        arrput(layout->first_lanes, lane_count);
        lane_count += count_lanes(parameters[i]);
    }
    for (uint32_t i = 0; i < arrlenu(body->instructions); i++) {
        const struct instruction *instruction = &body->instructions[i];
        enum opcode opcode = instruction->descriptor.opcode;
        if (i == 0 || get_instruction_kind(instruction - 1)->terminator)
            arrput(layout->block_starts, i);
        if (opcode == OP_slot_begin || opcode == OP_slot_end)
            layout->is_scoped_slot[get_operands(body, instruction)->index] = true;
        arrput(layout->result_values, (uint32_t)arrlenu(layout->first_lanes));
        if (get_result_type(instruction).scalar)
            arrput(layout->first_lanes, lane_count);
        lane_count += count_lanes(get_result_type(instruction));
    }
    arrput(layout->first_lanes, lane_count);
}

void free_function_layout(struct function_layout *layout)
{
    free_flow(&layout->flow);
    free(layout->is_scoped_slot);
    arrfree(layout->block_starts);
    arrfree(layout->result_values);
    arrfree(layout->first_lanes);
}

void push_frame(struct machine *machine, uint32_t function)
{
    if (machine->depth == MAX_CALL_DEPTH)
        stop_run(machine, RUN_UNSUPPORTED, "calls nest over %d deep", MAX_CALL_DEPTH);
    struct function_layout *layout = &machine->layouts[function];
    if (!layout->block_starts)
        compute_function_layout(machine->module, &machine->module->functions[function], layout);
    struct frame *frame = allocate(1, sizeof *frame);
    *frame = (struct frame){
        .caller = machine->frame,
        .start_step = machine->step,
        .function = function,
        .body = &machine->module->functions[function].body,
        .layout = layout,
        .lanes = allocate(arrlast(layout->first_lanes) + 1, sizeof(struct lane)),
        .definition_steps = allocate(arrlenu(layout->first_lanes), sizeof(uint64_t)),
    };
    for (size_t i = 0; i < arrlenu(machine->scratch_lanes); i++)
        frame->lanes[i] = machine->scratch_lanes[i];
    machine->frame = frame;
    machine->depth++;
}

void pop_frame(struct machine *machine)
{
    struct frame *frame = machine->frame;
    for (size_t i = 0; i < arrlenu(frame->stack_objects); i++)
        destroy_object(machine, frame->stack_objects[i]);
    machine->frame = frame->caller;
    machine->depth--;
    arrfree(frame->stack_objects);
    arrfree(frame->dynamic_objects);
    free(frame->lanes);
    free(frame->definition_steps);
    free(frame);
}
