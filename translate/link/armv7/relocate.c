/* "ELF for the Arm Architecture", section 5.6. Bit 0 of S is set for a Thumb function. A call
 * changes the instruction set by becoming BLX; a jump needs a veneer for that. ARM branches reach
 * 32 MiB, and Thumb ones 16 MiB. A Thumb instruction's first halfword is the low half here. */
#include "translate/link/relocate.h"

enum { R_ARM_THM_CALL = 10 }; /* <elf.h> has it under an obsolete name. */

enum : uint32_t { ARM_BL = 0xeb000000, ARM_BLX = 0xfa000000, ARM_OFFSET_MASK = 0x00ffffff };
enum : uint32_t { THUMB_OFFSET_MASK = 0x2fff07ff, THUMB_BL_BIT = 1U << 28 };

static uint32_t get_bits(uint64_t value, unsigned shift, unsigned width)
{
    return (uint32_t)(value >> shift) & ((1U << width) - 1);
}

static bool store_arm_jump(struct relocation_site *site)
{
    int64_t distance = site->value - site->place;
    return check_signed(site, distance, 26, 4) && store_bits(site, ARM_OFFSET_MASK, distance >> 2);
}

static bool store_arm_call(struct relocation_site *site)
{
    if (!(site->value & 1))
        return store_arm_jump(site) && store_bits(site, ~ARM_OFFSET_MASK, ARM_BL);
    int64_t distance = site->value - 1 - site->place;
    return check_signed(site, distance, 26, 2)
        && store_bits(site, UINT32_MAX,
                      ARM_BLX | get_bits(distance, 1, 1) << 24 | get_bits(distance, 2, 24));
}

/* Bits 23 and 22 of the distance are stored as J1 and J2, which are 1 where they equal the sign. */
static bool store_thumb_offset(struct relocation_site *site, int64_t distance, unsigned alignment)
{
    uint32_t sign = distance < 0;
    return check_signed(site, distance, 25, alignment)
        && store_bits(site, THUMB_OFFSET_MASK,
                      sign << 10 | get_bits(distance, 12, 10)
                          | (uint32_t)(get_bits(distance, 23, 1) == sign) << 29
                          | (uint32_t)(get_bits(distance, 22, 1) == sign) << 27
                          | get_bits(distance, 1, 11) << 16);
}

static int64_t load_thumb_offset(uint32_t instruction)
{
    uint32_t sign = get_bits(instruction, 10, 1);
    return extend_field(sign << 24 | (uint32_t)(get_bits(instruction, 29, 1) == sign) << 23
                            | (uint32_t)(get_bits(instruction, 27, 1) == sign) << 22
                            | get_bits(instruction, 0, 10) << 12
                            | get_bits(instruction, 16, 11) << 1,
                        25);
}

static bool store_thumb_jump(struct relocation_site *site)
{
    return store_thumb_offset(site, site->value - 1 - site->place, 2);
}

static bool store_thumb_call(struct relocation_site *site)
{
    if (site->value & 1)
        return store_thumb_jump(site) && store_bits(site, THUMB_BL_BIT, THUMB_BL_BIT);
    return store_thumb_offset(site, site->value - (site->place & ~3), 4)
        && store_bits(site, THUMB_BL_BIT, 0);
}

static bool store_arm_immediate(struct relocation_site *site, uint64_t immediate)
{
    return store_bits(site, 0x000f0fff, get_bits(immediate, 12, 4) << 16 | (immediate & 0xfff));
}

static bool store_thumb_immediate(struct relocation_site *site, uint64_t immediate)
{
    return store_bits(site, 0x70ff040f,
                      get_bits(immediate, 12, 4) | get_bits(immediate, 11, 1) << 10
                          | get_bits(immediate, 8, 3) << 28 | get_bits(immediate, 0, 8) << 16);
}

static bool apply_relocation(struct relocation_site *site)
{
    switch (site->type) {
    case R_ARM_ABS32: return store_bits(site, UINT32_MAX, site->value);
    case R_ARM_REL32: return store_bits(site, UINT32_MAX, site->value - site->place);
    case R_ARM_CALL: return store_arm_call(site);
    case R_ARM_JUMP24: return store_arm_jump(site);
    case R_ARM_MOVW_ABS_NC: return store_arm_immediate(site, site->value);
    case R_ARM_MOVT_ABS: return store_arm_immediate(site, site->value >> 16);
    case R_ARM_THM_CALL: return store_thumb_call(site);
    case R_ARM_THM_JUMP24: return store_thumb_jump(site);
    case R_ARM_THM_MOVW_ABS_NC: return store_thumb_immediate(site, site->value);
    case R_ARM_THM_MOVT_ABS: return store_thumb_immediate(site, site->value >> 16);
    default: fail_unknown_relocation(site->type);
    }
}

static int64_t read_addend(const Elf64_Rela *relocations, size_t index, struct bytes content)
{
    uint32_t field = load_word(content.data + relocations[index].r_offset);
    switch (ELF64_R_TYPE(relocations[index].r_info)) {
    case R_ARM_CALL:
    case R_ARM_JUMP24: return extend_field(field, 24) * 4;
    case R_ARM_MOVW_ABS_NC:
    case R_ARM_MOVT_ABS: return extend_field(get_bits(field, 16, 4) << 12 | (field & 0xfff), 16);
    case R_ARM_THM_CALL:
    case R_ARM_THM_JUMP24: return load_thumb_offset(field);
    case R_ARM_THM_MOVW_ABS_NC:
    case R_ARM_THM_MOVT_ABS:
        return extend_field(get_bits(field, 0, 4) << 12 | get_bits(field, 10, 1) << 11
                                | get_bits(field, 28, 3) << 8 | get_bits(field, 16, 8),
                            16);
    default: return extend_field(field, 32);
    }
}

/* A load into the PC also selects the instruction set. */
static const struct veneer *find_veneer(uint32_t type)
{
    /* ldr pc, [pc, #-4] */
    static const struct veneer arm = {{0xe51ff004}, .instruction_count = 1, .pc_bias = 8};
    /* ldr.w pc, [pc, #0] */
    static const struct veneer thumb = {
        {0xf000f8df}, .instruction_count = 1, .pc_bias = 4, .mode_bit = 1};
    if (type == R_ARM_CALL || type == R_ARM_JUMP24)
        return &arm;
    return type == R_ARM_THM_CALL || type == R_ARM_THM_JUMP24 ? &thumb : nullptr;
}

static uint32_t get_float_abi_flag(const struct machine *machine)
{
    return has_cpu_feature(machine, CPU_ARM_VFP) ? EF_ARM_ABI_FLOAT_HARD : EF_ARM_ABI_FLOAT_SOFT;
}

const struct link_target link_target_armv7 = {
    .address_type = R_ARM_ABS32,
    .apply = apply_relocation,
    .read_addend = read_addend,
    .find_veneer = find_veneer,
    .island_spacing = 8 << 20,
    .abi_section = ".ARM.attributes",
    .get_extra_elf_flags = get_float_abi_flag,
};
