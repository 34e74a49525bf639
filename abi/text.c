#include "abi/text.h"

#include "support/base/utf8.h"

bool is_printable_utf8(const char *string, size_t size)
{
    for (size_t offset = 0, length; offset < size; offset += length) {
        uint32_t code_point;
        length = decode_utf8(string + offset, size - offset, &code_point);
        if (!length || is_control_character(code_point))
            return false;
    }
    return true;
}
