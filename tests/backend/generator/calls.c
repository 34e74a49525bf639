/* Calls and returns. A function calls only those that were finished before it. */
#include "tests/backend/generator/generator.h"

enum { MAX_CALL_COST = 1500 };

static const struct signature *get_callee_signature(const struct callee *callee)
{
    return &generator.module->signatures[callee->signature];
}

/* Returns null if the one that it draws would take too long. */
const struct callee *choose_callee(void)
{
    if (!arrlenu(generator.callees))
        return nullptr;
    const struct callee *callee = &generator.callees[draw_below(arrlenu(generator.callees))];
    return callee->cost * generator.repeat_count <= MAX_CALL_COST ? callee : nullptr;
}

static struct typed_operand choose_passed_value(struct type type, bool may_be_local)
{
    if (generator.passes_exact_floats || (type.scalar == SCALAR_PTR && !may_be_local))
        return choose_exportable_operand(type);
    return choose_operand(type);
}

static struct typed_operand choose_function_pointer(const struct callee *callee)
{
    struct typed_operand address = make_address(OPERAND_FUNCTION, callee->index, 0);
    switch (draw_below(4)) {
    case 0: return address;
    case 1: return emit_unary(OP_opaque, address);
    default:
        return EMIT(SHAPE(load, .type = pointer_type, .alignment_log2 = 2), 0,
                    append_address(address));
    }
}

/* Changes the arguments and the result type as a loose call may, and returns the new signature. */
static uint32_t loosen_call(const struct callee *callee, struct typed_operand **arguments,
                            struct type *result)
{
    for (size_t i = 0; i < arrlenu(*arguments); i++) {
        struct typed_operand *argument = &(*arguments)[i];
        if (type_is_in(argument->type, HAS_PTR | HAS_I32 | AS_SCALAR) && draw_chance(40))
            *argument = emit_unary(
                argument->type.scalar == SCALAR_PTR ? OP_from_pointer : OP_to_pointer, *argument);
    }
    size_t count = arrlenu(*arguments) - draw_between(0, callee->ignored_parameter_count);
    if (count < arrlenu(*arguments))
        arrsetlen(*arguments, count);
    else
        for (unsigned left = draw_below(2) * draw_below(10); left; left--)
            arrput(*arguments, choose_operand(draw_type(VALUES)));
    if (type_is_in(*result, HAS_PTR | HAS_I32 | AS_SCALAR) && draw_chance(50))
        *result = result->scalar == SCALAR_PTR ? i32_type : pointer_type;
    else if (!result->lanes && draw_chance(30))
        *result = draw_chance(50) ? void_type : draw_type(VALUES & ~AS_VECTOR);

    struct type *parameters = nullptr;
    for (size_t i = 0; i < arrlenu(*arguments); i++)
        arrput(parameters, (*arguments)[i].type);
    uint32_t signature = add_signature(generator.module, *result, parameters, arrlenu(parameters));
    arrfree(parameters);
    return signature;
}

static struct typed_operand emit_any_call(const struct callee *callee, enum instruction_flag flags,
                                          bool is_loose)
{
    struct signature signature = *get_callee_signature(callee);
    struct typed_operand *operands = nullptr;
    size_t count = arrlenu(signature.parameters);
    for (size_t i = 0; i < count; i++)
        arrput(operands,
               i + callee->ignored_parameter_count >= count && draw_chance(50)
                   ? make_undefined(signature.parameters[i])
                   : choose_passed_value(signature.parameters[i],
                                         !(flags & (FLAG_TAIL | FLAG_MUST_TAIL))));
    if (!callee->may_unwind && draw_chance(50))
        flags |= FLAG_NO_UNWIND;
    struct instruction_descriptor descriptor =
        SHAPE(call, .type = signature.result, .flags = flags);
    uint32_t immediate = callee->index;
    if (is_loose || draw_chance(30)) {
        descriptor.opcode = OP_call_indirect;
        immediate = is_loose ? loosen_call(callee, &operands, &descriptor.type) : callee->signature;
        struct typed_operand pointer = choose_function_pointer(callee);
        arrput(operands, pointer);
        memmove(operands + 1, operands, (arrlenu(operands) - 1) * sizeof *operands);
        operands[0] = pointer;
    }
    struct typed_operand result =
        emit_instruction(descriptor, immediate, operands, arrlenu(operands));
    arrfree(operands);
    generator.function.cost += callee->cost * generator.repeat_count;
    result.has_unspecified_nan = is_float(result.type) && !generator.passes_exact_floats;
    result.is_local = result.type.scalar == SCALAR_PTR;
    return result;
}

