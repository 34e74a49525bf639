#pragma once

#include <stddef.h>

/* Whether `source` contains only white space and comments, and is therefore portable. */
bool is_empty_assembly(const char *source, size_t length);
