// Compiled with -fno-exceptions.
#include "library.h"

#include <stdlib.h>
#include <unistd.h>

static void report_continuation()
{
    write(STDOUT_FILENO, "continued\n", 10);
}

void call_pointer(int (*validate)(int))
{
    validate(1);
    report_continuation();
}

void call_virtual(Validator &validator)
{
    validator.validate(1);
    report_continuation();
}

int call_last(int (*validate)(int))
{
    return validate(1);
}

void call_qsort(int (*compare)(const void *, const void *))
{
    int values[] = {3, 1, 2};
    qsort(values, 3, sizeof *values, compare);
    report_continuation();
}

void call_variadic(int (*validate)(int, ...))
{
    validate(1, 2.5);
    report_continuation();
}

void call_by_name()
{
    reject(1);
    report_continuation();
}

#ifdef MUST_TAIL
static int (*volatile forwarding_target)(int);

[[gnu::noinline]] static int forward(int code)
{
    [[clang::musttail]] return forwarding_target(code);
}

void call_forwarder(int (*validate)(int))
{
    forwarding_target = validate;
    forward(1);
    report_continuation();
}
#endif
