#include "translate/llvm/elf64.h"

#include "support/base/containers.h"
#include "support/elf/elf_file.h"

/* Both types write the same 32 bits, but a linker rejects a sum outside the type's range. Symbols
 * are below 2 GiB, so the addend's sign says which range contains it. */
static Elf64_Rela select_absolute_type(Elf64_Rela relocation)
{
    Elf64_Word type = ELF64_R_TYPE(relocation.r_info);
    if (type == R_X86_64_32 || type == R_X86_64_32S)
        relocation.r_info = ELF64_R_INFO(ELF64_R_SYM(relocation.r_info),
                                         relocation.r_addend < 0 ? R_X86_64_32S : R_X86_64_32);
    return relocation;
}

static void widen_relocations(struct elf_file *elf, struct elf_section *section)
{
    Elf64_Rela *relocations = read_elf_relocations(elf, section);
    uint8_t *content = nullptr;
    for (size_t i = 0; i < arrlenu(relocations); i++)
        append_elf_rela(&content, ELF_64_BIT, select_absolute_type(relocations[i]));
    set_elf_section(elf, section->name, (struct bytes){content, arrlenu(content)});
    section->header.sh_addralign = sizeof(Elf64_Xword);
    section->header.sh_entsize = sizeof *relocations;
    arrfree(content);
    arrfree(relocations);
}

struct bytes convert_to_elf64(struct bytes object)
{
    struct elf_file elf = parse_elf("LLVM's object", object);
    struct elf_symbol *symbols = read_elf_symbols(&elf);
    for (size_t i = 0; i < arrlenu(elf.sections); i++)
        if (elf.sections[i].header.sh_type == SHT_RELA)
            widen_relocations(&elf, &elf.sections[i]);
    elf.elf_class = ELF_64_BIT;
    set_elf_symbols(&elf, symbols);
    struct bytes converted = write_elf(&elf);
    arrfree(symbols);
    free_elf(&elf);
    return converted;
}
