/* The instructions for memory, atomics, calls and control; every primitive; and a data file. */
#define _GNU_SOURCE
#include <alloca.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __pexe__
#include <pexe.h>
#endif

#define APART __attribute__((noinline))

static volatile int zero, one = 1, five = 5;

/* The compilers cannot tell where the result points. */
static void *hidden(const volatile void *address)
{
    __asm__("" : "+r"(address));
    return (void *)address;
}

APART static void add_twice(int *restrict total, const int *restrict step)
{
    *total += *step;
    *total += *step;
}

static int numbers[] = {10, 20, 30, 40, 50, 60, 70, 80};
static _Alignas(4096) char aligned[5000] = {1};
static const struct __attribute__((packed)) {
    char tag;
    int *inside, *past;
    void (*function)(int *, const int *);
} relocated = {'r', &numbers[2], &numbers[8], add_twice};

static void variables(void)
{
    __typeof__(relocated) *table = hidden(&relocated);
    table->function(table->inside, table->past - five);
    char *page = hidden(aligned);
    printf("variables: %c %d %d %d %d\n", table->tag, numbers[2], (int)((uintptr_t)page % 4096),
           page[0], page[4999]);
    printf("addresses: %d %d %d\n", *(int *)((uintptr_t)numbers + 4 * five),
           (int)((uintptr_t)hidden(&numbers[7]) - (uintptr_t)numbers),
           (uintptr_t)table->function == (uintptr_t)add_twice);
}

struct __attribute__((packed)) odd {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    const char *text;
};

static void accesses(void)
{
    struct odd stored, *odd = hidden(&stored);
    *odd = (struct odd){-five,       1000 * five, -70000 * five, (int64_t)five << 40,
                        five / 4.0f, five / 8.0,  "text"};
    __asm__ volatile("" : : : "memory");
    __builtin_prefetch(odd, 0);
    __builtin_prefetch(odd, 1);
    printf("unaligned: %d %d %d %lld %d %d %s\n", odd->i8, odd->i16, odd->i32, (long long)odd->i64,
           (int)(odd->f32 * 100), (int)(odd->f64 * 1000), odd->text);

    char line[40];
    memset(line, '.' * one, 34 + five);
    memcpy(line + 1, hidden("abcdefghijklmnopqrstuvwxyz"), 4 * five);
    memmove(line + five, line, 4 * five);
    memmove(line, line + 2, 2 * five);
    static volatile struct block {
        int words[20];
    } from = {{[19] = 19}}, to;
    to = from;
    int64_t wide = (int64_t)five << 33;
    int narrow = five;
    __asm__("" : "+r"(wide), "+r"(narrow));
    printf("blocks: %.39s %d %d\n", line, to.words[19], (int)(wide >> 32) + narrow);
}

APART static int fill_and_sum(char *bytes, int count)
{
    int sum = 0;
    memset(bytes, one, count);
    for (int i = 0; i < count; i++)
        sum += ((volatile char *)bytes)[i];
    return sum;
}

APART static void *caller(void)
{
    return __builtin_return_address(0);
}

APART static void *caller_elsewhere(void)
{
    return hidden(caller());
}

APART static void stack(void)
{
    int sum = 0;
    {
        char first[100];
        sum += fill_and_sum(first, sizeof first);
    }
    {
        _Alignas(256) char second[200];
        sum += fill_and_sum(second, sizeof second) + (int)((uintptr_t)hidden(second) % 256);
    }
    for (int i = 0; i < 1000; i++) { /* 100 MB, if the stack were not restored. */
        char grown[20000 * five];
        sum += fill_and_sum(grown, 3);
    }
    sum += fill_and_sum(alloca(five), five);
    uintptr_t distance = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)hidden(&sum);
    printf("stack: %d %d %d\n", sum, distance + 65536 < 2 * 65536, caller() != caller_elsewhere());
}

