/* From a module's function to the generic IR. */
#pragma once

#include "abi/module.h"
#include "translate/builtin/ir/ir.h"

/* A vector instruction can become hundreds of nodes, so the format's limits do not bound them. */
constexpr uint32_t MAX_NODES = 1 << 24;

/* `function` has been reset. Returns false if it would need more than MAX_NODES nodes. */
[[nodiscard]] bool lower_function(struct ir_function *function, const struct module *module,
                                  uint32_t index);
