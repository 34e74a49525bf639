/* Process 1 of a guest: prepares the system, runs the jobs in /jobs in order, and powers off.
 *
 * /jobs is a sequence of null-terminated strings. A job is its timeout in seconds, its uid, its
 * argument count and its arguments; a timeout of 0 ends the list. For each job, the console gets a
 * line "result STATUS HEX-OUTPUT." */
#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

struct job {
    unsigned timeout_seconds;
    uid_t uid;
    char **arguments;
};

static const char setup_script[] =
    "set -e; /bin/busybox --install -s /bin;"
    "mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs devtmpfs /dev;"
    "mkdir /dev/pts /dev/shm; mount -t devpts devpts /dev/pts; mount -t tmpfs tmpfs /dev/shm;"
    "ln -s /proc/self/fd /dev/fd; ip link set lo up";

static volatile sig_atomic_t has_timed_out;

static void handle_timeout(int)
{
    has_timed_out = true;
    kill(-1, SIGKILL);
}

static char *read_string(FILE *stream)
{
    char *string = nullptr;
    size_t capacity = 0;
    if (getdelim(&string, &capacity, '\0', stream) < 0)
        errx(1, "/jobs is truncated");
    return string;
}

static unsigned read_number(FILE *stream)
{
    char *string = read_string(stream);
    unsigned number = strtoul(string, nullptr, 10);
    free(string);
    return number;
}

[[noreturn]] static void exec_job(const struct job *job, int output)
{
    char directory[] = "/tmp/job-XXXXXX";
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input < 0 || dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0
        || dup2(output, STDERR_FILENO) < 0 || setsid() < 0 || setgroups(0, nullptr) != 0
        || setgid(job->uid) != 0 || setuid(job->uid) != 0 || !mkdtemp(directory)
        || chdir(directory) != 0 || setenv("HOME", directory, true) != 0)
        err(126, "cannot prepare the process of %s", job->arguments[0]);
    execvp(job->arguments[0], job->arguments);
    err(127, "cannot execute %s", job->arguments[0]);
}

/* Prints the status as `run` in tests/common.tcl returns it. */
static void run_job(const struct job *job)
{
    int output = open("/tmp", O_TMPFILE | O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    pid_t child = fork();
    if (output < 0 || child < 0)
        err(1, "cannot start %s", job->arguments[0]);
    if (child == 0)
        exec_job(job, output);

    int status = 0;
    has_timed_out = false;
    alarm(job->timeout_seconds);
    while (wait(&status) != child) {
    }
    alarm(0);
    kill(-1, SIGKILL);
    while (wait(nullptr) > 0) {
    }

    if (has_timed_out)
        printf("\nresult 124 ");
    else if (WIFSIGNALED(status))
        printf("\nresult SIG%s ", sigabbrev_np(WTERMSIG(status)));
    else
        printf("\nresult %d ", WEXITSTATUS(status));
    FILE *stream = fdopen(output, "r");
    if (!stream || fseek(stream, 0, SEEK_SET) != 0)
        err(1, "cannot read the output of %s", job->arguments[0]);
    for (int byte; (byte = getc(stream)) != EOF;)
        printf("%02x", (unsigned)byte);
    puts(".");
    fclose(stream);
}

int main(void)
{
    if (getpid() != 1)
        errx(1, "this program must be process 1 of a guest");
    setenv("PATH", "/bin", true);
    /* The default is proportional to the memory size. */
    setrlimit(RLIMIT_NPROC, &(struct rlimit){4096, 4096});
    signal(SIGALRM, handle_timeout);
    FILE *jobs = fopen("/jobs", "re");
    if (!jobs || system(setup_script) != 0) // NOLINT(cert-env33-c,bugprone-command-processor)
        errx(1, "cannot set up the guest");

    for (struct job job; (job.timeout_seconds = read_number(jobs)) != 0;) {
        job.uid = read_number(jobs);
        unsigned argument_count = read_number(jobs);
        job.arguments = calloc(argument_count + 1, sizeof *job.arguments);
        for (unsigned index = 0; index < argument_count; index++)
            job.arguments[index] = read_string(jobs);
        run_job(&job);
        for (unsigned index = 0; index < argument_count; index++)
            free(job.arguments[index]);
        free(job.arguments);
    }
    fclose(jobs);
    tcdrain(STDOUT_FILENO);
    return reboot(RB_AUTOBOOT);
}