/* clang-format off */
#define UPDATES(T, S) do { \
    static T cell; \
    T expected = 0, wide = (T)((T)one << (8 * sizeof(T) - 2)), sum = 0; \
    __atomic_store_n(&cell, wide + five, __ATOMIC_RELAXED); \
    sum = sum * 3 + __atomic_fetch_add((T *)hidden(&cell), wide, __ATOMIC_RELAXED); \
    sum = sum * 3 + __atomic_fetch_sub(&cell, 9, __ATOMIC_ACQUIRE); \
    sum = sum * 3 + __atomic_fetch_and(&cell, ~12, __ATOMIC_RELEASE); \
    sum = sum * 3 + __atomic_fetch_nand(&cell, wide + 48, __ATOMIC_ACQ_REL); \
    sum = sum * 3 + __atomic_fetch_or(&cell, 17, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + __atomic_fetch_xor((volatile T *)&cell, 6, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + __atomic_fetch_max(&cell, 7, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + __atomic_fetch_max((S *)&cell, 7, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + __atomic_fetch_min((S *)&cell, -3, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + __atomic_fetch_min(&cell, 11, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + __atomic_exchange_n(&cell, wide + 1, __ATOMIC_SEQ_CST); \
    sum = sum * 3 + SWAP(&cell, &expected, 2, __ATOMIC_RELAXED); \
    sum = sum * 3 + SWAP(&cell, &expected, 3, __ATOMIC_ACQUIRE); \
    sum = sum * 3 + __atomic_load_n(&cell, __ATOMIC_RELAXED) + expected; \
    printf(" %llx", (unsigned long long)sum); \
} while (0)
/* clang-format on */
#define SWAP(cell, expected, desired, order)                                                       \
    __atomic_compare_exchange_n(cell, expected, desired, 0, order, __ATOMIC_RELAXED)

static void atomics(void)
{
    printf("updates:");
    UPDATES(uint8_t, int8_t);
    UPDATES(uint16_t, int16_t);
    UPDATES(uint32_t, int32_t);
    UPDATES(uint64_t, int64_t);

    int *place, *volatile *shared = hidden(&place), *expected = numbers;
    __atomic_store_n(shared, numbers + one, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    int failed = SWAP(shared, &expected, numbers + 4, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    int swapped = SWAP(shared, &expected, numbers + 5, __ATOMIC_ACQ_REL);
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    int first = *__atomic_load_n(shared, __ATOMIC_ACQUIRE);
    __atomic_store_n(shared, expected, __ATOMIC_SEQ_CST);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    swapped += SWAP(shared, &expected, numbers + 6, __ATOMIC_SEQ_CST);
    printf("\norders: %d %d %d %d\n", failed, swapped, first,
           *__atomic_load_n(shared, __ATOMIC_SEQ_CST));
}

APART static int interpret(const char *code)
{
    static const void *const labels[] = {&&increase, &&twice, &&stop};
    const void *volatile start = &&twice;
    int value = 1;
    goto *start;
increase:
    value++;
    goto *labels[*code++ - '0'];
twice:
    value *= 2;
    goto *labels[*code++ - '0'];
stop:
    return value;
}

APART __attribute__((cold)) static int seldom(int value)
{
    return value * five;
}

APART __attribute__((minsize)) static int classify(int64_t key)
{
    switch (key) {
    case -5:
        return seldom(one);
    [[clang::likely]] case 5:
        return five + 1;
    case 6: return one + 6;
    case 5LL << 32: return zero + 8;
    default: return 9;
    }
}

static int count_down(int left, int total);

APART __attribute__((aligned(64))) static int add_and_count(int left, int total)
{
    __attribute__((musttail)) return count_down(left - 1, total + 2);
}

static int (*volatile next_step)(int, int) = add_and_count;

APART static int count_down(int left, int total)
{
    if (__builtin_expect(left == 0, 0))
        return total;
    __attribute__((musttail)) return next_step(left, total);
}

/* The phis of this loop read each other. */
APART static int swap_often(int a, int b, int times)
{
    while (times-- > zero) {
        int old = a;
        a = b;
        b = old;
    }
    return 10 * a + b;
}

APART static double weigh(int8_t a, double b, int64_t c, float d, int e, int64_t f, double g,
                          int16_t h, int i, int j, int64_t k, float l)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k
        + 12 * l;
}

static void control(void)
{
    __typeof__(weigh) *weigh_indirectly = hidden(weigh);
    printf("labels: %d\n", interpret(hidden("01012")));
    printf("switch: %d %d %d %d %d\n", classify(-five), classify(five), classify(five + 1),
           classify((int64_t)five << 32), classify(zero));
    printf("tail calls: %d %d\n", count_down(200000 * five, 0), (int)((uintptr_t)next_step % 64));
    printf("phis: %d\n", swap_often(one, 2 * one, five));
    printf("arguments: %d\n", (int)weigh_indirectly(-1, 2, 3, 4, 5, 6, 7, -8, 9, 10, 11, 12));
}

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static sigjmp_buf escape;

static void leave_handler(int number)
{
    siglongjmp(escape, number);
}

static void jumps_and_processes(void)
{
    signal(SIGILL, leave_handler);
    signal(SIGFPE, leave_handler);
    int trapped = sigsetjmp(escape, 1);
    if (!trapped)
        __builtin_trap();
    printf("trap: %d\n", trapped);
    int divided = sigsetjmp(escape, 1);
    if (!divided)
        one = five / zero;
    printf("division by zero: %d\n", divided);

    pid_t child = vfork();
    if (child == 0)
        _exit(five);
    printf("vfork: %d\n", WEXITSTATUS(status_of(child)));
    printf("any call: %d %d\n", syscall(SYS_getpid * one) == getpid(),
           syscall(3999 * one) == -1 && errno == ENOSYS);
}

static _Thread_local int own = 7;
static void *_Atomic stack_page;

static void *change_own(void *unused)
{
    own += five;
    return (void *)(intptr_t)own;
}

static void *wait_for_ever(void *descriptor)
{
    char byte;
    return (void *)read(*(int *)descriptor, &byte, 1);
}

static void *tell_of_stack(void *unused)
{
    stack_page = (void *)((uintptr_t)&unused & -getpagesize());
    return NULL;
}

static void threads(void)
{
    pthread_t thread;
    void *result;
    own = 100;
    pthread_create(&thread, NULL, change_own, NULL);
    pthread_join(thread, &result);
    printf("thread-local: %d %d\n", (int)(intptr_t)result, own);

    int ends[2];
    pipe(ends);
    pthread_create(&thread, NULL, wait_for_ever, ends);
    usleep(20000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("cancelled: %d\n", result == PTHREAD_CANCELED);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 16 << 20); /* More than libc keeps for reuse. */
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_create(&thread, &attributes, tell_of_stack, NULL);
    while (!stack_page || access(stack_page, F_OK) == 0 || errno != EFAULT)
        usleep(1000);
    puts("a detached thread unmapped its stack");

    /* Locking this registers the list of robust mutexes, which a kernel may lack. */
    pthread_mutexattr_t kind;
    pthread_mutex_t mutex;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&mutex, &kind);
    int locked = pthread_mutex_lock(&mutex), again = pthread_mutex_lock(&mutex);
    printf("shared mutex: %d %d %d\n", locked, again == EDEADLK, pthread_mutex_unlock(&mutex));
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static void strings(void)
{
    const char *text = hidden("a text that is longer than the vectors of most CPUs\xe9");
    const char *other = hidden("a text that is longer than the vectors of most CPUs!");
    size_t length = strlen(text);
    printf("strings: %d %d %d %d %d %d %d %d\n", (int)length, sign(strcmp(text, other)),
           sign(memcmp(other, text, length)), memcmp(other, text, length - 1),
           (int)((char *)memchr(text, 'C', length) - text), !memchr(text, 'C', 8 * five),
           (int)(strchrnul(text, 'v') - text), (int)(strchrnul(text, 'z') - text));
}

#define TEN(EACH, n)                                                                               \
    EACH(n##0)                                                                                     \
    EACH(n##1)                                                                                     \
    EACH(n##2) EACH(n##3) EACH(n##4) EACH(n##5) EACH(n##6) EACH(n##7) EACH(n##8) EACH(n##9)
#define MANY(EACH)                                                                                 \
    TEN(EACH, 10)                                                                                  \
    TEN(EACH, 11)                                                                                  \
    TEN(EACH, 12)                                                                                  \
    TEN(EACH, 13)                                                                                  \
    TEN(EACH, 14)                                                                                  \
    TEN(EACH, 15) TEN(EACH, 16) TEN(EACH, 17) TEN(EACH, 18) TEN(EACH, 19) TEN(EACH, 20)
#define LOAD(n) unsigned value##n = five + n * one;
#define CASE(n)                                                                                    \
    case n: total = total * value##n + five;

/* More values and more targets wait here than a recency list holds. */
APART static unsigned crowded(int start)
{
    unsigned total = 1;
    MANY(LOAD)
    switch (start) {
        MANY(CASE)
    }
    return total;
}

static void data_file(void)
{
#ifdef __pexe__
    const char *path = pexe_data_path("folder/greeting.txt");
#else
    const char *path = "data/folder/greeting.txt";
#endif
    char line[40] = "";
    FILE *file = fopen(path, "r");
    fputs(file && fgets(line, sizeof line, file) ? line : "no data file\n", stdout);
}

/* Never run. It makes the file name each call, with its number and its count of words. */
APART static void name_every_system_call(void)
{
#define SYSCALL(number, ...) syscall(number, 0, 0, 0, 0, 0, 0);
#include "../../abi/syscalls.def"
}

int main(int argc, char **argv)
{
    if (zero)
        name_every_system_call();
    variables();
    accesses();
    stack();
    atomics();
    control();
    jumps_and_processes();
    threads();
    strings();
    printf("crowded: %u %u %u\n", crowded(100 * one), crowded(41 * five), crowded(zero));
    data_file();
    printf("start: %d %d\n", argc, argv[1] == NULL);
}
