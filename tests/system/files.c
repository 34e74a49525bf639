#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <utmpx.h>

#include "check.h"

CHECK(open_flags)
{
    int file = OK(open("file", O_CREAT | O_EXCL | O_WRONLY | O_APPEND | O_SYNC | O_CLOEXEC, 0600));
    const int shown = O_ACCMODE | O_APPEND | O_SYNC | O_NONBLOCK | O_NOATIME | O_DIRECT;
    EQUAL(fcntl(file, F_GETFL) & shown, O_WRONLY | O_APPEND | O_SYNC);
    EQUAL(fcntl(file, F_GETFD), FD_CLOEXEC);
    OK(fcntl(file, F_SETFL, O_NONBLOCK));
    EQUAL(fcntl(file, F_GETFL) & shown, O_WRONLY | O_NONBLOCK | O_SYNC);
    FAILS(open("file", O_CREAT | O_EXCL | O_WRONLY, 0600), EEXIST);
    FAILS(open("file", O_DIRECTORY), ENOTDIR);
    OK(symlink("file", "link"));
    FAILS(open("link", O_NOFOLLOW), ELOOP);
    FAILS(read(OK(open("link", O_PATH)), &file, 1), EBADF);
    int ends[2];
    OK(pipe2(ends, O_NONBLOCK));
    FAILS(read(ends[0], &file, 1), EAGAIN);
    FAILS(pipe2(ends, O_APPEND), EINVAL);
}

CHECK(file_status)
{
    struct stat status;
    int file = create_temporary_file();
    OK(fchmod(file, 0640));
    OK(ftruncate(file, 5LL << 30));
    OK(futimens(file, (struct timespec[]){{1000, 1}, {2000000000, 999999999}}));
    OK(futimens(file, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_nsec = UTIME_OMIT}}));
    OK(fstat(file, &status));
    EQUAL(status.st_mode, S_IFREG | 0640);
    EQUAL(status.st_size, 5LL << 30);
    EQUAL(status.st_uid, geteuid());
    EQUAL(status.st_nlink, 0);
    EQUAL(status.st_atim.tv_sec * 10 + status.st_atim.tv_nsec, 10001);
    EQUAL(status.st_mtim.tv_sec, 2000000000);
    EQUAL(status.st_mtim.tv_nsec, 999999999);
    OK(stat("/dev/null", &status));
    EQUAL(status.st_rdev, makedev(1, 3));
    OK(symlink("nowhere", "dangling"));
    OK(lstat("dangling", &status));
    TRUE(S_ISLNK(status.st_mode));
    FAILS(stat("dangling", &status), ENOENT);

    struct statfs system;
    OK(statfs("/proc", &system));
    EQUAL(system.f_type, 0x9fa0);
    EQUAL(system.f_namelen, 255);
}

/* A kernel with 32-bit time has to refuse. */
CHECK(file_time_after_2038)
{
    struct stat status;
    int file = create_temporary_file();
    if (futimens(file, (struct timespec[]){{3000000000, 0}, {3000000000, 0}}) < 0) {
        TRUE(errno == EOVERFLOW && getenv("MOCK_OLD_KERNEL"));
        return;
    }
    OK(fstat(file, &status));
    EQUAL(status.st_mtime, 3000000000);
}

CHECK(directories)
{
    char name[16];
    OK(mkdir("directory", 0700));
    for (int i = 0; i < 200; i++) {
        sprintf(name, "directory/%d", i);
        close(OK(creat(name, 0600)));
    }
    FAILS(rmdir("directory"), ENOTEMPTY);
    DIR *directory = opendir("directory");
    TRUE(directory);
    long sum = 0;
    for (struct dirent *entry; directory && (entry = readdir(directory));)
        sum += entry->d_type == DT_REG ? strtol(entry->d_name, NULL, 10) : 0;
    EQUAL(sum, 199 * 200 / 2);
    OK(faccessat(AT_FDCWD, "directory/7", R_OK, AT_EACCESS));
}

