/* Dispatch, branches, calls and unwinding. A frame's instruction stays at a call while it runs. */
#include "support/base/containers.h"
#include "tests/backend/interpreter/machine.h"

static const struct function *get_current_function(const struct machine *machine)
{
    return &machine->module->functions[machine->frame->function];
}

static void clear_scratch_lanes(struct machine *machine)
{
    if (machine->scratch_lanes)
        stbds_header(machine->scratch_lanes)->length = 0;
}

static void take_edge(struct machine *machine, uint32_t successor)
{
    struct frame *frame = machine->frame;
    uint32_t block = get_successors(frame->body, get_current_instruction(machine))[successor].block;
    uint32_t start = frame->layout->block_starts[block];
    uint32_t position = get_predecessor_index(&frame->layout->flow,
                                              (struct edge){.from = frame->block, .to = block});
    frame->block = block;

    clear_scratch_lanes(machine);
    const struct instruction *instructions = frame->body->instructions;
    for (frame->instruction = start; instructions[frame->instruction].descriptor.opcode == OP_phi;
         frame->instruction++)
        for (uint32_t i = 0; i < count_lanes(instructions[frame->instruction].descriptor.type); i++)
            arrput(machine->scratch_lanes, read_operand(machine, position, i));
    const struct lane *incoming = machine->scratch_lanes;
    for (frame->instruction = start; instructions[frame->instruction].descriptor.opcode == OP_phi;
         frame->instruction++)
        for (uint32_t i = 0; i < count_lanes(instructions[frame->instruction].descriptor.type); i++)
            get_result_lanes(machine)[i] = *incoming++;
}

static uint32_t find_switch_successor(struct machine *machine)
{
    uint64_t selector = require_defined(machine, read_operand(machine, 0, 0), "the selector");
    for (uint32_t i = 1; i < get_current_instruction(machine)->operand_count; i++)
        if (read_operand(machine, i, 0).bits == selector)
            return i;
    return 0;
}

static uint32_t find_label_successor(struct machine *machine)
{
    const struct frame *frame = machine->frame;
    const struct instruction *jump = get_current_instruction(machine);
    uint64_t address = require_defined(machine, read_operand(machine, 0, 0), "the target");
    for (uint32_t label = 0; label < arrlenu(frame->body->labels); label++) {
        struct operand operand = {OPERAND_LABEL, frame->function, label};
        if (get_address_lane(machine, operand).bits != address)
            continue;
        for (uint32_t i = 0; i < jump->successor_count; i++)
            if (get_successors(frame->body, jump)[i].block == frame->body->labels[label])
                return i;
    }
    stop_run(machine, RUN_UNDEFINED, "the target is not the label of a successor");
}

/* Equal, or `ptr` and `i32`. */
static bool are_loosely_equal(struct type first, struct type second)
{
    enum type_set words = HAS_PTR | HAS_I32 | AS_SCALAR;
    return is_same_type(first, second) || (type_is_in(first, words) && type_is_in(second, words));
}

/* Appends an argument or a result to `scratch_lanes`, as the receiver's type. */
static void pass_operand(struct machine *machine, uint32_t position, struct type type)
{
    for (uint32_t i = 0; i < count_lanes(type); i++) {
        struct lane lane = position < get_current_instruction(machine)->operand_count
            ? read_operand(machine, position, i)
            : make_lane(0, UINT64_MAX, type.scalar);
        expose_pointer(machine, lane);
        if (type.scalar != SCALAR_PTR)
            lane.object = NO_OBJECT;
        arrput(machine->scratch_lanes, lane);
    }
}

static uint32_t find_indirect_callee(struct machine *machine)
{
    const struct module *module = machine->module;
    const struct instruction *call = get_current_instruction(machine);
    uint32_t address =
        (uint32_t)require_defined(machine, read_operand(machine, 0, 0), "the callee");
    const struct object *code = &machine->objects[find_object(machine, address)];
    if (code->kind != OBJECT_CODE || code->address != address)
        stop_run(machine, RUN_UNDEFINED, "address %#x is not that of a function", address);

    const struct signature *used = get_called_signature(module, call);
    const struct signature *actual = get_signature(module, &module->functions[code->index]);
    bool is_exact = is_same_type(used->result, actual->result)
        && arrlenu(used->parameters) == arrlenu(actual->parameters);
    bool is_allowed = is_same_type(used->result, actual->result)
        || (!used->result.lanes && !actual->result.lanes);
    for (size_t i = 0; i < arrlenu(used->parameters) && i < arrlenu(actual->parameters); i++) {
        is_exact &= is_same_type(used->parameters[i], actual->parameters[i]);
        is_allowed &= are_loosely_equal(used->parameters[i], actual->parameters[i]);
    }
    if (!(call->descriptor.flags & FLAG_MUST_TAIL ? is_exact : is_allowed))
        stop_run(machine, RUN_UNDEFINED, "signature %u is not compatible with f%u", call->immediate,
                 code->index);
    return code->index;
}

