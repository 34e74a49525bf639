/* The finalizer has done all that does not depend on the CPU. What is left costs time on every
 * device, so each step runs only on the functions that may gain from it. */
#include "support/base/containers.h"
#include "support/llvm/mapping.h"
#include "translate/llvm/passes/passes.h"
#include "translate/llvm/rewrite.h"

#define CLEANUP_PASSES "instcombine<no-verify-fixpoint>,simplifycfg"

/* Only loops of a known length are unrolled: the vectorizer interleaves the others that gain. */
static const char unrolling_passes[] =
    "function(loop(loop-unroll-full),sroa<preserve-cfg>,early-cse)";
static const char loop_vectorizer_passes[] =
    "function(loop-vectorize,loop-unroll<O2;no-partial;no-runtime>," CLEANUP_PASSES ")";
static const char slp_vectorizer_passes[] = "function(slp-vectorizer," CLEANUP_PASSES ")";

enum { MIN_UNROLLED_GROWTH = 16, MIN_FLOAT_OPERATIONS = 8 };

/* For each loop, LLVM's vectorizer takes time in proportion to the whole function. It runs only on
 * functions whose tight loop count times instruction count is within this limit, which takes under
 * a second.
 */
enum { MAX_LOOP_WORK = 4 * 1000 * 1000 };

struct instruction_counts {
    size_t instructions, float_operations;
};

static struct instruction_counts count_instructions(LLVMValueRef function)
{
    struct instruction_counts counts = {0};
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        /* Any loop pass adds phis and jumps. */
        counts.instructions += opcode != LLVMPHI && opcode != LLVMBr;
        counts.float_operations += opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul;
    }
    return counts;
}

/* LLVM 19 cannot run passes on one function, but they skip any function that is marked optnone. */
static void run_passes_on_functions(LLVMValueRef *functions, LLVMTargetMachineRef target_machine,
                                    const char *passes)
{
    if (!functions)
        return;
    LLVMModuleRef module = LLVMGetGlobalParent(functions[0]);
    unsigned kind = get_llvm_attribute_kind("optnone");
    LLVMAttributeRef optnone = LLVMCreateEnumAttribute(LLVMGetModuleContext(module), kind, 0);
    FOR_EACH_FUNCTION (function, module)
        LLVMAddAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX, optnone);
    for (size_t i = 0; i < arrlenu(functions); i++)
        LLVMRemoveEnumAttributeAtIndex(functions[i], FUNCTION_ATTRIBUTE_INDEX, kind);
    run_llvm_passes(module, target_machine, passes);
    FOR_EACH_FUNCTION (function, module)
        LLVMRemoveEnumAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX, kind);
}

static bool has_loops_to_optimize(LLVMValueRef function, struct instruction_counts counts)
{
    uint64_t count = count_tight_loops(function);
    return count && count * counts.instructions <= MAX_LOOP_WORK;
}

void optimize_for_cpu(LLVMModuleRef module, LLVMTargetMachineRef target_machine)
{
    LLVMValueRef *loop_functions = nullptr, *slp_functions = nullptr;
    size_t *original_sizes = nullptr;
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMGetEnumAttributeAtIndex(function, FUNCTION_ATTRIBUTE_INDEX,
                                        get_llvm_attribute_kind("optsize")))
            continue;
        struct instruction_counts counts = count_instructions(function);
        if (has_loops_to_optimize(function, counts)) {
            arrput(loop_functions, function);
            arrput(original_sizes, counts.instructions);
        } else if (counts.float_operations >= MIN_FLOAT_OPERATIONS) {
            arrput(slp_functions, function);
        }
    }
    run_passes_on_functions(loop_functions, target_machine, unrolling_passes);
    for (size_t i = 0; i < arrlenu(loop_functions); i++) {
        struct instruction_counts counts = count_instructions(loop_functions[i]);
        if (counts.instructions >= original_sizes[i] + MIN_UNROLLED_GROWTH
            || counts.float_operations >= MIN_FLOAT_OPERATIONS)
            arrput(slp_functions, loop_functions[i]);
    }
    run_passes_on_functions(loop_functions, target_machine, loop_vectorizer_passes);
    run_passes_on_functions(slp_functions, target_machine, slp_vectorizer_passes);
    arrfree(original_sizes);
    arrfree(loop_functions);
    arrfree(slp_functions);
}
