/* What clang calls to divide complex numbers. compiler-rt's routines lose a part that is much
 * smaller than the other, where libgcc's keep it. */
#include <complex.h>
#include <math.h>

/* A real whose exponent cannot overflow. */
struct scaled {
    double fraction;
    int exponent;
};

enum { EXPONENT_OF_ZERO = -100000 };

static struct scaled product(double x, double y)
{
    int first, second;
    double fraction = __builtin_frexp(x, &first) * __builtin_frexp(y, &second);
    return (struct scaled){fraction, fraction ? first + second : EXPONENT_OF_ZERO};
}

static struct scaled sum(struct scaled x, struct scaled y)
{
    int exponent = x.exponent > y.exponent ? x.exponent : y.exponent;
    return (struct scaled){scalbn(x.fraction, x.exponent - exponent)
                               + scalbn(y.fraction, y.exponent - exponent),
                           exponent};
}

static double quotient(struct scaled x, struct scaled y)
{
    return scalbn(x.fraction / y.fraction, x.exponent - y.exponent);
}

static int is_moderate(double x)
{
    return x == 0 || (fabs(x) > 0x1p-250 && fabs(x) < 0x1p250);
}

static double direction(double x)
{
    return copysign(isinf(x) ? 1 : 0, x);
}

/* (a + bi) / (c + di), with the infinities and zeros of C's annex G. */
double complex __divdc3(double a, double b, double c, double d)
{
    int is_finite_above = isfinite(a) && isfinite(b), is_finite_below = isfinite(c) && isfinite(d);
    double factor = 0;
    if (c == 0 && d == 0)
        return CMPLX(copysign(INFINITY, c) * a, copysign(INFINITY, c) * b);
    if (is_finite_below && (isinf(a) || isinf(b))) {
        factor = INFINITY;
        a = direction(a);
        b = direction(b);
    } else if (is_finite_above && (isinf(c) || isinf(d))) {
        c = direction(c);
        d = direction(d);
    } else if (!is_finite_above || !is_finite_below) {
        return CMPLX(NAN, NAN);
    } else if (is_moderate(a) && is_moderate(b) && is_moderate(c) && is_moderate(d)) {
        double norm = c * c + d * d;
        return CMPLX((a * c + b * d) / norm, (b * c - a * d) / norm);
    } else {
        struct scaled norm = sum(product(c, c), product(d, d));
        return CMPLX(quotient(sum(product(a, c), product(b, d)), norm),
                     quotient(sum(product(b, c), product(-a, d)), norm));
    }
    return CMPLX(factor * (a * c + b * d), factor * (b * c - a * d));
}

float complex __divsc3(float a, float b, float c, float d)
{
    return __divdc3(a, b, c, d);
}
