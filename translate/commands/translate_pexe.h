/* One translation: the choice of back ends, compilation and the link. */
#pragma once

#include "support/package/load.h"
#include "translate/commands/builtin_backend.h"

enum backend_choice : uint8_t { BACKEND_AUTOMATIC, BACKEND_BUILTIN, BACKEND_LLVM };

struct translation_options {
    enum backend_choice backend;
    bool prefers_translation_speed; /* -O0 */
    const char *debug_file;         /* May be null. */
    const char *builtin_functions;  /* May be null; see function_ranges.h. */
    struct builtin_options builtin;
    unsigned thread_count;
};

/* Writes the executable to the temporary file of `output`, or fails. */
void translate_pexe(struct loaded_pexe *pexe, const struct machine *machine,
                    const struct translation_options *options, const struct output *output);
