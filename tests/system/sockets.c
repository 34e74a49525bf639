#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/filter.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <time.h>

#include "check.h"

static int get_int_option(int socket, int level, int name)
{
    int value = -1;
    OK(getsockopt(socket, level, name, &value, &(socklen_t){sizeof value}));
    return value;
}

static void enable_option(int socket, int level, int name)
{
    OK(setsockopt(socket, level, name, &(int){1}, sizeof(int)));
}

static int bound_to_loopback(int type, struct sockaddr_in *address)
{
    int bound = OK(socket(AF_INET, type, 0));
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    OK(bind(bound, (void *)address, sizeof *address));
    OK(getsockname(bound, (void *)address, &(socklen_t){sizeof *address}));
    return bound;
}

/* What it sends, it receives. */
static int datagram_loop(void)
{
    struct sockaddr_in address;
    int loop = bound_to_loopback(SOCK_DGRAM, &address);
    OK(connect(loop, (void *)&address, sizeof address));
    return loop;
}

CHECK(socket_options)
{
    struct sockaddr_in non_listening_address;
    bound_to_loopback(SOCK_STREAM, &non_listening_address);
    int client = OK(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    EQUAL(fcntl(client, F_GETFL) & O_NONBLOCK, O_NONBLOCK);
    EQUAL(get_int_option(client, SOL_SOCKET, SO_TYPE), SOCK_STREAM);
    EQUAL(get_int_option(datagram_loop(), SOL_SOCKET, SO_TYPE), SOCK_DGRAM);
    enable_option(client, SOL_SOCKET, SO_KEEPALIVE);
    enable_option(client, IPPROTO_TCP, TCP_NODELAY);
    EQUAL(get_int_option(client, SOL_SOCKET, SO_KEEPALIVE), 1);
    EQUAL(get_int_option(client, SOL_SOCKET, SO_REUSEADDR), 0);
    EQUAL(get_int_option(client, IPPROTO_TCP, TCP_NODELAY), 1);
    FAILS(setsockopt(client, SOL_SOCKET, 9999, &client, sizeof client), ENOPROTOOPT);
    FAILS(connect(client, (void *)&non_listening_address, sizeof non_listening_address),
          EINPROGRESS);
    EQUAL(poll(&(struct pollfd){client, POLLOUT, 0}, 1, -1), 1);
    EQUAL(get_int_option(client, SOL_SOCKET, SO_ERROR), ECONNREFUSED);
}

#ifdef __pexe__
/* The first holds the address of native control messages; the second is newer than the list. */
CHECK(socket_options_that_are_not_listed)
{
    enum { ZEROCOPY_RECEIVE = 35, IS_MPTCP = 43 };
    int stream = OK(socket(AF_INET, SOCK_STREAM, 0));
    uint64_t value[8] = {0};
    socklen_t size = sizeof value;
    FAILS(getsockopt(stream, IPPROTO_TCP, ZEROCOPY_RECEIVE, value, &size), ENOPROTOOPT);
    FAILS(getsockopt(stream, IPPROTO_TCP, IS_MPTCP, value, &size), ENOPROTOOPT);
}
#endif

CHECK(socket_timeout_reads_back)
{
    struct timeval timeout = {3, 500000}, back = {0};
    socklen_t size = sizeof back;
    int loop = datagram_loop();
    OK(setsockopt(loop, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout));
    OK(getsockopt(loop, SOL_SOCKET, SO_RCVTIMEO, &back, &size));
    EQUAL(size, sizeof back);
    EQUAL(back.tv_sec * 1000000 + back.tv_usec, 3500000);
}

CHECK(socket_filter)
{
    struct sock_filter keep_ten[] = {BPF_STMT(BPF_RET | BPF_K, 10)};
    struct sock_fprog program = {COUNT_OF(keep_ten), keep_ten};
    char text[8];
    int loop = datagram_loop();
    OK(setsockopt(loop, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program));
    EQUAL(send(loop, "abcdef", 6, 0), 6);
    EQUAL(recv(loop, text, sizeof text, 0), 2); /* The header takes eight. */
}

CHECK(multicast_group)
{
    struct group_req group = {.gr_interface = if_nametoindex("lo")};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {inet_addr("239.255.0.9")}};
    memcpy(&group.gr_group, &address, sizeof address);
    int loop = datagram_loop();
    OK(setsockopt(loop, IPPROTO_IP, MCAST_JOIN_GROUP, &group, sizeof group));
    FAILS(setsockopt(loop, IPPROTO_IP, MCAST_JOIN_GROUP, &group, sizeof group), EADDRINUSE);
}

struct received {
    struct msghdr message;
    struct iovec buffer;
    char text[16];
    _Alignas(struct cmsghdr) char controls[256];
};

static void receive(struct received *into, int socket, size_t control_size)
{
    into->buffer = (struct iovec){into->text, sizeof into->text};
    into->message = (struct msghdr){.msg_iov = &into->buffer, .msg_iovlen = 1};
    into->message.msg_control = into->controls;
    into->message.msg_controllen = control_size;
    OK(recvmsg(socket, &into->message, 0));
}

