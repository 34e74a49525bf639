#include "finalize/manager.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "finalize/crash_context.h"
#include "finalize/dominator_tree.h"
#include "finalize/input.h"
#include "finalize/ir/ir.h"
#include "support/os/file.h"
#include "support/os/progress.h"

/* One run of one pass. */
struct run {
    struct pexe_context ctx; /* First, so that the run can be found from it. */
    const struct manager *manager;
    const struct known_pass *known;
    struct {
        LLVMValueRef key;
        struct pexe_dominators *value;
    } *trees;
    bool has_rejected;
};

/* A plugin may leave valid IR that no pexe can hold, which only a later stage finds. */
static struct known_pass *suspects;

const struct manager *manager_of(const struct pexe_context *ctx)
{
    return ((const struct run *)ctx)->manager;
}

const struct pexe_dominators *pexe_dominators(struct pexe_context *ctx, LLVMValueRef function)
{
    struct run *run = (struct run *)ctx;
    free_dominator_tree(hmget(run->trees, function));
    struct pexe_dominators *tree = make_dominator_tree(function);
    hmput(run->trees, function, tree);
    return tree;
}

static char *describe_place(LLVMValueRef where)
{
    bool is_instruction = where && LLVMIsAInstruction(where);
    LLVMValueRef owner = is_instruction ? get_parent_function(where) : where;
    if (!owner || !(LLVMIsAFunction(owner) || LLVMIsAGlobalVariable(owner)))
        return format_string("%s", "");
    const char *kind = LLVMIsAFunction(owner) ? "function" : "variable";
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(where, &length);
    if (length == 0 || LLVMGetDebugLocLine(where) == 0)
        return format_string("in %s '%s': ", kind, get_value_name(owner));
    return format_string("%.*s:%u: in %s '%s': ", (int)length, file, LLVMGetDebugLocLine(where),
                         kind, get_value_name(owner));
}

void pexe_reject(struct pexe_context *ctx, LLVMValueRef where, const char *format, ...)
{
    struct run *run = (struct run *)ctx;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *place = describe_place(where);
    const char *plugin = run->known->plugin;
    report_error("%s: %s%s [%s%s%s]", run->manager->input_name, place, message,
                 run->known->pass->name, plugin ? " of " : "", plugin ? plugin : "");
    free(place);
    run->has_rejected = true;
}

static void visit_functions(struct pexe_context *ctx, const struct pexe_pass *pass)
{
    struct value_map *existing = nullptr;
    FOR_EACH_FUNCTION (function, ctx->module)
        hmput(existing, function, function);
    /* The step may delete any other function, so the next one is not taken ahead. */
    for (LLVMValueRef function = LLVMGetFirstFunction(ctx->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && hmget(existing, function))
            pass->run_on_function(ctx, function);
    hmfree(existing);
}

static void run_steps(const struct manager *manager, const struct known_pass *known)
{
    LLVMContextRef llvm = LLVMGetModuleContext(manager->module);
    struct run run = {.ctx = {.module = manager->module,
                              .llvm = llvm,
                              .layout = LLVMGetModuleDataLayout(manager->module),
                              .builder = LLVMCreateBuilderInContext(llvm)},
                      .manager = manager,
                      .known = known};
    const struct pexe_pass *pass = known->pass;
    if (pass->initialise)
        pass->initialise(&run.ctx);
    if (pass->run_on_function)
        visit_functions(&run.ctx, pass);
    if (pass->run_on_module)
        pass->run_on_module(&run.ctx);
    if (pass->finish)
        pass->finish(&run.ctx);

    LLVMDisposeBuilder(run.ctx.builder);
    for (size_t i = 0; i < hmlenu(run.trees); i++)
        free_dominator_tree(run.trees[i].value);
    hmfree(run.trees);
    if (run.has_rejected) {
        if (known->plugin)
            arrfree(suspects);
        exit(EXIT_BAD_INPUT);
    }
}

static void name_suspects(int status, void *unused)
{
    (void)unused;
    for (size_t i = 0; status != EXIT_SUCCESS && i < arrlenu(suspects); i++)
        report_note("pass '%s' of the plugin %s had run on the module", suspects[i].pass->name,
                    suspects[i].plugin);
    arrfree(suspects);
}

static void set_pass_crash_context(const struct manager *manager, const struct known_pass *known,
                                   const char *deed)
{
    if (known->plugin)
        set_crash_context(EXIT_BAD_INPUT, "%s: pass '%s' of the plugin %s %s", manager->input_name,
                          known->pass->name, known->plugin, deed);
    else
        set_crash_context(EXIT_BUG, "%s: pass '%s' %s", manager->input_name, known->pass->name,
                          deed);
}

static void print_if_asked(const struct manager *manager, const char *name)
{
    for (size_t i = 0; i < arrlenu(manager->print_after); i++) {
        const char *asked = manager->print_after[i];
        if (strcmp(asked, name) == 0 || strcmp(asked, "all") == 0) {
            char *text = LLVMPrintModuleToString(manager->module);
            fprintf(stderr, "; After %s\n%s", name, text);
            LLVMDisposeMessage(text);
            return;
        }
    }
}

static void run_checked(const struct manager *manager, const struct known_pass *known)
{
    char *layout = format_string("%s", LLVMGetDataLayoutStr(manager->module));
    set_pass_crash_context(manager, known, "crashed");
    clock_t start = clock();
    show_progress("%s", known->plugin ? "plugin" : known->pass->name);
    run_steps(manager, known);
    hide_progress();
    if (manager->times_passes)
        fprintf(stderr, "%9.3f s  %s\n", (double)(clock() - start) / CLOCKS_PER_SEC,
                known->pass->name);

    set_pass_crash_context(manager, known, "broke the module");
    print_if_asked(manager, known->pass->name);
    if (known->plugin || manager->verifies_each)
        require_valid_module(manager->module);
    if (strcmp(layout, LLVMGetDataLayoutStr(manager->module)) != 0)
        fail_in_crash_context("the data layout has changed");
    free(layout);
    if (known->plugin && !suspects)
        on_exit(name_suspects, nullptr);
    if (known->plugin)
        arrput(suspects, *known);
}

void run_pass(struct manager *manager, struct known_pass *known)
{
    for (const char *const *name = known->pass->prerequisites; name && *name; name++) {
        struct known_pass *prerequisite = require_pass(manager, *name);
        if (!prerequisite->has_run)
            run_pass(manager, prerequisite);
    }
    run_checked(manager, known);
    /* Optimisers and plugins may undo what the built-in passes ensure. */
    if (known->pass == &optimise_pass || known->plugin)
        for (size_t i = 0; i < arrlenu(manager->registry); i++)
            manager->registry[i].has_run &= manager->registry[i].plugin != nullptr;
    known->has_run = true;
}

struct known_pass *require_pass(const struct manager *manager, const char *name)
{
    struct known_pass *known = find_pass(manager->registry, name);
    if (!known)
        fail("there is no pass named '%s'; pexe-opt --list shows them", name);
    return known;
}

void protect_input_files(const struct manager *manager, const char *output_path)
{
    require_distinct_files(manager->input_name, output_path);
    for (size_t i = 0; i < arrlenu(manager->registry); i++)
        if (manager->registry[i].plugin)
            require_distinct_files(manager->registry[i].plugin, output_path);
}

void dispose_manager(struct manager *manager)
{
    if (manager->module)
        dispose_module(manager->module);
    arrfree(manager->registry);
    arrfree(manager->print_after);
}
