/* Arithmetic on scalars. Integers narrower than 32 bits are computed in an i32. */
#include "translate/builtin/legalize/calls.h"
#include "translate/builtin/legalize/expand.h"
#include "translate/builtin/lower/lowering.h"

enum ir_type get_scalar_type(enum scalar scalar)
{
    static const enum ir_type types[SCALAR_COUNT] = {IR_VOID, IR_I32, IR_I32, IR_I32, IR_I32,
                                                     IR_I64,  IR_F32, IR_F64, IR_I32};
    return types[scalar];
}

unsigned get_scalar_size(enum scalar scalar)
{
    return (get_scalar_bits(scalar) + 7) / 8;
}

enum ir_opcode get_ir_opcode(enum opcode opcode)
{
    static const enum ir_opcode opcodes[OPCODE_COUNT] = {
        [OP_add] = IR_ADD,
        [OP_sub] = IR_SUB,
        [OP_mul] = IR_MUL,
        [OP_udiv] = IR_UDIV,
        [OP_sdiv] = IR_SDIV,
        [OP_urem] = IR_UREM,
        [OP_srem] = IR_SREM,
        [OP_shl] = IR_SHL,
        [OP_lshr] = IR_LSHR,
        [OP_ashr] = IR_ASHR,
        [OP_and] = IR_AND,
        [OP_or] = IR_OR,
        [OP_xor] = IR_XOR,
        [OP_umin] = IR_UMIN,
        [OP_umax] = IR_UMAX,
        [OP_smin] = IR_SMIN,
        [OP_smax] = IR_SMAX,
        [OP_uadd_saturate] = IR_UADD_SATURATE,
        [OP_usub_saturate] = IR_USUB_SATURATE,
        [OP_sadd_saturate] = IR_SADD_SATURATE,
        [OP_ssub_saturate] = IR_SSUB_SATURATE,
        [OP_multiply_high] = IR_UMUL_HIGH,
        [OP_abs] = IR_ABS,
        [OP_leading_zeros] = IR_LEADING_ZEROS,
        [OP_trailing_zeros] = IR_TRAILING_ZEROS,
        [OP_count_ones] = IR_COUNT_ONES,
        [OP_swap_bytes] = IR_SWAP_BYTES,
        [OP_reverse_bits] = IR_REVERSE_BITS,
        [OP_fadd] = IR_FADD,
        [OP_fsub] = IR_FSUB,
        [OP_fmul] = IR_FMUL,
        [OP_fdiv] = IR_FDIV,
        [OP_fma] = IR_FMA,
        [OP_fneg] = IR_FNEG,
        [OP_fabs] = IR_FABS,
        [OP_copy_sign] = IR_COPY_SIGN,
        [OP_sqrt] = IR_SQRT,
        [OP_round_down] = IR_ROUND_DOWN,
        [OP_round_up] = IR_ROUND_UP,
        [OP_round_to_zero] = IR_ROUND_TO_ZERO,
        [OP_round_to_even] = IR_ROUND_TO_EVEN,
        [OP_fcompare] = IR_FCOMPARE,
    };
    return opcodes[opcode];
}

node_id zero_extend_scalar(struct ir_function *function, node_id value, enum scalar scalar)
{
    return extend_bits(function, value, get_scalar_bits(scalar), false);
}

static node_id get_shift_count(struct ir_function *function, node_id count, unsigned bits)
{
    return bits == 64 ? build_unary(function, IR_TRUNCATE, IR_I64, count)
                      : extend_bits(function, count, bits, false);
}

static void check_divisor(struct ir_function *function, node_id divisor)
{
    int64_t constant;
    if (function->target->machine->target->division_traps
        || (get_constant(function, divisor, &constant) && constant))
        return;
    block_id error = create_block(function);
    build_rare_exit(function, build_compare_immediate(function, IF_EQUAL, divisor, 0), error);
    block_id rest = function->current_block;
    start_block(function, error);
    call_routine(function, ROUTINE_pexe_divide_error, IR_VOID, nullptr, 0);
    end_block(function, IR_TRAP, NULL_NODE, 0);
    start_block(function, rest);
}

