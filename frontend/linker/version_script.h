/* Version scripts and dynamic lists, which have one syntax. lld has already rejected bad ones. */
#pragma once

struct symbol_pattern {
    const char *pattern;
    const char *version; /* Empty in an anonymous version node. */
    bool is_local, is_demangled, is_literal;
};

struct version_script {
    struct {
        const char *key;
        struct symbol_pattern value;
    } *exact_names;
    struct symbol_pattern *other_patterns; /* A stb_ds array. */
};

/* `paths` is a stb_ds array. */
struct version_script read_version_scripts(const char *const *paths);
void add_symbol_pattern(struct version_script *script, struct symbol_pattern pattern);
/* Returns the most specific pattern that matches the symbol, or null. */
const struct symbol_pattern *match_symbol(struct version_script *script, const char *name);
