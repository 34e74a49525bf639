/* Runs a back end over a module, on several threads. */
#pragma once

#include "translate/common/backend.h"

/* It may take over a field of `unit`, by zeroing it. */
typedef void unit_consumer(void *context, struct compiled_unit *unit);

/* Calls `consume` for each unit in the back end's order, from one thread at a time. Returns false
 * if a unit is rejected. */
[[nodiscard]] bool compile_module(const struct backend *backend,
                                  const struct translation *translation, unit_consumer *consume,
                                  void *context, struct validation_error *error);
