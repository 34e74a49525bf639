/* The system calls and primitives, by number. */
#pragma once

#include <stdint.h>

enum syscall_behaviour { SYSCALL_NOT_CANCELLABLE, SYSCALL_CANCELLABLE };

enum primitive_behaviour {
    PRIMITIVE_ORDINARY,
    PRIMITIVE_NO_RETURN,
    PRIMITIVE_RETURNS_TWICE,
    PRIMITIVE_ONLY_READS, /* Reads memory only through its arguments. */
};

enum primitive_number {
#define PRIMITIVE(number, name, ...) PRIMITIVE_##name = (number),
#include "abi/primitives.def"
#undef PRIMITIVE
};

enum { IMPORT_NUMBERS = 1024 };

struct syscall {
    const char *name;
    unsigned word_count;
    enum syscall_behaviour behaviour;
};

/* Types are letters, as in abi/instructions.def. */
struct primitive {
    const char *name, *parameters;
    char result;
    enum primitive_behaviour behaviour;
};

/* These return null for an unassigned number. */
const struct syscall *find_syscall(uint32_t number);
const struct primitive *find_primitive(uint32_t number);
