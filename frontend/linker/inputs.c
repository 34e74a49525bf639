#include "frontend/linker/inputs.h"

#include <ar.h>
#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "frontend/arguments.h"
#include "frontend/linker/resolve.h"
#include "frontend/linker/wrap.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"

/* Other systems have these as libraries of their own. */
static const char parts_of_libc[] = "c m pthread dl rt util atomic crypt resolv xnet anl gcc "
                                    "gcc_s gcc_eh ssp ssp_nonshared";
static const char parts_of_libcxx[] = "stdc++ supc++ stdc++fs c++fs c++abi";

struct collector {
    const struct request *request;
    struct inputs inputs;
    const char *
        *static_arguments;  /* Like inputs.arguments, with the SDK's libraries in position. */
    struct input_mode mode; /* Of the current item. */
};

/* Skips an archive's index and name table, and reads what follows the first member's header. */
static void read_first_member(FILE *file, char start[SARMAG])
{
    struct ar_hdr header;
    while (fread(&header, sizeof header, 1, file) == 1) {
        bool is_table = header.ar_name[0] == '/' && strchr(" /S", header.ar_name[1]);
        long size =
            strtol(format_string("%.*s", (int)sizeof header.ar_size, header.ar_size), nullptr, 10);
        if (!is_table && fread(start, SARMAG, 1, file) == 1)
            return;
        if (!is_table || size < 0 || fseek(file, size + size % 2, SEEK_CUR) != 0)
            break;
    }
    start[0] = 0;
}

static bool is_elf_or_archive_of_it(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        fail_with_errno("cannot read %s", path);
    char start[SARMAG] = {0};
    if (fread(start, sizeof start, 1, file) == 1 && memcmp(start, ARMAG, SARMAG) == 0)
        read_first_member(file, start);
    fclose(file);
    return memcmp(start, ELFMAG, SELFMAG) == 0;
}

static bool is_in_sdk(const struct request *request, const char *path)
{
    char *real = realpath(path, nullptr);
    char *sysroot = realpath(request->sysroot, nullptr);
    bool is_inside = real && sysroot && has_prefix(real, sysroot)
        && matches_any(real + strlen(sysroot), "/lib/libc.a /lib/libc++*.a");
    free(real);
    free(sysroot);
    return is_inside;
}

/* CMake finds these by their paths, and ours will do for them. */
static bool is_part_of_host_libc(const char *path)
{
    if (!matches_any(path, "/usr/lib* /lib*") || strstr(path, "/pexe/")
        || !matches_any(basename(path), "lib*.so lib*.a"))
        return false;
    char *name = format_string("%s", basename(path) + strlen("lib"));
    *strrchr(name, '.') = 0;
    bool is_part = matches_any(name, parts_of_libc);
    free(name);
    return is_part;
}

static void add_argument(struct collector *collector, const char *argument)
{
    arrput(collector->inputs.arguments, argument);
    arrput(collector->static_arguments, argument);
}

static const char *get_sdk_path(const struct request *request, const char *name)
{
    return format_string("%s/lib/%s", request->sysroot, name);
}

/* Natively these are shared libraries, which --wrap does not affect, unless the link is static. */
static void add_sdk_library(struct collector *collector, const char *name)
{
    const char *path = get_sdk_path(collector->request, name);
    if (collector->mode.is_static)
        path = wrap_symbols_in_file(collector->request, path);
    for (size_t i = 0; i < arrlenu(collector->inputs.sdk_arguments); i++)
        if (strcmp(collector->inputs.sdk_arguments[i], path) == 0)
            return;
    arrput(collector->inputs.sdk_arguments, path);
    append_arguments(&collector->static_arguments, "--push-state", "--no-whole-archive", path,
                     "--pop-state", nullptr);
}

static void add_object_or_archive(struct collector *collector, const char *path)
{
    const struct request *request = collector->request;
    const char *wrapped_path = wrap_symbols_in_file(request, path);
    add_argument(collector, wrapped_path);
    for (size_t i = 0; i < arrlenu(request->excluded_archives); i++) {
        const char *name = request->excluded_archives[i];
        if (strcmp(name, "ALL") == 0 || strcmp(name, basename(path)) == 0
            || strcmp(format_string("%s.a", name), basename(path)) == 0)
            add_argument(collector, format_string("--exclude-libs=%s", basename(wrapped_path)));
    }
}

