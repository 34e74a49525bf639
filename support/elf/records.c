#include "support/elf/records.h"

#include <string.h>

#include "support/base/containers.h"

/* Initializers that make a record of `bits` bits from `from`, which has `from_bits`. */
/* clang-format off */
#define CONVERT_Ehdr(from, from_bits, bits)                                                        \
    {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, elf_class, ELFDATA2LSB, EV_CURRENT},          \
     .e_type = (from).e_type, .e_machine = (from).e_machine, .e_version = (from).e_version,        \
     .e_entry = (from).e_entry, .e_phoff = (from).e_phoff, .e_shoff = (from).e_shoff,              \
     .e_flags = (from).e_flags, .e_ehsize = (from).e_ehsize, .e_phentsize = (from).e_phentsize,    \
     .e_phnum = (from).e_phnum, .e_shentsize = (from).e_shentsize, .e_shnum = (from).e_shnum,      \
     .e_shstrndx = (from).e_shstrndx}
#define CONVERT_Phdr(from, from_bits, bits)                                                        \
    {.p_type = (from).p_type, .p_flags = (from).p_flags, .p_offset = (from).p_offset,              \
     .p_vaddr = (from).p_vaddr, .p_paddr = (from).p_paddr, .p_filesz = (from).p_filesz,            \
     .p_memsz = (from).p_memsz, .p_align = (from).p_align}
#define CONVERT_Shdr(from, from_bits, bits)                                                        \
    {(from).sh_name, (from).sh_type, (from).sh_flags, (from).sh_addr, (from).sh_offset,            \
     (from).sh_size, (from).sh_link, (from).sh_info, (from).sh_addralign, (from).sh_entsize}
#define CONVERT_Sym(from, from_bits, bits)                                                         \
    {.st_name = (from).st_name, .st_info = (from).st_info, .st_other = (from).st_other,            \
     .st_shndx = (from).st_shndx, .st_value = (from).st_value, .st_size = (from).st_size}
#define CONVERT_INFO(from, from_bits, bits)                                                        \
    ELF##bits##_R_INFO(ELF##from_bits##_R_SYM((from).r_info), ELF##from_bits##_R_TYPE((from).r_info))
#define CONVERT_Rel(from, from_bits, bits) {(from).r_offset, CONVERT_INFO(from, from_bits, bits)}
#define CONVERT_Rela(from, from_bits, bits)                                                        \
    {(from).r_offset, CONVERT_INFO(from, from_bits, bits), (from).r_addend}
#define CONVERT_Dyn(from, from_bits, bits) {(from).d_tag, {(from).d_un.d_val}}
#define CONVERT_Chdr(from, from_bits, bits)                                                        \
    {.ch_type = (from).ch_type, .ch_size = (from).ch_size, .ch_addralign = (from).ch_addralign}
/* clang-format on */

#define DEFINE_ELF_RECORD(name, type)                                                              \
    size_t get_elf_##name##_size(enum elf_class elf_class)                                         \
    {                                                                                              \
        return elf_class == ELF_64_BIT ? sizeof(Elf64_##type) : sizeof(Elf32_##type);              \
    }                                                                                              \
    Elf64_##type decode_elf_##name(enum elf_class elf_class, const uint8_t *encoded)               \
    {                                                                                              \
        Elf64_##type wide;                                                                         \
        Elf32_##type narrow;                                                                       \
        if (elf_class == ELF_64_BIT)                                                               \
            return memcpy(&wide, encoded, sizeof wide), wide;                                      \
        memcpy(&narrow, encoded, sizeof narrow);                                                   \
        return (Elf64_##type)CONVERT_##type(narrow, 32, 64);                                       \
    }                                                                                              \
    void append_elf_##name(uint8_t **output, enum elf_class elf_class, Elf64_##type record)        \
    {                                                                                              \
        Elf32_##type narrow = CONVERT_##type(record, 64, 32);                                      \
        Elf64_##type wide = CONVERT_##type(record, 64, 64);                                        \
        size_t size = get_elf_##name##_size(elf_class);                                            \
        memcpy(arraddnptr(*output, size), elf_class == ELF_64_BIT ? (void *)&wide : &narrow,       \
               size);                                                                              \
    }

DEFINE_ELF_RECORD(header, Ehdr)
DEFINE_ELF_RECORD(segment, Phdr)
DEFINE_ELF_RECORD(section, Shdr)
DEFINE_ELF_RECORD(symbol, Sym)
DEFINE_ELF_RECORD(rel, Rel)
DEFINE_ELF_RECORD(rela, Rela)
DEFINE_ELF_RECORD(dynamic, Dyn)
DEFINE_ELF_RECORD(compression_header, Chdr)
