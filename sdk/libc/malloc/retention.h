/* How much free memory stays mapped. None does at first. A program that maps memory again soon
 * after unmapping it retains that much until the period ends, and saves the page faults.
 * The functions that change it require the heap's lock. */
#pragma once

#include <stdlib.h>

struct retention {
    /* A share of physical memory or of RLIMIT_AS. It bounds `size`, and thread caches. */
    _Atomic size_t limit;
    _Atomic size_t size;           /* Free bytes that may stay mapped. */
    size_t unmapped_size;          /* Bytes unmapped in this period and not mapped again. */
    _Atomic unsigned period_start; /* In seconds. */
};

extern hidden struct retention __retention;

hidden bool __has_retention_period_ended(void);
/* Starts a new period, which retains nothing, if the current one has ended. */
hidden void __update_retention_period(void);
hidden void __record_mapping(size_t size);
hidden void __record_unmapping(size_t size);
