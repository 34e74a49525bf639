// Throws into library.cpp in the way that the argument names. release-0.1.0.pexe is this program as
// that release's tools made it at -O2, and is never made again.
#include <string.h>
#include <unistd.h>

#include "library.h"

struct Cleanup {
    ~Cleanup()
    {
        write(STDOUT_FILENO, "", 0);
    }
};

int reject(int code)
{
    Cleanup cleanup;
    if (code)
        throw code;
    return 0;
}

static int reject_variadic(int code, ...)
{
    return reject(code);
}

struct Rejecter : Validator {
    int validate(int code) override
    {
        return reject(code);
    }
};

static int compare(const void *, const void *)
{
    return reject(1);
}

// So that the optimizer cannot make the call direct.
template <typename T> static T hide(T value)
{
    volatile T copy = value;
    return copy;
}

int main(int, char **argv)
{
    auto is_selected = [=](const char *name) { return strcmp(argv[1], name) == 0; };
    Rejecter rejecter;
    try {
        if (is_selected("pointer"))
            call_pointer(hide(reject));
        if (is_selected("known-pointer"))
            call_pointer(reject);
        if (is_selected("virtual"))
            call_virtual(*hide(&rejecter));
        if (is_selected("last"))
            hide(call_last)(hide(reject));
        if (is_selected("qsort"))
            call_qsort(hide(compare));
        if (is_selected("variadic"))
            call_variadic(hide(reject_variadic));
        if (is_selected("name"))
            call_by_name();
#ifdef MUST_TAIL
        if (is_selected("must-tail"))
            call_forwarder(hide(reject));
#endif
    } catch (int) {
        return 0;
    }
    write(STDOUT_FILENO, "lost\n", 5);
    return 1;
}
