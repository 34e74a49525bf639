/* Walks and locks the shadow passwords. musl's versions find nothing and lock nothing. */
#include <errno.h>
#include <fcntl.h>
#include <shadow.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static FILE *passwords;
static int lock_file = -1;

weak void endspent(void)
{
    if (passwords)
        fclose(passwords);
    passwords = NULL;
}

weak void setspent(void)
{
    endspent();
}

weak struct spwd *getspent(void)
{
    if (!passwords)
        passwords = fopen(SHADOW, "re");
    struct spwd *entry = NULL;
    while (passwords && !entry && !feof(passwords) && !ferror(passwords))
        entry = fgetspent(passwords);
    return entry;
}

weak int ulckpwdf(void)
{
    int file = lock_file;
    lock_file = -1;
    return close(file);
}

/* The same lock as glibc's, and the same 15 seconds of patience. */
weak int lckpwdf(void)
{
    if (lock_file >= 0)
        return -1;
    lock_file = open("/etc/.pwd.lock", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lock_file < 0)
        return -1;
    for (int tenths = 0; tenths < 150; tenths++) {
        if (fcntl(lock_file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
            return 0;
        if (errno != EAGAIN && errno != EACCES)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    ulckpwdf();
    return -1;
}
