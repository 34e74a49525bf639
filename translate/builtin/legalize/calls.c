#include "translate/builtin/legalize/calls.h"

#include <sys/param.h>

#include "support/base/containers.h"
#include "translate/builtin/ir/control.h"
#include "translate/builtin/legalize/memory.h"

/* The type of each register's content. */
static enum ir_type get_part_type(const struct builtin_target *target, enum ir_type type,
                                  struct argument_location location)
{
    if (is_float_register(target, location.registers[0]))
        return type;
    return location.register_count == 2 ? IR_I32 : get_bits_type(type);
}

static node_id extend_argument(struct ir_function *function, struct call_argument argument)
{
    if (!argument.is_zero_extended || function->target->word_size == 4
        || is_rematerializable(get_node(function, argument.value)))
        return argument.value;
    return build_unary(function, IR_ZERO_EXTEND, IR_I64, argument.value);
}

static void pass_in_registers(struct ir_function *function, struct call_argument argument,
                              struct argument_location location)
{
    node_id value = extend_argument(function, argument);
    if (is_float_type(argument.type) && !is_float_register(function->target, location.registers[0]))
        value = build_unary(function, IR_TO_BITS, argument.type, value);
    if (location.register_count != 2) {
        arrput(function->arguments, ((struct ir_argument){value, location.registers[0]}));
        return;
    }
    for (unsigned i = 0; i < 2; i++)
        arrput(
            function->arguments,
            ((struct ir_argument){get_node(function, value)->operands[i], location.registers[i]}));
}

/* Results must directly follow their source, so join_results comes after all of these. */
static node_id receive_registers(struct ir_function *function, node_id source,
                                 struct call_argument argument, struct argument_location location)
{
    enum ir_type type = get_part_type(function->target, argument.type, location);
    node_id first = append_result(function, source, type, location.registers[0]);
    if (argument.is_zero_extended)
        get_node(function, first)->is_dirty = false;
    if (location.register_count == 2)
        append_result(function, source, type, location.registers[1]);
    return first;
}

static node_id join_results(struct ir_function *function, node_id first, enum ir_type type,
                            struct argument_location location)
{
    node_id value = location.register_count == 2 ? make_pair(function, first, first + 1) : first;
    if (is_float_type(type) && !is_float_register(function->target, location.registers[0]))
        return build_unary(function, IR_FROM_BITS, type, value);
    return value;
}

static struct memory_access get_stack_access(struct ir_function *function, uint32_t object,
                                             enum ir_type type, uint32_t offset)
{
    return (struct memory_access){.address = make_frame_address(function, object),
                                  .offset = (int32_t)offset,
                                  .alignment = get_type_size(type)};
}

static node_id make_stack_parameter(struct ir_function *function, enum ir_type type,
                                    uint32_t offset)
{
    type = get_storage_type(function->target, type);
    if (is_pair_type(function->target, type)) {
        node_id low = make_stack_parameter(function, IR_I32, offset);
        return make_pair(function, low, make_stack_parameter(function, IR_I32, offset + 4));
    }
    struct ir_node node = {.opcode = IR_STACK_PARAMETER, .type = type};
    node.width = (uint8_t)get_type_bits(type);
    node.object = FRAME_INCOMING;
    node.offset = (int32_t)offset;
    return append_node(function, node);
}

void build_parameters(struct ir_function *function, struct call_argument *parameters, size_t count,
                      bool has_required_tail_call)
{
    const struct builtin_target *target = function->target;
    struct argument_location *locations =
        NEW_ARRAY(&function->arena, struct argument_location, count);
    struct argument_state state = {};
    node_id entry = append_node(function, (struct ir_node){.opcode = IR_ENTRY});
    for (size_t i = 0; i < count; i++) {
        locations[i] = target->convention.assign_argument(target, &state, parameters[i].type);
        if (locations[i].register_count)
            parameters[i].value = receive_registers(function, entry, parameters[i], locations[i]);
    }
    for (size_t i = 0; i < count; i++) {
        enum ir_type type = parameters[i].type;
        uint32_t offset = locations[i].stack_offset;
        if (locations[i].register_count)
            parameters[i].value = join_results(function, parameters[i].value, type, locations[i]);
        else if (!has_required_tail_call)
            parameters[i].value = make_stack_parameter(function, type, offset);
        else /* The call overwrites the incoming arguments, so they cannot be read later. */
            parameters[i].value =
                build_load(function, type, get_type_size(type),
                           get_stack_access(function, FRAME_INCOMING, type, offset));
    }
}

