/* A named section must be an array between __start_ and __stop_, start-up and exit lists must run
 * in the order that a linker gives them, and thread-local variables must start afresh. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

struct entry {
    const char *name;
    int value;
};

#define IN(name) __attribute__((used, section(name)))
IN("entries") static const struct entry first = {"first", 1};
IN("entries") static const struct entry second = {"second", 2};
IN("entries") const struct entry third = {"third", 4};
extern const struct entry __start_entries[], __stop_entries[];
extern const char __start_nothing[] __attribute__((weak));

static char order[16];
static void note(char step)
{
    order[strlen(order)] = step;
}

static void earliest(void)
{
    note('a');
}
static void by_priority(void)
{
    note('c');
}
static void with_arguments(int argc, char **argv)
{
    note(argv[argc] ? '?' : 'e');
}
IN(".init_array") static void (*late_entry)(int, char **) = with_arguments;
IN(".init_array.200") static void (*middle_entry)(void) = by_priority;
IN(".preinit_array") static void (*early_entry)(void) = earliest;
__attribute__((constructor(300))) static void at_300(void)
{
    note('d');
}
__attribute__((constructor(150))) static void at_150(void)
{
    note('b');
}

__attribute__((destructor(101))) static void last(void)
{
    puts(strcmp(order, "abcdefghi") ? order : "ok");
}
__attribute__((destructor)) static void defined_first(void)
{
    note('i');
}
__attribute__((destructor)) static void defined_second(void)
{
    note('h');
}
static void registered(void)
{
    note('g');
}
static void leave(char *step)
{
    note(*step);
}

static _Thread_local const struct entry *current = &third;
static _Thread_local _Alignas(128) char zeroed[3];
static _Thread_local long long counter = 1LL << 40;

static void *check_fresh(void *main_counter)
{
    volatile uintptr_t address = (uintptr_t)zeroed;
    EXPECT(current == &third && counter++ == 1LL << 40 && zeroed[2]++ == 0 && address % 128 == 0);
    EXPECT(main_counter != &counter);
    current = NULL;
    return NULL;
}

int main(void)
{
    char step __attribute__((cleanup(leave))) = 'f';
    int sum = 0, has_third = 0;
    for (const struct entry *volatile each = __start_entries; each < __stop_entries; each++) {
        sum += each->value;
        has_third |= each == &third;
    }
    EXPECT(sum == 7 && has_third && __start_nothing == NULL);

    pthread_t thread;
    check_fresh(NULL);
    EXPECT(pthread_create(&thread, NULL, check_fresh, &counter) == 0
           && pthread_join(thread, NULL) == 0);
    return atexit(registered);
}
