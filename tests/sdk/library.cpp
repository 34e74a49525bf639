// The parts of the C++23 library that depend on the port: locales, streams, threads and clocks.
#include <atomic>
#include <cassert>
#include <charconv>
#include <chrono>
#include <future>
#include <iomanip>
#include <iostream>
#include <latch>
#include <locale>
#include <print>
#include <random>
#include <sstream>
#include <thread>

using namespace std::literals;

namespace
{

std::string order;

struct Noted {
    char letter;
    ~Noted()
    {
        order += letter;
    }
};

struct Last {
    ~Last()
    {
        std::wcout << (order == "batS" ? L"ok" : L"wrong order") << std::endl;
    }
} last;

struct Grouped : std::numpunct<char> {
    std::string do_grouping() const override
    {
        return "\3";
    }
};

void use_facets()
{
    std::locale grouped(std::locale("C.UTF-8"), new Grouped);
    std::stringstream text;
    text.imbue(std::locale(std::locale::classic(), grouped, std::locale::numeric));
    std::tm day{};
    day.tm_year = 99;
    text << 1234567 << ' ' << std::put_money(250.0L) << ' ' << std::put_time(&day, "%Y");
    assert(text.str() == "1,234,567 250 1999");
    long number = 0;
    assert(text >> number && number == 1234567);
    assert(std::has_facet<std::messages<wchar_t>>(grouped));
    assert(std::format(grouped, "{:L} {:.3e} {}", 1000, 0.5, 1500ms) == "1,000 5.000e-01 1500ms");

    double parsed = 0;
    std::string_view digits = "2.5e-3";
    std::from_chars(digits.data(), digits.data() + digits.size(), parsed);
    assert(parsed == 0.0025);
}

void use_threads()
{
    std::atomic<long long> stage = 0;
    std::latch started(1);
    auto answer = std::async(std::launch::async, [&] {
        started.count_down();
        stage.wait(0);
        return 42;
    });
    started.wait();
    assert(answer.wait_for(1ms) == std::future_status::timeout);
    stage = 1LL << 40;
    stage.notify_one();
    assert(answer.get() == 42);

    std::thread([] {
        thread_local Noted first{'a'};
        thread_local Noted second{'b'};
    }).join();
    // The main thread's are destroyed before any static, even a younger one.
    thread_local Noted own{'t'};
    static Noted younger{'S'};
}

} // namespace

int main()
{
    use_facets();
    use_threads();
    std::random_device device;
    assert(device() != device() || device() != device());
}