/* A 64-bit kernel's positions in a directory may be hashes of 63 bits, which no long holds. */
CHECK(positions_in_a_directory)
{
    enum { FILES = 40, ENTRIES = FILES + 2 };
    char names[ENTRIES][16];
    long positions[ENTRIES + 1];
    for (int i = 0; i < FILES; i++) {
        sprintf(names[0], "file %d", i);
        close(OK(creat(names[0], 0600)));
    }
    DIR *directory = opendir(".");
    if (!directory)
        abort();
    for (int i = 0; i < ENTRIES; i++) {
        positions[i] = OK(telldir(directory));
        strcpy(names[i], readdir(directory)->d_name);
    }
    positions[ENTRIES] = OK(telldir(directory));
    for (int i = ENTRIES; i >= 0; i--) {
        seekdir(directory, positions[i]);
        EQUAL(telldir(directory), positions[i]);
        const struct dirent *entry = readdir(directory);
        EQUAL_STRINGS(entry ? entry->d_name : "", i < ENTRIES ? names[i] : "");
    }
    OK(closedir(directory));
}

static int locked_file;

static void find_lock(void)
{
    struct flock lock = {.l_type = F_WRLCK};
    OK(fcntl(locked_file, F_GETLK, &lock));
    EQUAL(lock.l_type, F_WRLCK);
    EQUAL(lock.l_start, 6LL << 30);
    EQUAL(lock.l_len, 7LL << 30);
    EQUAL(lock.l_pid, getppid());
    FAILS(fcntl(locked_file, F_SETLK, &lock), EAGAIN);
}

CHECK(file_locks_and_owners)
{
    locked_file = create_temporary_file();
    OK(fcntl(locked_file, F_SETLKW,
             &(struct flock){.l_type = F_WRLCK, .l_start = 6LL << 30, .l_len = 7LL << 30}));
    EQUAL(run_in_child(find_lock), 0);
    OK(fcntl(locked_file, F_SETOWN, getpid()));
    EQUAL(fcntl(locked_file, F_GETOWN), getpid());
    OK(fcntl(locked_file, F_SETSIG, SIGUSR2));
    EQUAL(fcntl(locked_file, F_GETSIG), SIGUSR2);
    FAILS(fcntl(locked_file, 999), EINVAL);
    FAILS(fcntl(999, 999), EBADF);
}

CHECK(wide_arguments)
{
    int file = create_temporary_file(), ends[2];
    char text[4] = "";
    off_t offset = (1LL << 32) + 1;
    OK(fallocate(file, 0, 1LL << 32, 10));
    EQUAL(lseek(file, 0, SEEK_END), (1LL << 32) + 10);
    EQUAL(pwrite(file, "abcd", 4, 1LL << 32), 4);
    EQUAL(posix_fadvise(file, 1LL << 32, 10, POSIX_FADV_WILLNEED), 0);
    EQUAL(posix_fadvise(file, 0, 10, 99), EINVAL);
    OK(sync_file_range(file, 1LL << 32, 10, SYNC_FILE_RANGE_WRITE));
    FAILS(sync_file_range(file, 0, 10, 0x80), EINVAL);
    OK(readahead(file, 1LL << 32, 10));
    OK(pipe(ends));
    EQUAL(sendfile(ends[1], file, &offset, 3), 3);
    EQUAL(offset, (1LL << 32) + 4);
    EQUAL(read(ends[0], text, 3), 3);
    EQUAL_STRINGS(text, "bcd");
}

CHECK(many_buffers)
{
    static struct iovec buffers[IOV_MAX + 1];
    static unsigned char bytes[IOV_MAX], back[IOV_MAX];
    int file = create_temporary_file();
    for (int i = 0; i < IOV_MAX; i++) {
        bytes[i] = i * 7;
        buffers[i] = (struct iovec){&bytes[IOV_MAX - 1 - i], 1};
    }
    EQUAL(writev(file, buffers, IOV_MAX), IOV_MAX);
    FAILS(writev(file, buffers, IOV_MAX + 1), EINVAL);
    EQUAL(preadv(file, (struct iovec[]){{back, 1}, {back + 1, IOV_MAX}}, 2, 0), IOV_MAX);
    for (int i = 0; i < IOV_MAX; i++)
        EQUAL(back[i], bytes[IOV_MAX - 1 - i]);
}

CHECK(poll_and_select)
{
    int ends[2];
    OK(pipe(ends));
    struct pollfd entries[] = {{ends[0], POLLIN | POLLRDNORM, 0}, {ends[1], POLLOUT, 0}};
    EQUAL(poll(entries, 2, -1), 1);
    EQUAL(entries[0].revents, 0);
    EQUAL(entries[1].revents, POLLOUT);
    long long start = get_milliseconds();
    EQUAL(poll(entries, 1, 20), 0);

    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    EQUAL(select(ends[0] + 1, &readable, NULL, NULL, &(struct timeval){0, 20000}), 0);
    TRUE(!FD_ISSET(ends[0], &readable) && get_milliseconds() - start >= 39);
    EQUAL(write(ends[1], "x", 1), 1);
    FD_SET(ends[0], &readable);
    EQUAL(select(FD_SETSIZE, &readable, NULL, NULL, NULL), 1);
    TRUE(FD_ISSET(ends[0], &readable));
}

