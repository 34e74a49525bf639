/* One bit for each 4 KiB, changed only by atomic operations. With no lock, threads map at the same
 * time, a signal handler may map, and fork may come at any moment. */
#include "translate/runtime/memory/page_map.h"

#include <stdatomic.h>

#include "translate/runtime/memory/address_space.h"

enum {
    UNIT = 4096,
    CELL_BITS = 64,
    FIRST_UNIT = GUARD_SIZE / UNIT,
    END_UNIT = (1 << 20) - FIRST_UNIT,
};

static _Atomic uint64_t cells[(1 << 20) / CELL_BITS];
static size_t search_start;

/* Only hints, which spare most searches the full part of the map: between the cursor and the start
 * there is thought to be no hole longer than this. */
static _Atomic size_t cursor, longest_hole;

#define LOAD_RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE_RELAXED(variable, value)                                                             \
    atomic_store_explicit(&(variable), value, memory_order_relaxed)

static size_t get_next_cell_start(size_t unit)
{
    return (unit | (CELL_BITS - 1)) + 1;
}

/* The bits from unit up to end that lie in unit's cell. */
static uint64_t get_cell_mask(size_t unit, size_t end)
{
    size_t count = MIN(end, get_next_cell_start(unit)) - unit;
    return UINT64_MAX >> (CELL_BITS - count) << unit % CELL_BITS;
}

static void clear_units(size_t first, size_t end)
{
    for (size_t unit = first; unit < end; unit = get_next_cell_start(unit)) {
        uint64_t mask = get_cell_mask(unit, end);
        if (mask == UINT64_MAX)
            atomic_store_explicit(&cells[unit / CELL_BITS], 0, memory_order_release);
        else
            atomic_fetch_and(&cells[unit / CELL_BITS], ~mask);
    }
}

static bool reserve_units(size_t first, size_t end)
{
    for (size_t unit = first; unit < end; unit = get_next_cell_start(unit)) {
        _Atomic uint64_t *cell = &cells[unit / CELL_BITS];
        uint64_t mask = get_cell_mask(unit, end), old = LOAD_RELAXED(*cell);
        do {
            if (old & mask) {
                clear_units(first, unit);
                return false;
            }
        } while (!atomic_compare_exchange_weak(cell, &old, old | mask));
    }
    return true;
}

/* Walks down from end over units that are all used or all free, and returns the lowest of them.
 * It goes no lower than floor. */
static size_t skip_down(size_t end, size_t floor, bool used)
{
    while (end > floor) {
        size_t index = (end - 1) / CELL_BITS;
        uint64_t others = (used ? ~LOAD_RELAXED(cells[index]) : LOAD_RELAXED(cells[index]))
            << (-end % CELL_BITS);
        if (others)
            return MAX(end - __builtin_clzll(others), floor);
        end = index * CELL_BITS;
    }
    return floor;
}

static size_t reserve_below(size_t end, size_t count, size_t alignment, size_t hole)
{
    for (;;) {
        end = skip_down(end, FIRST_UNIT, true);
        size_t first = (end - count) & -alignment;
        if (end < count || first < FIRST_UNIT)
            return 0;
        size_t free_from = skip_down(end, first, false);
        if (free_from == first && reserve_units(first, first + count)) {
            STORE_RELAXED(cursor, MIN(first, search_start));
            STORE_RELAXED(longest_hole, MAX(hole, end - first - count));
            return first;
        }
        if (free_from != first) {
            hole = MAX(hole, end - free_from);
            end = free_from;
        }
    }
}

void set_search_start(size_t address)
{
    search_start = address / UNIT;
    STORE_RELAXED(cursor, search_start);
}

size_t reserve_anywhere(size_t size, size_t alignment)
{
    size_t count = size / UNIT, hole = LOAD_RELAXED(longest_hole), first = 0;
    alignment /= UNIT;
    if (count > hole)
        first = reserve_below(LOAD_RELAXED(cursor), count, alignment, hole);
    if (!first)
        first = reserve_below(search_start, count, alignment, 0);
    if (!first)
        first = reserve_below(END_UNIT, count, alignment, END_UNIT);
    return first * UNIT;
}

size_t find_next_page(size_t address, size_t limit, bool is_reserved)
{
    size_t end = limit / UNIT;
    for (size_t unit = address / UNIT; unit < end; unit = get_next_cell_start(unit)) {
        uint64_t cell = LOAD_RELAXED(cells[unit / CELL_BITS]);
        uint64_t matches = (is_reserved ? cell : ~cell) & get_cell_mask(unit, end);
        if (matches)
            return (unit - unit % CELL_BITS + __builtin_ctzll(matches)) * UNIT;
    }
    return limit;
}

bool reserve_if_free(size_t address, size_t size)
{
    return is_mappable(address, size) && address >> 32 == 0
        && reserve_units(address / UNIT, (address + size) / UNIT);
}

void reserve_unconditionally(size_t address, size_t size)
{
    size_t end = (address + size) / UNIT;
    for (size_t unit = address / UNIT; unit < end; unit = get_next_cell_start(unit))
        atomic_fetch_or(&cells[unit / CELL_BITS], get_cell_mask(unit, end));
}

void release_range(size_t address, size_t size)
{
    size_t end = MIN((address + size) / UNIT, END_UNIT);
    clear_units(address / UNIT, end);
    /* The hole may join one above it, which a search from a little higher will see. */
    end = MIN(end + LOAD_RELAXED(longest_hole), search_start);
    if (end > LOAD_RELAXED(cursor))
        STORE_RELAXED(cursor, end);
}
