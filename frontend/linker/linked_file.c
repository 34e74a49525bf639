#include "frontend/linker/linked_file.h"

#include <stdlib.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/elf/elf_file.h"

static struct elf_file read_launcher(void)
{
    static char *path;
    if (!path)
        path = get_installed_path("lib/pexe/launcher");
    return read_elf(path);
}

uint16_t host_machine(void)
{
    struct elf_file launcher = read_launcher();
    free_elf(&launcher);
    return launcher.header.e_machine;
}

static struct elf_section *require_section(const struct elf_file *launcher, const char *name)
{
    struct elf_section *section = find_elf_section(launcher, name);
    if (!section)
        bug("the launcher has no section %s", name);
    return section;
}

/* CMake refuses to install a program in which it cannot find and replace the run path that it asked
 * for. The launcher was linked with a long one, to reserve the space. */
static void set_run_path(struct elf_file *launcher, const char *run_path)
{
    char *strings = (char *)require_section(launcher, ".dynstr")->content.data;
    struct bytes entries = require_section(launcher, ".dynamic")->content;
    for (size_t i = 0; i < entries.size; i += get_elf_dynamic_size(launcher->elf_class)) {
        Elf64_Dyn entry = decode_elf_dynamic(launcher->elf_class, entries.data + i);
        if (entry.d_tag != DT_RUNPATH)
            continue;
        char *string = strings + entry.d_un.d_val;
        size_t capacity = strlen(string);
        strncpy(string, run_path && strlen(run_path) <= capacity ? run_path : "", capacity + 1);
    }
}

static void set_launch(struct elf_file *launcher, struct bytes bitcode, bool optimise)
{
    struct launch *launch =
        (struct launch *)require_section(launcher, LAUNCH_SECTION)->content.data;
    launch->module = compute_digest(bitcode);
    launch->optimise = optimise;
    char *commands = get_installed_path("bin");
    snprintf(launch->commands, sizeof launch->commands, "%s", commands);
    free(commands);
}

void write_linked_file(const struct request *request, struct bytes bitcode, bool optimise)
{
    struct elf_file launcher = read_launcher();
    set_run_path(&launcher, request->run_path);
    set_launch(&launcher, bitcode, optimise);
    /* The section has the last segment to itself, since llvm-strip removes what is not loaded. */
    replace_last_elf_segment(&launcher, require_section(&launcher, BITCODE_SECTION), bitcode);
    struct bytes file = write_elf(&launcher);
    write_output(request->output, file, OUTPUT_EXECUTABLE);
    free(file.data);
    free_elf(&launcher);
}
