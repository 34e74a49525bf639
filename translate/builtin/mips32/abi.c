/* The registers' roles, and where the o32 ABI puts arguments and results. */
#include "translate/builtin/mips32/registers.h"

enum { FLOAT_ARGUMENT_COUNT = 2, HOME_AREA_SIZE = 16 };

static const char *const names[MIPS_REGISTER_COUNT] = {
    "zero", "at",  "v0",  "v1",  "a0",  "a1",  "a2",  "a3",  "t0",  "t1",  "t2",  "t3",
    "t4",   "t5",  "t6",  "t7",  "s0",  "s1",  "s2",  "s3",  "s4",  "s5",  "s6",  "s7",
    "t8",   "t9",  "k0",  "k1",  "gp",  "sp",  "fp",  "ra",  "f0",  "f2",  "f4",  "f6",
    "f8",   "f10", "f12", "f14", "f16", "f18", "f20", "f22", "f24", "f26", "f28", "f30"};

static const physical_register allocation_order[] = {
    V0,      V1,      A0,      A0 + 1,  A0 + 2,  A0 + 3,     T0,      T0 + 1,  T0 + 2,
    T0 + 3,  T0 + 4,  T0 + 5,  T0 + 6,  T0 + 7,  T8,         T9,      S0,      S0 + 1,
    S0 + 2,  S0 + 3,  S0 + 4,  S0 + 5,  S0 + 6,  S0 + 7,     FP,      F0,      F0 + 1,
    F0 + 2,  F0 + 3,  F0 + 4,  F0 + 5,  F12,     F12 + 1,    F12 + 2, F12 + 3, F20,
    F20 + 1, F20 + 2, F20 + 3, F20 + 4, F20 + 5, NO_REGISTER};

static struct argument_location locate_in_integer_registers(unsigned first, enum ir_type type)
{
    return (struct argument_location){
        get_type_size(type) / 4, {(physical_register)first, (physical_register)(first + 1)}, 0};
}

/* The arguments are laid out as a structure, whose first four words are passed in registers. Only
 * floating-point arguments that precede all others are in floating-point registers. */
static struct argument_location assign_argument(const struct builtin_target *target,
                                                struct argument_state *state, enum ir_type type)
{
    uint32_t size = get_type_size(type), offset = (uint32_t)align_up(state->stack_size, size);
    state->stack_size = offset + size;
    if (is_float_type(type) && !target->has_soft_float && !state->integer_count
        && state->float_count < FLOAT_ARGUMENT_COUNT)
        return (struct argument_location){1, {(physical_register)(F12 + state->float_count++)}, 0};
    state->integer_count++;
    return offset < HOME_AREA_SIZE ? locate_in_integer_registers(A0 + offset / 4, type)
                                   : (struct argument_location){.stack_offset = offset};
}

static struct argument_location assign_result(const struct builtin_target *target,
                                              enum ir_type type, bool has_unwind_flag)
{
    if (is_float_type(type) && !target->has_soft_float)
        return (struct argument_location){1, {F0}, 0};
    return locate_in_integer_registers(has_unwind_flag ? V1 : V0, type);
}

void describe_mips_abi(struct builtin_target *target)
{
    target->registers = (struct register_file){
        .names = names,
        .count = MIPS_REGISTER_COUNT,
        .allocation_order = allocation_order,
        .float_registers = get_low_mask(16) << F0,
        .callee_saved = get_low_mask(8) << S0 | get_register_bit(FP) | get_low_mask(6) << F20,
        .stack_pointer = SP,
        .frame_pointer = FP,
        .call_register = T9,
        .unwind_flag = V0,
        .callee_save_cost = 32,
    };
    target->convention = (struct calling_convention){.assign_argument = assign_argument,
                                                     .assign_result = assign_result,
                                                     .stack_alignment = 8,
                                                     .min_argument_size = HOME_AREA_SIZE};
}
