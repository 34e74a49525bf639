/* Atomic objects that no instruction can handle, because of their size or alignment. Each is
 * guarded by a lock that its address picks. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/utsname.h>

#include "lock.h"
#include "syscall.h"

/* clang does not let a program define a builtin under its own name. */
bool is_lock_free(size_t size, const volatile void *object) __asm__("__atomic_is_lock_free");
void load(size_t size, void *object, void *result, int order) __asm__("__atomic_load");
void store(size_t size, void *object, void *value, int order) __asm__("__atomic_store");
void exchange(size_t size, void *object, void *value, void *result,
              int order) __asm__("__atomic_exchange");
bool compare_exchange(size_t size, void *object, void *expected, void *value, int success_order,
                      int failure_order) __asm__("__atomic_compare_exchange");

enum { LOCK_COUNT = 64, LOCK_SPAN = 16 };

static bool has_instruction(size_t size, const volatile void *object)
{
    return size <= sizeof(uint64_t) && (size & (size - 1)) == 0
        && ((uintptr_t)object & (size - 1)) == 0;
}

/* The runtime implements the 8-byte instructions with a lock on MIPS32, and only there. */
static bool is_mips(void)
{
    struct utsname names;
    return __syscall(SYS_uname, &names) < 0 || strncmp(names.machine, "mips", strlen("mips")) == 0;
}

bool is_lock_free(size_t size, const volatile void *object)
{
    return has_instruction(size, object) && (size < sizeof(uint64_t) || !is_mips());
}

#define SWAP_WITH_INSTRUCTION(type)                                                                \
    case sizeof(type): {                                                                           \
        type old, new;                                                                             \
        memcpy(&old, expected, sizeof old);                                                        \
        memcpy(&new, value, sizeof new);                                                           \
        bool swapped = __atomic_compare_exchange_n((type *)object, &old, new, false,               \
                                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);            \
        if (!swapped)                                                                              \
            memcpy(expected, &old, sizeof old);                                                    \
        return swapped;                                                                            \
    }

#define LOAD_WITH_INSTRUCTION(type)                                                                \
    case sizeof(type):                                                                             \
        memcpy(result, &(type){__atomic_load_n((type *)object, __ATOMIC_SEQ_CST)}, sizeof(type));  \
        return;

/* Other code may access such an object with instructions, which this lock would not exclude. */
#define HANDLE_WITH_INSTRUCTION(HANDLE)                                                            \
    switch (has_instruction(size, object) ? size : 0) {                                            \
        HANDLE(uint8_t)                                                                            \
        HANDLE(uint16_t)                                                                           \
        HANDLE(uint32_t)                                                                           \
        HANDLE(uint64_t)                                                                           \
    default: break;                                                                                \
    }

static volatile int *lock_for(const void *object)
{
    static volatile int locks[LOCK_COUNT];
    return &locks[(uintptr_t)object / LOCK_SPAN % LOCK_COUNT];
}

void load(size_t size, void *object, void *result, int order)
{
    HANDLE_WITH_INSTRUCTION(LOAD_WITH_INSTRUCTION)
    LOCK(lock_for(object));
    memcpy(result, object, size);
    UNLOCK(lock_for(object));
}

bool compare_exchange(size_t size, void *object, void *expected, void *value, int success_order,
                      int failure_order)
{
    HANDLE_WITH_INSTRUCTION(SWAP_WITH_INSTRUCTION)
    LOCK(lock_for(object));
    bool is_equal = memcmp(object, expected, size) == 0;
    memmove(is_equal ? object : expected, is_equal ? value : object, size);
    UNLOCK(lock_for(object));
    return is_equal;
}

/* The value and the result may be the same object. */
void exchange(size_t size, void *object, void *value, void *result, int order)
{
    unsigned char old[size];
    load(size, object, old, order);
    while (!compare_exchange(size, object, old, value, order, order)) {
    }
    memcpy(result, old, size);
}

void store(size_t size, void *object, void *value, int order)
{
    unsigned char old[size];
    exchange(size, object, value, old, order);
}
