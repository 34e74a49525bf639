/* As in glibc: what /etc/hostid holds, or else the host's address with its halves swapped. */
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <unistd.h>

long gethostid(void)
{
    int32_t id;
    int file = open("/etc/hostid", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        ssize_t size = read(file, &id, sizeof id);
        close(file);
        if (size == sizeof id)
            return id;
    }
    char name[HOST_NAME_MAX + 1];
    struct addrinfo *found;
    if (gethostname(name, sizeof name) != 0
        || getaddrinfo(name, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0)
        return 0;
    uint32_t address = ((struct sockaddr_in *)found->ai_addr)->sin_addr.s_addr;
    freeaddrinfo(found);
    return address << 16 | address >> 16;
}
