/* "ELF for the Arm 64-bit Architecture", section 5.7. B and BL reach 128 MiB, and a veneer may
 * clobber x16. */
#include "translate/link/relocate.h"

enum { PAGE_BITS = 12, PAGE_MASK = (1 << PAGE_BITS) - 1 };

/* A count of instructions, in `width` bits from bit `shift` on. */
static bool store_branch(struct relocation_site *site, unsigned shift, unsigned width)
{
    int64_t distance = site->value - site->place;
    return check_signed(site, distance, width + 2, 4)
        && store_bits(site, ((1U << width) - 1) << shift, (uint64_t)distance >> 2 << shift);
}

/* The immediate of ADR and ADRP. */
static bool store_split_immediate(struct relocation_site *site, int64_t immediate)
{
    uint64_t bits = (uint64_t)immediate;
    return check_signed(site, immediate, 21, 1) && store_bits(site, 3U << 29, bits << 29)
        && store_bits(site, 0x7ffffU << 5, bits >> 2 << 5);
}

static bool store_page_offset(struct relocation_site *site, unsigned scale_log2)
{
    int64_t offset = site->value & PAGE_MASK;
    return check_range(site, offset, 0, PAGE_MASK, 1U << scale_log2)
        && store_bits(site, PAGE_MASK << 10, offset >> scale_log2 << 10);
}

static bool store_halfword(struct relocation_site *site, unsigned shift)
{
    return store_bits(site, 0xffffU << 5, (uint64_t)site->value >> shift << 5);
}

static bool apply_relocation(struct relocation_site *site)
{
    int64_t value = site->value, distance = value - site->place;
    switch (site->type) {
    case R_AARCH64_ABS64: return store_doubleword(site, value);
    case R_AARCH64_ABS32: return check_address(site) && store_bits(site, UINT32_MAX, value);
    case R_AARCH64_PREL32:
        return check_signed(site, distance, 32, 1) && store_bits(site, UINT32_MAX, distance);
    case R_AARCH64_MOVW_UABS_G0_NC: return store_halfword(site, 0);
    case R_AARCH64_MOVW_UABS_G1: return check_address(site) && store_halfword(site, 16);
    case R_AARCH64_MOVW_UABS_G1_NC: return store_halfword(site, 16);
    case R_AARCH64_ADR_PREL_LO21: return store_split_immediate(site, distance);
    case R_AARCH64_ADR_PREL_PG_HI21:
        return store_split_immediate(site, (value >> PAGE_BITS) - (site->place >> PAGE_BITS));
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return store_page_offset(site, 0);
    case R_AARCH64_LDST16_ABS_LO12_NC: return store_page_offset(site, 1);
    case R_AARCH64_LDST32_ABS_LO12_NC: return store_page_offset(site, 2);
    case R_AARCH64_LDST64_ABS_LO12_NC: return store_page_offset(site, 3);
    case R_AARCH64_LDST128_ABS_LO12_NC: return store_page_offset(site, 4);
    case R_AARCH64_TSTBR14: return store_branch(site, 5, 14);
    case R_AARCH64_LD_PREL_LO19:
    case R_AARCH64_CONDBR19: return store_branch(site, 5, 19);
    case R_AARCH64_JUMP26:
    case R_AARCH64_CALL26: return store_branch(site, 0, 26);
    default: fail_unknown_relocation(site->type);
    }
}

static const struct veneer *find_veneer(uint32_t type)
{
    /* ldr w16, .+8; br x16 */
    static const struct veneer veneer = {{0x18000050, 0xd61f0200}, .instruction_count = 2};
    return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26 ? &veneer : nullptr;
}

/* Cortex-A53 erratum 843419 needs an ADRP in the last two words of a page, and then a load or
 * store. In an island, a branch follows the ADRP. */
static bool must_move(const struct machine *machine, uint32_t type, uint32_t place)
{
    return type == R_AARCH64_ADR_PREL_PG_HI21 && (place & PAGE_MASK) >= 0xff8
        && may_run_on_cortex_a53(machine);
}

const struct link_target link_target_aarch64 = {
    .address_type = R_AARCH64_ABS32,
    .apply = apply_relocation,
    .find_veneer = find_veneer,
    .island_spacing = 64 << 20,
    .must_move = must_move,
    .jump_instruction = 0x14000000,
    .jump_type = R_AARCH64_JUMP26,
};
