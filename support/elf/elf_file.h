/* A little-endian ELF file of either class: reading it, changing its sections, and writing it. */
#pragma once

#include "support/elf/records.h"
#include "support/os/file.h"

struct elf_section {
    const char *name;
    Elf64_Shdr header;
    struct bytes content;
    const char *linked_name; /* Of the section that sh_link refers to; may be null. */
    Elf64_Phdr *segment;     /* One that is to cover just this section; may be null. */
};

struct elf_symbol {
    const char *name;
    Elf64_Sym entry;
};

struct elf_file {
    const char *path;
    struct bytes file;
    enum elf_class elf_class;
    Elf64_Ehdr header;
    /* These are stb_ds arrays. */
    Elf64_Phdr *segments;
    struct elf_section *sections;
    uint8_t **owned_buffers;
};

/* reader.c. Each function fails if the file is corrupt. */

bool is_elf_file(struct bytes file);
/* The result refers to `file`, and `path` is for messages. */
struct elf_file parse_elf(const char *path, struct bytes file);
struct elf_file read_elf(const char *path);
void free_elf(struct elf_file *elf);

/* Null if there is none. The result is valid until a section is added or dropped. */
struct elf_section *find_elf_section(const struct elf_file *elf, const char *name);
/* Empty if there is no such section. */
struct bytes get_elf_content(const struct elf_file *elf, const char *name);
/* An stb_ds array of all entries of .symtab, starting with the null symbol. */
struct elf_symbol *read_elf_symbols(const struct elf_file *elf);
/* An stb_ds array, for a section of type SHT_RELA or SHT_REL. The latter's addends are zero. */
Elf64_Rela *read_elf_relocations(const struct elf_file *elf, const struct elf_section *section);

/* writer.c. The sections that a segment loads keep their offsets; the others follow them. */

/* The result has only the null section. */
struct elf_file create_elf(enum elf_class elf_class, uint16_t type, uint16_t machine);
/* The section gets a copy of `content`. */
struct elf_section *add_elf_section(struct elf_file *elf, const char *name, struct bytes content);
/* Likewise, but replaces the content of an existing section of that name. */
struct elf_section *set_elf_section(struct elf_file *elf, const char *name, struct bytes content);
/* Likewise, with ELF's zstd compression, which debuggers read. */
void set_compressed_elf_section(struct elf_file *elf, const char *name, struct bytes content);
/* For a section that is alone in the last PT_LOAD segment. It keeps `content`, not a copy. */
void replace_last_elf_segment(struct elf_file *elf, struct elf_section *section,
                              struct bytes content);
void drop_elf_section(struct elf_file *elf, const char *name);
/* `symbols` is an stb_ds array that starts with the null symbol and then has the local ones. */
void set_elf_symbols(struct elf_file *elf, const struct elf_symbol *symbols);

/* Appends to a string table, which is an stb_ds array. Returns the offset. */
uint32_t append_elf_string(uint8_t **strings, const char *string);

/* The size of the file header and of `segment_count` program headers. */
size_t get_elf_headers_size(enum elf_class elf_class, size_t segment_count);
/* For a caller that writes the loaded sections itself. Both results are stb_ds arrays: the headers
 * go at offset 0, and the trailer, which has everything else, at `trailer_offset`. */
void encode_elf(struct elf_file *elf, size_t trailer_offset, uint8_t **headers, uint8_t **trailer);
/* The result is to be freed. */
struct bytes write_elf(struct elf_file *elf);
