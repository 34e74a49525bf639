/* C23's <stdbit.h> must give the standard's answers for every width, and read its argument once. */
#include <stdbit.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

#define CHECK(type, width)                                                                         \
    do {                                                                                           \
        volatile type zero = 0, all = -1, some = 0x14, top = (type)1 << (width - 1);               \
        EXPECT(stdc_leading_zeros(zero) == width && stdc_leading_zeros(some) == width - 5);        \
        EXPECT(stdc_leading_ones(all) == width && stdc_leading_ones(top) == 1);                    \
        EXPECT(stdc_trailing_zeros(zero) == width && stdc_trailing_zeros(some) == 2);              \
        EXPECT(stdc_trailing_ones(all) == width && stdc_trailing_ones(some) == 0);                 \
        EXPECT(stdc_first_leading_zero(all) == 0 && stdc_first_leading_zero(top) == 2);            \
        EXPECT(stdc_first_leading_one(zero) == 0 && stdc_first_leading_one(some) == width - 4);    \
        EXPECT(stdc_first_trailing_zero(all) == 0 && stdc_first_trailing_zero(some) == 1);         \
        EXPECT(stdc_first_trailing_one(zero) == 0 && stdc_first_trailing_one(top) == width);       \
        EXPECT(stdc_count_zeros(some) == width - 2 && stdc_count_ones(all) == width);              \
        EXPECT(stdc_has_single_bit(top) && !stdc_has_single_bit(zero));                            \
        EXPECT(stdc_bit_width(zero) == 0 && stdc_bit_width(some) == 5);                            \
        EXPECT(stdc_bit_floor(zero) == 0 && stdc_bit_floor(all) == top);                           \
        EXPECT(stdc_bit_ceil(zero) == 1 && stdc_bit_ceil(some) == 32                               \
               && stdc_bit_ceil(top) == top);                                                      \
        EXPECT(_Generic(stdc_bit_floor(some), type: 1, default: 0));                               \
    } while (0)

int main(void)
{
    CHECK(unsigned char, 8);
    CHECK(unsigned long long, 64);
    CHECK(unsigned __int128, 128);
    unsigned n = 6;
    EXPECT(stdc_trailing_zeros(stdc_bit_ceil(n++)) == 3 && n == 7);
    EXPECT(stdc_leading_zeros_us(1) == 15 && stdc_bit_ceil_ul(3) == 4);
    puts("ok");
    return 0;
}
