#include "translate/link/relocate.h"

#include <string.h>

#include "support/base/diagnostic.h"

uint32_t load_word(const uint8_t *field)
{
    uint32_t word;
    memcpy(&word, field, sizeof word);
    return word;
}

bool store_bits(struct relocation_site *site, uint32_t mask, uint64_t bits)
{
    uint32_t word = (load_word(site->field) & ~mask) | ((uint32_t)bits & mask);
    memcpy(site->field, &word, sizeof word);
    return true;
}

bool store_doubleword(struct relocation_site *site, int64_t value)
{
    memcpy(site->field, &value, sizeof value);
    return true;
}

int64_t extend_field(uint64_t value, unsigned bit_count)
{
    return (int64_t)(value << (64 - bit_count)) >> (64 - bit_count);
}

bool check_range(struct relocation_site *site, int64_t operand, int64_t min, int64_t max,
                 unsigned alignment)
{
    site->operand = operand;
    site->min = min;
    site->max = max;
    site->alignment = alignment;
    return operand >= min && operand <= max && !(operand & (alignment - 1));
}

bool check_signed(struct relocation_site *site, int64_t operand, unsigned bit_count,
                  unsigned alignment)
{
    int64_t limit = INT64_C(1) << (bit_count - 1);
    return check_range(site, operand, -limit, limit - 1, alignment);
}

bool check_address(struct relocation_site *site)
{
    return check_range(site, site->value, INT32_MIN, UINT32_MAX, 1);
}

void fail_unknown_relocation(uint32_t type)
{
    bug("the linker does not support relocation type %u", type);
}