/* Returns false, and adds nothing, if the file contains native code. */
static bool add_file(struct collector *collector, const char *path)
{
    arrput(collector->inputs.files, path);
    if (is_in_sdk(collector->request, path)) {
        add_sdk_library(collector, basename(path));
        return true;
    }
    if (!is_elf_or_archive_of_it(path)) {
        add_object_or_archive(collector, path);
        return true;
    }
    struct unit *units = read_shared_library(path);
    if (!units)
        return false;
    if (collector->request->product == PRODUCT_OBJECT)
        fail("%s: -r cannot merge a shared library", path);
    arrput(collector->inputs.libraries, ((struct library){units, collector->mode.is_as_needed}));
    add_argument(collector, write_temporary_input(path, make_library_stub(units)));
    return true;
}

[[noreturn]] static void reject_native(const char *path)
{
    fail("%s: " NATIVE_CODE_MESSAGE, path);
}

static void add_cxx_runtime(struct collector *collector)
{
    add_sdk_library(collector, "libc++.a");
    add_sdk_library(collector, "libc++abi.a");
}

static void add_library(struct collector *collector, const char *name, bool is_static)
{
    const char **files = nullptr;
    if (*name == ':')
        arrput(files, name + 1);
    if (*name != ':' && !is_static)
        arrput(files, format_string("lib%s.so", name));
    if (*name != ':')
        arrput(files, format_string("lib%s.a", name));

    const char **directories = collector->request->library_directories;
    const char *native = nullptr;
    for (size_t i = 0; i < arrlenu(directories); i++) {
        for (size_t j = 0; j < arrlenu(files); j++) {
            const char *path = format_string("%s/%s", directories[i], files[j]);
            if (access(path, F_OK) != 0 || is_part_of_host_libc(path))
                continue;
            if (add_file(collector, path))
                return;
            native = native ? native : path;
        }
    }
    /* The driver links libc last. Named earlier as -lm, it would take another library's place. */
    if (matches_any(name, parts_of_libc))
        return;
    if (matches_any(name, parts_of_libcxx))
        add_cxx_runtime(collector);
    else if (native)
        reject_native(native);
    else
        fail("cannot find -l%s", name);
}

struct inputs collect_inputs(const struct request *request)
{
    struct collector collector = {.request = request};
    for (size_t i = 0; i < arrlenu(request->items); i++) {
        const struct item *item = &request->items[i];
        collector.mode = item->mode;
        if (item->kind == ITEM_OPTION)
            add_argument(&collector, item->argument);
        else if (item->kind == ITEM_LIBRARY)
            add_library(&collector, item->argument, item->mode.is_static);
        else if (!is_part_of_host_libc(item->argument) && !add_file(&collector, item->argument))
            reject_native(item->argument);
    }
    if (request->product != PRODUCT_LIBRARY && !collector.inputs.libraries)
        collector.inputs.arguments = collector.static_arguments;
    return collector.inputs;
}

bool has_cxx_runtime(const struct inputs *inputs)
{
    for (size_t i = 0; i < arrlenu(inputs->sdk_arguments); i++)
        if (has_suffix(inputs->sdk_arguments[i], "libc++.a"))
            return true;
    return false;
}

const char **list_runtime_arguments(const struct request *request, const struct inputs *inputs,
                                    const struct unit *units)
{
    const char **arguments = nullptr;
    bool needs_cxx_runtime = false;
    for (size_t i = 0; i < arrlenu(units); i++) {
        arrput(arguments, write_temporary_input(units[i].name, units[i].bitcode));
        needs_cxx_runtime |= units[i].needs_cxx_runtime;
    }
    append_list(&arguments, inputs->sdk_arguments);
    /* A program in C may use a library in C++. */
    if (needs_cxx_runtime && !has_cxx_runtime(inputs))
        append_arguments(&arguments, get_sdk_path(request, "libc++.a"),
                         get_sdk_path(request, "libc++abi.a"), nullptr);
    return arguments;
}
