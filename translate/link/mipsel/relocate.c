/* The MIPS o32 psABI, chapter 4, without PIC. J and JAL stay within the 256 MiB region of their
 * delay slot. Code comes first in the image, so only more code than that is out of range. The
 * kernel reads .MIPS.abiflags to choose the FPU's mode. */
#include "translate/link/relocate.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

enum { REGION_SIZE = 1 << 28 };

static bool apply_relocation(struct relocation_site *site)
{
    int64_t value = site->value, distance = value - site->place;
    int64_t region = (site->place + 4) & -REGION_SIZE;
    switch (site->type) {
    case R_MIPS_32: return store_bits(site, UINT32_MAX, value);
    case R_MIPS_26:
        return check_range(site, value, region, region + REGION_SIZE - 1, 4)
            && store_bits(site, 0x03ffffff, value >> 2);
    /* The instruction that adds the low half sign-extends it. */
    case R_MIPS_HI16: return store_bits(site, 0xffff, (value + 0x8000) >> 16);
    case R_MIPS_LO16: return store_bits(site, 0xffff, value);
    case R_MIPS_PC16:
        return check_signed(site, distance, 18, 4) && store_bits(site, 0xffff, distance >> 2);
    default: fail_unknown_relocation(site->type);
    }
}

/* The low half of an R_MIPS_HI16's addend is in the next R_MIPS_LO16 for the same symbol. */
static int64_t read_low_half(const Elf64_Rela *relocations, size_t index, struct bytes content)
{
    Elf64_Xword expected = ELF64_R_INFO(ELF64_R_SYM(relocations[index].r_info), R_MIPS_LO16);
    for (size_t i = index; i < arrlenu(relocations); i++)
        if (relocations[i].r_info == expected)
            return extend_field(load_word(content.data + relocations[i].r_offset), 16);
    bug("no R_MIPS_LO16 follows the R_MIPS_HI16 at offset %#x",
        (unsigned)relocations[index].r_offset);
}

static int64_t read_addend(const Elf64_Rela *relocations, size_t index, struct bytes content)
{
    uint32_t field = load_word(content.data + relocations[index].r_offset);
    switch (ELF64_R_TYPE(relocations[index].r_info)) {
    case R_MIPS_26: return extend_field(field, 26) * 4;
    case R_MIPS_HI16: return (int64_t)(field << 16) + read_low_half(relocations, index, content);
    case R_MIPS_LO16: return extend_field(field, 16);
    case R_MIPS_PC16: return extend_field(field, 16) * 4;
    default: return extend_field(field, 32);
    }
}

const struct link_target link_target_mipsel = {
    .address_type = R_MIPS_32,
    .apply = apply_relocation,
    .read_addend = read_addend,
    .abi_section = ".MIPS.abiflags",
    .abi_segment_type = PT_MIPS_ABIFLAGS,
};
