#include "support/cache/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/cache/cache_directory.h"
#include "support/cache/cache_entry.h"
#include "support/cache/eviction.h"
#include "support/os/file.h"
#include "support/os/tree.h"

struct translation {
    struct cache_request request;
    char *entry_directory;
    size_t busy_fingerprint; /* Of an intact entry that could not be executed, or 0. */
    pid_t caller;
};

[[noreturn]] static void fail_cache_write(void)
{
    fail_with_errno("cannot write to the cache %s", get_cache_directory());
}

static void terminate_with_parent(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_BAD_INPUT);
}

static int wait_for_child(pid_t child)
{
    if (child < 0)
        fail_with_errno("cannot start the translation");
    int status;
    while (waitpid(child, &status, __WALL) < 0)
        if (errno != EINTR)
            fail_with_errno("cannot wait for the translation");
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    report_error("the translation was ended by a signal: %s", strsignal(WTERMSIG(status)));
    return EXIT_BAD_INPUT;
}

static int run_producer(const struct cache_request *request, const char *staging_directory)
{
    char *working_directory = format_string("%s/scratch", staging_directory);
    pid_t supervisor = getpid(), child = fork();
    if (child == 0) {
        terminate_with_parent(supervisor);
        if (mkdir(working_directory, S_IRWXU) != 0 || chdir(working_directory) != 0)
            fail_cache_write();
        request->produce("../" CACHED_PROGRAM, request->context);
        _exit(EXIT_SUCCESS);
    }
    int status = wait_for_child(child);
    remove_tree(working_directory);
    free(working_directory);
    return status;
}

static int produce_entry(const struct translation *translation, const char *staging_directory)
{
    int status = run_producer(&translation->request, staging_directory);
    if (status != EXIT_SUCCESS)
        return status;
    if (!seal_cache_entry(staging_directory, translation->request.key))
        fail_cache_write();
    /* Not renamed first, so that a running instance finds the new data files at the same path. */
    remove_tree(translation->entry_directory);
    if (rename(staging_directory, translation->entry_directory) != 0)
        fail_cache_write();
    return EXIT_SUCCESS;
}

static bool is_empty_directory(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        fail_cache_write();
    unsigned count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count <= 2;
}

/* Creates `staging_directory`, empties it and takes an exclusive flock. The tools inherit the lock,
 * so an orphaned one cannot write into the staging directory of a later translation. */
static void lock_staging_directory(const char *staging_directory)
{
    for (;;) {
        int lock = mkdir(staging_directory, S_IRWXU) == 0 || errno == EEXIST
            ? lock_directory(staging_directory, LOCK_EX)
            : -1;
        if (lock < 0 && (errno != ENOENT || access(get_cache_directory(), F_OK) != 0))
            fail_cache_write();
        if (lock < 0)
            continue;
        if (is_empty_directory(staging_directory))
            return;
        if (!remove_tree(staging_directory))
            fail_cache_write();
        close(lock);
    }
}

/* Resets the descriptors, umask and soft limits, which the caller meant for the program. */
static void reset_process_state(void)
{
    int null_device = open("/dev/null", O_RDWR);
    while (null_device >= 0 && null_device <= STDERR_FILENO)
        null_device = dup(null_device);
    if (null_device < 0)
        fail_with_errno("cannot open /dev/null");
    dup2(null_device, STDIN_FILENO);
    dup2(null_device, STDOUT_FILENO);
    signal(SIGCHLD, SIG_DFL);
    umask(S_IRWXG | S_IRWXO);
    static const int resources[] = {RLIMIT_AS,    RLIMIT_CPU,    RLIMIT_DATA,
                                    RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_NPROC};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0)
            setrlimit(resources[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
    }
}

static int supervise_translation(void *context)
{
    const struct translation *translation = context;
    const char *key = translation->request.key;
    terminate_with_parent(translation->caller);
    reset_process_state();
    uintmax_t limit = get_cache_limit();
    char *staging_directory = format_string("%s/.%s", get_cache_directory(), key);
    lock_staging_directory(staging_directory);
    size_t fingerprint = verify_cache_entry(translation->entry_directory, key);
    bool is_needed = !fingerprint || fingerprint == translation->busy_fingerprint;
    int status = is_needed ? produce_entry(translation, staging_directory) : EXIT_SUCCESS;
    if (is_needed && status == EXIT_SUCCESS)
        trim_cache(key, limit);
    else
        remove_tree(staging_directory);
    _exit(status);
}

/* Unlike a child of fork, the supervisor sends no SIGCHLD, which would stay pending for the
 * program. */
static int run_supervisor(struct translation *translation)
{
    constexpr size_t STACK_SIZE = 1 << 18;
    static alignas(max_align_t) char stack[STACK_SIZE];
    pid_t child = clone(supervise_translation, stack + sizeof stack, 0, translation);
    if (child < 0 && errno == EINVAL) /* qemu-user requires SIGCHLD. */
        child = clone(supervise_translation, stack + sizeof stack, SIGCHLD, translation);
    return wait_for_child(child);
}

int exec_from_cache(struct cache_request request)
{
    constexpr int MAX_RETRIES = 5;
    char *directory = format_string("%s/%s", get_cache_directory(), request.key);
    struct translation translation = {
        .request = request, .entry_directory = directory, .caller = getpid()};
    int status =
        verify_cache_entry(directory, request.key) ? EXIT_SUCCESS : run_supervisor(&translation);
    for (int retry_count = 0; status == EXIT_SUCCESS; retry_count++) {
        record_entry_use(directory);
        char *program = get_named_program(directory, request.process_name);
        execv(program, request.arguments);
        /* Another process may have evicted the entry, or have the executable open for writing. */
        if (retry_count < MAX_RETRIES && (errno == ENOENT || errno == ETXTBSY)) {
            translation.busy_fingerprint =
                errno == ETXTBSY ? verify_cache_entry(directory, request.key) : 0;
            status = run_supervisor(&translation);
        } else {
            report_error("cannot run %s: %s", program, strerror(errno));
            status = EXIT_BAD_INPUT;
        }
        free(program);
    }
    free(directory);
    return status;
}

char *describe_machine_and_tools(uint64_t cpu_features, const char *const paths[], size_t count)
{
    char *text = format_string("%jx", (uintmax_t)cpu_features);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0)
            fail_with_errno("cannot find %s", paths[i]);
        /* The status change time, since package managers set the modification time. */
        char *longer = format_string("%s %jx.%jx.%lx", text, (uintmax_t)status.st_size,
                                     (uintmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
        free(text);
        text = longer;
    }
    return text;
}
