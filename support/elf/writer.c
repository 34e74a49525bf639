#include <string.h>

#include "support/base/compression.h"
#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "support/base/diagnostic.h"
#include "support/elf/elf_file.h"

static size_t get_word_size(const struct elf_file *elf)
{
    return elf->elf_class == ELF_64_BIT ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
}

struct elf_file create_elf(enum elf_class elf_class, uint16_t type, uint16_t machine)
{
    struct elf_file elf = {
        .elf_class = elf_class,
        .header = {.e_type = type, .e_machine = machine, .e_version = EV_CURRENT}};
    arrput(elf.sections, (struct elf_section){.name = ""});
    return elf;
}

static struct elf_section *copy_into_section(struct elf_file *elf, struct elf_section *section,
                                             struct bytes content)
{
    uint8_t *copy = allocate(content.size, 1);
    if (content.data)
        memcpy(copy, content.data, content.size);
    arrput(elf->owned_buffers, copy);
    section->content = (struct bytes){copy, content.size};
    return section;
}

struct elf_section *add_elf_section(struct elf_file *elf, const char *name, struct bytes content)
{
    struct elf_section section = {.name = name,
                                  .header = {.sh_type = SHT_PROGBITS, .sh_addralign = 1}};
    arrput(elf->sections, section);
    return copy_into_section(elf, &arrlast(elf->sections), content);
}

struct elf_section *set_elf_section(struct elf_file *elf, const char *name, struct bytes content)
{
    struct elf_section *section = find_elf_section(elf, name);
    return section ? copy_into_section(elf, section, content) : add_elf_section(elf, name, content);
}

/* `array` is an stb_ds array, which this frees. */
static struct elf_section *move_into_section(struct elf_file *elf, const char *name, uint8_t *array)
{
    struct elf_section *section = set_elf_section(elf, name, (struct bytes){array, arrlenu(array)});
    arrfree(array);
    return section;
}

void set_compressed_elf_section(struct elf_file *elf, const char *name, struct bytes content)
{
    enum { COMPRESSED_BY_ZSTD = 2 };
    uint8_t *compressed = nullptr;
    append_elf_compression_header(&compressed, elf->elf_class,
                                  (Elf64_Chdr){.ch_type = COMPRESSED_BY_ZSTD,
                                               .ch_size = content.size,
                                               .ch_addralign = get_word_size(elf)});
    struct bytes frame = compress_bytes(content, COMPRESS_FOR_SPEED);
    write_bytes(&compressed, frame);
    free(frame.data);
    struct elf_section *section = move_into_section(elf, name, compressed);
    section->header.sh_flags |= SHF_COMPRESSED;
    section->header.sh_addralign = get_word_size(elf);
}

void replace_last_elf_segment(struct elf_file *elf, struct elf_section *section,
                              struct bytes content)
{
    Elf64_Phdr *last = nullptr;
    for (size_t i = 0; i < arrlenu(elf->segments); i++)
        if (elf->segments[i].p_type == PT_LOAD)
            last = &elf->segments[i];
    if (!last || last->p_offset != section->header.sh_offset)
        bug("%s: section %s does not start the last segment", elf->path, section->name);
    section->content = content;
    section->header.sh_size = last->p_filesz = last->p_memsz = content.size;
}

/* Symbols keep their section indices, since a linker puts the loaded sections first. */
void drop_elf_section(struct elf_file *elf, const char *name)
{
    const struct elf_section *section = find_elf_section(elf, name);
    if (section)
        arrdel(elf->sections, (size_t)(section - elf->sections));
}

uint32_t append_elf_string(uint8_t **strings, const char *string)
{
    size_t offset = arrlenu(*strings), size = strlen(string) + 1;
    memcpy(arraddnptr(*strings, size), string, size);
    return (uint32_t)offset;
}

void set_elf_symbols(struct elf_file *elf, const struct elf_symbol *symbols)
{
    uint8_t *table = nullptr, *names = nullptr;
    uint32_t local_count = 0;
    for (size_t i = 0; i < arrlenu(symbols); i++) {
        Elf64_Sym entry = symbols[i].entry;
        entry.st_name = append_elf_string(&names, symbols[i].name);
        append_elf_symbol(&table, elf->elf_class, entry);
        local_count += ELF64_ST_BIND(entry.st_info) == STB_LOCAL;
    }
    struct elf_section *section = move_into_section(elf, ".symtab", table);
    section->header = (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                                   .sh_info = local_count,
                                   .sh_addralign = get_word_size(elf),
                                   .sh_entsize = get_elf_symbol_size(elf->elf_class)};
    section->linked_name = ".strtab";
    move_into_section(elf, ".strtab", names)->header.sh_type = SHT_STRTAB;
}

static uint16_t get_section_index(const struct elf_file *elf, const char *name)
{
    return name ? (uint16_t)(find_elf_section(elf, name) - elf->sections) : 0;
}

