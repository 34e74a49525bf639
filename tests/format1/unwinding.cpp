// Unwinding: through direct, indirect and guaranteed tail calls, with and without results.
#include <cstdio>
#include <cstdlib>

#define APART __attribute__((noinline))

namespace
{

volatile int zero, one = 1;

struct Noisy {
    const char *name;
    ~Noisy()
    {
        std::printf(" ~%s", name);
    }
};

struct Failure {
    int code;
};

struct Worse : Failure {
};

APART double fail_if(int code)
{
    if (code == 1)
        throw Failure{10};
    if (code == 2)
        throw Worse{{20}};
    if (code == 3)
        throw 30;
    return code + 0.5;
}

double (*volatile failing)(int) = fail_if;

APART double pass_on(int code)
{
    [[clang::musttail]] return failing(code);
}

// It has no handler, so its call has no edge.
APART long long scale(int code)
{
    return static_cast<long long>(pass_on(code) * 1e10);
}

APART void clean_up(int code)
{
    Noisy noisy{"inner"};
    std::printf(" %lld", scale(code));
}

APART void rethrow(int code)
{
    Noisy noisy{"outer"};
    try {
        clean_up(code);
    } catch (Worse &worse) {
        worse.code++;
        throw;
    }
}

int calm(int number) noexcept
{
    return number + one;
}

int (*volatile calmly)(int) noexcept = calm;

// Of these two calls, one is promised not to unwind.
APART double mixed(int code)
{
    return fail_if(calmly(code)) * 2;
}

int compare_or_fail(const void *, const void *)
{
    return static_cast<int>(fail_if(3 * one));
}

} // namespace

int main()
{
    for (int code = zero; code < 4; code++) {
        std::printf("%d:", code);
        try {
            rethrow(code);
            std::printf(" returned %d\n", static_cast<int>(mixed(5 * one)));
        } catch (const Failure &failure) {
            std::printf(" failure %d\n", failure.code);
        } catch (...) {
            std::printf(" other\n");
        }
    }
    try {
        int pair[2] = {};
        std::qsort(pair, 2, sizeof *pair, compare_or_fail);
    } catch (int number) {
        std::printf("through C: %d\n", number);
    }
}
