#include "frontend/linker/debuggable_file.h"

#include <link.h>
#include <sys/stat.h>

#include "frontend/launch.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/elf/elf_file.h"
#include "support/os/process.h"
#include "support/os/temporary.h"

/* Returns the executable, or null. As a native link's would be, it is for the baseline CPU, and is
 * not optimised again as a whole: builds with -g are the usual ones, and have to stay quick. */
static const char *translate(const char *linked, bool optimise)
{
    const char *level = optimise ? "-O2" : "-O0", *pexe = make_temporary_file(".pexe"),
               *debug_file = make_temporary_file(".debug"), *executable = make_temporary_file("");
    char *finalizer = get_installed_path("bin/pexe-finalize"),
         *translator = get_installed_path("bin/pexe-translate");
    const char *const finalize[] = {finalizer, "-O0", "--debug-file", debug_file, "-o",
                                    pexe,      "--",  linked,         nullptr};
    const char *const generate[] = {translator,  level, "--debug-file", debug_file, "--target",
                                    HOST_TARGET, "-o",  executable,     pexe,       nullptr};
    bool is_made = run_command(finalize) == 0 && run_command(generate) == 0;
    free(finalizer);
    free(translator);
    return is_made ? executable : nullptr;
}

/* llvm-strip removes what is in no segment. A static program has no use for PT_PHDR. */
static void add_bitcode(struct elf_file *elf, struct bytes bitcode)
{
    struct elf_section *section = set_elf_section(elf, BITCODE_SECTION, bitcode);
    section->header.sh_addralign = sizeof(uint32_t);
    for (size_t i = 0; i < arrlenu(elf->segments); i++)
        if (elf->segments[i].p_type == PT_PHDR) {
            section->segment = &elf->segments[i];
            *section->segment = (Elf64_Phdr){.p_type = PT_LOOS, .p_align = sizeof(uint32_t)};
        }
}

/* As in the launcher, this is only for CMake to find and replace. Nothing loads it. */
static void add_run_path(struct elf_file *elf, const char *run_path)
{
    static const char strings_name[] = ".pexe.run_path";
    size_t size = 1 + strlen(run_path) + PATH_MAX;
    char *strings = allocate(size, 1);
    snprintf(strings + 1, size - 1, "%s", run_path);
    set_elf_section(elf, strings_name, (struct bytes){(uint8_t *)strings, size})->header.sh_type =
        SHT_STRTAB;
    free(strings);

    ElfW(Dyn) entries[] = {{DT_RUNPATH, {1}}, {DT_NULL, {0}}};
    struct elf_section *section =
        set_elf_section(elf, ".pexe.dynamic", (struct bytes){(uint8_t *)entries, sizeof entries});
    section->header.sh_type = SHT_DYNAMIC;
    section->header.sh_entsize = sizeof *entries;
    section->header.sh_addralign = sizeof entries->d_tag;
    section->linked_name = strings_name;
}

void make_debuggable(const struct request *request, struct bytes bitcode, bool optimise)
{
    struct stat status;
    if (stat(request->output, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    const char *executable = translate(request->output, optimise);
    if (!executable) {
        report_warning("%s is linked, but not translated for a debugger", request->output);
        return;
    }
    struct elf_file elf = read_elf(executable);
    add_bitcode(&elf, bitcode);
    if (request->run_path)
        add_run_path(&elf, request->run_path);
    struct bytes file = write_elf(&elf);
    write_output(request->output, file, OUTPUT_EXECUTABLE);
    free(file.data);
    free_elf(&elf);
}
