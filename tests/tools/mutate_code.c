/* Usage: mutate-code [--defined] IN.pexe SEED TRIES OUT.pexe
 * Changes a valid module again and again, and keeps each change that leaves it valid. Prints the
 * number kept. Fewer tries with one seed make the first of the same changes, so halving them finds
 * the change that a translator fails on. With --defined, it changes only code, and keeps a change
 * only if the reference interpreter still finds that the program is defined and exits. */
#include "abi/verify.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/package/load.h"
#include "tests/backend/interpreter/interpreter.h"
#include "tests/tools/forge.h"
#include "tests/tools/mutation.h"

#define COPY_ARRAY(copy, array)                                                                    \
    for (size_t i = 0; i < arrlenu(array); i++)                                                    \
    arrput(copy, (array)[i])

static bool is_defined(struct module *module)
{
    enum { MAX_STEPS = 100'000 };
    struct run_result result = interpret_in_several_layouts(module, MAX_STEPS);
    arrfree(result.output);
    return result.outcome == RUN_EXITED;
}

static bool try_changing_function(struct module *module, bool must_be_defined)
{
    uint32_t index = below(arrlenu(module->functions));
    struct body *body = &module->functions[index].body, before = {.block_count = body->block_count};
    COPY_ARRAY(before.instructions, body->instructions);
    COPY_ARRAY(before.operands, body->operands);
    COPY_ARRAY(before.successors, body->successors);
    COPY_ARRAY(before.labels, body->labels);
    mutate_function(module, index);
    bool is_valid = verify_body(module, index, &(struct validation_error){0})
        && (!must_be_defined || is_defined(module));
    free_body(is_valid ? &before : body);
    if (!is_valid)
        *body = before;
    return is_valid;
}

/* Only a new function or a relocation's new target can be invalid. Plain ones take their places. */
static bool change_declaration(struct module *module)
{
    size_t old_count = arrlenu(module->functions);
    mutate_declaration(module);
    if (arrlenu(module->functions) > old_count
        && !verify_body(module, (uint32_t)old_count, &(struct validation_error){0})) {
        struct body *body = &arrlast(module->functions).body;
        free_body(body);
        *body = (struct body){0};
        add_instruction(body, SHAPE(unreachable, .flags = 0), 0, nullptr, 0);
    }
    for (uint32_t i = 0; i < arrlenu(module->variables); i++)
        for (size_t j = 0; j < arrlenu(module->variables[i].relocations); j++) {
            struct operand *target = &module->variables[i].relocations[j].target;
            if (!verify_address(module, *target, &(struct validation_error){0}))
                *target = (struct operand){OPERAND_VARIABLE, i, 0};
        }
    return true;
}

int main(int argc, char **argv)
{
    bool must_be_defined = argc > 1 && strcmp(argv[1], "--defined") == 0;
    argv += must_be_defined;
    if (argc - must_be_defined != 5)
        fail("usage: mutate-code [--defined] IN.pexe SEED TRIES OUT.pexe");
    struct loaded_pexe pexe;
    load_whole_pexe(&pexe, argv[1]);
    struct module *module = &pexe.reader.module;
    module->features = ALL_FEATURES;
    for (uint32_t number = 0; number < IMPORT_NUMBERS; number++) {
        module->uses_syscall[number] = find_syscall(number);
        module->uses_primitive[number] = find_primitive(number);
    }

    srandom((unsigned)strtoul(argv[2], nullptr, 10));
    unsigned kept = 0;
    for (unsigned long left = strtoul(argv[3], nullptr, 10); left > 0; left--)
        kept += must_be_defined || below(64) ? try_changing_function(module, must_be_defined)
                                             : change_declaration(module);
    check_round_trip(module);
    save_module(module, argv[4]);
    printf("%u\n", kept);
    unload_pexe(&pexe);
    return 0;
}
