#define _GNU_SOURCE
#include "stack_cache.h"

#include <string.h>

#include "reclaim.h"

constexpr unsigned SLOT_COUNT = 8;
constexpr size_t MAX_CACHED_SIZE = 9 << 20;
/* How much of the top of a cached stack stays in memory. */
constexpr size_t RESIDENT_SIZE = 32 << 10;

/* A thread's descriptor is on its stack, and says how that is mapped. */
static _Atomic pthread_t exited_threads[SLOT_COUNT];

/* Returns a thread that no longer uses its stack, or null. */
static pthread_t remove_exited_thread(void)
{
    for (unsigned index = 0; index < SLOT_COUNT; index++) {
        pthread_t thread = exited_threads[index];
        if (thread
            && (thread =
                    __c11_atomic_exchange(&exited_threads[index], nullptr, __ATOMIC_SEQ_CST))) {
            __tl_sync(thread);
            return thread;
        }
    }
    return nullptr;
}

int __reclaim_stacks(void)
{
    int stack_count = 0;
    for (pthread_t thread; (thread = remove_exited_thread()); stack_count++)
        __munmap(thread->map_base, thread->map_size);
    return stack_count;
}

void *__allocate_stack(size_t size, size_t guard_size, size_t data_size)
{
    for (pthread_t thread; (thread = remove_exited_thread());) {
        unsigned char *stack = thread->map_base;
        if (thread->map_size == size && thread->guard_size == guard_size) {
            memset(stack + size - data_size, 0, data_size);
            return stack;
        }
        __munmap(stack, thread->map_size);
    }
    char *stack = __mmap(0, size, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED
        || __mprotect(stack + guard_size, size - guard_size, PROT_READ | PROT_WRITE) == 0)
        return stack;
    __munmap(stack, size);
    return MAP_FAILED;
}

/* Returns false if the pages are locked, or if the caller is running on them. */
static bool discard_deep_pages(pthread_t thread)
{
    uintptr_t start = (uintptr_t)thread->map_base + thread->guard_size;
    uintptr_t top = (uintptr_t)thread->stack;
    /* The program supplied the stack, and the mapping contains only TLS. */
    if (top - start > thread->map_size)
        return false;
    if (thread == __pthread_self()
        && top - (uintptr_t)__builtin_frame_address(0) > RESIDENT_SIZE / 2)
        return false;
    uintptr_t end = __builtin_align_down(top - RESIDENT_SIZE, PAGE_SIZE);
    return end <= start || __syscall(SYS_madvise, start, end - start, MADV_DONTNEED) == 0;
}

bool __cache_stack(pthread_t thread)
{
    if (thread->map_size > MAX_CACHED_SIZE || !discard_deep_pages(thread))
        return false;
    for (unsigned index = 0; index < SLOT_COUNT; index++) {
        if (__c11_atomic_compare_exchange_strong(&exited_threads[index], &(pthread_t){}, thread,
                                                 __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return true;
    }
    return false;
}
