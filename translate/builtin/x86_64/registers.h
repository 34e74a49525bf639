/* x86-64 with the System V ABI. Pointers have 32 bits, so an address whose sum may wrap takes the
 * address-size prefix. Code and data lie below 2 GiB, and have absolute 32-bit addresses. */
#pragma once

#include "translate/builtin/target.h"

/* The low four bits are the hardware's number. */
enum x86_register : physical_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    X86_REGISTER_COUNT = XMM0 + 16,
};

/* abi.c */
void describe_x86_abi(struct builtin_target *target);
