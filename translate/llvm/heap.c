#include "translate/llvm/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* glibc asks for large pages only if the environment tells it to. So this grows the heap by one
 * block, which malloc must neither map separately nor release, and asks for them there. Each step
 * is only a hint, and may fail. */
void prefer_large_pages(void)
{
    enum { SIZE = 16 << 20 };
    mallopt(M_MMAP_THRESHOLD, 2 * SIZE);
    mallopt(M_TRIM_THRESHOLD, 2 * SIZE);
    void *block = memalign((size_t)getpagesize(), SIZE);
    if (block)
        madvise(block, SIZE, MADV_HUGEPAGE);
    free(block);
}
