/* The rule for strings in a pexe: names, versions, paths and comments. */
#pragma once

#include <stddef.h>

/* True for well-formed UTF-8 with no control characters, whatever the locale. */
bool is_printable_utf8(const char *string, size_t size);