static void execute_call(struct machine *machine, const struct instruction *call)
{
    bool is_indirect = call->descriptor.opcode == OP_call_indirect;
    uint32_t callee = is_indirect ? find_indirect_callee(machine) : call->immediate;
    const struct function *function = &machine->module->functions[callee];
    const struct type *parameters = get_signature(machine->module, function)->parameters;
    clear_scratch_lanes(machine);
    for (uint32_t i = 0; i < arrlenu(parameters); i++) {
        if (function->parameter_hints[i] & PARAMETER_NO_ALIAS)
            stop_run(machine, RUN_UNSUPPORTED, "the promise no-alias of f%u is not checked",
                     callee);
        pass_operand(machine, i + is_indirect, parameters[i]);
    }

    /* A replaced frame's promises pass to its callee. */
    struct frame *frame = machine->frame;
    bool may_return = true, may_unwind = true;
    if (call->descriptor.flags & FLAG_MUST_TAIL) {
        may_return = frame->may_return;
        may_unwind = frame->may_unwind && !(call->descriptor.flags & FLAG_NO_UNWIND);
        pop_frame(machine);
    } else {
        frame->is_in_tail_call = call->descriptor.flags & FLAG_TAIL;
        may_unwind = !(call->descriptor.flags & FLAG_NO_UNWIND);
    }
    push_frame(machine, callee);
    machine->frame->may_return = may_return && !(function->flags & FUNCTION_NO_RETURN);
    machine->frame->may_unwind = may_unwind && function->flags & FUNCTION_MAY_UNWIND;
}

/* Pops the callee's frame. Without `has_result`, the call's result is poison. */
static void resume_caller(struct machine *machine, bool has_result)
{
    pop_frame(machine);
    struct type type = get_current_instruction(machine)->descriptor.type;
    for (uint32_t i = 0; i < count_lanes(type); i++)
        get_result_lanes(machine)[i] = has_result ? machine->scratch_lanes[i] : poison_lane;
    machine->frame->is_in_tail_call = false;
    machine->frame->callee_unwound = false;
    machine->frame->instruction++;
}

static void execute_return(struct machine *machine)
{
    const struct frame *caller = machine->frame->caller;
    if (!machine->frame->may_return)
        stop_run(machine, RUN_UNDEFINED, "the entry or a no-return function returns");
    struct type expected = caller->body->instructions[caller->instruction].descriptor.type;
    bool has_result = are_loosely_equal(
        expected, get_signature(machine->module, get_current_function(machine))->result);
    clear_scratch_lanes(machine);
    if (has_result)
        pass_operand(machine, 0, expected);
    resume_caller(machine, has_result);
}

static void execute_unwind(struct machine *machine)
{
    do {
        if (!machine->frame->may_unwind)
            stop_run(machine, RUN_UNDEFINED, "the function or its call promises not to unwind");
        resume_caller(machine, false);
    } while (get_current_instruction(machine)->descriptor.opcode != OP_on_unwind);
    machine->frame->callee_unwound = true;
}

void start_entry_function(struct machine *machine)
{
    arrput(machine->scratch_lanes, create_start_block(machine));
    push_frame(machine, 0);
}

void execute_instruction(struct machine *machine)
{
    const struct instruction *instruction = get_current_instruction(machine);
    switch (instruction->descriptor.opcode) {
    case OP_call:
    case OP_call_indirect: execute_call(machine, instruction); return;
    case OP_jump: take_edge(machine, 0); return;
    case OP_branch:
        take_edge(machine, !require_defined(machine, read_operand(machine, 0, 0), "the condition"));
        return;
    case OP_switch: take_edge(machine, find_switch_successor(machine)); return;
    case OP_jump_indirect: take_edge(machine, find_label_successor(machine)); return;
    case OP_on_unwind: take_edge(machine, machine->frame->callee_unwound); return;
    case OP_return: execute_return(machine); return;
    case OP_unwind: execute_unwind(machine); return;
    case OP_unreachable: stop_run(machine, RUN_UNDEFINED, "it is reached");
    case OP_syscall: execute_syscall(machine); break;
    case OP_primitive: execute_primitive(machine); break;
    default:
        if (instruction->descriptor.opcode < OP_index)
            execute_operation(machine);
        else
            execute_memory_instruction(machine);
    }
    machine->frame->instruction++;
}
