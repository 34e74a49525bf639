/* ioctl. A request's number and argument both depend on the target, and nothing in the number says
 * the argument's type, so a request that is not listed in abi/ioctls.def is rejected. */
#include "translate/runtime/syscalls/constants.h"
#include "translate/runtime/syscalls/files.h"

struct request {
    word cancel, fd, number;
    void *argument;
};

static long call_ioctl(const struct request *request, const void *argument)
{
    return KERNEL_OR_CANCEL(request->cancel, __NR_ioctl, request->fd, request->number, argument);
}

static const constant_pair local_modes[] = {PAIR(IEXTEN) PAIR(TOSTOP) PAIR(FLUSHO)};
/* clang-format off */
static const constant_pair control_characters[] = {
    PAIR(VINTR) PAIR(VQUIT) PAIR(VERASE) PAIR(VKILL) PAIR(VEOF) PAIR(VTIME) PAIR(VMIN) PAIR(VSWTC)
    PAIR(VSTART) PAIR(VSTOP) PAIR(VSUSP) PAIR(VEOL) PAIR(VREPRINT) PAIR(VDISCARD) PAIR(VWERASE)
    PAIR(VLNEXT) PAIR(VEOL2)
};
static const constant_pair modem_lines[] = {
    PAIR(TIOCM_ST) PAIR(TIOCM_SR) PAIR(TIOCM_CTS) PAIR(TIOCM_CAR) PAIR(TIOCM_RNG) PAIR(TIOCM_DSR)
};
/* clang-format on */

/* termios is the start of termios2. */
#define MODE_FIELDS(X) X(c_iflag) X(c_oflag) X(c_cflag) X(c_line)
#define SPEED_FIELDS(X) X(c_ispeed) X(c_ospeed)
#define COPY_MODES(to, from, direction)                                                            \
    do {                                                                                           \
        COPY_LISTED_FIELDS(MODE_FIELDS, to, from);                                                 \
        (to)->c_lflag = CONVERT_BITS((from)->c_lflag, local_modes, direction);                     \
        for (size_t i = 0; i < COUNT_OF(control_characters); i++)                                  \
            (to)->c_cc[control_characters[i][!(direction)]] =                                      \
                (from)->c_cc[control_characters[i][direction]];                                    \
    } while (0)

static long get_modes(const struct request *request)
{
    struct portable_termios2 *portable = request->argument;
    struct termios2 native = {0};
    long result = call_ioctl(request, &native);
    if (result < 0)
        return result;
    __builtin_memset(portable->c_cc, 0, sizeof portable->c_cc);
    COPY_MODES(portable, &native, TO_PORTABLE);
    if (request->number == TCGETS2)
        COPY_LISTED_FIELDS(SPEED_FIELDS, portable, &native);
    return result;
}

static long set_modes(const struct request *request)
{
    const struct portable_termios2 *portable = request->argument;
    struct termios2 native = {0};
    COPY_MODES(&native, portable, TO_NATIVE);
    if (request->number == TCSETS2 || request->number == TCSETSW2 || request->number == TCSETSF2)
        COPY_LISTED_FIELDS(SPEED_FIELDS, &native, portable);
    return call_ioctl(request, &native);
}

static long get_modem_lines(const struct request *request)
{
    word lines = 0;
    long result = call_ioctl(request, &lines);
    if (result >= 0)
        *(word *)request->argument = CONVERT_BITS(lines, modem_lines, TO_PORTABLE);
    return result;
}

static long set_modem_lines(const struct request *request)
{
    return call_ioctl(request,
                      &(word){CONVERT_BITS(*(word *)request->argument, modem_lines, TO_NATIVE)});
}

static word to_native_modem_lines(word lines)
{
    return CONVERT_BITS(lines, modem_lines, TO_NATIVE);
}

static word to_native_signal(word signal)
{
    return convert_signal(signal, TO_NATIVE);
}

static long get_unsigned_long(const struct request *request)
{
    unsigned long value = 0;
    long result = call_ioctl(request, &value);
    if (result >= 0 && value > UINT32_MAX)
        return -PORTABLE_EFBIG;
    if (result >= 0)
        *(word *)request->argument = (word)value;
    return result;
}

/* The native struct differs only in its length, which comes from a member that is not used here. */
static long pass_interface(const struct request *request)
{
    struct ifreq native = {0};
    copy_bytes(&native, request->argument, sizeof(struct portable_ifreq));
    long result = call_ioctl(request, &native);
    if (result >= 0
        && __builtin_memcmp(request->argument, &native, sizeof(struct portable_ifreq)) != 0)
        copy_bytes(request->argument, &native, sizeof(struct portable_ifreq));
    return result;
}

