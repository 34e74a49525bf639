/* 64-bit atomic operations, which MIPS32 does not have. Each is a compare-and-swap under a lock
 * that the object's address selects.
 *
 * Threads    A lock is a priority-inheriting futex, so a real-time thread cannot starve its owner.
 * Signals    A handler never runs while its thread holds a lock: the operation has been finished or
 *            canceled (the fast path, in mipsel.S), or signals are blocked (the slow path).
 * Processes  An object in a shared mapping also takes a System V semaphore, which the kernel
 *            releases if its owner is killed. */
#include "translate/runtime/targets/mipsel_atomics.h"

#include <stdatomic.h>

#include "translate/runtime/primitives.h"
#include "translate/runtime/syscalls/signal_handlers.h"
#include "translate/runtime/syscalls/timed_call.h"

/* Every translator release must use this key, count and index, or programs that share memory would
 * take different semaphores. The index depends only on the offset in the page. */
constexpr word SEMAPHORE_KEY = 0x70657865; /* "pexe" */
constexpr word LOCK_COUNT = 16;
constexpr word CACHE_LINE_SIZE = 32;
/* A lock that the kernel hands to a sleeping waiter costs a context switch for each operation, so
 * a thread first lets the owner run. */
constexpr int YIELD_COUNT = 4;

enum mips_register : word { A0 = 4, A2 = 6, T1 = 9, S0 = 16, T9 = 25 };

struct swap_request {
    uint64_t expected, desired, old;
    volatile uint64_t *object;
};
static_assert(offsetof(struct swap_request, expected) == SWAP_EXPECTED
              && offsetof(struct swap_request, desired) == SWAP_DESIRED
              && offsetof(struct swap_request, old) == SWAP_OLD
              && offsetof(struct swap_request, object) == SWAP_OBJECT
              && offsetof(struct ucontext, uc_mcontext.sc_pc) == UCONTEXT_PC
              && SWAP_UNLOCK_OPERATION == FUTEX_UNLOCK_PI_PRIVATE && BLOCK_OPERATION == SIG_BLOCK);

static struct {
    alignas(CACHE_LINE_SIZE) _Atomic word owner;
} locks[LOCK_COUNT];
static atomic_bool has_threads;

bool pexe_try_swap(_Atomic word *lock, struct swap_request *request, word owner);
void pexe_recover_swap(struct ucontext *context, const struct signal_set *mask);
extern const char pexe_swap_half_stored[], pexe_swap_succeeded[], pexe_swap_failed[],
    pexe_handler_entries[], pexe_handler_context_saved[], pexe_handler_signals_blocked[];

void *get_handler_entry(word slot)
{
    constexpr word entry_size = 2 * sizeof(word);
    return to_pointer(to_address(pexe_handler_entries) + slot * entry_size);
}

void prepare_for_thread(void)
{
    has_threads = true;
}

/* Only a waiting thread needs the true ID. */
static word get_lock_owner_id(void)
{
    return atomic_load_explicit(&has_threads, memory_order_relaxed) ? KERNEL(__NR_gettid) : 1;
}

static struct signal_set block_signals(void)
{
    static const struct signal_set all = {{-1u, -1u, -1u, -1u}};
    struct signal_set previous = {};
    KERNEL(__NR_rt_sigprocmask, SIG_BLOCK, &all, &previous, sizeof all);
    return previous;
}

static void restore_signals(const struct signal_set *mask)
{
    KERNEL(__NR_rt_sigprocmask, SIG_SETMASK, mask, 0, sizeof *mask);
}

static void acquire_lock(_Atomic word *lock, word owner)
{
    for (int attempt = 0; !atomic_compare_exchange_strong(lock, &(word){0}, owner); attempt++) {
        if (attempt < YIELD_COUNT)
            KERNEL(__NR_sched_yield);
        else if (KERNEL(__NR_futex, lock, FUTEX_LOCK_PI_PRIVATE, 0, 0) == 0)
            return;
        else /* The kernel has no CONFIG_FUTEX_PI. */
            pexe_sys_nanosleep(0, to_address(&(struct portable_timespec){.nanoseconds = 50000}), 0);
    }
}

static void release_lock(_Atomic word *lock, word owner)
{
    if (!atomic_compare_exchange_strong(lock, &owner, 0))
        KERNEL(__NR_futex, lock, FUTEX_UNLOCK_PI_PRIVATE);
}

static bool is_between(word address, const void *start, const void *end)
{
    return address >= to_address(start) && address < to_address(end);
}

/* Finishes or cancels the pexe_try_swap that `context` interrupted, then sets the signal mask. */
void pexe_recover_swap(struct ucontext *context, const struct signal_set *mask)
{
    /* When several signals are pending, each interrupts the start of the previous one's handler. */
    struct sigcontext *state = &context->uc_mcontext;
    while (is_between(state->sc_pc, pexe_handler_entries, pexe_handler_signals_blocked)) {
        bool is_at_entry = (word)state->sc_pc < to_address(pexe_handler_context_saved);
        context = to_pointer(state->sc_regs[is_at_entry ? A2 : S0]);
        state = &context->uc_mcontext;
    }
    word pc = (word)state->sc_pc;
    if (is_between(pc, pexe_try_swap, pexe_handler_entries)) {
        _Atomic word *lock = to_pointer(state->sc_regs[A0]);
        word owner = (word)state->sc_regs[A2];
        if (pc == to_address(pexe_swap_half_stored))
            ((word *)to_pointer(state->sc_regs[T9]))[1] = (word)state->sc_regs[T1];
        if ((*lock & FUTEX_TID_MASK) == owner)
            release_lock(lock, owner);
        state->sc_pc = to_address(pc < to_address(pexe_swap_half_stored) ? pexe_swap_failed
                                                                         : pexe_swap_succeeded);
    }
    restore_signals(mask);
}

