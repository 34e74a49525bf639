/* The registers' roles, and where AAPCS puts arguments and results.
 *
 * AAPCS-VFP packs f32 arguments in pairs and back-fills gaps. To the allocator, floating-point
 * argument N is in dN; frame.c packs the arguments before a call and unpacks them at the entry. */
#include "translate/builtin/armv7/registers.h"

enum { CORE_ARGUMENT_COUNT = 4 };

static const char *const names[ARM_REGISTER_COUNT] = {
    "r0", "r1", "r2", "r3", "r4",  "r5",  "r6",  "r7",  "r8",  "r9", "r10",
    "fp", "ip", "sp", "lr", "pc",  "d0",  "d1",  "d2",  "d3",  "d4", "d5",
    "d6", "d7", "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15"};

static const physical_register allocation_order[] = {
    R0,     R1,  R2,     R3,     LR,     R4,     R5,     R6,     R7,     R8,
    R9,     R10, FP,     D0,     D0 + 1, D0 + 2, D0 + 3, D0 + 4, D0 + 5, D0 + 6,
    D0 + 7, D8,  D8 + 1, D8 + 2, D8 + 3, D8 + 4, D8 + 5, D8 + 6, D8 + 7, NO_REGISTER};

unsigned allocate_vfp_argument(uint32_t *used_singles, enum ir_type type)
{
    unsigned count = get_type_size(type) / ARM_WORD_SIZE;
    for (unsigned single = 0; single < SINGLE_ARGUMENT_COUNT; single += count)
        if (!(*used_singles >> single & 1)) {
            *used_singles |= (uint32_t)get_low_mask(count) << single;
            return single;
        }
    *used_singles = UINT32_MAX; /* Back-filling ends at the first argument on the stack. */
    return SINGLE_ARGUMENT_COUNT;
}

static bool is_passed_in_vfp(const struct builtin_target *target, enum ir_type type)
{
    return is_float_type(type) && !target->has_soft_float;
}

static struct argument_location make_core_location(unsigned first, enum ir_type type)
{
    return (struct argument_location){get_type_size(type) / ARM_WORD_SIZE,
                                      {(physical_register)first, (physical_register)(first + 1)},
                                      0};
}

static struct argument_location assign_argument(const struct builtin_target *target,
                                                struct argument_state *state, enum ir_type type)
{
    unsigned size = get_type_size(type), word_count = size / ARM_WORD_SIZE;
    if (!is_passed_in_vfp(target, type)) {
        unsigned first = (unsigned)align_up(state->integer_count, word_count);
        state->integer_count = first + word_count;
        if (first < CORE_ARGUMENT_COUNT)
            return make_core_location(first, type);
    } else if (allocate_vfp_argument(&state->used_float_mask, type) < SINGLE_ARGUMENT_COUNT) {
        return (struct argument_location){1, {(physical_register)(D0 + state->float_count++)}, 0};
    }
    state->stack_size = (uint32_t)align_up(state->stack_size, size) + size;
    return (struct argument_location){.stack_offset = state->stack_size - size};
}

static struct argument_location assign_result(const struct builtin_target *target,
                                              enum ir_type type, bool has_unwind_flag)
{
    if (is_passed_in_vfp(target, type))
        return (struct argument_location){1, {D0}, 0};
    return make_core_location(has_unwind_flag ? R1 : R0, type);
}

void describe_arm_abi(struct builtin_target *target)
{
    target->registers = (struct register_file){
        .names = names,
        .count = ARM_REGISTER_COUNT,
        .allocation_order = allocation_order,
        .float_registers = get_low_mask(16) << D0,
        .callee_saved = get_low_mask(8) << R4 | get_low_mask(8) << D8,
        .stack_pointer = SP,
        .frame_pointer = FP,
        .call_register = LR, /* The moves before a call may overwrite ip. */
        .unwind_flag = R0,
        .callee_save_cost = 8,
    };
    target->convention = (struct calling_convention){
        .assign_argument = assign_argument, .assign_result = assign_result, .stack_alignment = 8};
}
