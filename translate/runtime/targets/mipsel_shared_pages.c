/* Which pages belong to a shared mapping: one bit for each 4 KiB. Every new mapping sets or clears
 * its bits before the program has its address, so munmap need not. */
#include <stdatomic.h>

#include "translate/runtime/start.h"

constexpr word TRACKED_PAGE_SIZE = 4096, PAGES_PER_CELL = 32;

static _Atomic word shared_pages[(1ULL << 32) / TRACKED_PAGE_SIZE / PAGES_PER_CELL];
static atomic_bool has_shared_pages;

bool is_shared_address(word address)
{
    word page = address / TRACKED_PAGE_SIZE;
    return atomic_load_explicit(&has_shared_pages, memory_order_relaxed)
        && atomic_load_explicit(&shared_pages[page / PAGES_PER_CELL], memory_order_relaxed)
            >> page % PAGES_PER_CELL
        & 1;
}

void set_pages_shared(word address, word size, bool is_shared)
{
    if (is_shared)
        has_shared_pages = true;
    if (!has_shared_pages)
        return;
    word end = (address + round_up(size, page_size)) / TRACKED_PAGE_SIZE;
    for (word page = address / TRACKED_PAGE_SIZE, count; page < end; page += count) {
        _Atomic word *cell = &shared_pages[page / PAGES_PER_CELL];
        count = MIN(end - page, PAGES_PER_CELL - page % PAGES_PER_CELL);
        word mask = UINT32_MAX >> (PAGES_PER_CELL - count) << page % PAGES_PER_CELL;
        if (is_shared)
            atomic_fetch_or(cell, mask);
        else if (atomic_load_explicit(cell, memory_order_relaxed) & mask)
            atomic_fetch_and(cell, ~mask);
    }
}
