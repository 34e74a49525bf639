/* The main stack under a 64-bit kernel, whose own stack is above 4 GiB. It is a MAP_GROWSDOWN
 * mapping, so the kernel applies RLIMIT_STACK to it, and counts only the used part against
 * RLIMIT_AS and RLIMIT_MEMLOCK. */
#include "translate/runtime/memory/address_space.h"
#include "translate/runtime/memory/address_space_64.h"
#include "translate/runtime/memory/page_map.h"
#include "translate/runtime/primitives.h"
#include "translate/runtime/start.h"

/* Unmapped, so that even a large frame faults. */
constexpr size_t STACK_GAP = 1 << 20;
constexpr size_t MIN_STACK_CAPACITY = 64 << 20;
/* Mappings use this range last, so that a program can raise its own limit. */
constexpr size_t RAISED_STACK_CAPACITY = 256 << 20;
constexpr size_t UNLIMITED_STACK_SIZE = 1 << 30, MAX_STACK_SIZE = 2047 << 20;
constexpr size_t RANDOM_RANGE = 64 << 20;

static struct {
    size_t top, capacity, mapped_size;
    bool grows_on_demand; /* False under qemu-user, where the whole stack is mapped in advance. */
} main_stack;

struct address_range get_main_stack_range(void)
{
    return (struct address_range){main_stack.top - main_stack.capacity - STACK_GAP, main_stack.top};
}

static size_t get_stack_size(uint64_t limit)
{
    return round_up(limit == RLIM64_INFINITY ? UNLIMITED_STACK_SIZE : MIN(limit, MAX_STACK_SIZE),
                    page_size);
}

/* A guard page stops the growth if RLIMIT_STACK is larger than `capacity`. */
static bool raise_stack_capacity(size_t capacity)
{
    size_t old_capacity = main_stack.capacity, start = main_stack.top - capacity - STACK_GAP;
    size_t end = old_capacity ? get_main_stack_range().start : main_stack.top;
    if (capacity <= old_capacity || !reserve_if_free(start, end - start))
        return false;
    main_stack.capacity = capacity;
    map_placeholder(main_stack.top - capacity - page_size, page_size);
    if (old_capacity)
        KERNEL(__NR_munmap, main_stack.top - old_capacity - page_size, page_size);
    return true;
}

static bool extend_main_stack(size_t size, word flags)
{
    long result = map_without_replacing(main_stack.top - size, size - main_stack.mapped_size,
                                        PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | flags, -1, 0);
    if (!is_error(result))
        main_stack.mapped_size = size;
    return !is_error(result);
}

void grow_main_stack(uint64_t limit)
{
    size_t size = get_stack_size(limit);
    if (!raise_stack_capacity(size))
        raise_stack_capacity(MIN(size, RAISED_STACK_CAPACITY));
    size = MIN(size, main_stack.capacity);
    /* RLIMIT_AS may not allow the full size. */
    while (!main_stack.grows_on_demand && size > main_stack.mapped_size
           && !extend_main_stack(size, MAP_NORESERVE))
        size = size / 4 & -page_size;
}

/* libc takes its secrets from the same bytes, so an address must not reveal them. */
static uint64_t get_layout_seed(const uint8_t *random_bytes)
{
    constexpr word query = 0xffffffff;
    uint64_t halves[2];
    long persona = KERNEL(__NR_personality, query);
    if (!is_error(persona) && persona & ADDR_NO_RANDOMIZE)
        return 0;
    copy_bytes(halves, random_bytes, sizeof halves);
    return halves[0] ^ halves[1];
}

void *create_main_stack(size_t info_size, const uint8_t *random_bytes)
{
    extern char image_start[] __asm__("__ehdr_start"), image_end[] __asm__("_end");
    size_t image = to_address(image_start) & -page_size;
    reserve_unconditionally(image, round_up(to_address(image_end), page_size) - image);

    struct rlimit64 limit = {.rlim_cur = _STK_LIM};
    KERNEL(__NR_prlimit64, 0, RLIMIT_STACK, 0, &limit);
    uint64_t seed = get_layout_seed(random_bytes);
    size_t stack_shift = seed % RANDOM_RANGE, mapping_shift = (seed >> 32) % RANDOM_RANGE;
    size_t info_offset = (stack_shift % 4096 & -16) + info_size;
    main_stack.top = (1ULL << 32) - GUARD_SIZE - (stack_shift & -page_size);
    if (!raise_stack_capacity(MAX(get_stack_size(limit.rlim_cur), MIN_STACK_CAPACITY))
        || !extend_main_stack(round_up(info_offset, page_size), MAP_GROWSDOWN))
        pexe_trap();

    /* A system call that writes below the mapping either grows it or fails with EFAULT. */
    size_t probe = main_stack.top - main_stack.mapped_size - sizeof limit;
    main_stack.grows_on_demand = KERNEL(__NR_prlimit64, 0, RLIMIT_STACK, 0, probe) == 0;
    /* qemu-user passes an address only as a hint, which the host rejects just below a mapping that
     * grows down. */
    if (!main_stack.grows_on_demand)
        KERNEL(__NR_mmap, main_stack.top - main_stack.mapped_size, main_stack.mapped_size,
               PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_FIXED, -1, 0);
    grow_main_stack(limit.rlim_cur);

    set_search_start(main_stack.top - MAX(main_stack.capacity, RAISED_STACK_CAPACITY) - STACK_GAP
                     - (mapping_shift & -page_size));
    return to_pointer(main_stack.top - info_offset);
}
