/* A plugin for testing the pass manager. $PROBE names the set of passes that it offers. */
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "finalize/plugin.h"

#define LIST(type, ...) ((type const[]){__VA_ARGS__, NULL})
#define NEEDS(...) LIST(const char *, __VA_ARGS__)

static const char *name_of(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

static void say_initialise(struct pexe_context *ctx)
{
    printf("initialise%s ", ctx->state ? " with old state" : "");
    ctx->state = ctx;
}

static void say_function(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function));
    printf("%s%s%s ", name_of(function), LLVMIsASwitchInst(end) ? "(switch)" : "",
           ctx->state == ctx ? "" : " without state");
}

static void say_module(struct pexe_context *ctx)
{
    (void)ctx;
    printf("module ");
}

static void say_finish(struct pexe_context *ctx)
{
    (void)ctx;
    printf("finish\n");
}

static void say_dominator(struct pexe_context *ctx, LLVMValueRef function)
{
    const struct pexe_dominators *tree = pexe_dominators(ctx, function);
    LLVMBasicBlockRef last = LLVMGetLastBasicBlock(function);
    printf("%s %d\n", LLVMGetBasicBlockName(pexe_immediate_dominator(tree, last)),
           pexe_dominates(tree, LLVMGetPreviousBasicBlock(last), last));
}

static void redirect_branch(struct pexe_context *ctx)
{
    LLVMValueRef function = LLVMGetLastFunction(ctx->module);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function));
    say_dominator(ctx, function);
    LLVMSetSuccessor(branch, 1, LLVMGetSuccessor(branch, 0));
    say_dominator(ctx, function);
}

/* Links in the IR text of $PROBE_IR. */
static void add_code(struct pexe_context *ctx)
{
    const char *text = getenv("PROBE_IR");
    LLVMModuleRef added;
    char *message;
    if (!text)
        abort();
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    if (LLVMParseIRInContext2(ctx->llvm, buffer, &added, &message))
        pexe_reject(ctx, NULL, "%s", message);
    else
        LLVMLinkModules2(ctx->module, added);
    LLVMDisposeMemoryBuffer(buffer);
}

static void add_empty_block(struct pexe_context *ctx, LLVMValueRef function)
{
    LLVMAppendBasicBlockInContext(ctx->llvm, function, "");
}

static void change_layout(struct pexe_context *ctx)
{
    LLVMSetDataLayout(ctx->module, "e-p:16:16");
}

static void crash(struct pexe_context *ctx)
{
    (void)ctx;
    raise(SIGSEGV);
}

static void refuse(struct pexe_context *ctx, LLVMValueRef function)
{
    pexe_reject(ctx, function, "not allowed in this store");
}

#define SAYS_ALL                                                                                   \
    .initialise = say_initialise, .run_on_function = say_function, .run_on_module = say_module,    \
    .finish = say_finish

static const char *asked_for[2]; /* $PROBE_NEEDS */

/* A pass is offered if its description is the word in $PROBE. */
static const struct pexe_pass all_passes[] = {
    {"late", "points", PEXE_LATE, SAYS_ALL},
    {"early", "points", PEXE_EARLY, SAYS_ALL},
    {"second", "prerequisites", PEXE_EARLY, NEEDS("first", "lower-switch"), SAYS_ALL},
    {"first", "prerequisites", PEXE_EARLY, SAYS_ALL},
    {"unasked", "prerequisites", PEXE_ON_REQUEST, SAYS_ALL},
    {"hen", "cycle", PEXE_EARLY, NEEDS("egg"), SAYS_ALL},
    {"egg", "cycle", PEXE_ON_REQUEST, NEEDS("hen"), SAYS_ALL},
    {"needy", "missing", PEXE_EARLY, NEEDS("nonsense"), SAYS_ALL},
    {"tidy", "duplicate", PEXE_EARLY, SAYS_ALL},
    {"tree", "dominators", PEXE_EARLY, .finish = redirect_branch},
    {"adder", "add-early", PEXE_EARLY, .finish = add_code},
    {"adder", "add-late", PEXE_LATE, .finish = add_code},
    {"follower", "follow-early", PEXE_EARLY, .prerequisites = asked_for},
    {"follower", "follow-late", PEXE_LATE, .prerequisites = asked_for},
    {"vandal", "break", PEXE_LATE, .run_on_function = add_empty_block},
    {"vandal", "layout", PEXE_EARLY, .finish = change_layout},
    {"vandal", "crash", PEXE_LATE, .run_on_module = crash},
    {"censor", "refuse", PEXE_EARLY, .run_on_function = refuse},
};

enum { PASS_COUNT = sizeof all_passes / sizeof *all_passes };
static const struct pexe_pass *offered[PASS_COUNT + 1];

__attribute__((constructor)) static void choose_passes(void)
{
    const char *wanted = getenv("PROBE");
    asked_for[0] = getenv("PROBE_NEEDS");
    size_t count = 0;
    for (size_t i = 0; wanted && i < PASS_COUNT; i++)
        if (strcmp(all_passes[i].description, wanted) == 0)
            offered[count++] = &all_passes[i];
}

const struct pexe_plugin pexe_plugin = {PEXE_PLUGIN_VERSION, offered};
