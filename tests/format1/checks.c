/* Linked with the checks in tests/system, whose main is renamed. It runs those that its arguments
 * name, each in a process and a folder of its own. */
#include <sys/stat.h>

#include "../system/check.h"

#undef main
int run_named_check(int argc, char **argv);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        dprintf(STDOUT_FILENO, "%s ", argv[i]);
        pid_t child = OK(fork());
        if (child == 0) {
            OK(mkdir(argv[i], 0700));
            OK(chdir(argv[i]));
            exit(run_named_check(2, argv + i - 1));
        }
        EQUAL(wait_for_child(child), 0);
    }
    return 0;
}
