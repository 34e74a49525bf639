#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/elf/elf_file.h"

[[noreturn]] static void fail_corrupt(const struct elf_file *elf)
{
    fail("%s: the ELF file is corrupt or truncated", elf->path);
}

static struct bytes get_file_range(const struct elf_file *elf, uint64_t offset, uint64_t size)
{
    if (offset > elf->file.size || size > elf->file.size - offset)
        fail_corrupt(elf);
    return (struct bytes){elf->file.data + offset, (size_t)size};
}

static const char *get_string(const struct elf_file *elf, struct bytes strings, uint32_t offset)
{
    if (offset >= strings.size || strings.data[strings.size - 1])
        fail_corrupt(elf);
    return (const char *)strings.data + offset;
}

static void read_sections(struct elf_file *elf)
{
    size_t count = elf->header.e_shnum, size = get_elf_section_size(elf->elf_class);
    const uint8_t *table = get_file_range(elf, elf->header.e_shoff, count * size).data;
    arrsetcap(elf->sections, count);
    for (size_t i = 0; i < count; i++) {
        struct elf_section section = {.header =
                                          decode_elf_section(elf->elf_class, table + i * size)};
        if (section.header.sh_type != SHT_NOBITS)
            section.content = get_file_range(elf, section.header.sh_offset, section.header.sh_size);
        if (section.header.sh_link >= count || elf->header.e_shstrndx >= count)
            fail_corrupt(elf);
        arrput(elf->sections, section);
    }
    struct elf_section *sections = elf->sections;
    for (size_t i = 0; i < count; i++)
        sections[i].name =
            get_string(elf, sections[elf->header.e_shstrndx].content, sections[i].header.sh_name);
    for (size_t i = 0; i < count; i++)
        if (sections[i].header.sh_link)
            sections[i].linked_name = sections[sections[i].header.sh_link].name;
}

bool is_elf_file(struct bytes file)
{
    return file.size >= EI_NIDENT && memcmp(file.data, ELFMAG, SELFMAG) == 0
        && file.data[EI_DATA] == ELFDATA2LSB
        && (file.data[EI_CLASS] == ELF_32_BIT || file.data[EI_CLASS] == ELF_64_BIT);
}

struct elf_file parse_elf(const char *path, struct bytes file)
{
    if (!is_elf_file(file))
        fail("%s: not a little-endian ELF file", path);
    enum elf_class elf_class = file.data[EI_CLASS];
    struct elf_file elf = {.path = path, .file = file, .elf_class = elf_class};
    elf.header =
        decode_elf_header(elf_class, get_file_range(&elf, 0, get_elf_header_size(elf_class)).data);
    size_t size = get_elf_segment_size(elf_class);
    struct bytes table = get_file_range(&elf, elf.header.e_phoff, elf.header.e_phnum * size);
    for (size_t offset = 0; offset < table.size; offset += size)
        arrput(elf.segments, decode_elf_segment(elf_class, table.data + offset));
    read_sections(&elf);
    return elf;
}

struct elf_file read_elf(const char *path)
{
    struct elf_file elf = parse_elf(path, read_file(path, SIZE_MAX));
    arrput(elf.owned_buffers, elf.file.data);
    return elf;
}

void free_elf(struct elf_file *elf)
{
    for (size_t i = 0; i < arrlenu(elf->owned_buffers); i++)
        free(elf->owned_buffers[i]);
    arrfree(elf->owned_buffers);
    arrfree(elf->sections);
    arrfree(elf->segments);
}

struct elf_section *find_elf_section(const struct elf_file *elf, const char *name)
{
    for (size_t i = 0; i < arrlenu(elf->sections); i++)
        if (strcmp(elf->sections[i].name, name) == 0)
            return &elf->sections[i];
    return nullptr;
}

struct bytes get_elf_content(const struct elf_file *elf, const char *name)
{
    const struct elf_section *section = find_elf_section(elf, name);
    return section ? section->content : (struct bytes){};
}

struct elf_symbol *read_elf_symbols(const struct elf_file *elf)
{
    struct bytes table = get_elf_content(elf, ".symtab"), names = get_elf_content(elf, ".strtab");
    struct elf_symbol *symbols = nullptr;
    size_t size = get_elf_symbol_size(elf->elf_class);
    arrsetcap(symbols, table.size / size);
    for (size_t i = 0; i < table.size / size; i++) {
        Elf64_Sym entry = decode_elf_symbol(elf->elf_class, table.data + i * size);
        arrput(symbols, ((struct elf_symbol){get_string(elf, names, entry.st_name), entry}));
    }
    return symbols;
}

Elf64_Rela *read_elf_relocations(const struct elf_file *elf, const struct elf_section *section)
{
    bool has_addends = section->header.sh_type == SHT_RELA;
    size_t size = (has_addends ? get_elf_rela_size : get_elf_rel_size)(elf->elf_class);
    Elf64_Rela *relocations = nullptr;
    arrsetcap(relocations, section->content.size / size);
    for (size_t i = 0; i < section->content.size / size; i++) {
        const uint8_t *encoded = section->content.data + i * size;
        Elf64_Rel start = decode_elf_rel(elf->elf_class, encoded);
        int64_t addend = has_addends ? decode_elf_rela(elf->elf_class, encoded).r_addend : 0;
        arrput(relocations, ((Elf64_Rela){start.r_offset, start.r_info, addend}));
    }
    return relocations;
}