struct typed_operand emit_call(const struct callee *callee, enum instruction_flag flags)
{
    return emit_any_call(callee, flags, false);
}

/* Returns void if a loose call's result may not be used. */
static struct typed_operand restore_result_type(struct typed_operand result, struct type expected)
{
    enum type_set words = HAS_PTR | HAS_I32 | AS_SCALAR;
    if (is_same_type(result.type, expected))
        return result;
    if (!type_is_in(result.type, words) || !type_is_in(expected, words))
        return make_undefined(void_type);
    result = emit_unary(expected.scalar == SCALAR_PTR ? OP_to_pointer : OP_from_pointer, result);
    result.is_local = expected.scalar == SCALAR_PTR;
    return result;
}

static void generate_handler(struct typed_operand result, struct type type)
{
    uint32_t returned = create_block(), unwound = create_block(), join = create_block();
    emit_nullary(SHAPE(on_unwind, .flags = 0));
    emit_successor(returned);
    emit_successor(unwound);
    generator.block = returned;
    result = restore_result_type(result, type);
    if (!result.type.scalar)
        result = make_constant(i32_type, 0);
    struct typed_operand phi = create_phi(join, result.type);
    add_phi_operand(join, 0, result);
    emit_jump(join);

    size_t scope = arrlenu(generator.pool);
    generator.block = unwound;
    observe_value(choose_operand(choose_type(VALUES)));
    bool resumes = generator.function.may_unwind && draw_chance(25);
    if (!resumes)
        add_phi_operand(join, 0, choose_operand(result.type));
    close_scope(scope);
    if (resumes)
        emit_nullary(SHAPE(unwind, .flags = 0));
    else
        emit_jump(join);
    generator.block = join;
    add_to_pool(phi);
}

void generate_call(const struct callee *callee)
{
    struct type type = get_callee_signature(callee)->result;
    struct typed_operand result = emit_any_call(callee, 0, draw_chance(15));
    if (callee->may_unwind ? !generator.function.may_unwind || draw_chance(70) : draw_chance(4))
        generate_handler(result, type);
    else
        add_to_pool(restore_result_type(result, type));
}

static void emit_return(struct typed_operand result)
{
    emit_instruction(SHAPE(return, .type = result.type), 0, &result,
                     result.type.scalar != SCALAR_VOID);
}

/* Returns a phi in the new block, which most often has `value`. */
static struct typed_operand jump_to_return_block(struct typed_operand value)
{
    uint32_t block = create_block();
    if (value.type.scalar) {
        struct typed_operand phi = create_phi(block, value.type);
        add_phi_operand(block, 0,
                        draw_chance(75) || value.type.lanes || value.type.scalar == SCALAR_PTR
                            ? value
                            : make_constant(value.type, 0));
        value = phi;
    }
    emit_jump(block);
    generator.block = block;
    return value;
}

bool try_tail_call(const struct callee *callee)
{
    const struct callee *caller = &generator.function;
    struct type result = get_callee_signature(caller)->result;
    if (caller->ignored_parameter_count || (callee->may_unwind && !caller->may_unwind)
        || !is_same_type(result, get_callee_signature(callee)->result))
        return false;
    bool is_guaranteed = callee->signature == caller->signature && !result.lanes && draw_chance(75);
    struct typed_operand value = emit_call(callee, is_guaranteed ? FLAG_MUST_TAIL : FLAG_TAIL);
    emit_return(!is_guaranteed && draw_chance(50) ? jump_to_return_block(value) : value);
    return true;
}

void generate_function_exit(void)
{
    struct type result = get_callee_signature(&generator.function)->result;
    const struct callee *callee = draw_chance(40) ? choose_callee() : nullptr;
    if (callee && try_tail_call(callee))
        return;
    if (generator.function.may_unwind && draw_chance(15))
        emit_nullary(SHAPE(unwind, .flags = 0));
    else
        emit_return(result.scalar ? choose_passed_value(result, false) : make_undefined(result));
}
