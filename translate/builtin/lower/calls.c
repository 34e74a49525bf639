/* Parameters, calls, returns and unwinding, by the rules of translate/common/convention.h. */
#include "translate/builtin/legalize/calls.h"

#include "support/base/containers.h"
#include "translate/builtin/lower/lowering.h"
#include "translate/common/convention.h"

static struct parameter_classifier create_classifier(const struct lowering *state)
{
    return (struct parameter_classifier){
        .has_simd_arguments = state->function->target->machine->target->has_simd_arguments};
}

static bool has_result_buffer(const struct lowering *state, struct type result)
{
    return classify_result(result, create_classifier(state).has_simd_arguments) == PASS_INDIRECT;
}

static struct call_argument describe_argument(const struct lowering *state, struct type type,
                                              node_id value)
{
    return (struct call_argument){value,
                                  type.lanes ? get_chunk_type(state->function->target, type)
                                             : get_scalar_type(type.scalar),
                                  type.scalar == SCALAR_PTR};
}

static struct call_argument describe_pointer(node_id value)
{
    return (struct call_argument){value, IR_I32, true};
}

static struct memory_access get_passed_buffer(node_id address, struct type type)
{
    return (struct memory_access){.address = address, .alignment = get_scalar_size(type.scalar)};
}

static node_id get_direct_node(struct lowering *state, struct lowered_value value, struct type type)
{
    return type.lanes ? get_chunk(state, value, get_chunk_type(state->function->target, type), 0)
                      : value.index;
}

static struct lowered_value receive_direct(struct lowering *state, struct type type, node_id node)
{
    if (type.lanes)
        return make_parts_value(state, FORM_CHUNKS, get_chunk_type(state->function->target, type),
                                &node, 1);
    return make_node_value(type.scalar == SCALAR_I1 ? extend_bits(state->function, node, 1, false)
                                                    : node);
}

static bool has_required_tail_call(const struct lowering *state)
{
    if (!(state->module->features & FEATURE_TAIL_CALLS))
        return false;
    for (size_t i = 0; i < arrlenu(state->body->instructions); i++)
        if (state->body->instructions[i].descriptor.flags & FLAG_MUST_TAIL)
            return true;
    return false;
}

void lower_parameters(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct signature *signature = get_signature(state->module, state->source);
    size_t count = arrlenu(signature->parameters);
    enum passing_mode *modes = NEW_ARRAY(&function->arena, enum passing_mode, count);
    struct parameter_classifier classifier = create_classifier(state);
    struct call_argument *parameters = nullptr;
    bool has_buffer = has_result_buffer(state, signature->result);
    if (has_buffer)
        arrput(parameters, describe_pointer(NULL_NODE));
    for (size_t i = 0; i < count; i++) {
        struct type type = signature->parameters[i];
        modes[i] = classify_parameter(&classifier, type);
        if (modes[i] != PASS_LANES)
            arrput(parameters,
                   modes[i] == PASS_DIRECT ? describe_argument(state, type, NULL_NODE)
                                           : describe_pointer(NULL_NODE));
        for (uint32_t lane = 0; modes[i] == PASS_LANES && lane < type.lanes; lane++)
            arrput(parameters, describe_argument(state, make_scalar_type(type.scalar), NULL_NODE));
    }
    build_parameters(function, parameters, arrlenu(parameters), has_required_tail_call(state));

    size_t next = 0;
    if (has_buffer)
        state->result_buffer = parameters[next++].value;
    state->parameter_buffers = NEW_ARRAY(&function->arena, node_id, count);
    for (size_t i = 0; i < count; i++) {
        struct type type = signature->parameters[i], lane_type = make_scalar_type(type.scalar);
        if (modes[i] == PASS_DIRECT) {
            state->values[i] = receive_direct(state, type, parameters[next++].value);
        } else if (modes[i] == PASS_INDIRECT) {
            state->parameter_buffers[i] = parameters[next++].value;
            state->values[i] =
                load_vector(state, type, get_passed_buffer(state->parameter_buffers[i], type));
        } else {
            struct vector_builder builder;
            begin_vector(state, &builder, type);
            for (uint32_t lane = 0; lane < type.lanes; lane++)
                append_lane(state, &builder,
                            receive_direct(state, lane_type, parameters[next++].value).index);
            state->values[i] = finish_vector(state, &builder);
        }
    }
    arrfree(parameters);
}

/* Both are stb_ds arrays. */
struct outgoing_arguments {
    struct call_argument *arguments;
    uint32_t *buffers;
};

