#include "support/base/utf8.h"

size_t decode_utf8(const char *string, size_t size, uint32_t *code_point)
{
    static const uint32_t minimum_by_length[] = {[2] = 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)string;
    uint32_t value = bytes[0];
    size_t length = 1 + (value >= 0xc0) + (value >= 0xe0) + (value >= 0xf0);
    if ((value >= 0x80 && value < 0xc0) || value >= 0xf8 || length > size)
        return 0;
    value &= 0xffU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    *code_point = value;
    bool is_surrogate = value >= 0xd800 && value < 0xe000;
    return value < minimum_by_length[length] || is_surrogate || value > 0x10ffff ? 0 : length;
}
