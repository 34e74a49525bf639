// Exceptions in the places where one-phase unwinding could differ from a table-driven unwinder.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <mutex>
#include <new>
#include <pthread.h>
#include <string>
#include <thread>

namespace
{

struct Left {
    long long left = 1;
};
struct Right {
    int right = 2;
};
struct Both : Left, virtual Right {
};

template <class T> [[gnu::noinline]] void raise(T value)
{
    throw value;
}

template <class Action> struct OnExit {
    Action action;
    ~OnExit()
    {
        action();
    }
};

template <class Expected, class Action> bool throws(Action action)
{
    try {
        action();
    } catch (const Expected &) {
        return true;
    } catch (...) {
    }
    return false;
}

// The handler is chosen before the cleanup runs, and must still get its own exception.
void throw_during_cleanup()
{
    int in_flight = 0;
    try {
        OnExit cleanup{[&] {
            try {
                OnExit inner{[&] { in_flight = std::uncaught_exceptions(); }};
                raise(Left{10});
            } catch (const Left &left) {
                assert(left.left == 10);
            }
        }};
        raise(Both{});
    } catch (int) {
        assert(false);
    } catch (Right &right) {
        assert(right.right == 2 && in_flight == 2 && std::uncaught_exceptions() == 0);
    }
}

void rethrow_and_replace()
{
    std::string trace;
    try {
        try {
            try {
                raise(std::string("a"));
            } catch (std::string &text) {
                text += "b";
                throw;
            }
        } catch (std::string copy) {
            trace = copy;
            std::throw_with_nested(Left{});
        }
    } catch (const std::nested_exception &outer) {
        assert(throws<std::string>([&] { outer.rethrow_nested(); }));
        trace += "c";
    }
    assert(trace == "abc" && !std::current_exception());
}

void catch_pointers()
{
    static Both both;
    try {
        raise(&both);
    } catch (const Right *right) {
        assert(right == &both);
    }
    assert(throws<void *>([] { raise(nullptr); }));
    assert(!throws<long>([] { raise(1); }));
}

void pass_between_threads()
{
    std::exception_ptr passed;
    std::thread([&] {
        try {
            raise(Both{});
        } catch (...) {
            passed = std::current_exception();
        }
    }).join();
    auto rethrow_often = [&] {
        for (int i = 0; i < 1000; i++)
            assert(throws<Right>([&] { std::rethrow_exception(passed); }));
    };
    std::jthread other(rethrow_often);
    rethrow_often();
}

void retry_initialisation()
{
    static int attempts;
    static auto fail_once = [] {
        if (attempts++ % 2 == 0)
            raise(0);
        return attempts;
    };
    auto use_static = [] {
        static int value = fail_once();
        return value;
    };
    assert(throws<int>(use_static) && use_static() == 2 && use_static() == 2);

    std::once_flag flag;
    assert(throws<int>([&] { std::call_once(flag, fail_once); }));
    std::call_once(flag, fail_once);
    std::call_once(flag, fail_once);
    assert(attempts == 4);

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    assert(throws<int>([] { pthread_once(&once, [] { raise(1); }); }));
    pthread_once(&once, [] { attempts++; });
    assert(attempts == 5);
}

void run_out_of_memory()
{
    static volatile std::size_t too_much = SIZE_MAX - 100;
    static void *volatile block;
    assert(throws<std::bad_alloc>([] { block = operator new(too_much); }));
    block = operator new(too_much, std::nothrow);
    assert(!block);
}

} // namespace

int main()
{
    throw_during_cleanup();
    rethrow_and_replace();
    catch_pointers();
    pass_between_threads();
    retry_initialisation();
    run_out_of_memory();
    std::puts("ok");
}