static node_id add_buffer(struct lowering *state, struct outgoing_arguments *outgoing,
                          struct type type)
{
    arrput(outgoing->buffers, allocate_buffer(state, type));
    return make_frame_address(state->function, arrlast(outgoing->buffers));
}

static void add_arguments(struct lowering *state, struct outgoing_arguments *outgoing)
{
    const struct instruction *call = state->instruction;
    const struct signature *signature = get_called_signature(state->module, call);
    bool is_indirect = call->descriptor.opcode == OP_call_indirect;
    struct parameter_classifier classifier = create_classifier(state);
    for (uint32_t i = 0; i < arrlenu(signature->parameters); i++) {
        struct type type = signature->parameters[i];
        struct lowered_value value = get_operand_value(state, i + is_indirect);
        enum passing_mode mode = classify_parameter(&classifier, type);
        if (mode == PASS_DIRECT) {
            struct call_argument argument =
                describe_argument(state, type, get_direct_node(state, value, type));
            /* In a loose call, the callee may take it as a pointer. */
            argument.is_zero_extended |= is_indirect && type.scalar == SCALAR_I32 && !type.lanes;
            arrput(outgoing->arguments, argument);
        } else if (mode == PASS_INDIRECT) {
            node_id buffer = call->descriptor.flags & FLAG_MUST_TAIL
                ? state->parameter_buffers[i]
                : add_buffer(state, outgoing, type);
            store_vector(state, value, type, get_passed_buffer(buffer, type));
            arrput(outgoing->arguments, describe_pointer(buffer));
        }
        for (uint32_t lane = 0; mode == PASS_LANES && lane < type.lanes; lane++) {
            node_id node = get_lane(state, value, type, lane);
            arrput(outgoing->arguments,
                   describe_argument(state, make_scalar_type(type.scalar), node));
        }
    }
}

static bool is_value(struct operand operand, uint32_t value)
{
    return operand.kind == OPERAND_VALUE && operand.index == value;
}

/* Whether the function returns the call's result at once, perhaps through a phi. */
static bool is_in_tail_position(const struct lowering *state)
{
    const struct instruction *next = state->instruction + 1;
    uint32_t value = state->instruction->descriptor.type.scalar ? state->next_value : UINT32_MAX;
    if (next->descriptor.opcode == OP_jump) {
        uint32_t target = get_successors(state->body, next)->block;
        const struct source_block *block = &state->blocks[target];
        next = &state->body->instructions[block->first_instruction];
        if (block->phi_count == 1) {
            uint32_t edge =
                get_predecessor_index(&state->flow, (struct edge){state->block, target});
            if (!is_value(get_operands(state->body, next++)[edge], value))
                return false;
            value = block->first_value;
        }
    }
    return next->descriptor.opcode == OP_return
        && (!next->operand_count || is_value(*get_operands(state->body, next), value));
}

static enum tail_call choose_tail_call(const struct lowering *state,
                                       const struct call_request *request, bool has_buffers,
                                       enum unwind_action action)
{
    const struct instruction_descriptor *call = &state->instruction->descriptor;
    if (call->flags & FLAG_MUST_TAIL)
        return TAIL_CALL_REQUIRED;
    struct type result = get_signature(state->module, state->source)->result;
    bool has_flag = returns_unwind_flag(state->module, state->source);
    bool has_same_registers = has_flag == request->has_unwind_flag || (!has_flag && !result.scalar);
    bool must_extend = result.scalar == SCALAR_PTR && !request->result.is_zero_extended
        && state->function->target->word_size == 8;
    return call->flags & FLAG_TAIL && has_same_registers && !must_extend && !has_buffers
            && (action == UNWIND_IGNORE || action == UNWIND_PROPAGATE) && is_in_tail_position(state)
        ? TAIL_CALL_IF_POSSIBLE
        : TAIL_CALL_NEVER;
}

/* The code after this is unreachable. */
static void build_trap(struct ir_function *function)
{
    end_block(function, IR_TRAP, NULL_NODE, 0);
    start_block(function, create_block(function));
}

static void test_unwind_flag(struct lowering *state, node_id flag, enum unwind_action action)
{
    struct ir_function *function = state->function;
    state->unwind_flag = action == UNWIND_BRANCH ? flag : NULL_NODE;
    if (action == UNWIND_PROPAGATE) {
        build_rare_exit(function, flag, get_unwind_exit(state));
    } else if (action == UNWIND_TRAP) {
        block_id trap = create_block(function);
        build_rare_exit(function, flag, trap);
        block_id rest = function->current_block;
        start_block(function, trap);
        end_block(function, IR_TRAP, NULL_NODE, 0);
        start_block(function, rest);
    }
}

