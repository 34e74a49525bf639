/* What a gcc-style command line asks for. Lists are stb_ds arrays. */
#pragma once

/* The last stage to run. The earliest one that is asked for wins. */
enum stage { STAGE_PREPROCESS, STAGE_CHECK, STAGE_TEXT, STAGE_OBJECT, STAGE_LINK };

enum input_kind {
    INPUT_SOURCE,
    INPUT_HEADER, /* To be precompiled. */
    INPUT_ASSEMBLY,
    INPUT_LINKER_FILE,
    INPUT_LINKER_ARGUMENT,
};

struct input {
    enum input_kind kind;
    const char *text;     /* A path, "-" for standard input, or the linker's argument. */
    const char *language; /* From -x, or null. */
};

struct job {
    bool is_cxx;
    enum stage stage;
    const char *output; /* null without -o. */
    const char *sysroot;
    struct input *inputs;
    const char **options;             /* Every option as given, without separate values. */
    const char **compiler_flags;      /* What clang gets. */
    const char **library_directories; /* From -L. */
    const char **option_inputs;  /* Response files, and those that -include and -imacros name. */
    const char **option_outputs; /* The files that options other than -o write. */
    const char **rejections;     /* A message for each option that cannot be honoured. */
};

struct job parse_command_line(int argc, const char *const argv[], bool is_cxx);
/* Whether some option matches one of the space-separated shell patterns. */
bool has_option(const struct job *job, const char *patterns);
bool asks_for_optimisation(const struct job *job);

/* Answers --version, -print-search-dirs and the like. Returns false if none was asked. */
bool answer_query(const struct job *job);
void print_driver_version(const struct job *job, bool on_standard_error);

/* Completes a clang command with its one source. */
void add_source(const char ***command, const struct job *job, const struct input *input);

/* Each of these reports its own failure and returns false. */
bool run_clang_alone(const struct job *job, const struct input *input);
bool compile_input(const struct job *job, const struct input *input, const char *object);
bool check_compiler_flags(const struct job *job);
/* The inputs are all the linker's by now. */
bool link_inputs(const struct job *job);

/* The directories that -l searches, in order. */
const char **library_search_path(const struct job *job);
/* The input's name without its directory and suffix. */
char *get_stem(const char *path);

int run_driver(int argc, char **argv, bool is_cxx);
