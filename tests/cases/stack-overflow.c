/* A frame, alloca or variable-length array that does not fit faults in the guard page, and writes
 * nothing below it, in the main thread, in another thread and on a signal stack. */
#define _GNU_SOURCE
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

enum { NEIGHBOR_SIZE = 1 << 20, STACK_SIZE = 512 << 10, SIGNAL_STACK_SIZE = 64 << 10 };

static char *neighbor, *guard, *stack; /* Consecutive parts of one mapping. */
static sigjmp_buf recovery;
static char *volatile fault_address;
static volatile uint32_t dynamic_size;
static int failure_count;

static void check_alignment(volatile char *volatile address, uintptr_t alignment)
{
    failure_count += (uintptr_t)address % alignment != 0;
}

#define DEFINE_FRAME(name, size, alignment)                                                        \
    static NOINLINE void name(void)                                                                \
    {                                                                                              \
        _Alignas(alignment) volatile char buffer[size];                                            \
        buffer[0] = 1;                                                                             \
        ESCAPE(buffer);                                                                            \
        check_alignment(buffer, alignment);                                                        \
    }
DEFINE_FRAME(use_small_frame, 1400, 8)
DEFINE_FRAME(use_page_frame, 4200, 8)
DEFINE_FRAME(use_medium_frame, 70000, 8)
DEFINE_FRAME(use_large_frame, 400000, 8)
DEFINE_FRAME(use_huge_frame, 1700 << 20, 8)
DEFINE_FRAME(use_realigned_frame, 16, 16384)
DEFINE_FRAME(use_aligned_frame, 64, 65536)

static NOINLINE void use_nested_frames(void)
{
    char buffer[3500];
    ESCAPE(buffer);
    use_small_frame();
    ESCAPE(buffer);
}

static NOINLINE void use_alloca(void)
{
    volatile char *buffer = alloca(dynamic_size);
    buffer[0] = 1;
    ESCAPE(buffer);
}

static NOINLINE void use_aligned_alloca(void)
{
    volatile char *buffer = __builtin_alloca_with_align(dynamic_size, 65536 * 8);
    buffer[0] = 1;
    check_alignment(buffer, 65536);
}

static NOINLINE void use_variable_array(void)
{
    volatile int array[dynamic_size];
    array[0] = 1;
    ESCAPE(array);
}

#define REPEAT_8(X, p) X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7)
#define REPEAT_32(X, p) REPEAT_8(X, p##0) REPEAT_8(X, p##1) REPEAT_8(X, p##2) REPEAT_8(X, p##3)
#define REPEAT_128(X, p) REPEAT_32(X, p##0) REPEAT_32(X, p##1) REPEAT_32(X, p##2) REPEAT_32(X, p##3)
#define REPEAT_640(X)                                                                              \
    REPEAT_128(X, v0) REPEAT_128(X, v1) REPEAT_128(X, v2) REPEAT_128(X, v3) REPEAT_128(X, v4)

static volatile double cell = 1;

/* The frame has no slot, only spills. */
// NOLINTNEXTLINE(readability-function-size): its many live values are the subject.
static NOINLINE void use_spills(void)
{
#define LOAD(name) double name = cell;
#define STORE(name) cell = name;
    REPEAT_640(LOAD)
    REPEAT_640(STORE)
}

#define PARAMETER(name) double,
#define ARGUMENT(name) 1.5,
static void ignore_arguments(void)
{
}

/* With an alloca, the frame does not include the outgoing arguments. */
static NOINLINE void use_arguments(void)
{
    static void (*volatile callee)(void) = ignore_arguments;
    char *buffer = alloca(dynamic_size);
    ESCAPE(buffer);
    ((void (*)(REPEAT_640(PARAMETER) int))callee)(REPEAT_640(ARGUMENT) 0);
    ESCAPE(buffer);
}

static const struct scenario {
    const char *name;
    void (*function)(void);
    uint32_t dynamic_size;
    uint32_t min_size, max_size; /* Of the stack that it needs. A max_size of 0 never fits. */
} scenarios[] = {
    {"page frame", use_page_frame, 0, 4200, 4200},
    {"medium frame", use_medium_frame, 0, 70000, 70000},
    {"large frame", use_large_frame, 0, 400000, 400000},
    {"huge frame", use_huge_frame, 0, UINT32_MAX},
    {"realigned frame", use_realigned_frame, 0, 16, 3 * 16384},
    {"aligned frame", use_aligned_frame, 0, 16, 65536 + 16},
    {"nested frames", use_nested_frames, 0, 4900, 4900},
    {"alloca", use_alloca, 300000, 300000, 300000},
    {"alloca of 2^31", use_alloca, 1U << 31, UINT32_MAX},
    {"alloca of 2^32 - 1", use_alloca, UINT32_MAX, UINT32_MAX},
    {"alloca of 2^32 - 4096", use_alloca, -4096U, UINT32_MAX},
    {"aligned alloca", use_aligned_alloca, 16, 16, 65536 + 16},
    {"aligned alloca of 2^32 - 16", use_aligned_alloca, -16U, UINT32_MAX},
    {"array", use_variable_array, 50000, 200000, 200000},
    {"array of 2^32 + 4 bytes", use_variable_array, 0x40000001, UINT32_MAX},
    {"spills", use_spills, 0, 4600, 12000},
    {"arguments", use_arguments, 16, 4900, 12000},
};

