// Lets an exception escape from the place that the environment variable PLACE names.
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <stdexcept>

namespace shop
{
template <class Item, class Count> struct Missing {
};
} // namespace shop

namespace
{
struct Private {
};

template <class T> void throw_at(const char *place, T value)
{
    if (std::strcmp(std::getenv("PLACE"), place) == 0)
        throw value;
}

struct Global {
    Global()
    {
        throw_at("constructor", Private{});
    }
} global;

void *run_thread(void *)
{
    throw_at("thread", shop::Missing<const char *, unsigned>{});
    return nullptr;
}
} // namespace

int main()
{
    throw_at("main", std::runtime_error("no luck"));
    [&]() noexcept { throw_at("noexcept", 1.5); }();
    std::atexit([] { throw_at("exit", 3); });
    pthread_t thread;
    pthread_create(&thread, nullptr, run_thread, nullptr);
    pthread_join(thread, nullptr);
}
