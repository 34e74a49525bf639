/* /proc/PID/cmdline and /proc/PID/environ under a 64-bit kernel. The program has a copy of the
 * strings below 4 GiB. The kernel must read that copy, or a password that the program overwrites
 * stays visible. */
#include "translate/runtime/start.h"

/* PR_SET_MM_MAP needs no privilege but replaces every field, so the others are computed as
 * load_elf_binary does. It needs CONFIG_CHECKPOINT_RESTORE. */
static bool set_memory_map(const struct process_strings *strings, word stack)
{
    extern const Elf64_Ehdr image __asm__("__ehdr_start");
    const Elf64_Phdr *segments = (const void *)((const char *)&image + image.e_phoff);
    uint64_t program_break = KERNEL(__NR_brk, 0);
    struct prctl_mm_map map = {
        .start_code = UINT64_MAX,
        .start_brk = program_break,
        .brk = program_break,
        .start_stack = stack,
        .arg_start = strings->arguments,
        .arg_end = strings->environment,
        .env_start = strings->environment,
        .env_end = strings->end,
        .exe_fd = -1,
    };
    for (const Elf64_Phdr *segment = segments; segment < segments + image.e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        map.start_data = segment->p_vaddr;
        map.end_data = segment->p_vaddr + segment->p_filesz;
        if (segment->p_flags & PF_X) {
            map.start_code = MIN(map.start_code, map.start_data);
            map.end_code = map.end_data;
        }
    }
    return KERNEL(__NR_prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map, 0) == 0;
}

static bool set_memory_field(word field, word address)
{
    return KERNEL(__NR_prctl, PR_SET_MM, field, address, 0, 0) == 0;
}

void redirect_process_strings(const struct process_strings *strings, word stack)
{
    /* These need CAP_SYS_RESOURCE. Each start moves first, since it must stay below its end. */
    if (!set_memory_map(strings, stack)
        && set_memory_field(PR_SET_MM_ARG_START, strings->arguments)) {
        set_memory_field(PR_SET_MM_ARG_END, strings->environment);
        set_memory_field(PR_SET_MM_ENV_START, strings->environment);
        set_memory_field(PR_SET_MM_ENV_END, strings->end);
    }
}