struct lowered_value lower_call(struct lowering *state)
{
    struct ir_function *function = state->function;
    const struct instruction *call = state->instruction;
    struct type type = call->descriptor.type;
    const struct function *callee =
        call->descriptor.opcode == OP_call ? &state->module->functions[call->immediate] : nullptr;
    struct call_request request = {.has_unwind_flag = returns_unwind_flag(state->module, callee)};
    request.callee = callee
        ? make_symbol(function, (struct code_symbol){SYMBOL_FUNCTION, call->immediate, 0})
        : get_scalar_operand(state, 0);
    if (callee && callee->flags & FUNCTION_COLD)
        function->blocks[function->current_block].is_cold = true;

    struct outgoing_arguments outgoing = {};
    node_id result_buffer = NULL_NODE;
    if (has_result_buffer(state, type)) {
        result_buffer = add_buffer(state, &outgoing, type);
        arrput(outgoing.arguments, describe_pointer(result_buffer));
    } else {
        request.result = describe_argument(state, type, NULL_NODE);
        request.result.is_zero_extended &= callee != nullptr; /* A loose one may return an i32. */
    }
    add_arguments(state, &outgoing);
    request.arguments = outgoing.arguments;
    request.argument_count = arrlenu(outgoing.arguments);
    enum unwind_action action = get_unwind_action(state->module, state->source, call);
    request.tail_call = choose_tail_call(state, &request, outgoing.buffers, action);

    struct call_result result = build_call(function, request);
    struct lowered_value value = {};
    state->has_tail_called = result.is_tail_call;
    if (!result.is_tail_call) {
        test_unwind_flag(state, result.unwind_flag, action);
        if (result_buffer)
            value = load_vector(state, type, get_passed_buffer(result_buffer, type));
        else if (type.scalar)
            value = receive_direct(state, type, result.value);
    }
    for (size_t i = 0; i < arrlenu(outgoing.buffers); i++)
        release_buffer(state, outgoing.buffers[i]);
    arrfree(outgoing.buffers);
    arrfree(outgoing.arguments);
    return value;
}

node_id lower_import(struct lowering *state)
{
    enum { MAX_IMPORT_ARGUMENTS = 8 };
    struct ir_function *function = state->function;
    const struct instruction *call = state->instruction;
    bool is_primitive = call->descriptor.opcode == OP_primitive;
    if (is_primitive && call->immediate == PRIMITIVE_trap) {
        build_trap(function);
        return NULL_NODE;
    }
    struct call_argument arguments[MAX_IMPORT_ARGUMENTS];
    for (uint32_t i = 0; i < call->operand_count; i++)
        arguments[i] = describe_pointer(get_scalar_operand(state, i));
    struct code_symbol symbol = {is_primitive ? SYMBOL_PRIMITIVE : SYMBOL_SYSCALL, call->immediate,
                                 0};
    bool returns_twice =
        is_primitive && find_primitive(call->immediate)->behaviour == PRIMITIVE_RETURNS_TWICE;
    return build_call(
               function,
               (struct call_request){.callee = make_symbol(function, symbol),
                                     .arguments = arguments,
                                     .argument_count = call->operand_count,
                                     .result.type = get_scalar_type(get_result_type(call).scalar),
                                     .kind = returns_twice ? CALL_RETURNS_TWICE : CALL_ORDINARY})
        .value;
}

void lower_return(struct lowering *state)
{
    struct type type = state->instruction->descriptor.type;
    struct call_argument result = {};
    if (state->result_buffer)
        store_vector(state, get_operand_value(state, 0), type,
                     get_passed_buffer(state->result_buffer, type));
    else if (type.scalar)
        result = describe_argument(state, type,
                                   get_direct_node(state, get_operand_value(state, 0), type));
    bool has_flag = returns_unwind_flag(state->module, state->source);
    build_return(state->function, result, has_flag ? make_i32(state->function, 0) : NULL_NODE);
}

block_id get_unwind_exit(struct lowering *state)
{
    if (!state->unwind_exit) {
        state->unwind_exit = create_block(state->function);
        state->function->blocks[state->unwind_exit].is_cold = true;
    }
    return state->unwind_exit;
}

void finish_unwind_exit(struct lowering *state)
{
    if (!state->unwind_exit)
        return;
    state->function->current_location = 0;
    start_block(state->function, state->unwind_exit);
    build_return(state->function, (struct call_argument){}, make_i32(state->function, 1));
}