CHECK(poll_for_normal_data)
{
    int ends[2];
    OK(pipe(ends));
    struct pollfd entry = {ends[1], POLLWRNORM, 0};
    EQUAL(poll(&entry, 1, 0), 1);
    EQUAL(entry.revents, POLLWRNORM);
    EQUAL(entry.events, POLLWRNORM);
}

CHECK(select_with_a_short_set)
{
    int ends[2];
    OK(pipe(ends));
    fd_set writable;
    FD_ZERO(&writable);
    FD_SET(ends[1], &writable);
    FD_SET(CHAR_BIT * sizeof(long), &writable);
    EQUAL(select(ends[1] + 1, NULL, &writable, NULL, NULL), 1);
    TRUE(FD_ISSET(CHAR_BIT * sizeof(long), &writable));
}

CHECK(many_epoll_events)
{
    enum { COUNT = 20 };
    struct epoll_event events[COUNT];
    int poller = OK(epoll_create1(EPOLL_CLOEXEC));
    for (uint64_t i = 0; i < COUNT; i++)
        OK(epoll_ctl(poller, EPOLL_CTL_ADD, OK(eventfd(1, EFD_NONBLOCK)),
                     &(struct epoll_event){EPOLLIN, {.u64 = i << 40 | i}}));
    sigset_t none;
    sigemptyset(&none);
    EQUAL(epoll_pwait(poller, events, COUNT, -1, &none), COUNT);
    for (uint64_t i = 0; i < COUNT; i++) {
        EQUAL(events[i].events, EPOLLIN);
        EQUAL(events[i].data.u64, i << 40 | i);
    }
}

CHECK(inotify_events)
{
    _Alignas(struct inotify_event) char buffer[256];
    const struct inotify_event *event = (const void *)buffer;
    int watcher = OK(inotify_init1(IN_NONBLOCK));
    int watch = OK(inotify_add_watch(watcher, ".", IN_CREATE));
    FAILS(read(watcher, buffer, sizeof buffer), EAGAIN);
    OK(creat("noticed", 0600));
    OK(read(watcher, buffer, sizeof buffer));
    EQUAL(event->wd, watch);
    EQUAL_STRINGS(event->name, "noticed");
}

CHECK(unknown_requests)
{
    int ends[2], waiting = 0;
    OK(pipe(ends));
    EQUAL(write(ends[1], "abc", 3), 3);
    OK(ioctl(ends[0], FIONREAD, &waiting));
    EQUAL(waiting, 3);
    FAILS(ioctl(ends[0], _IOR('z', 99, int), &waiting), ENOTTY);
    FAILS(ioctl(999, FIONREAD, &waiting), EBADF);
    volatile long number = SYS_getpid;
    EQUAL(syscall(number), getpid());
    number = 3999;
    FAILS(syscall(number), ENOSYS);
}

/* A later SDK's struct may be longer. Kernels and emulators without the call give ENOSYS. */
CHECK(longer_open_request)
{
    uint64_t how[4] = {O_RDONLY | O_DIRECTORY};
    if (syscall(SYS_openat2, AT_FDCWD, ".", how, sizeof how) < 0)
        EQUAL(errno, ENOSYS);
    how[3] = 1;
    FAILS(syscall(SYS_openat2, AT_FDCWD, ".", how, sizeof how), E2BIG);
}

CHECK(login_records)
{
    struct utmpx record = {.ut_type = USER_PROCESS, .ut_id = "a", .ut_line = "one"};
    OK(creat("logins", 0600));
    OK(utmpxname("logins"));
    TRUE(pututxline(&record));
    TRUE(pututxline(&(struct utmpx){.ut_type = USER_PROCESS, .ut_id = "b", .ut_line = "two"}));
    setutxent();
    record.ut_pid = 77;
    TRUE(pututxline(&record));
    setutxent();
    const struct utmpx *found = getutxline(&record);
    EQUAL(found ? found->ut_pid : 0, 77);
    TRUE(getutxent());
    TRUE(!getutxent());
}
