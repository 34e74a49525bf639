/* The kernel maps the vDSO's whole file, so its section table says where the symbols are. */
#include "translate/runtime/vdso.h"

#include "translate/runtime/start.h"

#define ELF(type) BY_WIDTH(Elf64_##type, Elf32_##type)

static bool is_same_name(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

void *find_in_vdso(const char *name)
{
    const char *image = vdso_image;
    const ELF(Ehdr) *header = vdso_image;
    if (!header)
        return nullptr;
    const ELF(Shdr) *sections = (const void *)(image + header->e_shoff);
    for (const ELF(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM)
            continue;
        const char *names = image + sections[table->sh_link].sh_offset;
        const ELF(Sym) *symbols = (const void *)(image + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (symbols[i].st_shndx != SHN_UNDEF && is_same_name(names + symbols[i].st_name, name))
                return (void *)(image + table->sh_offset + (symbols[i].st_value - table->sh_addr));
    }
    return nullptr;
}
