/* Login records, in the file that utmpxname names. A device's own files have its libc's layout, so
 * the default name is one that cannot be opened. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <paths.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <utmpx.h>

static char chosen_path[PATH_MAX];
static off_t position; /* Just after the current record. */
static struct utmpx current;

typedef int matcher(const struct utmpx *record, const struct utmpx *wanted);

static int is_process(const struct utmpx *record)
{
    return record->ut_type >= INIT_PROCESS && record->ut_type <= DEAD_PROCESS;
}

static int has_id(const struct utmpx *record, const struct utmpx *wanted)
{
    if (!is_process(wanted))
        return record->ut_type == wanted->ut_type;
    return is_process(record) && !strncmp(record->ut_id, wanted->ut_id, sizeof record->ut_id);
}

static int has_line(const struct utmpx *record, const struct utmpx *wanted)
{
    return (record->ut_type == LOGIN_PROCESS || record->ut_type == USER_PROCESS)
        && !strncmp(record->ut_line, wanted->ut_line, sizeof record->ut_line);
}

static int open_locked(int mode)
{
    int file = open(*chosen_path ? chosen_path : _PATH_UTMP, mode | O_CLOEXEC);
    if (file >= 0)
        flock(file, mode == O_RDONLY ? LOCK_SH : LOCK_EX);
    return file;
}

static int advance(int file, matcher *matches, const struct utmpx *wanted)
{
    while (pread(file, &current, sizeof current, position) == sizeof current) {
        position += sizeof current;
        if (!matches || matches(&current, wanted))
            return 1;
    }
    return 0;
}

static struct utmpx *find(matcher *matches, struct utmpx wanted)
{
    int file = open_locked(O_RDONLY);
    if (file < 0)
        return NULL;
    int is_found = advance(file, matches, &wanted);
    close(file);
    if (!is_found && matches)
        errno = ESRCH;
    return is_found ? &current : NULL;
}

void setutxent(void)
{
    position = 0;
}

struct utmpx *getutxent(void)
{
    return find(NULL, current);
}

struct utmpx *getutxid(const struct utmpx *wanted)
{
    return find(has_id, *wanted);
}

struct utmpx *getutxline(const struct utmpx *wanted)
{
    return find(has_line, *wanted);
}

struct utmpx *pututxline(const struct utmpx *given)
{
    struct utmpx record = *given;
    int file = open_locked(O_RDWR);
    if (file < 0)
        return NULL;
    if (position)
        position -= sizeof record;
    if (!advance(file, has_id, &record))
        position += sizeof record;
    int is_written =
        pwrite(file, &record, sizeof record, position - sizeof record) == sizeof record;
    close(file);
    current = record;
    return is_written ? &current : NULL;
}

void updwtmpx(const char *path, const struct utmpx *record)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        write(file, record, sizeof *record);
        close(file);
    }
}

int utmpxname(const char *path)
{
    if (strlen(path) >= sizeof chosen_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    strcpy(chosen_path, path);
    position = 0;
    return 0;
}

weak_alias(setutxent, endutxent);
weak_alias(setutxent, endutent);
weak_alias(setutxent, setutent);
weak_alias(getutxent, getutent);
weak_alias(getutxid, getutid);
weak_alias(getutxline, getutline);
weak_alias(pututxline, pututline);
weak_alias(updwtmpx, updwtmp);
weak_alias(utmpxname, utmpname);