static void name_sections(struct elf_file *elf)
{
    static const char table_name[] = ".shstrtab";
    set_elf_section(elf, table_name, (struct bytes){})->header.sh_type = SHT_STRTAB;
    uint8_t *names = nullptr;
    for (size_t i = 0; i < arrlenu(elf->sections); i++) {
        elf->sections[i].header.sh_name = append_elf_string(&names, elf->sections[i].name);
        elf->sections[i].header.sh_link = get_section_index(elf, elf->sections[i].linked_name);
    }
    move_into_section(elf, table_name, names);
    elf->header.e_shstrndx = get_section_index(elf, table_name);
}

static bool is_loaded(const struct elf_file *elf, const struct elf_section *section)
{
    return section->header.sh_flags & SHF_ALLOC && elf->segments;
}

/* Pads `trailer` to a file offset that is a multiple of `alignment`, and returns that offset. */
static size_t align_trailer(uint8_t **trailer, size_t trailer_offset, size_t alignment)
{
    while (alignment && (trailer_offset + arrlenu(*trailer)) % alignment)
        arrput(*trailer, 0);
    return trailer_offset + arrlenu(*trailer);
}

static void append_unloaded_sections(struct elf_file *elf, size_t trailer_offset, uint8_t **trailer)
{
    for (size_t i = 1; i < arrlenu(elf->sections); i++) {
        struct elf_section *section = &elf->sections[i];
        Elf64_Shdr *header = &section->header;
        if (header->sh_type == SHT_NOBITS || is_loaded(elf, section))
            continue;
        /* A loaded section of an object is aligned only when it is linked. */
        size_t alignment =
            header->sh_flags & SHF_ALLOC ? get_word_size(elf) : (size_t)header->sh_addralign;
        header->sh_offset = align_trailer(trailer, trailer_offset, alignment);
        header->sh_size = section->content.size;
        write_bytes(trailer, section->content);
        if (section->segment) {
            section->segment->p_offset = header->sh_offset;
            section->segment->p_filesz = header->sh_size;
        }
    }
}

size_t get_elf_headers_size(enum elf_class elf_class, size_t segment_count)
{
    return get_elf_header_size(elf_class) + segment_count * get_elf_segment_size(elf_class);
}

void encode_elf(struct elf_file *elf, size_t trailer_offset, uint8_t **headers, uint8_t **trailer)
{
    *headers = *trailer = nullptr;
    name_sections(elf);
    append_unloaded_sections(elf, trailer_offset, trailer);
    Elf64_Ehdr *header = &elf->header;
    header->e_shoff = align_trailer(trailer, trailer_offset, sizeof(Elf64_Xword));
    if (elf->elf_class == ELF_32_BIT && header->e_shoff > UINT32_MAX)
        fail("the ELF file would be larger than 4 GiB");
    for (size_t i = 0; i < arrlenu(elf->sections); i++)
        append_elf_section(trailer, elf->elf_class, elf->sections[i].header);

    header->e_ehsize = (uint16_t)get_elf_header_size(elf->elf_class);
    header->e_phoff = elf->segments ? header->e_ehsize : 0;
    header->e_phentsize = elf->segments ? (uint16_t)get_elf_segment_size(elf->elf_class) : 0;
    header->e_phnum = (uint16_t)arrlenu(elf->segments);
    header->e_shentsize = (uint16_t)get_elf_section_size(elf->elf_class);
    header->e_shnum = (uint16_t)arrlenu(elf->sections);
    append_elf_header(headers, elf->elf_class, *header);
    for (size_t i = 0; i < arrlenu(elf->segments); i++)
        append_elf_segment(headers, elf->elf_class, elf->segments[i]);
}

/* `array` is an stb_ds array, which this frees. */
static void move_array(uint8_t *destination, uint8_t *array)
{
    if (array)
        memcpy(destination, array, arrlenu(array));
    arrfree(array);
}

struct bytes write_elf(struct elf_file *elf)
{
    size_t loaded_size = 0, headers_size = get_elf_headers_size(elf->elf_class, 0);
    for (size_t i = 0; i < arrlenu(elf->segments); i++) {
        uint64_t end = elf->segments[i].p_offset + elf->segments[i].p_filesz;
        if (elf->segments[i].p_type == PT_LOAD && end > loaded_size)
            loaded_size = (size_t)end;
    }
    size_t trailer_offset = loaded_size ? loaded_size : headers_size;
    uint8_t *headers, *trailer;
    encode_elf(elf, trailer_offset, &headers, &trailer);
    struct bytes output = {.size = trailer_offset + arrlenu(trailer)};
    output.data = allocate(output.size, 1);
    for (size_t i = 0; i < arrlenu(elf->sections); i++) {
        const struct elf_section *section = &elf->sections[i];
        if (!is_loaded(elf, section) || !section->content.size)
            continue;
        if (section->header.sh_offset + section->content.size > loaded_size)
            fail("%s: section %s is outside the segments", elf->path, section->name);
        memcpy(output.data + section->header.sh_offset, section->content.data,
               section->content.size);
    }
    move_array(output.data, headers);
    move_array(output.data + trailer_offset, trailer);
    return output;
}
