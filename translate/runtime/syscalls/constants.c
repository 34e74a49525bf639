/* Error numbers, signal numbers and open flags. */
#include "translate/runtime/syscalls/constants.h"

int to_portable_error(int error)
{
#define PORTABLE_BY_NATIVE(name) [name] = PORTABLE_##name,
    static const uint8_t errors[] = {PORTABLE_ERRORS(PORTABLE_BY_NATIVE)};
    bool is_known = ERRORS_DIFFER && (size_t)error < COUNT_OF(errors) && errors[error];
    return is_known ? errors[error] : error;
}

int to_native_error(int error)
{
#define NATIVE_BY_PORTABLE(name) [PORTABLE_##name] = (name),
    static const uint16_t errors[] = {PORTABLE_ERRORS(NATIVE_BY_PORTABLE)};
    bool is_known = ERRORS_DIFFER && (size_t)error < COUNT_OF(errors) && errors[error];
    return is_known ? errors[error] : error;
}

/* clang-format off */
static const constant_pair open_flags[] = {
    PAIR(O_CREAT) PAIR(O_EXCL) PAIR(O_NOCTTY) PAIR(O_TRUNC) PAIR(O_APPEND) PAIR(O_NONBLOCK)
    PAIR(O_DSYNC) PAIR(FASYNC) PAIR(O_DIRECT) PAIR(O_LARGEFILE) PAIR(O_DIRECTORY) PAIR(O_NOFOLLOW)
    PAIR(O_NOATIME) PAIR(O_CLOEXEC) PAIR(__O_SYNC) PAIR(O_PATH) PAIR(__O_TMPFILE)
};

#define SIGNALS(X) \
    X(SIGHUP) X(SIGINT) X(SIGQUIT) X(SIGILL) X(SIGTRAP) X(SIGABRT) X(SIGBUS) X(SIGFPE) X(SIGKILL) \
    X(SIGUSR1) X(SIGSEGV) X(SIGUSR2) X(SIGPIPE) X(SIGALRM) X(SIGTERM) X(SIGSTKFLT) X(SIGCHLD) \
    X(SIGCONT) X(SIGSTOP) X(SIGTSTP) X(SIGTTIN) X(SIGTTOU) X(SIGURG) X(SIGXCPU) X(SIGXFSZ) \
    X(SIGVTALRM) X(SIGPROF) X(SIGWINCH) X(SIGIO) X(SIGPWR) X(SIGSYS)
/* clang-format on */

word to_native_open_flags(word flags)
{
    return CONVERT_BITS(flags, open_flags, TO_NATIVE);
}

word to_portable_open_flags(word flags)
{
    return CONVERT_BITS(flags, open_flags, TO_PORTABLE);
}

/* On MIPS, POLLWRNORM is another name for POLLOUT, and POLLWRBAND has its bit. */
word to_native_poll_events(word events)
{
    return (events & ~(PORTABLE_POLLWRNORM | PORTABLE_POLLWRBAND))
        | (events & PORTABLE_POLLWRNORM ? POLLWRNORM : 0)
        | (events & PORTABLE_POLLWRBAND ? POLLWRBAND : 0);
}

word to_portable_poll_events(word events)
{
    return (events & ~POLLWRBAND) | (events & POLLWRNORM ? PORTABLE_POLLWRNORM : 0)
        | (events & POLLWRBAND ? PORTABLE_POLLWRBAND : 0);
}

enum { SIGNALS_DIFFER = false SIGNALS(OR_DIFFERS) };

/* Real-time signals have the same numbers everywhere. */
word convert_signal(word signal, enum direction direction)
{
    static const uint8_t converted[][PORTABLE_SIGRTMIN] = {
        [TO_NATIVE] = {SIGNALS(NATIVE_BY_PORTABLE)},
        [TO_PORTABLE] = {SIGNALS(PORTABLE_BY_NATIVE)},
    };
    if (SIGNAL_COUNT > PORTABLE__NSIG && direction == TO_NATIVE && signal > PORTABLE__NSIG)
        return SIGNAL_COUNT + 1;
    return SIGNALS_DIFFER && signal < PORTABLE_SIGRTMIN ? converted[direction][signal] : signal;
}

static word convert_first_signals(word bits, enum direction direction)
{
    if (!SIGNALS_DIFFER)
        return bits;
    word converted = 0;
    for (; bits; bits &= bits - 1)
        converted |= 1u << (convert_signal(__builtin_ctz(bits) + 1, direction) - 1);
    return converted;
}

struct signal_set *to_native_signal_set(struct signal_set *native, word portable)
{
    const word *bits = to_pointer(portable);
    if (!bits)
        return nullptr;
    *native = (struct signal_set){{convert_first_signals(bits[0], TO_NATIVE), bits[1]}};
    return native;
}

void store_signal_set(word portable, const struct signal_set *native)
{
    word *bits = to_pointer(portable);
    bits[0] = convert_first_signals(native->bits[0], TO_PORTABLE);
    bits[1] = native->bits[1];
}
