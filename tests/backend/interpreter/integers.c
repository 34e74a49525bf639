/* One lane of an integer operation. */
#include "tests/backend/interpreter/machine.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

static constexpr enum instruction_flag integer_promises =
    WRAP_FLAGS | FLAG_DISJOINT | FLAG_NOT_NEGATIVE | FLAG_EXACT | FLAG_NOT_ZERO;

static enum instruction_flag find_wrap_flags(int128 as_signed, uint128 as_unsigned,
                                             enum scalar scalar)
{
    return (as_signed != sign_extend((uint64_t)as_signed, scalar) ? FLAG_NO_SIGNED_WRAP : 0)
        | (as_unsigned > get_scalar_mask(scalar) ? FLAG_NO_UNSIGNED_WRAP : 0);
}

/* Of add, sub, mul, shl and the like, for defined operands. */
static enum instruction_flag find_broken_flags(const struct instruction_descriptor *descriptor,
                                               enum scalar scalar, uint64_t left, uint64_t right)
{
    int128 signed_left = sign_extend(left, scalar), signed_right = sign_extend(right, scalar);
    uint128 wide_left = left;
    switch (descriptor->opcode) {
    case OP_add: return find_wrap_flags(signed_left + signed_right, wide_left + right, scalar);
    case OP_sub: return find_wrap_flags(signed_left - signed_right, wide_left - right, scalar);
    case OP_mul: return find_wrap_flags(signed_left * signed_right, wide_left * right, scalar);
    case OP_shl:
        return find_wrap_flags(signed_left * ((int128)1 << right), wide_left << right, scalar);
    case OP_udiv: return left % right ? FLAG_EXACT : 0;
    case OP_sdiv: return signed_left % signed_right ? FLAG_EXACT : 0;
    case OP_lshr:
    case OP_ashr: return left >> right << right != left ? FLAG_EXACT : 0;
    case OP_or: return left & right ? FLAG_DISJOINT : 0;
    case OP_abs: return left == get_sign_bit(scalar) ? FLAG_NO_SIGNED_WRAP : 0;
    case OP_leading_zeros:
    case OP_trailing_zeros: return left ? 0 : FLAG_NOT_ZERO;
    case OP_truncate: return find_wrap_flags(signed_left, left, descriptor->type.scalar);
    case OP_zero_extend: return signed_left < 0 ? FLAG_NOT_NEGATIVE : 0;
    default: return 0;
    }
}

static uint64_t saturate(int128 number, int128 minimum, int128 maximum)
{
    return (uint64_t)(number < minimum ? minimum : number > maximum ? maximum : number);
}

/* The order of the groups of `unit` bits is reversed. */
static uint64_t reverse_units(uint64_t bits, unsigned width, unsigned unit)
{
    uint64_t reversed = 0;
    for (unsigned shift = 0; shift < width; shift += unit)
        reversed = reversed << unit | (bits >> shift & ((1U << unit) - 1));
    return reversed;
}

static uint64_t compute_bits(const struct instruction_descriptor *descriptor, enum scalar scalar,
                             uint64_t left, uint64_t right, uint64_t third)
{
    unsigned width = get_scalar_bits(scalar);
    int128 signed_left = sign_extend(left, scalar), signed_right = sign_extend(right, scalar);
    int128 sign = get_sign_bit(scalar), mask = get_scalar_mask(scalar);
    switch (descriptor->opcode) {
    case OP_add: return left + right;
    case OP_sub: return left - right;
    case OP_mul: return left * right;
    case OP_udiv: return left / right;
    case OP_sdiv: return (uint64_t)(signed_left / signed_right);
    case OP_urem: return left % right;
    case OP_srem: return (uint64_t)(signed_left % signed_right);
    case OP_shl: return left << right;
    case OP_lshr: return left >> right;
    case OP_ashr: return (uint64_t)(signed_left >> right);
    case OP_and: return left & right;
    case OP_or: return left | right;
    case OP_xor: return left ^ right;
    case OP_umin: return left < right ? left : right;
    case OP_umax: return left > right ? left : right;
    case OP_smin: return signed_left < signed_right ? left : right;
    case OP_smax: return signed_left > signed_right ? left : right;
    case OP_uadd_saturate: return saturate((int128)left + right, 0, mask);
    case OP_usub_saturate: return saturate((int128)left - right, 0, mask);
    case OP_sadd_saturate: return saturate(signed_left + signed_right, -sign, sign - 1);
    case OP_ssub_saturate: return saturate(signed_left - signed_right, -sign, sign - 1);
    case OP_multiply_high: return (uint64_t)((uint128)left * right >> 64);
    case OP_abs: return signed_left < 0 ? -left : left;
    case OP_leading_zeros: return (unsigned)__builtin_clzg(left, 64) - (64 - width);
    case OP_trailing_zeros: return (unsigned)__builtin_ctzg(left, (int)width);
    case OP_count_ones: return (unsigned)__builtin_popcountg(left);
    case OP_swap_bytes: return reverse_units(left, width, 8);
    case OP_reverse_bits: return reverse_units(left, width, 1);
    case OP_funnel_left:
        return (uint64_t)(((uint128)left << width | right) << (third & (width - 1)) >> width);
    case OP_funnel_right:
        return (uint64_t)(((uint128)left << width | right) >> (third & (width - 1)));
    case OP_compare:
        bool is_less = descriptor->variant & AS_SIGNED ? signed_left < signed_right : left < right;
        return !!(descriptor->variant
                  & (left == right ? IF_EQUAL
                         : is_less ? IF_LESS
                                   : IF_GREATER));
    case OP_truncate:
    case OP_zero_extend: return left;
    case OP_sign_extend: return (uint64_t)signed_left;
    default: bug("opcode %u is not an integer operation", descriptor->opcode);
    }
}

