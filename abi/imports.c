#include "abi/imports.h"

#include "support/base/containers.h"

static const struct syscall syscalls[] = {
#define SYSCALL(number, name, word_count, behaviour) [number] = {#name, word_count, behaviour},
#include "abi/syscalls.def"
#undef SYSCALL
};

static const struct primitive primitives[] = {
#define PRIMITIVE(number, name, result, parameters, behaviour)                                     \
    [number] = {#name, parameters, result, behaviour},
#include "abi/primitives.def"
#undef PRIMITIVE
};

const struct syscall *find_syscall(uint32_t number)
{
    return number < COUNT_OF(syscalls) && syscalls[number].name ? &syscalls[number] : nullptr;
}

const struct primitive *find_primitive(uint32_t number)
{
    return number < COUNT_OF(primitives) && primitives[number].name ? &primitives[number] : nullptr;
}