static void handle_fault(int signal_number, siginfo_t *info, void *context)
{
    fault_address = info->si_addr;
    siglongjmp(recovery, 1);
}

static NOINLINE void call_with_free_space(void (*function)(void), uint32_t free_space)
{
    char *padding = alloca((uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack - free_space);
    ESCAPE(padding);
    function();
    ESCAPE(padding);
}

/* A `free_space` of 0 means all of the current stack. */
static NOINLINE int run_scenario(const struct scenario *scenario, uint32_t free_space)
{
    dynamic_size = scenario->dynamic_size;
    if (sigsetjmp(recovery, 1))
        return SIGSEGV;
    if (free_space)
        call_with_free_space(scenario->function, free_space);
    else
        scenario->function();
    return 0;
}

static void report(const struct scenario *scenario, uint32_t free_space, const char *problem)
{
    printf("%s with %u bytes free: %s\n", scenario->name, (unsigned)free_space, problem);
    failure_count++;
}

static void check_overflow(const struct scenario *scenario, uint32_t free_space)
{
    if (run_scenario(scenario, free_space)) {
        if (fault_address < guard || fault_address >= stack)
            report(scenario, free_space, "the fault is outside the guard page");
    } else if (free_space < scenario->min_size) {
        report(scenario, free_space, "no fault");
    }
}

static void check_neighbor(const struct scenario *scenario)
{
    int is_written = 0;
    for (uint64_t *word = (uint64_t *)neighbor; word < (uint64_t *)guard; word++)
        if (*word)
            is_written = 1, *word = 0;
    if (is_written)
        report(scenario, 0, "wrote below the guard page");
}

#define FOR_EACH_SCENARIO(scenario)                                                                \
    for (const struct scenario *scenario = scenarios;                                              \
         scenario < scenarios + sizeof scenarios / sizeof *scenarios; scenario++)

static void set_signal_stack(void *base, size_t size)
{
    sigaltstack(&(stack_t){.ss_sp = base, .ss_size = size}, NULL);
}

static char handler_stack[SIGNAL_STACK_SIZE];

static void *run_thread(void *unused)
{
    set_signal_stack(handler_stack, sizeof handler_stack);
    FOR_EACH_SCENARIO(scenario)
    {
        for (uint32_t free_space = 128; free_space < 9000; free_space += 304)
            check_overflow(scenario, free_space);
        check_neighbor(scenario);
        if (scenario->max_size && run_scenario(scenario, scenario->max_size + 2048))
            report(scenario, scenario->max_size + 2048, "a fault although it fits");
    }
    return NULL;
}

static void (*signal_function)(void);

static void call_signal_function(int signal_number)
{
    signal_function();
}

static void raise_signal(void)
{
    raise(SIGUSR1);
}

static void check_signal_stack(void)
{
    set_signal_stack(stack, SIGNAL_STACK_SIZE);
    struct sigaction action = {.sa_handler = call_signal_function, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    FOR_EACH_SCENARIO(scenario)
    if (scenario->min_size > SIGNAL_STACK_SIZE) {
        struct scenario in_handler = *scenario;
        in_handler.function = raise_signal;
        signal_function = scenario->function;
        check_overflow(&in_handler, 0);
        check_neighbor(scenario);
    }
}

int main(void)
{
    size_t page_size = (size_t)getpagesize();
    neighbor = mmap(NULL, NEIGHBOR_SIZE + page_size + STACK_SIZE, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guard = neighbor + NEIGHBOR_SIZE;
    stack = guard + page_size;
    mprotect(guard, page_size, PROT_NONE);
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK_SIZE);
    if (pthread_create(&thread, &attributes, run_thread, NULL) || pthread_join(thread, NULL))
        return 1;

    set_signal_stack(handler_stack, sizeof handler_stack);
    FOR_EACH_SCENARIO(scenario)
    if (!scenario->max_size && !run_scenario(scenario, 0))
        report(scenario, 0, "no fault in the main thread");

    check_signal_stack();
    if (!failure_count)
        puts("ok");
    return failure_count != 0;
}
