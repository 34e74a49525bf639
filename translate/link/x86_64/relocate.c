/* The x86-64 psABI, section 4.4. The image is below 2 GiB, so every branch is in range. */
#include "translate/link/relocate.h"

static bool apply_relocation(struct relocation_site *site)
{
    int64_t value = site->value, distance = value - site->place;
    switch (site->type) {
    case R_X86_64_64: return store_doubleword(site, value);
    case R_X86_64_32: return check_address(site) && store_bits(site, UINT32_MAX, value);
    case R_X86_64_32S:
        return check_signed(site, value, 32, 1) && store_bits(site, UINT32_MAX, value);
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        return check_signed(site, distance, 32, 1) && store_bits(site, UINT32_MAX, distance);
    default: fail_unknown_relocation(site->type);
    }
}

const struct link_target link_target_x86_64 = {.address_type = R_X86_64_32,
                                               .apply = apply_relocation};
