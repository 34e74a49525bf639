/* Prints what libc reads from the lists in /etc, and whether the password lock excludes others. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <shadow.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_names(const char *name, char **aliases)
{
    printf("%s", name);
    while (*aliases)
        printf(",%s", *aliases++);
}

static int is_locked_for_others(void)
{
    int status = 0;
    if (fork() == 0) {
        struct flock lock = {.l_type = F_WRLCK};
        _exit(fcntl(open("/etc/.pwd.lock", O_WRONLY), F_SETLK, &lock) != 0);
    }
    wait(&status);
    return WEXITSTATUS(status);
}

int main(void)
{
    for (struct hostent *host; (host = gethostent());) {
        print_names(host->h_name, host->h_aliases);
        printf("=%s\n", inet_ntoa(*(struct in_addr *)host->h_addr_list[0]));
    }
    getservent();
    setservent(0);
    for (struct servent *service; (service = getservent());) {
        print_names(service->s_name, service->s_aliases);
        printf("=%d/%s\n", ntohs(service->s_port), service->s_proto);
    }
    for (struct netent *network; (network = getnetent());) {
        printf("%s=", network->n_name);
        printf("%x,", getnetbyname("HOME")->n_net);
        puts(getnetbyaddr(0x7f000000, AF_INET)->n_name);
    }
    for (struct spwd *entry; (entry = getspent());)
        printf("%s=%ld\n", entry->sp_namp, entry->sp_lstchg);
    printf("%lx\n", gethostid());
    int locking = lckpwdf();
    int was_locked = is_locked_for_others();
    int unlocking = ulckpwdf();
    printf("%d,%d,%d,%d\n", locking, was_locked, unlocking, is_locked_for_others());
}
