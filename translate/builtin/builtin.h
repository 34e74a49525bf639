/* The built-in back end: one function of a module to machine code. docs/backend.md describes it. */
#pragma once

#include <stdio.h>

#include "abi/module.h"
#include "abi/validation_error.h"
#include "translate/common/machine_code.h"
#include "translate/target/machine.h"

struct builtin_options {
    bool check_allocation;
    unsigned register_limit; /* For each register class; 0 means no limit. */
    FILE *dump;              /* Receives the function after each pass; may be null. */
};

struct builtin_compiler;

bool has_builtin_target(const struct target *target);

/* A compiler is for one thread. Its output does not depend on what it compiled before. */
struct builtin_compiler *create_builtin_compiler(const struct module *module,
                                                 const struct machine *machine,
                                                 struct builtin_options options);
void free_builtin_compiler(struct builtin_compiler *compiler);

/* The function's group must have been read. `code` is zeroed, or holds an earlier result, whose
 * arrays are reused. Returns false for a function that exceeds a limit of this back end. */
[[nodiscard]] bool compile_function(struct builtin_compiler *compiler, uint32_t function,
                                    struct machine_code *code, struct validation_error *error);
