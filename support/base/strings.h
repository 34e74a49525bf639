/* String matching. */
#pragma once

bool has_prefix(const char *string, const char *prefix);
bool has_suffix(const char *string, const char *suffix);
/* Whether `string` matches one of the space-separated shell patterns. */
bool matches_any(const char *string, const char *patterns);
/* Returns `string` without its leading UTF-8 byte-order mark, if it has one. */
const char *skip_byte_order_mark(const char *string);
