/* One lane of a floating-point operation. An f32 sum, product, quotient or root is computed as an
 * f64 and rounded again, which gives the correctly rounded result since 53 >= 2 * 24 + 2. */
#include <math.h>

#include "tests/backend/interpreter/machine.h"

/* These allow other results, so the interpreter treats them as promises that never hold. */
static constexpr enum instruction_flag inexact_flags =
    FLAG_REASSOCIATE | FLAG_RECIPROCAL | FLAG_APPROXIMATE;

static bool is_unknown(struct lane lane)
{
    return lane.undefined && !lane.is_nan;
}

static double get_number(struct lane lane, enum scalar scalar)
{
    return lane.is_nan ? NAN : decode_float(lane.bits, scalar);
}

static struct lane make_float_lane(double number, enum scalar scalar)
{
    if (!isnan(number))
        return make_lane(encode_float(number, scalar), 0, scalar);
    uint64_t exponent = encode_float(INFINITY, scalar);
    struct lane lane = make_lane(exponent, ~exponent, scalar);
    lane.is_nan = true;
    return lane;
}

enum instruction_flag find_broken_math_flags(struct lane lane, enum scalar scalar)
{
    if (is_unknown(lane))
        return MATH_FLAGS;
    double number = get_number(lane, scalar);
    return inexact_flags | (isnan(number) ? FLAG_NO_NAN : 0)
        | (isinf(number) ? FLAG_NO_INFINITY : 0) | (number == 0 ? FLAG_ANY_ZERO : 0);
}

static struct lane replace_sign(struct lane magnitude, struct lane sign, enum scalar scalar)
{
    uint64_t mask = get_sign_bit(scalar);
    magnitude.undefined = (magnitude.undefined & ~mask) | (sign.undefined & mask);
    magnitude.bits = ((magnitude.bits & ~mask) | (sign.bits & mask)) & ~magnitude.undefined;
    return magnitude;
}

static struct lane convert_to_integer(double number, bool is_signed, enum scalar scalar)
{
    double limit = ldexp(1, (int)get_scalar_bits(scalar) - is_signed), integral = trunc(number);
    if (!(integral < limit && integral >= (is_signed ? -limit : 0)))
        return poison_lane;
    return make_lane(is_signed ? (uint64_t)(int64_t)integral : (uint64_t)integral, 0, scalar);
}

static struct lane convert_from_integer(struct machine *machine, struct lane integer)
{
    const struct instruction_descriptor *descriptor = &get_current_instruction(machine)->descriptor;
    enum scalar scalar = descriptor->type.scalar, source = descriptor->second.scalar;
    if ((integer.bits | integer.undefined) & get_sign_bit(source)
        && breaks_promise(machine, FLAG_NOT_NEGATIVE))
        return poison_lane;
    if (integer.undefined)
        return make_lane(0, UINT64_MAX, scalar);
    int64_t number = sign_extend(integer.bits, source);
    if (descriptor->opcode == OP_from_signed)
        return make_float_lane(scalar == SCALAR_F32 ? (float)number : (double)number, scalar);
    return make_float_lane(scalar == SCALAR_F32 ? (float)integer.bits : (double)integer.bits,
                           scalar);
}

static double compute_number(enum opcode opcode, enum scalar scalar, double left, double right,
                             double third)
{
    switch (opcode) {
    case OP_fadd: return left + right;
    case OP_fsub: return left - right;
    case OP_fmul: return left * right;
    case OP_fdiv: return left / right;
    case OP_fma:
        return scalar == SCALAR_F32 ? fmaf((float)left, (float)right, (float)third)
                                    : fma(left, right, third);
    case OP_sqrt: return sqrt(left);
    case OP_round_down: return floor(left);
    case OP_round_up: return ceil(left);
    case OP_round_to_zero: return trunc(left);
    case OP_round_to_even: return roundeven(left);
    case OP_fnarrow:
    case OP_fwiden: return left;
    default: bug("opcode %u is not a floating-point operation", opcode);
    }
}

static struct lane compute_without_flags(const struct instruction *instruction, enum scalar scalar,
                                         const struct lane operands[3])
{
    enum opcode opcode = instruction->descriptor.opcode;
    enum scalar result = get_result_type(instruction).scalar;
    struct lane first = operands[0];
    if (opcode == OP_fneg)
        return replace_sign(first, make_lane(~first.bits, first.undefined, scalar), scalar);
    if (opcode == OP_fabs || opcode == OP_copy_sign)
        return replace_sign(first, operands[1], scalar); /* An absent operand is +0. */

    bool is_conversion = opcode == OP_to_signed || opcode == OP_to_unsigned;
    if (is_unknown(first) || is_unknown(operands[1]) || is_unknown(operands[2]))
        return is_conversion ? poison_lane : make_lane(0, UINT64_MAX, result);
    double left = get_number(first, scalar), right = get_number(operands[1], scalar);
    if (is_conversion)
        return convert_to_integer(left, opcode == OP_to_signed, result);
    if (opcode != OP_fcompare)
        return make_float_lane(
            compute_number(opcode, scalar, left, right, get_number(operands[2], scalar)), result);
    enum condition outcome = left == right ? IF_EQUAL
        : left < right                     ? IF_LESS
        : left > right                     ? IF_GREATER
                                           : IF_UNORDERED;
    return make_lane(!!(instruction->descriptor.variant & outcome), 0, result);
}

/* Fusing such a product into a sum changes nothing. The bound excludes an error that underflows. */
static bool is_exact_product(const struct lane operands[3], struct lane product, enum scalar scalar)
{
    double number = get_number(product, scalar);
    return fabs(number) > 0x1p-900
        && fma(get_number(operands[0], scalar), get_number(operands[1], scalar), -number) == 0;
}

struct lane compute_float_lane(struct machine *machine, const struct lane operands[3])
{
    const struct instruction *instruction = get_current_instruction(machine);
    enum opcode opcode = instruction->descriptor.opcode;
    if (operands[0].is_poison || operands[1].is_poison || operands[2].is_poison)
        return poison_lane;
    if (opcode == OP_from_signed || opcode == OP_from_unsigned)
        return convert_from_integer(machine, operands[0]);

    enum scalar scalar = get_operand_type(machine->module, instruction, 0).scalar;
    struct lane result = compute_without_flags(instruction, scalar, operands);
    if (!instruction->descriptor.flags)
        return result;
    enum instruction_flag broken =
        opcode == OP_fcompare ? 0 : find_broken_math_flags(result, scalar);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        broken |= find_broken_math_flags(operands[i], scalar);
    if (opcode == OP_fmul ? !is_exact_product(operands, result, scalar)
                          : opcode != OP_fadd && opcode != OP_fsub)
        broken |= FLAG_CONTRACT;
    return breaks_promise(machine, broken) ? poison_lane : result;
}
