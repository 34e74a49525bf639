/* AArch64 with AAPCS64. Pointers have 32 bits, so an address whose sum may wrap is computed in a W
 * register first. */
#pragma once

#include "translate/builtin/target.h"

/* The low five bits are the hardware's number. The allocator never uses X16, X17 or LR. */
enum a64_register : physical_register {
    X0,
    X1,
    X15 = 15,
    X16, /* For one machine instruction's intermediate results. */
    X17, /* Likewise, and for an offset that no immediate can hold. */
    X19 = 19,
    FP = 29,
    LR,
    SP,
    ZR = SP, /* The instruction decides which of the two it is. */
    V0,
    V8 = V0 + 8,
    A64_REGISTER_COUNT = V0 + 32,
};

/* abi.c */
void describe_a64_abi(struct builtin_target *target);
