/* Thread-local variables in a debug translation. gdb finds the thread pointer only with glibc's
 * help, but it always knows the stack pointer. So each function records the thread pointer in a
 * table with an entry for each page that could be stack, and the variables' expressions look it up.
 */
#include "support/base/containers.h"
#include "translate/llvm/lower/lowering.h"

enum {
    PAGE_BITS = 12,
    ENTRY_SIZE = sizeof(uint32_t),
    /* How far below a function's frame its calls of the runtime may take the stack. */
    STACK_MARGIN = 2048,
};

static void describe_thread_local(const struct lowering *unit, LLVMValueRef description,
                                  int64_t offset)
{
    const struct debug_operation find_address[] = {
        {DW_OP_breg0 + unit->machine->target->frames.stack_pointer, 1, {0}},
        {DW_OP_constu, 1, {PAGE_BITS}},
        {.code = DW_OP_shr},
        {DW_OP_constu, 1, {ENTRY_SIZE}},
        {.code = DW_OP_mul},
        {.code = DW_OP_plus},
        {DW_OP_deref_size, 1, {ENTRY_SIZE}},
        {DW_OP_constu, 1, {(uint64_t)-offset}},
        {.code = DW_OP_minus},
    };
    prepend_to_description(unit->output, description, find_address, COUNT_OF(find_address));
    add_description(unit->thread_table, description);
}

void describe_thread_locals(struct lowering *unit)
{
    LLVMValueRef *entries = read_named_list(unit->debug_lists, THREAD_LOCAL_LIST);
    if (!entries)
        return;
    LLVMTypeRef type = LLVMArrayType2(unit->scalars[SCALAR_I32], UINT64_C(1) << (32 - PAGE_BITS));
    unit->thread_table = LLVMAddGlobal(unit->output, type, "pexe_thread_table");
    LLVMSetInitializer(unit->thread_table, LLVMConstNull(type));
    LLVMSetVisibility(unit->thread_table, LLVMHiddenVisibility);
    for (size_t i = 0; i < arrlenu(entries); i++)
        for (unsigned j = 1; j < get_member_count(entries[i]); j++)
            describe_thread_local(unit, LLVMGetOperand(entries[i], j),
                                  get_integer_member(entries[i], 0));
    arrfree(entries);
}

void record_thread_pointer(struct function_lowering *state)
{
    struct lowering *unit = state->unit;
    if (!unit->thread_table)
        return;
    /* On x86-64, reading the thread pointer faults until there is one. */
    if (state->function == unit->module->functions) {
        if (state->instruction == state->body->instructions)
            call_runtime(unit, "pexe_set_thread_pointer", unit->scalars[SCALAR_I32],
                         (LLVMValueRef[]){unit->thread_table}, 1, PRIMITIVE_ORDINARY);
        return;
    }
    LLVMValueRef thread = read_pointer_register(unit, "llvm.thread.pointer");
    LLVMValueRef stack = read_pointer_register(unit, "llvm.stacksave");
    for (unsigned below = 0; below <= STACK_MARGIN; below += STACK_MARGIN) {
        LLVMValueRef address =
            LLVMBuildSub(unit->builder, stack, lower_integer(unit, SCALAR_I32, below), "");
        LLVMValueRef page =
            LLVMBuildLShr(unit->builder, address, lower_integer(unit, SCALAR_I32, PAGE_BITS), "");
        LLVMValueRef entry = LLVMBuildGEP2(unit->builder, unit->scalars[SCALAR_I32],
                                           unit->thread_table, &page, 1, "");
        LLVMSetVolatile(LLVMBuildStore(unit->builder, thread, entry), true);
    }
}
