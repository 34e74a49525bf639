/* The registers of MIPS32. FPXX code uses only the even floating-point ones: F0 + n is $f(2n). */
#pragma once

#include "translate/builtin/target.h"

enum mips_register : physical_register {
    ZERO,
    AT, /* Never allocated: the emitter's scratch register, within one machine instruction. */
    V0,
    V1,
    A0,
    T0 = 8,
    S0 = 16,
    T8 = 24,
    T9,
    SP = 29,
    FP,
    RA,
    F0,
    F12 = F0 + 6,
    F20 = F0 + 10,
    MIPS_REGISTER_COUNT = F0 + 16,
};

/* The number in an instruction's register field. */
static inline unsigned get_mips_number(physical_register reg)
{
    return reg < F0 ? reg : 2U * (reg - F0);
}

void describe_mips_abi(struct builtin_target *target);
