/* Operations on integers wider than a limb, in terms of additions, shifts and compares. */
#pragma once

#include "finalize/ir/build.h"

/* Replaces a division, a remainder, a very wide product, or a conversion to or from a real. False
 * for anything else. */
bool reduce_wide_operation(struct pexe_context *ctx, LLVMValueRef instruction, unsigned limb_bits);