static void copy_control(struct received *from, int level, int type, void *data, size_t size)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(&from->message);
    while (control && (control->cmsg_level != level || control->cmsg_type != type))
        control = CMSG_NXTHDR(&from->message, control);
    EQUAL(control ? control->cmsg_len : 0, CMSG_LEN(size));
    if (control)
        memcpy(data, CMSG_DATA(control), size);
}

CHECK(packet_details)
{
    struct received received;
    struct timeval arrival = {0};
    struct in_pktinfo route = {0};
    int loop = datagram_loop();
    enable_option(loop, SOL_SOCKET, SO_TIMESTAMP);
    enable_option(loop, IPPROTO_IP, IP_PKTINFO);
    EQUAL(send(loop, "x", 1, 0), 1);
    receive(&received, loop, sizeof received.controls);
    copy_control(&received, SOL_SOCKET, SCM_TIMESTAMP, &arrival, sizeof arrival);
    copy_control(&received, IPPROTO_IP, IP_PKTINFO, &route, sizeof route);
    TRUE(llabs(arrival.tv_sec - time(NULL)) < 100 && arrival.tv_usec < 1000000);
    EQUAL(ntohl(route.ipi_addr.s_addr), INADDR_LOOPBACK);
}

static void send_three_descriptors(int socket)
{
    const int descriptors[] = {1, 1, 1};
    _Alignas(struct cmsghdr) char controls[CMSG_SPACE(sizeof descriptors)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){"x", 1}, .msg_iovlen = 1};
    message.msg_control = controls;
    message.msg_controllen = sizeof controls;
    struct cmsghdr *control = (void *)controls;
    control->cmsg_len = CMSG_LEN(sizeof descriptors);
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(control), descriptors, sizeof descriptors);
    EQUAL(sendmsg(socket, &message, 0), 1);
}

CHECK(descriptors_and_credentials)
{
    struct received received;
    struct ucred sender = {0};
    int pair[2], descriptors[3] = {0};
    OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
    enable_option(pair[1], SOL_SOCKET, SO_PASSCRED);
    send_three_descriptors(pair[0]);
    receive(&received, pair[1], CMSG_SPACE(sizeof sender) + CMSG_SPACE(sizeof descriptors));
    EQUAL(received.message.msg_flags, 0);
    copy_control(&received, SOL_SOCKET, SCM_CREDENTIALS, &sender, sizeof sender);
    copy_control(&received, SOL_SOCKET, SCM_RIGHTS, descriptors, sizeof descriptors);
    EQUAL(sender.pid, getpid());
    OK(close(descriptors[2]));
    OK(getsockopt(pair[0], SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender}));
    EQUAL(sender.uid, geteuid());
}

CHECK(descriptors_that_do_not_fit)
{
    struct received received;
    int pair[2], first = 0;
    OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
    send_three_descriptors(pair[0]);
    receive(&received, pair[1], CMSG_LEN(sizeof first));
    EQUAL(received.message.msg_flags, MSG_CTRUNC);
    copy_control(&received, SOL_SOCKET, SCM_RIGHTS, &first, sizeof first);
    EQUAL(dup(0), first + 1);
}

CHECK(message_batches)
{
    char texts[3][8] = {"a", "bb", "ccc"};
    struct iovec buffers[3];
    struct mmsghdr batch[3] = {0};
    int loop = datagram_loop();
    for (size_t i = 0; i < COUNT_OF(batch); i++) {
        buffers[i] = (struct iovec){texts[i], i + 1};
        batch[i].msg_hdr = (struct msghdr){.msg_iov = &buffers[i], .msg_iovlen = 1};
    }
    EQUAL(sendmmsg(loop, batch, COUNT_OF(batch), 0), 3);
    memset(texts, 0, sizeof texts);
    batch[2].msg_len = 0;
    EQUAL(recvmmsg(loop, batch, COUNT_OF(batch), 0, &(struct timespec){100, 0}), 3);
    EQUAL(batch[2].msg_len, 3);
    EQUAL_STRINGS(texts[1], "bb");
}

CHECK(interfaces)
{
    struct ifreq entries[32], request = {.ifr_name = "lo"};
    struct ifconf list = {.ifc_len = sizeof entries, .ifc_req = entries};
    int loop = datagram_loop();
    OK(ioctl(loop, SIOCGIFFLAGS, &request));
    TRUE(request.ifr_flags & IFF_LOOPBACK);
    OK(ioctl(loop, SIOCGIFCONF, &list));
    EQUAL(list.ifc_len % sizeof *entries, 0);
    EQUAL_STRINGS(entries[0].ifr_name, "lo");
    for (size_t i = 0; i < list.ifc_len / sizeof *entries; i++)
        TRUE(if_nametoindex(entries[i].ifr_name));
    struct ifaddrs *addresses;
    OK(getifaddrs(&addresses));
    EQUAL_STRINGS(addresses->ifa_name, "lo");
}

CHECK(name_lookup)
{
    struct addrinfo *found;
    EQUAL(getaddrinfo("localhost", "80", &(struct addrinfo){.ai_family = AF_INET}, &found), 0);
    const struct sockaddr_in *address = (const void *)found->ai_addr;
    EQUAL(ntohl(address->sin_addr.s_addr), INADDR_LOOPBACK);
    EQUAL(ntohs(address->sin_port), 80);
}
