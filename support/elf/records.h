/* Little-endian ELF records of either class. In memory, each has its 64-bit form. */
#pragma once

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

enum elf_class : uint8_t { ELF_32_BIT = ELFCLASS32, ELF_64_BIT = ELFCLASS64 };

/* `append_elf_NAME` appends to an stb_ds array. */
#define DECLARE_ELF_RECORD(name, type)                                                             \
    size_t get_elf_##name##_size(enum elf_class elf_class);                                        \
    Elf64_##type decode_elf_##name(enum elf_class elf_class, const uint8_t *encoded);              \
    void append_elf_##name(uint8_t **output, enum elf_class elf_class, Elf64_##type record);

DECLARE_ELF_RECORD(header, Ehdr)
DECLARE_ELF_RECORD(segment, Phdr)
DECLARE_ELF_RECORD(section, Shdr)
DECLARE_ELF_RECORD(symbol, Sym)
DECLARE_ELF_RECORD(rel, Rel)
DECLARE_ELF_RECORD(rela, Rela)
DECLARE_ELF_RECORD(dynamic, Dyn)
DECLARE_ELF_RECORD(compression_header, Chdr)
