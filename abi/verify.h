/* The rules of docs/format.md on a module in memory. A module that satisfies them can be
 * encoded, and every translator accepts it. */
#pragma once

#include "abi/module.h"
#include "abi/validation_error.h"

[[nodiscard]] bool verify_declarations(const struct module *module, struct validation_error *error);
[[nodiscard]] bool verify_body(const struct module *module, uint32_t function,
                               struct validation_error *error);
/* Both, for a module that has all its bodies. */
[[nodiscard]] bool verify_module(const struct module *module, struct validation_error *error);

/* For the verifier's own files, and the reader. */
[[nodiscard]] bool verify_immediate(const struct module *module,
                                    const struct instruction *instruction,
                                    struct validation_error *error);
[[nodiscard]] bool verify_features(const struct module *module, enum feature used,
                                   struct validation_error *error);
[[nodiscard]] bool verify_address(const struct module *module, struct operand address,
                                  struct validation_error *error);
/* The rules that involve only one instruction. */
[[nodiscard]] bool verify_instruction(const struct module *module, const struct function *function,
                                      const struct instruction *instruction,
                                      struct validation_error *error);