/* The result's undefined bits, where some operand has any. */
static uint64_t propagate_undefined(const struct instruction_descriptor *descriptor,
                                    enum scalar scalar, const struct lane operands[3])
{
    struct lane left = operands[0], right = operands[1];
    uint64_t either = left.undefined | right.undefined;
    switch (descriptor->opcode) {
    case OP_add:
    case OP_sub:
    case OP_mul: return either | -either;
    case OP_and: return either & (left.bits | left.undefined) & (right.bits | right.undefined);
    case OP_or: return either & ~left.bits & ~right.bits;
    case OP_xor: return either;
    case OP_shl:
    case OP_lshr:
    case OP_ashr: return compute_bits(descriptor, scalar, left.undefined, right.bits, 0);
    case OP_swap_bytes:
    case OP_reverse_bits:
    case OP_funnel_left:
    case OP_funnel_right:
    case OP_truncate:
    case OP_zero_extend:
    case OP_sign_extend:
        if (operands[2].undefined)
            return UINT64_MAX;
        return compute_bits(descriptor, scalar, left.undefined, right.undefined, operands[2].bits);
    default: return UINT64_MAX;
    }
}

static void check_division(struct machine *machine, enum opcode opcode, enum scalar scalar,
                           struct lane dividend, struct lane divisor)
{
    if (!require_defined(machine, divisor, "the divisor"))
        stop_run(machine, RUN_UNDEFINED, "the divisor is 0");
    bool may_be_minimum =
        dividend.is_poison || dividend.bits == (get_sign_bit(scalar) & ~dividend.undefined);
    if ((opcode == OP_sdiv || opcode == OP_srem) && divisor.bits == get_scalar_mask(scalar)
        && may_be_minimum)
        stop_run(machine, RUN_UNDEFINED, "the minimum value is divided by -1");
}

struct lane compute_integer_lane(struct machine *machine, const struct lane operands[3])
{
    const struct instruction *instruction = get_current_instruction(machine);
    const struct instruction_descriptor *descriptor = &instruction->descriptor;
    enum opcode opcode = descriptor->opcode;
    enum scalar scalar = get_operand_type(machine->module, instruction, 0).scalar;
    struct lane left = operands[0], right = operands[1], third = operands[2];
    if (opcode >= OP_udiv && opcode <= OP_srem)
        check_division(machine, opcode, scalar, left, right);
    if (left.is_poison || right.is_poison || third.is_poison)
        return poison_lane;
    bool is_shift = opcode >= OP_shl && opcode <= OP_ashr;
    if (is_shift && (right.bits | right.undefined) >= get_scalar_bits(scalar))
        return poison_lane;

    bool is_defined = !(left.undefined | right.undefined | third.undefined);
    if (breaks_promise(machine,
                       is_defined ? find_broken_flags(descriptor, scalar, left.bits, right.bits)
                                  : integer_promises))
        return poison_lane;
    uint64_t undefined = is_defined   ? 0
        : is_shift && right.undefined ? UINT64_MAX
                                      : propagate_undefined(descriptor, scalar, operands);
    return make_lane(compute_bits(descriptor, scalar, left.bits, right.bits, third.bits), undefined,
                     get_result_type(instruction).scalar);
}
