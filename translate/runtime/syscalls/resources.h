/* Resource usage statistics. */
#pragma once

#include "translate/runtime/kernel.h"

void store_usage(word address, const struct rusage *native);
