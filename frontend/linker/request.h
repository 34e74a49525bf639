/* The parsed form of an ld-style command line. Lists are stb_ds arrays. */
#pragma once

#include <stdint.h>

enum product { PRODUCT_PROGRAM, PRODUCT_LIBRARY, PRODUCT_OBJECT };

enum item_kind {
    ITEM_OPTION, /* For lld, at its position among the files. */
    ITEM_FILE,
    ITEM_LIBRARY, /* -lNAME */
};

/* The positional options in force for an input. */
struct input_mode {
    bool is_static, is_as_needed;
};

struct item {
    enum item_kind kind;
    const char *argument;
    struct input_mode mode;
};

/* Which of a library's exported symbols its own references bind to, by -Bsymbolic and its variants.
 */
struct symbolic_binding {
    bool functions, variables, skips_weak;
};

struct request {
    enum product product;
    const char *output;
    const char *sysroot;
    const char *soname;          /* May be null. */
    const char *run_path;        /* The -rpath directories, joined by colons; may be null. */
    const char *dependency_file; /* May be null. */
    const char *map_file;        /* May be null; "-" is standard output. */
    struct item *items;
    const char **global_options; /* For every run of lld. */
    const char **library_directories;
    const char **wrapped_symbols;   /* --wrap=SYMBOL */
    const char **definitions;       /* --defsym=SYMBOL=VALUE */
    const char **required_symbols;  /* --require-defined=SYMBOL */
    const char **excluded_archives; /* --exclude-libs=NAME,... */
    const char **version_scripts;
    /* Files and patterns that name symbols that stay preemptible despite `binding`. */
    const char **dynamic_lists, **dynamic_patterns;
    struct symbolic_binding binding;
    uint64_t stack_size; /* -z stack-size=SIZE, or 0. */
    bool optimise, drop_unused, strip_debug, is_lazy, library_must_be_complete;
    bool has_default_version; /* --default-symver */
};

/* Answers --help and --version, and exits then. */
struct request parse_request(int argc, char **argv);
/* The name under which a program loads the library. */
const char *get_library_name(const struct request *request);
