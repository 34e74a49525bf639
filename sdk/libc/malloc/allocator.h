/* What the allocator defines besides __libc_malloc and the like, which musl declares. */
#pragma once

#include <stdlib.h>

constexpr size_t BLOCK_ALIGNMENT = 16;

hidden void *__libc_aligned_alloc(size_t alignment, size_t size);
hidden size_t __libc_usable_size(void *block);
/* Frees the calling thread's cached blocks. Call it before the thread's TLS is discarded. */
hidden void __flush_thread_cache(void);