static struct signal_set mask_before_fork;

/* The child must not inherit a held lock, nor half of a store. */
void prepare_for_fork(void)
{
    struct signal_set mask = block_signals();
    word owner = get_lock_owner_id();
    for (size_t index = 0; index < LOCK_COUNT; index++)
        acquire_lock(&locks[index].owner, owner);
    mask_before_fork = mask;
}

void finish_fork(bool is_child)
{
    struct signal_set mask = mask_before_fork;
    word owner = get_lock_owner_id();
    for (size_t index = 0; index < LOCK_COUNT; index++) {
        if (is_child)
            locks[index].owner = 0;
        else
            release_lock(&locks[index].owner, owner);
    }
    restore_signals(&mask);
}

/* Returns the semaphore set's ID. It is looked up each time: it may have been removed, or the
 * process may have entered another IPC namespace. */
static word acquire_semaphore(uint16_t index)
{
    static const char message[] =
        "pexe: a 64-bit atomic operation on shared memory needs the System "
        "V semaphore set with key 0x70657865, which is not available\n";
    for (int attempt = 0;; attempt++) {
        const struct sembuf operations[] = {{index, 0, attempt < YIELD_COUNT ? IPC_NOWAIT : 0},
                                            {index, 1, SEM_UNDO}};
        int32_t id = pexe_sys_semget(SEMAPHORE_KEY, LOCK_COUNT, IPC_CREAT | 0666);
        int32_t result =
            id < 0 ? id : pexe_sys_semop(id, to_address(operations), COUNT_OF(operations));
        if (result == 0)
            return id;
        if (id < 0 || result == -PORTABLE_ENOMEM || result == -PORTABLE_ENOSYS) {
            KERNEL(__NR_write, 2, message, sizeof message - 1);
            pexe_trap();
        }
        KERNEL(__NR_sched_yield);
    }
}

static void swap_with_signals_blocked(struct swap_request *request, uint16_t index, bool is_shared)
{
    /* A fault must happen now, while its signal can be handled. */
    volatile _Atomic word *first_word = (volatile _Atomic word *)request->object;
    if (request->expected == request->desired)
        (void)*first_word;
    else
        atomic_fetch_or(first_word, 0);

    struct signal_set mask = block_signals();
    word owner = get_lock_owner_id();
    acquire_lock(&locks[index].owner, owner);
    word semaphore_set = is_shared ? acquire_semaphore(index) : 0;
    request->old = *request->object;
    if (request->old == request->expected && request->old != request->desired)
        *request->object = request->desired;
    if (is_shared)
        pexe_sys_semop(semaphore_set,
                       to_address(&(struct sembuf){index, -1, SEM_UNDO | IPC_NOWAIT}), 1);
    release_lock(&locks[index].owner, owner);
    restore_signals(&mask);
}

static uint64_t swap_if_equal(uint64_t *object, uint64_t expected, uint64_t desired)
{
    struct swap_request request = {.expected = expected, .desired = desired, .object = object};
    uint16_t index = to_address(object) / sizeof *object % LOCK_COUNT;
    bool is_shared = is_shared_address(to_address(object));
    if (is_shared || !pexe_try_swap(&locks[index].owner, &request, get_lock_owner_id()))
        swap_with_signals_blocked(&request, index, is_shared);
    return request.old;
}

/* clang keeps the libatomic names for its built-in functions. Every order is the strongest. */
#define LIBATOMIC(result, name, ...)                                                               \
    result atomic_##name##_8(__VA_ARGS__) __asm__("__atomic_" #name "_8");                         \
    result atomic_##name##_8(__VA_ARGS__)

LIBATOMIC(uint64_t, load, uint64_t *object)
{
    return swap_if_equal(object, 0, 0);
}

LIBATOMIC(bool, compare_exchange, uint64_t *object, uint64_t *expected, uint64_t desired)
{
    uint64_t comparand = *expected;
    uint64_t old = swap_if_equal(object, comparand, desired);
    if (old != comparand)
        *expected = old;
    return old == comparand;
}

#define UPDATE(name, new_value)                                                                    \
    LIBATOMIC(uint64_t, name, uint64_t *object, uint64_t operand)                                  \
    {                                                                                              \
        for (uint64_t old = *(volatile uint64_t *)object, seen;; old = seen) {                     \
            seen = swap_if_equal(object, old, new_value);                                          \
            if (seen == old)                                                                       \
                return old;                                                                        \
        }                                                                                          \
    }
UPDATE(store, operand)
UPDATE(exchange, operand)
UPDATE(fetch_add, old + operand)
UPDATE(fetch_sub, old - operand)
UPDATE(fetch_and, old &operand)
UPDATE(fetch_nand, ~(old &operand))
UPDATE(fetch_or, old | operand)
UPDATE(fetch_xor, old ^ operand)
