/* The same bits, cut into integers of another width. */
#pragma once

#include "finalize/ir/build.h"

/* The slices hold `bits` bits each, lowest first, and zeros above those. Returns `count` integers
 * of the given type, each full but perhaps the last. The lists are growable arrays. */
LLVMValueRef *build_slices(struct pexe_context *ctx, LLVMValueRef *slices, unsigned bits,
                           LLVMTypeRef type, unsigned count);
