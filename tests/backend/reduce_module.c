/* Usage: reduce-module IN.pexe OUT.pexe CONFIGURATION
 * Shrinks a program that a translation gets wrong, for as long as the interpreter finds it defined
 * and the translation fails in the same way. The configuration is as for random-modules. */
#include "abi/verify.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/os/temporary.h"
#include "tests/backend/interpreter/interpreter.h"
#include "tests/backend/native_run.h"
#include "tests/backend/reducer/edit.h"
#include "tests/tools/forge.h"

enum { MAX_STEPS = 1'000'000, MAX_CHOICES = 4 };

enum failure { FAILURE_NONE, FAILURE_TRANSLATION, FAILURE_STATUS, FAILURE_OUTPUT };

struct reducer {
    struct module *module;
    const char *configuration, *candidate_path;
    enum failure failure;
};

static enum failure find_failure(const struct reducer *reducer)
{
    struct run_result expected = interpret_in_several_layouts(reducer->module, MAX_STEPS);
    enum failure failure = FAILURE_NONE;
    if (expected.outcome <= RUN_TRAPPED) {
        save_module(reducer->module, reducer->candidate_path);
        struct native_run run = run_natively(reducer->candidate_path, reducer->configuration, true);
        remove(reducer->candidate_path);
        size_t size = arrlenu(expected.output);
        if (!run.is_translated)
            failure = FAILURE_TRANSLATION;
        else if (run.status != expected.exit_status)
            failure = FAILURE_STATUS;
        else if (run.output.size != size
                 || (size && memcmp(run.output.data, expected.output, size) != 0))
            failure = FAILURE_OUTPUT;
        free(run.output.data);
    }
    arrfree(expected.output);
    return failure;
}

static bool try_edit(const struct reducer *reducer, uint32_t index, struct edit edit)
{
    struct function *function = &reducer->module->functions[index];
    struct body original = function->body, edited;
    if (edit.first >= arrlenu(original.instructions)
        || !apply_edit(reducer->module, function, edit, &edited))
        return false;
    function->body = edited;
    bool is_kept = verify_body(reducer->module, index, &(struct validation_error){})
        && find_failure(reducer) == reducer->failure;
    if (!is_kept)
        function->body = original;
    free_body(is_kept ? &original : &edited);
    return is_kept;
}

/* Goes backward, so that an edit moves no instruction that is still to be tried past the others. */
static bool reduce_function(const struct reducer *reducer, uint32_t index, enum edit_kind kind)
{
    const struct body *body = &reducer->module->functions[index].body;
    bool has_changed = false;
    for (uint32_t count = kind == EDIT_REMOVE_EFFECTS ? (uint32_t)arrlenu(body->instructions) : 1;
         count; count /= 2)
        for (uint32_t end = (uint32_t)arrlenu(body->instructions); end >= count; end -= count)
            for (uint32_t choice = 0; choice < (kind == EDIT_REMOVE_EFFECTS ? 1 : MAX_CHOICES);
                 choice++)
                has_changed |=
                    try_edit(reducer, index, (struct edit){kind, end - count, count, choice});
    return has_changed;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: reduce-module IN.pexe OUT.pexe CONFIGURATION");
    struct loaded_pexe pexe;
    load_whole_pexe(&pexe, argv[1]);
    struct reducer reducer = {&pexe.reader.module, argv[3], make_temporary_name(".pexe"),
                              FAILURE_NONE};
    reducer.failure = find_failure(&reducer);
    if (!reducer.failure)
        fail("%s is translated correctly, or the interpreter does not find it defined", argv[1]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (enum edit_kind kind = 0; kind < EDIT_KIND_COUNT; kind++) {
            for (uint32_t i = (uint32_t)arrlenu(reducer.module->functions); i-- > 0;)
                has_changed |= reduce_function(&reducer, i, kind);
            save_module(reducer.module, argv[2]);
        }
    }
    unload_pexe(&pexe);
    return 0;
}
