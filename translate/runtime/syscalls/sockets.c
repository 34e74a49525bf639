/* Socket creation and socket options. */
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/files.h"

static const constant_pair socket_types[] = {PAIR(SOCK_STREAM) PAIR(SOCK_DGRAM)};

static word to_native_socket_type(word type)
{
    return CONVERT_CONSTANT(type & SOCK_TYPE_MASK, socket_types, TO_NATIVE)
        | to_native_open_flags(type & ~SOCK_TYPE_MASK);
}

int32_t pexe_sys_socket(word family, word type, word protocol)
{
    return (int32_t)KERNEL(__NR_socket, family, to_native_socket_type(type), protocol);
}

int32_t pexe_sys_socketpair(word family, word type, word protocol, word ends)
{
    return (int32_t)KERNEL(__NR_socketpair, family, to_native_socket_type(type), protocol, ends);
}

int32_t pexe_sys_accept4(word cancel, word fd, word address, word length, word flags)
{
    return (int32_t)KERNEL_OR_CANCEL(cancel, __NR_accept4, fd, address, length,
                                     to_native_open_flags(flags));
}

enum option_kind {
    OPTION_REJECTED,
    OPTION_PASS_THROUGH, /* The value has the same bytes on every target. */
    OPTION_ERROR,
    OPTION_TYPE,
    OPTION_TIMEOUT,
    OPTION_FILTER,
    OPTION_GROUP, /* An interface, then addresses that are aligned like a pointer. */
};

struct option {
    enum option_kind kind;
    word level, name;
    word old_name; /* For a kernel before Linux 5.1. */
};

static struct option find_socket_level_option(word name)
{
#define NATIVE_OPTION(name) [PORTABLE_##name] = (name),
    static const uint16_t names[] = {PORTABLE_SOCKET_OPTIONS(NATIVE_OPTION)};
    struct option option = {OPTION_PASS_THROUGH, SOL_SOCKET,
                            name < COUNT_OF(names) ? names[name] : 0, 0};
    switch (name) {
    case PORTABLE_SO_ERROR: option.kind = OPTION_ERROR; break;
    case PORTABLE_SO_TYPE: option.kind = OPTION_TYPE; break;
    case PORTABLE_SO_RCVTIMEO_NEW:
        return (struct option){OPTION_TIMEOUT, SOL_SOCKET, SO_RCVTIMEO_OLD, 0};
    case PORTABLE_SO_SNDTIMEO_NEW:
        return (struct option){OPTION_TIMEOUT, SOL_SOCKET, SO_SNDTIMEO_OLD, 0};
    case PORTABLE_SO_TIMESTAMP_NEW: option.old_name = SO_TIMESTAMP_OLD; break;
    case PORTABLE_SO_TIMESTAMPNS_NEW: option.old_name = SO_TIMESTAMPNS_OLD; break;
    case PORTABLE_SO_TIMESTAMPING_NEW: option.old_name = SO_TIMESTAMPING_OLD; break;
    case PORTABLE_SO_ATTACH_FILTER:
    case PORTABLE_SO_ATTACH_REUSEPORT_CBPF: option.kind = OPTION_FILTER; break;
    case PORTABLE_SO_RCVTIMEO_OLD:
    case PORTABLE_SO_SNDTIMEO_OLD:
    case PORTABLE_SO_TIMESTAMP_OLD:
    case PORTABLE_SO_TIMESTAMPNS_OLD:
    case PORTABLE_SO_TIMESTAMPING_OLD: option.kind = OPTION_REJECTED; break;
    default:
        option.kind =
            option.name && name <= PORTABLE_SO_RCVMARK ? OPTION_PASS_THROUGH : OPTION_REJECTED;
    }
    if (IS_64_BIT && option.old_name) /* There the two names mean the same. */
        return (struct option){OPTION_PASS_THROUGH, SOL_SOCKET, option.old_name, 0};
    return option;
}

enum { SOL_CAN_RAW = 101 };

/* An omitted option contains pointers or longs, or is newer than this list. */
/* clang-format off */
static const struct option_range {
    uint16_t level;
    uint8_t first, last;
} known_options[] = {
    {IPPROTO_IP, 1, 8}, {IPPROTO_IP, 10, 26}, {IPPROTO_IP, 32, 52}, {IPPROTO_IP, 80, 80},
    {IPPROTO_IPV6, 1, 5}, {IPPROTO_IPV6, 7, 11}, {IPPROTO_IPV6, 16, 36}, {IPPROTO_IPV6, 42, 62},
    {IPPROTO_IPV6, 66, 67}, {IPPROTO_IPV6, 70, 78}, {IPPROTO_IPV6, 80, 80},
    {IPPROTO_TCP, 1, 34}, {IPPROTO_TCP, 36, 37},
    {IPPROTO_UDP, 1, 1}, {IPPROTO_UDP, 100, 104}, {IPPROTO_UDPLITE, 10, 11},
    {IPPROTO_ICMPV6, 1, 1}, {IPPROTO_RAW, 1, 1}, {IPPROTO_RAW, 7, 7},
    {SOL_PACKET, 1, 3}, {SOL_PACKET, 6, 12}, {SOL_PACKET, 14, 21}, {SOL_PACKET, 23, 23},
    {SOL_NETLINK, 1, 12}, {SOL_ALG, 1, 7}, {SOL_TLS, 1, 4}, {SOL_CAN_RAW, 1, 7},
};
/* clang-format on */