#define MAP_FIELDS(X)                                                                              \
    X(ifr_map.mem_start)                                                                           \
    X(ifr_map.mem_end) X(ifr_map.base_addr) X(ifr_map.irq) X(ifr_map.dma) X(ifr_map.port)

static long pass_interface_map(const struct request *request)
{
    struct portable_ifreq *portable = request->argument;
    struct ifreq native = {0};
    copy_bytes(native.ifr_name, portable->ifr_name, IFNAMSIZ);
    COPY_LISTED_FIELDS(MAP_FIELDS, &native, portable);
    long result = call_ioctl(request, &native);
    if (result >= 0 && request->number == SIOCGIFMAP)
        COPY_LISTED_FIELDS(MAP_FIELDS, portable, &native);
    return result;
}

static long list_interfaces(const struct request *request)
{
    constexpr size_t max_address_count = 1 << 20;
    struct portable_ifconf *list = request->argument;
    struct portable_ifreq *entries = to_pointer(list->ifc_buf);
    size_t count = entries ? MIN(MAX(list->ifc_len, 0) / sizeof *entries, max_address_count) : 0;
    SCRATCH(scratch, count * sizeof(struct ifreq));
    struct ifconf native = {.ifc_len = (int)(count * sizeof(struct ifreq))};
    native.ifc_req = entries ? scratch.data : nullptr;
    long result = scratch.data ? call_ioctl(request, &native) : -PORTABLE_ENOMEM;
    if (result < 0)
        return result;
    count = native.ifc_len / sizeof(struct ifreq);
    for (size_t i = 0; native.ifc_req && i < count; i++)
        copy_bytes(&entries[i], &native.ifc_req[i], sizeof *entries);
    list->ifc_len = (int)(count * sizeof *entries);
    return result;
}

/* An IPv6 socket takes another struct, in which only a long near the end differs. */
static long pass_route(const struct request *request)
{
    constexpr int ipv4 = 2;
    int family = 0;
    long result = KERNEL(__NR_getsockopt, request->fd, SOL_SOCKET, SO_DOMAIN, &family,
                         &(word){sizeof family});
    if (result < 0 || family != ipv4)
        return result < 0 ? result : -PORTABLE_ENOTTY;
    const struct portable_rtentry *portable = request->argument;
    struct rtentry native = {.rt_dev = to_pointer(portable->rt_dev)};
    COPY_FIELDS(rtentry, &native, portable);
    return call_ioctl(request, &native);
}

static long get_packet_time(const struct request *request)
{
    long result = call_ioctl(request, request->argument);
    if (result != -PORTABLE_ENOTTY)
        return result;
    long time[2] = {0};
    word old = request->number == SIOCGSTAMP_NEW ? SIOCGSTAMP_OLD : SIOCGSTAMPNS_OLD;
    result = KERNEL(__NR_ioctl, request->fd, old, time);
    if (result >= 0)
        copy_bytes(request->argument, ((int64_t[]){time[0], time[1]}), 2 * sizeof(int64_t));
    return result;
}

static long pass_smbus(const struct request *request)
{
    const struct portable_i2c_smbus_ioctl_data *portable = request->argument;
    struct i2c_smbus_ioctl_data native = {.data = to_pointer(portable->data)};
    COPY_FIELDS(i2c_smbus_ioctl_data, &native, portable);
    return call_ioctl(request, &native);
}

static long pass_i2c_messages(const struct request *request)
{
    const struct portable_i2c_rdwr_ioctl_data *batch = request->argument;
    const struct portable_i2c_msg *portable = to_pointer(batch->msgs);
    struct i2c_msg native[I2C_RDWR_IOCTL_MAX_MSGS];
    if (!portable || batch->nmsgs > COUNT_OF(native))
        return -PORTABLE_EINVAL;
    for (word i = 0; i < batch->nmsgs; i++) {
        COPY_FIELDS(i2c_msg, &native[i], &portable[i]);
        native[i].buf = to_pointer(portable[i].buf);
    }
    return call_ioctl(request, &(struct i2c_rdwr_ioctl_data){native, batch->nmsgs});
}

int32_t pexe_sys_ioctl(word cancel, word fd, word number, word argument)
{
    struct request request = {cancel, fd, 0, to_pointer(argument)};
    long (*pass)(const struct request *) = nullptr;
    switch (number) {
#define UNCONVERTED(name)                                                                          \
    case PORTABLE_##name: request.number = (name); break;
#define INTEGER(name, convert)                                                                     \
    case PORTABLE_##name: request.number = (name), argument = convert(argument); break;
#define STRUCT(name, function)                                                                     \
    case PORTABLE_##name: request.number = (name), pass = (function); break;
#include "abi/ioctls.def"
    default: return reject_request(fd, PORTABLE_ENOTTY);
    }
    return (int32_t)(pass && argument ? pass(&request)
                                      : call_ioctl(&request, to_pointer(argument)));
}
