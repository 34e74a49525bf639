/* The registers. The allocator knows no aliases, so an f32 is the low half of a double register,
 * and d16 to d31, which have no halves, are unused. ip is the emitter's scratch register. */
#pragma once

#include "translate/builtin/target.h"

/* clang-format off */
enum : physical_register {
    R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, FP, IP, SP, LR, PC,
    D0, D8 = D0 + 8, ARM_REGISTER_COUNT = D0 + 16,
};
/* clang-format on */

enum { ARM_WORD_SIZE = 4, SINGLE_ARGUMENT_COUNT = 16 };

void describe_arm_abi(struct builtin_target *target);

/* Returns the number of the first single register for the next floating-point argument, or
 * SINGLE_ARGUMENT_COUNT for one on the stack. `used_singles` has a bit for each register. */
unsigned allocate_vfp_argument(uint32_t *used_singles, enum ir_type type);
