#include "finalize/freeze/freeze.h"

#include "abi/verify.h"
#include "finalize/freeze/freezer.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/debug_file.h"
#include "support/package/load.h"
#include "support/package/save.h"

/* Small enough to keep every core busy to the end, large enough to repay setting LLVM up. */
enum { GROUP_INSTRUCTIONS = 2000 };

[[noreturn]] void cannot_freeze(const struct freezer *freezer, const char *what, LLVMValueRef value)
{
    size_t length;
    const char *text = LLVMIsAGlobalValue(value) ? LLVMGetValueName2(value, &length)
                                                 : LLVMPrintValueToString(value);
    fail("%s: in %s: a pexe cannot hold this %s: %.200s", freezer->input_name,
         LLVMGetValueName2(freezer->current, &length), what, text + strspn(text, " "));
}

static bool has_unwinding(LLVMModuleRef module)
{
    for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(each); block;
             block = LLVMGetNextBasicBlock(block))
            if (LLVMIsAResumeInst(LLVMGetBasicBlockTerminator(block)))
                return true;
    return false;
}

static void freeze_reachable(struct freezer *freezer)
{
    uint32_t function = 0, variable = 0;
    for (;;) {
        if (function < arrlenu(freezer->functions))
            freeze_body(freezer, function++);
        else if (variable < hmlenu(freezer->variable_numbers))
            freeze_variable(freezer, variable++);
        else
            return;
    }
}

static void form_groups(struct module *module)
{
    size_t size = GROUP_INSTRUCTIONS;
    for (uint32_t i = 0; i < arrlenu(module->functions); i++) {
        size_t own_size = arrlenu(module->functions[i].body.instructions);
        if (size >= GROUP_INSTRUCTIONS || own_size >= GROUP_INSTRUCTIONS) {
            arrput(module->groups, ((struct group){.first_function = i}));
            size = 0;
        }
        arrlast(module->groups).function_count++;
        size += own_size;
    }
}

/* Reads the bytes back as a device will. */
static void verify_encoded(const struct freezer *freezer, const struct encoded_module *encoded)
{
    struct module_reader reader;
    struct validation_error error = {0};
    struct span bytes = {encoded->bytes, encoded->bytes + arrlenu(encoded->bytes)};
    if (!read_module(&reader, bytes, &error) || !verify_all_groups(&reader, &error))
        fail_validation(freezer->input_name, &error);
    free_module_reader(&reader);
}

static void free_freezer(struct freezer *freezer)
{
    for (size_t i = 0; i < arrlenu(freezer->functions); i++) {
        arrfree(freezer->functions[i].order.blocks);
        hmfree(freezer->functions[i].order.numbers);
        hmfree(freezer->functions[i].labels);
        hmfree(freezer->functions[i].values);
        arrfree(freezer->functions[i].origins);
    }
    arrfree(freezer->functions);
    hmfree(freezer->function_numbers);
    hmfree(freezer->variable_numbers);
    hmfree(freezer->signature_numbers);
    hmfree(freezer->intrinsic_opcodes);
    free_module(&freezer->module);
}

void freeze_to_file(LLVMModuleRef module, const char *input_name,
                    const struct package_metadata *metadata, const char *output_path,
                    const char *debug_path)
{
    struct freezer freezer = {
        .input_name = input_name,
        .layout = LLVMGetModuleDataLayout(module),
        .can_unwind = has_unwinding(module),
        .current = LLVMGetNamedFunction(module, "_start"),
    };
    if (!freezer.current || LLVMIsDeclaration(freezer.current))
        fail("%s: there is no function _start; link the program with pexe-cc", input_name);
    function_number(&freezer, freezer.current);
    freeze_reachable(&freezer);
    form_groups(&freezer.module);

    struct encoded_module encoded;
    struct validation_error error = {0};
    if (!verify_module(&freezer.module, &error) || !write_module(&freezer.module, &encoded, &error))
        fail_validation(input_name, &error);
    verify_encoded(&freezer, &encoded);
    LLVMModuleRef lists = debug_path ? describe_frozen(&freezer, module) : nullptr;
    free_freezer(&freezer);
    /* First, since metadata may mention its functions and variables. */
    LLVMDisposeModule(module);

    struct output debug_output = lists ? begin_output(debug_path) : (struct output){0};
    if (lists)
        write_debug_file(debug_output.temporary_path,
                         compute_digest((struct bytes){encoded.bytes, arrlenu(encoded.bytes)}),
                         lists);
    save_pexe(&encoded, metadata, output_path);
    if (lists) {
        require_distinct_files(output_path, debug_path);
        commit_output(&debug_output, OUTPUT_DATA);
    }
    arrfree(encoded.bytes);
}
