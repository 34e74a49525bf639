/* The interface of a pass, for plugins and built-in passes alike. Installed as <pexe/plugin.h>. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a step works with. Each run of a pass gets a new one. */
struct pexe_context {
    LLVMModuleRef module;
    LLVMContextRef llvm;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    void *state; /* The pass's own, kept from step to step. It starts as NULL. */
};

/* Where pexe-finalize runs a plugin's pass. */
enum pexe_point {
    PEXE_ON_REQUEST, /* Only as another pass's prerequisite. */
    PEXE_EARLY,      /* On the linked program, before any change. */
    PEXE_LATE,       /* After optimisation, before simplification. */
};

/* Every step is optional. They run in the order below, and no other pass runs between them. */
struct pexe_pass {
    const char *name;
    const char *description;
    enum pexe_point point;
    const char *const *prerequisites; /* The names of passes that run first, then NULL. */

    void (*initialise)(struct pexe_context *ctx);
    /* Sees each function that has a body once `initialise` is done. It must not delete that one. */
    void (*run_on_function)(struct pexe_context *ctx, LLVMValueRef function);
    void (*run_on_module)(struct pexe_context *ctx);
    void (*finish)(struct pexe_context *ctx);
};

#define PEXE_PLUGIN_VERSION 1

struct pexe_plugin {
    unsigned version;                      /* PEXE_PLUGIN_VERSION */
    const struct pexe_pass *const *passes; /* Ends with NULL. */
};

/* A plugin defines this. */
__attribute__((visibility("default"))) extern const struct pexe_plugin pexe_plugin;

/* Reports an error at an instruction, function or variable, or at NULL for the whole module.
 * The pass goes on; when it ends the command fails and writes nothing. */
__attribute__((format(printf, 3, 4))) void pexe_reject(struct pexe_context *ctx, LLVMValueRef where,
                                                       const char *format, ...);

struct pexe_dominators;

/* Computes the tree of the function as it is now, so ask again after changing its blocks. The
 * result lasts until the next request for the same function, or the end of the pass. */
const struct pexe_dominators *pexe_dominators(struct pexe_context *ctx, LLVMValueRef function);
/* A reachable block dominates itself. An unreachable one neither dominates nor is dominated. */
bool pexe_dominates(const struct pexe_dominators *tree, LLVMBasicBlockRef above,
                    LLVMBasicBlockRef below);
/* NULL for the entry block and for unreachable ones. */
LLVMBasicBlockRef pexe_immediate_dominator(const struct pexe_dominators *tree,
                                           LLVMBasicBlockRef block);
/* The reachable blocks in a preorder walk of the tree, then NULL. */
const LLVMBasicBlockRef *pexe_dominator_order(const struct pexe_dominators *tree);

#ifdef __cplusplus
}
#endif
