/* Stack probes for what a function allocates after its prologue. LLVM has none for ARM and MIPS.
 * For the other targets it has none for x86's outgoing arguments, and it lets a size wrap at 32
 * bits. */
#include "support/base/containers.h"
#include "translate/llvm/lower/lowering.h"
#include "translate/llvm/passes/frame_probes.h"

/* Reads downward from the stack pointer, so it faults before the stack pointer passes the guard. */
void probe_stack(const struct lowering *unit, LLVMValueRef size)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef word = unit->scalars[SCALAR_I32];
    LLVMValueRef top = read_pointer_register(unit, "llvm.stacksave");
    LLVMBasicBlockRef sources[] = {LLVMGetInsertBlock(builder), add_next_block(unit)};
    LLVMBuildBr(builder, sources[1]);
    LLVMPositionBuilderAtEnd(builder, sources[1]);

    LLVMValueRef address = LLVMBuildPhi(builder, word, ""),
                 remaining = LLVMBuildPhi(builder, word, "");
    LLVMValueRef limits[] = {remaining, lower_integer(unit, SCALAR_I32, PROBE_INTERVAL)};
    LLVMValueRef step = call_intrinsic(unit, "llvm.umin", &word, 1, limits, 2);
    LLVMValueRef addresses[] = {top, LLVMBuildSub(builder, address, step, "")},
                 sizes[] = {size, LLVMBuildSub(builder, remaining, step, "")};
    LLVMAddIncoming(address, addresses, sources, 2);
    LLVMAddIncoming(remaining, sizes, sources, 2);
    LLVMValueRef pointer = LLVMBuildIntToPtr(builder, addresses[1], unit->scalars[SCALAR_PTR], "");
    LLVMSetVolatile(LLVMBuildLoad2(builder, unit->scalars[SCALAR_I8], pointer, ""), true);

    LLVMBasicBlockRef continuation = add_next_block(unit);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, sizes[1], ""), continuation, sources[1]);
    LLVMPositionBuilderAtEnd(builder, continuation);
}

void probe_arguments(const struct lowering *unit, const LLVMValueRef *arguments)
{
    uint64_t size = 0; /* An upper bound, which includes the padding before a SIMD vector. */
    for (size_t i = 0; i < arrlenu(arguments); i++)
        size += LLVMGetTypeKind(LLVMTypeOf(arguments[i])) == LLVMVectorTypeKind ? 24 : 8;
    if (size > MAX_UNPROBED_ARGUMENTS_SIZE)
        probe_stack(unit, lower_integer(unit, SCALAR_I32, size));
}