static node_id saturate_narrow(struct ir_function *function, enum ir_opcode opcode, unsigned bits,
                               node_id a, node_id b)
{
    bool is_addition = opcode == IR_UADD_SATURATE || opcode == IR_SADD_SATURATE;
    bool is_signed = opcode >= IR_SADD_SATURATE;
    int64_t maximum = (int64_t)get_low_mask(bits - is_signed);
    node_id result = build_binary(function, is_addition ? IR_ADD : IR_SUB, a, b);
    if (is_signed || is_addition)
        result = build_immediate(function, IR_SMIN, result, maximum);
    if (is_signed || !is_addition)
        result = build_immediate(function, IR_SMAX, result, is_signed ? ~maximum : 0);
    return result;
}

static node_id lower_binary(struct ir_function *function, enum ir_opcode opcode, unsigned bits,
                            node_id a, node_id b)
{
    bool is_signed = opcode == IR_SDIV || opcode == IR_SREM || opcode == IR_ASHR
        || opcode == IR_SMIN || opcode == IR_SMAX || opcode >= IR_SADD_SATURATE;
    bool ignores_upper_bits = opcode <= IR_MUL || (opcode >= IR_AND && opcode <= IR_SHL);
    if (!ignores_upper_bits)
        a = extend_bits(function, a, bits, is_signed);
    if (opcode >= IR_SHL && opcode <= IR_ASHR)
        b = get_shift_count(function, b, bits);
    else if (!ignores_upper_bits)
        b = extend_bits(function, b, bits, is_signed);
    else if (opcode <= IR_MUL && bits > 1 && get_node(function, b)->opcode == IR_CONSTANT)
        b = extend_bits(function, b, bits, true); /* A small negative immediate is shorter. */

    if (opcode >= IR_UDIV && opcode <= IR_SREM)
        check_divisor(function, b);
    if (opcode >= IR_UADD_SATURATE && bits < 32)
        return saturate_narrow(function, opcode, bits, a, b);
    node_id result = build_binary(function, opcode, a, b);
    return bits == 1 ? extend_bits(function, result, 1, false) : result;
}

static node_id lower_unary(struct ir_function *function, enum ir_opcode opcode, unsigned bits,
                           node_id value)
{
    if (bits >= 32)
        return build_unary(function, opcode, get_type(function, value), value);
    if (opcode == IR_SWAP_BYTES || opcode == IR_REVERSE_BITS)
        return build_immediate(function, IR_LSHR, build_unary(function, opcode, IR_I32, value),
                               32 - bits);
    value = opcode == IR_TRAILING_ZEROS ? build_immediate(function, IR_OR, value, 1 << bits)
                                        : extend_bits(function, value, bits, opcode == IR_ABS);
    node_id result = build_unary(function, opcode, IR_I32, value);
    return opcode == IR_LEADING_ZEROS ? build_immediate(function, IR_SUB, result, 32 - bits)
                                      : result;
}

static node_id lower_funnel_shift(struct ir_function *function, bool is_left, unsigned bits,
                                  const node_id operands[3])
{
    if (bits >= 32)
        return build_funnel_shift(function, is_left, operands[0], operands[1],
                                  get_shift_count(function, operands[2], bits));
    node_id high = build_immediate(function, IR_SHL, operands[0], bits);
    node_id both =
        build_binary(function, IR_OR, high, extend_bits(function, operands[1], bits, false));
    node_id count = build_immediate(function, IR_AND, operands[2], bits - 1);
    if (!is_left)
        return build_binary(function, IR_LSHR, both, count);
    return build_immediate(function, IR_LSHR, build_binary(function, IR_SHL, both, count), bits);
}

