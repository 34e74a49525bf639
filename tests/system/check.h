/* The files here make one program of many checks. It runs the check that its argument names, and
 * prints "ok" or the first expectation that failed. With no argument it lists them. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct check {
    const char *name;
    void (*run)(void);
    struct check *next;
};

void add_check(struct check *check);

#define CHECK(name)                                                                                \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void)                                      \
    {                                                                                              \
        static struct check check = {#name, name, NULL};                                           \
        add_check(&check);                                                                         \
    }                                                                                              \
    static void name(void)

void expect_equal(const char *file, int line, long long actual, long long expected);
/* Returns the result, which must not be negative. */
long expect_success(const char *file, int line, long result);

#define EQUAL(actual, expected) expect_equal(__FILE_NAME__, __LINE__, actual, expected)
#define TRUE(condition) EQUAL(!!(condition), true)
#define EQUAL_STRINGS(actual, expected) EQUAL(strcmp(actual, expected), 0)
#define OK(call) expect_success(__FILE_NAME__, __LINE__, call)
#define FAILS(call, error) EQUAL((long)(call) == -1 ? errno : 0, error)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Runs the function in a child process that dumps no core, and returns its wait status. */
int run_in_child(void (*function)(void));
int wait_for_child(pid_t child);
/* Returns `size`, or less on a machine whose kernel would not commit that much memory. */
size_t limit_to_memory(size_t size);
char *map_private(size_t size);
/* An empty file that has no name. */
int create_temporary_file(void);
long long get_milliseconds(void);
/* The same sequence on every run. */
uint32_t next_random(uint64_t *state);
