/* The registers' roles, and where arguments and results go. */
#include "translate/builtin/aarch64/registers.h"

enum { ARGUMENT_REGISTER_COUNT = 8, STACK_WORD = 8 };

static const char *const names[A64_REGISTER_COUNT] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10", "x11", "x12",
    "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25",
    "x26", "x27", "x28", "x29", "x30", "sp",  "v0",  "v1",  "v2",  "v3",  "v4",  "v5",  "v6",
    "v7",  "v8",  "v9",  "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19",
    "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31"};

#define EIGHT_FROM(r) (r), (r) + 1, (r) + 2, (r) + 3, (r) + 4, (r) + 5, (r) + 6, (r) + 7

/* Those that carry no arguments come first, and those that must be saved last. */
static const physical_register allocation_order[] = {EIGHT_FROM(X0 + 8),
                                                     X0 + 18,
                                                     EIGHT_FROM(X0),
                                                     EIGHT_FROM(X19),
                                                     X0 + 27,
                                                     X0 + 28,
                                                     FP,
                                                     EIGHT_FROM(V0 + 16),
                                                     EIGHT_FROM(V0 + 24),
                                                     EIGHT_FROM(V0),
                                                     EIGHT_FROM(V8),
                                                     NO_REGISTER};

static struct argument_location assign_argument(const struct builtin_target *,
                                                struct argument_state *state, enum ir_type type)
{
    unsigned *count = is_integer_type(type) ? &state->integer_count : &state->float_count;
    if (*count < ARGUMENT_REGISTER_COUNT)
        return (struct argument_location){
            1, {(physical_register)((is_integer_type(type) ? X0 : V0) + (*count)++)}, 0};
    uint32_t size = is_vector_type(type) ? VECTOR_SIZE : STACK_WORD;
    state->stack_size = (uint32_t)align_up(state->stack_size, size) + size;
    return (struct argument_location){.stack_offset = state->stack_size - size};
}

static struct argument_location assign_result(const struct builtin_target *, enum ir_type type,
                                              bool has_unwind_flag)
{
    return (struct argument_location){1,
                                      {!is_integer_type(type) ? V0
                                           : has_unwind_flag  ? X1
                                                              : X0},
                                      0};
}

void describe_a64_abi(struct builtin_target *target)
{
    register_mask saved_floats = get_low_mask(8) << V8;
    target->registers = (struct register_file){
        .names = names,
        .count = A64_REGISTER_COUNT,
        .allocation_order = allocation_order,
        .float_registers = get_low_mask(32) << V0,
        .callee_saved = get_low_mask(LR - X19) << X19 | saved_floats,
        .scalar_only = saved_floats,
        .stack_pointer = SP,
        .frame_pointer = FP,
        .call_register = X15,
        .unwind_flag = X0,
        .callee_save_cost = 12, /* They are saved in pairs. */
    };
    target->convention = (struct calling_convention){
        .assign_argument = assign_argument, .assign_result = assign_result, .stack_alignment = 16};
}
