/* Names a source, its language and its dialect to clang. */
#include <string.h>

#include "frontend/arguments.h"
#include "frontend/driver/job.h"
#include "support/base/containers.h"
#include "support/base/strings.h"

/* Code that names no standard may be of any age. So it gets C++20, but keeps the library features
 * that were removed, and u8"" as char: without that, configure falls back to C++11. */
static const char *const default_cxx_dialect[] = {
    "-std=gnu++20",
    "-fno-char8_t",
    "-D_LIBCPP_ENABLE_CXX17_REMOVED_AUTO_PTR",
    "-D_LIBCPP_ENABLE_CXX17_REMOVED_BINDERS",
    "-D_LIBCPP_ENABLE_CXX17_REMOVED_RANDOM_SHUFFLE",
    "-D_LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION",
    "-D_LIBCPP_ENABLE_CXX17_REMOVED_UNEXPECTED_FUNCTIONS",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_BINDER_TYPEDEFS",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_NEGATORS",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_RAW_STORAGE_ITERATOR",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_SHARED_PTR_UNIQUE",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_TEMPORARY_BUFFER",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS",
    "-D_LIBCPP_ENABLE_CXX20_REMOVED_UNCAUGHT_EXCEPTION",
};

static bool is_cxx_source(const struct job *job, const struct input *input)
{
    if (input->language)
        return has_prefix(input->language, "c++");
    return matches_any(input->text,
                       "*.[CH] *.ii *.c[cp] *.cpp *.CPP *.[ch]xx *.c++ *.cppm *.hh *.hpp")
        || (job->is_cxx && matches_any(input->text, "*.[chi]"));
}

void add_source(const char ***command, const struct job *job, const struct input *input)
{
    if (is_cxx_source(job, input) && !has_option(job, "-std=* --std --std=* -ansi --ansi")) {
        /* First, so that the user's own options win. */
        arrinsn(*command, 1, COUNT_OF(default_cxx_dialect));
        memcpy(*command + 1, default_cxx_dialect, sizeof default_cxx_dialect);
    }
    append_arguments(command, "-x", input->language ? input->language : "none", input->text,
                     nullptr);
}
