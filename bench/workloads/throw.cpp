// Throws through ten frames, each with a destructor to run, and catches.
#include <cstdio>

namespace
{

struct Failure {
    int code;
};

volatile long destroyed;

struct Guard {
    ~Guard()
    {
        destroyed = destroyed + 1;
    }
};

template <int depth> [[gnu::noinline]] void descend(int code)
{
    Guard guard;
    if constexpr (depth > 1)
        descend<depth - 1>(code);
    else if (code >= 0)
        throw Failure{code};
}

} // namespace

int main()
{
    long long total = 0;
    for (int i = 0; i < 200000; i++) {
        try {
            descend<10>(i);
        } catch (const Failure &failure) {
            total += failure.code;
        }
    }
    std::printf("%lld %ld\n", total, destroyed);
}
