#include "translate/llvm/lld.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/os/process.h"
#include "support/os/temporary.h"
#include "translate/common/address_map.h"
#include "translate/common/convention.h"
#include "translate/common/runtime_path.h"
#include "translate/common/symbol_names.h"
#include "translate/llvm/dwarf/patch_dwarf.h"

/* When an allocation fails, lld prints a crash report, or its libraries cannot be loaded. */
static void run_linker(const char *const command[])
{
    static const char *const memory_messages[] = {"out of memory", "bad_alloc",
                                                  "Cannot allocate memory", "failed to map segment",
                                                  "cannot map zero-fill pages"};
    const char *log_path = make_temporary_file(".log");
    int log = open(log_path, O_WRONLY | O_CLOEXEC);
    if (log < 0)
        fail_with_errno("cannot write %s", log_path);
    int status = run_command_with_stderr(command, log);
    close(log);
    if (status == 0)
        return;
    const char *messages = (const char *)read_file(log_path, SIZE_MAX).data;
    for (size_t i = 0; i < COUNT_OF(memory_messages); i++)
        if (strstr(messages, memory_messages[i]))
            fail("out of memory in %s", command[0]);
    fputs(messages, stderr);
    if (WIFSIGNALED(status))
        fail("%s was terminated by a signal: %s", command[0], strsignal(WTERMSIG(status)));
    fail("cannot link the translated program");
}

/* Returns a temporary file. Sections are not garbage collected, since only DWARF may refer to a
 * variable. */
static const char *run_lld(const char *object_path, const struct module *module,
                           const struct machine *machine)
{
    static const char linker[] = LLVM_BINDIR "/ld.lld";
    const char *output_path = make_temporary_name("");
    char *runtime = find_runtime_archive(machine);
    char *page_size = format_string("-zmax-page-size=%u", machine->target->max_page_size);
    const char *const command[] = {
        linker,
        "-static",
        "--build-id=sha1",
        "--threads=1",
        "--entry=_start",
        "-znoexecstack",
        page_size,
        may_set_unwind_flag(module, nullptr) ? "--defsym=" UNWIND_MASK_SYMBOL "=1"
                                             : "--defsym=" UNWIND_MASK_SYMBOL "=0",
        "--no-mmap-output-file", /* On a full disk, a write fails where a mapping would crash. */
        "-o",
        output_path,
        object_path,
        runtime,
        may_run_on_cortex_a53(machine) ? "--fix-cortex-a53-843419" : nullptr,
        nullptr};
    run_linker(command);
    free(page_size);
    free(runtime);
    return output_path;
}

/* f12:NAME becomes NAME, and a function or variable with no name loses its symbol. */
static void restore_names(struct elf_file *elf)
{
    struct elf_symbol *symbols = read_elf_symbols(elf), *renamed = nullptr;
    for (size_t i = 0; i < arrlenu(symbols); i++) {
        const char *suffix = parse_symbol_name(symbols[i].name, &(struct code_symbol){});
        if (!suffix || strcmp(symbols[i].name, ENTRY_SYMBOL) == 0)
            arrput(renamed, symbols[i]);
        else if (*suffix == NAME_SEPARATOR)
            arrput(renamed, ((struct elf_symbol){suffix + 1, symbols[i].entry}));
    }
    set_elf_symbols(elf, renamed);
    arrfree(renamed);
    arrfree(symbols);
}

struct bytes link_debug_executable(struct bytes object, const struct module *module,
                                   const struct machine *machine, struct digest module_id)
{
    const char *object_path = make_temporary_name(".o");
    write_file(object_path, object);
    struct elf_file elf = read_elf(run_lld(object_path, module, machine));
    patch_dwarf(&elf);
    restore_names(&elf);
    set_elf_section(&elf, MODULE_ID_SECTION,
                    (struct bytes){(uint8_t *)module_id.text, sizeof module_id.text});
    struct bytes executable = write_elf(&elf);
    free_elf(&elf);
    return executable;
}