static node_id lower_conversion(struct ir_function *function,
                                const struct instruction_descriptor *descriptor, node_id value)
{
    enum ir_type to = get_scalar_type(descriptor->type.scalar);
    enum ir_type from = get_scalar_type(descriptor->second.scalar);
    unsigned to_bits = get_scalar_bits(descriptor->type.scalar);
    unsigned from_bits = get_scalar_bits(descriptor->second.scalar);
    enum opcode opcode = descriptor->opcode;
    bool is_signed = opcode == OP_sign_extend || opcode == OP_to_signed || opcode == OP_from_signed;
    switch (opcode) {
    case OP_truncate:
        if (from == IR_I64)
            value = build_unary(function, IR_TRUNCATE, IR_I64, value);
        break;
    case OP_zero_extend:
    case OP_sign_extend:
        value = extend_bits(function, value, from_bits, is_signed);
        if (to == IR_I64)
            value = build_unary(function, is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND, to, value);
        break;
    case OP_fnarrow: return build_unary(function, IR_FNARROW, from, value);
    case OP_fwiden: return build_unary(function, IR_FWIDEN, from, value);
    case OP_to_unsigned:
    case OP_to_signed:
        value = build_unary(function,
                            (to == IR_I64 ? IR_TO_I64 : IR_TO_I32) + (!is_signed && to_bits >= 32),
                            from, value);
        break;
    case OP_from_unsigned:
    case OP_from_signed: {
        value = extend_bits(function, value, from_bits, is_signed);
        bool needs_unsigned = !is_signed && !(descriptor->flags & FLAG_NOT_NEGATIVE)
            && get_node(function, value)->width == get_type_bits(from);
        return build_unary(function, (from == IR_I64 ? IR_FROM_I64 : IR_FROM_I32) + needs_unsigned,
                           to, value);
    }
    default:
        if (to == from)
            return value;
        return is_float_type(to) ? build_unary(function, IR_FROM_BITS, to, value)
                                 : build_unary(function, IR_TO_BITS, from, value);
    }
    return to_bits == 1 ? extend_bits(function, value, 1, false) : value;
}

node_id lower_scalar_operation(struct ir_function *function,
                               const struct instruction_descriptor *descriptor,
                               const node_id operands[3])
{
    enum opcode opcode = descriptor->opcode;
    enum ir_opcode counterpart = get_ir_opcode(opcode);
    if (opcode == OP_select)
        return build_select(function, operands[0], operands[1], operands[2]);
    if (opcode >= OP_from_pointer)
        return operands[0]; /* No value here is poison, and nothing is assumed of an opaque one. */
    if (opcode >= OP_truncate)
        return lower_conversion(function, descriptor, operands[0]);
    if (opcode >= OP_fadd)
        return build_operation(function,
                               (struct operation){counterpart,
                                                  get_scalar_type(descriptor->type.scalar),
                                                  descriptor->variant,
                                                  {operands[0], operands[1], operands[2]}});

    unsigned bits = get_scalar_bits(descriptor->type.scalar);
    if (opcode == OP_compare) {
        bool is_signed = descriptor->variant & AS_SIGNED;
        node_id left = extend_bits(function, operands[0], bits, is_signed);
        return build_compare(function, descriptor->variant, left,
                             extend_bits(function, operands[1], bits, is_signed));
    }
    int64_t divisor;
    if (descriptor->flags & FLAG_EXACT && opcode <= OP_sdiv && bits >= 32
        && get_constant(function, operands[1], &divisor) && divisor)
        return build_exact_division(function, opcode == OP_sdiv, operands[0], divisor);
    /* An addition can become part of an address. */
    if (descriptor->flags & FLAG_DISJOINT && bits == 32
        && get_node(function, operands[1])->opcode == IR_CONSTANT)
        counterpart = IR_ADD;
    if (opcode >= OP_funnel_left)
        return lower_funnel_shift(function, opcode == OP_funnel_left, bits, operands);
    return opcode >= OP_abs ? lower_unary(function, counterpart, bits, operands[0])
                            : lower_binary(function, counterpart, bits, operands[0], operands[1]);
}