/* Returns the size of the arguments on the stack. */
static uint32_t pass_arguments(struct ir_function *function, struct call_request request)
{
    const struct builtin_target *target = function->target;
    uint32_t area = request.tail_call == TAIL_CALL_REQUIRED ? FRAME_INCOMING : FRAME_OUTGOING;
    struct argument_state state = {};
    for (size_t i = 0; i < request.argument_count; i++) {
        struct call_argument argument = request.arguments[i];
        struct argument_location location =
            target->convention.assign_argument(target, &state, argument.type);
        if (location.register_count) {
            pass_in_registers(function, argument, location);
            continue;
        }
        enum ir_type type = argument.is_zero_extended ? get_word_type(target) : argument.type;
        if (type != argument.type)
            argument.value = build_unary(function, IR_ZERO_EXTEND, IR_I64, argument.value);
        build_store(function, argument.value, get_type_size(type),
                    get_stack_access(function, area, type, location.stack_offset));
    }
    return state.stack_size;
}

struct call_result build_call(struct ir_function *function, struct call_request request)
{
    const struct builtin_target *target = function->target;
    uint32_t first_argument = (uint32_t)arrlenu(function->arguments);
    uint32_t stack_size = pass_arguments(function, request);
    const struct ir_node *callee = get_node(function, request.callee);
    if (callee->opcode != IR_SYMBOL || callee->offset || callee->symbol.kind == SYMBOL_VARIABLE
        || callee->symbol.kind == SYMBOL_LABEL) {
        pass_in_registers(function, (struct call_argument){request.callee, IR_I32, true},
                          (struct argument_location){1, {target->registers.call_register}, 0});
        request.callee = NULL_NODE;
    }
    if (request.tail_call == TAIL_CALL_REQUIRED
        || (request.tail_call && stack_size <= target->convention.min_argument_size)) {
        end_block(function, IR_TAIL_CALL, request.callee, first_argument);
        return (struct call_result){.is_tail_call = true};
    }

    struct frame_object *outgoing = &function->frame_objects[FRAME_OUTGOING];
    stack_size = MAX(stack_size, target->convention.min_argument_size);
    outgoing->size = MAX(outgoing->size, stack_size);
    function->has_calls = true;
    function->calls_returns_twice |= request.kind == CALL_RETURNS_TWICE;
    struct ir_node node = {.opcode = IR_CALL, .variant = request.kind};
    node.callee = request.callee;
    node.first_argument = first_argument;
    node.argument_count = (uint32_t)arrlenu(function->arguments) - first_argument;
    node_id call = append_node(function, node);

    struct call_result result = {};
    if (request.has_unwind_flag)
        result.unwind_flag = append_result(function, call, IR_I32, target->registers.unwind_flag);
    if (request.result.type) {
        struct argument_location location =
            target->convention.assign_result(target, request.result.type, request.has_unwind_flag);
        node_id first = receive_registers(function, call, request.result, location);
        result.value = join_results(function, first, request.result.type, location);
    }
    if (request.has_unwind_flag)
        result.unwind_flag = extend_bits(function, result.unwind_flag, 1, false);
    return result;
}

void build_return(struct ir_function *function, struct call_argument result, node_id unwind_flag)
{
    const struct builtin_target *target = function->target;
    uint32_t first_argument = (uint32_t)arrlenu(function->arguments);
    if (result.value)
        pass_in_registers(function, result,
                          target->convention.assign_result(target, result.type, unwind_flag));
    if (unwind_flag)
        arrput(function->arguments,
               ((struct ir_argument){unwind_flag, target->registers.unwind_flag}));
    end_block(function, IR_RETURN, NULL_NODE, first_argument);
}

node_id call_routine(struct ir_function *function, enum runtime_routine routine,
                     enum ir_type result_type, const struct call_argument *arguments, size_t count)
{
    node_id callee =
        make_symbol(function, (struct code_symbol){.kind = SYMBOL_ROUTINE, .index = routine});
    return build_call(function,
                      (struct call_request){.callee = callee,
                                            .arguments = arguments,
                                            .argument_count = count,
                                            .result.type = result_type})
        .value;
}
