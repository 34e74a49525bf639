/* The registers' roles, and where arguments and results go. */
#include "translate/builtin/x86_64/registers.h"

enum { FLOAT_ARGUMENT_COUNT = 8, STACK_WORD = 8 };

static const char *const names[X86_REGISTER_COUNT] = {
    "rax",  "rcx",  "rdx",  "rbx",  "rsp",   "rbp",   "rsi",   "rdi",   "r8",    "r9",   "r10",
    "r11",  "r12",  "r13",  "r14",  "r15",   "xmm0",  "xmm1",  "xmm2",  "xmm3",  "xmm4", "xmm5",
    "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"};

/* The low registers need no prefix. As a base, r12 and r13 take one more byte. */
static const physical_register allocation_order[] = {
    RAX,      RCX,       RDX,       RSI,       RDI,       R8,        R9,        R10,
    R11,      RBX,       RBP,       R14,       R15,       R13,       R12,       XMM0,
    XMM0 + 1, XMM0 + 2,  XMM0 + 3,  XMM0 + 4,  XMM0 + 5,  XMM0 + 6,  XMM0 + 7,  XMM0 + 8,
    XMM0 + 9, XMM0 + 10, XMM0 + 11, XMM0 + 12, XMM0 + 13, XMM0 + 14, XMM0 + 15, NO_REGISTER};

static struct argument_location assign_argument(const struct builtin_target *,
                                                struct argument_state *state, enum ir_type type)
{
    static const physical_register integer_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
    if (is_integer_type(type) && state->integer_count < sizeof integer_arguments)
        return (struct argument_location){1, {integer_arguments[state->integer_count++]}, 0};
    if (!is_integer_type(type) && state->float_count < FLOAT_ARGUMENT_COUNT)
        return (struct argument_location){1, {(physical_register)(XMM0 + state->float_count++)}, 0};
    uint32_t size = is_vector_type(type) ? VECTOR_SIZE : STACK_WORD;
    state->stack_size = (uint32_t)align_up(state->stack_size, size) + size;
    return (struct argument_location){.stack_offset = state->stack_size - size};
}

static struct argument_location assign_result(const struct builtin_target *, enum ir_type type,
                                              bool has_unwind_flag)
{
    return (struct argument_location){1,
                                      {!is_integer_type(type) ? XMM0
                                           : has_unwind_flag  ? RDX
                                                              : RAX},
                                      0};
}

void describe_x86_abi(struct builtin_target *target)
{
    target->registers = (struct register_file){
        .names = names,
        .count = X86_REGISTER_COUNT,
        .allocation_order = allocation_order,
        .float_registers = get_low_mask(16) << XMM0,
        .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
        .stack_pointer = RSP,
        .frame_pointer = RBP,
        .call_register = R11,
        .unwind_flag = RAX,
        .callee_save_cost = 16,
    };
    target->convention = (struct calling_convention){
        .assign_argument = assign_argument, .assign_result = assign_result, .stack_alignment = 16};
}
