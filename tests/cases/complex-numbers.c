/* Complex division must keep a part that is tiny beside the other, overflow only when the quotient
 * does, and treat infinities as C's annex G says. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static double complex divide(double a, double b, double c, double d)
{
    volatile double complex above = {a, b}, below = {c, d};
    return above / below;
}

int main(void)
{
    EXPECT(divide(-3, 4, 1, 2) == 1 + 2 * I && divide(0, 0, 3, 0x1p-1000) == 0);
    EXPECT(divide(0x1p1023, 0x1p1023, 0x1p1023, 0x1p1023) == 1);
    EXPECT(divide(0x1p-1074, 0, 0, 0x1p-1074) == -I);
    EXPECT(divide(0x1p650, 0x1p-860, 0x1p245, 0x1p-1060) == 0x1p405 - 0x1p-900 * I);
    EXPECT(creal(divide(1, 0, 0, 0)) == INFINITY && creal(divide(INFINITY, NAN, 2, 0)) == INFINITY);
    EXPECT(divide(1, 2, NAN, -INFINITY) == 0 && isnan(creal(divide(NAN, 1, 1, 1))));
    EXPECT(isnan(creal(divide(INFINITY, 0, INFINITY, 0))) && isnan(creal(divide(0, 0, 0, 0))));

    volatile float complex large = {0x1p127f, 0x1p-100f}, small = {4, 0};
    EXPECT(large / small == 0x1p125f + 0x1p-102f * I && small * small == 16);
    volatile _Complex int whole = {3, 4};
    EXPECT(whole * whole / whole == whole);
    puts("ok");
    return 0;
}
