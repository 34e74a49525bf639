/* Thread-local storage: one block, which the finalizer lays out, just below struct pthread. */
#include "tls.h"

#include <string.h>

#include "pthread_impl.h"
#include "start.h"

enum { MIN_ALIGNMENT = 16, SMALL_BLOCK_SIZE = 1024 };

volatile int __thread_list_lock;

/* The memory is libc.tls_size bytes of zeros. */
void *__copy_tls(unsigned char *memory)
{
    unsigned char *thread = __builtin_align_up(memory + __pexe_tls.size, libc.tls_align);
    memcpy(thread - __pexe_tls.size, __pexe_tls.image, __pexe_tls.image_size);
    return thread;
}

static unsigned char *allocate_main_thread(size_t size)
{
    static unsigned char static_memory[sizeof(struct pthread) + SMALL_BLOCK_SIZE];
    if (size <= sizeof static_memory)
        return static_memory;
    unsigned long address =
        __syscall(SYS_mmap2, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address > -4096UL)
        a_crash();
    return (unsigned char *)address;
}

void __start_main_thread(void)
{
    size_t alignment = __pexe_tls.alignment > MIN_ALIGNMENT ? __pexe_tls.alignment : MIN_ALIGNMENT;
    libc.tls_align = alignment;
    libc.tls_size =
        __builtin_align_up(__pexe_tls.size + alignment + sizeof(struct pthread), MIN_ALIGNMENT);
    libc.can_do_threads = 1;

    pthread_t thread = __copy_tls(allocate_main_thread(libc.tls_size));
    thread->self = thread->next = thread->prev = thread;
    thread->detach_state = DT_JOINABLE;
    thread->locale = &libc.global_locale;
    thread->robust_list.head = &thread->robust_list.head;
    thread->tid = __syscall(SYS_set_tid_address, &__thread_list_lock);
    if (__pexe_set_thread_pointer(thread) < 0)
        a_crash();
}
