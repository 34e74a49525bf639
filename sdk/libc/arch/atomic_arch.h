/* musl's atomic operations, as instructions of the format. musl expects each to be a full barrier,
 * also for the plain volatile accesses around it. */
#pragma once

#include "primitives.h"

#define a_barrier() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define a_spin() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define a_crash() __pexe_trap()

#define a_cas(place, expected, value) __sync_val_compare_and_swap(place, expected, value)
#define a_swap(place, value) __atomic_exchange_n((volatile int *)(place), value, __ATOMIC_SEQ_CST)
#define a_store(place, value) ((void)a_swap(place, value))
#define a_fetch_add(place, value) __atomic_fetch_add(place, value, __ATOMIC_SEQ_CST)
#define a_fetch_and(place, value) __atomic_fetch_and(place, value, __ATOMIC_SEQ_CST)
#define a_fetch_or(place, value) __atomic_fetch_or(place, value, __ATOMIC_SEQ_CST)

#define a_clz_32(value) __builtin_clz(value)
#define a_clz_64(value) __builtin_clzll(value)
#define a_ctz_32(value) __builtin_ctz(value)
#define a_ctz_64(value) __builtin_ctzll(value)
