// Functions whose result gdb can and cannot find. THROWS gives some of them an unwind flag.
#define KEEP [[gnu::noinline, clang::optnone]]

struct Pair {
    int first, second;
    KEEP int get_sum(int bonus);
};

static volatile int zero;

static void maybe_throw()
{
#ifdef THROWS
    if (zero)
        throw 1;
#endif
}

int Pair::get_sum(int bonus)
{
    maybe_throw();
    return first + second + bonus;
}

KEEP int get_integer(int value)
{
    maybe_throw();
    return value + 1;
}

KEEP double get_double(double value) noexcept
{
    return value / 2;
}

KEEP Pair get_pair(int value)
{
    return {value, value + 1};
}

KEEP long long add_five(int a, long long b, int c, int d, int e) noexcept
{
    return a + b + c + d + e;
}

int main()
{
    int total = get_integer(41 + zero) + (int)get_double(5 + zero);
    Pair pair = get_pair(7 + zero);
    total += pair.get_sum(5 + zero);
    return total + (int)add_five(zero, zero, zero, zero, zero);
}