static struct option find_option(word level, word name)
{
    if (level == PORTABLE_SOL_SOCKET)
        return find_socket_level_option(name);
    bool is_group = (level == IPPROTO_IP || level == IPPROTO_IPV6) && name >= MCAST_JOIN_GROUP
        && name <= MCAST_MSFILTER;
#pragma clang loop unroll(disable)
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        struct option_range range = known_options[i];
        if (level == range.level && name >= range.first && name <= range.last)
            return (struct option){is_group ? OPTION_GROUP : OPTION_PASS_THROUGH, level, name, 0};
    }
    return (struct option){.kind = OPTION_REJECTED};
}

static long set_option(word fd, struct option option, const void *value, size_t size)
{
    long result = KERNEL(__NR_setsockopt, fd, option.level, option.name, value, size);
    if (result == -PORTABLE_ENOPROTOOPT && option.old_name)
        result = KERNEL(__NR_setsockopt, fd, option.level, option.old_name, value, size);
    return result;
}

static long get_option(word fd, struct option option, void *value, word *size)
{
    long result = KERNEL(__NR_getsockopt, fd, option.level, option.name, value, size);
    if (result == -PORTABLE_ENOPROTOOPT && option.old_name)
        result = KERNEL(__NR_getsockopt, fd, option.level, option.old_name, value, size);
    return result;
}

enum {
    GROUP_OFFSET = offsetof(struct portable_group_req, gr_group),
    GROUP_PADDING = offsetof(struct group_req, gr_group) - GROUP_OFFSET,
    MAX_OPTION_SIZE = 1 << 20,
};

/* Sets the option if size_address is nullptr, and otherwise gets it. */
static long pass_group(word fd, struct option option, char *value, word size, word *size_address)
{
    if (size < GROUP_OFFSET || size > MAX_OPTION_SIZE)
        return -PORTABLE_EINVAL;
    word native_size = size + GROUP_PADDING;
    SCRATCH(scratch, native_size);
    char *native = scratch.data;
    if (!native)
        return -PORTABLE_ENOMEM;
    copy_bytes(native, value, GROUP_OFFSET);
    copy_bytes(native + GROUP_OFFSET + GROUP_PADDING, value + GROUP_OFFSET, size - GROUP_OFFSET);
    if (!size_address)
        return set_option(fd, option, native, native_size);
    long result = get_option(fd, option, native, &native_size);
    if (result == 0) {
        *size_address = native_size - GROUP_PADDING;
        copy_bytes(value + GROUP_OFFSET, native + GROUP_OFFSET + GROUP_PADDING,
                   MIN(size, *size_address) - GROUP_OFFSET);
    }
    return result;
}

int32_t pexe_sys_setsockopt(word fd, word level, word name, word address, word size)
{
    struct option option = find_option(level, name);
    void *value = to_pointer(address);
    if (option.kind == OPTION_REJECTED)
        return reject_request(fd, PORTABLE_ENOPROTOOPT);
    if (value && option.kind == OPTION_TIMEOUT) {
        struct __kernel_sock_timeval timeout;
        if (size < sizeof timeout)
            return -PORTABLE_EINVAL;
        copy_bytes(&timeout, value, sizeof timeout);
        struct timeval native = {(long)MAX(MIN(timeout.tv_sec, __LONG_MAX__), -1),
                                 (long)MAX(MIN(timeout.tv_usec, INT32_MAX), -1)};
        return (int32_t)set_option(fd, option, &native, sizeof native);
    }
    if (value && option.kind == OPTION_FILTER) {
        const struct portable_sock_fprog *program = value;
        if (size != sizeof *program)
            return -PORTABLE_EINVAL;
        struct sock_fprog native = {program->len, to_pointer(program->filter)};
        return (int32_t)set_option(fd, option, &native, sizeof native);
    }
    if (value && option.kind == OPTION_GROUP)
        return (int32_t)pass_group(fd, option, value, size, nullptr);
    return (int32_t)set_option(fd, option, value, size);
}

int32_t pexe_sys_getsockopt(word fd, word level, word name, word address, word size_address)
{
    struct option option = find_option(level, name);
    void *value = to_pointer(address);
    word *size = to_pointer(size_address);
    if (option.kind == OPTION_REJECTED)
        return reject_request(fd, PORTABLE_ENOPROTOOPT);
    if (!value || !size || (int32_t)*size < 0 || option.kind == OPTION_PASS_THROUGH
        || option.kind == OPTION_FILTER)
        return (int32_t)get_option(fd, option, value, size);
    if (option.kind == OPTION_GROUP)
        return (int32_t)pass_group(fd, option, value, *size, size);

    struct timeval timeout = {0};
    word integer = 0;
    bool is_timeout = option.kind == OPTION_TIMEOUT;
    long result = is_timeout ? get_option(fd, option, &timeout, &(word){sizeof timeout})
                             : get_option(fd, option, &integer, &(word){sizeof integer});
    if (result < 0)
        return (int32_t)result;
    if (option.kind == OPTION_TYPE)
        integer = CONVERT_CONSTANT(integer, socket_types, TO_PORTABLE);
    else
        integer = to_portable_error((int)integer);
    struct __kernel_sock_timeval wide = {timeout.tv_sec, timeout.tv_usec};
    *size = MIN(*size, is_timeout ? sizeof wide : sizeof integer);
    copy_bytes(value, is_timeout ? (void *)&wide : &integer, *size);
    return 0;
}
