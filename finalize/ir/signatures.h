/* Changing how values of some types cross calls. */
#pragma once

#include "finalize/ir/calls.h"

/* A way to hold a value as parts of other types. The lists are growable arrays. */
struct representation {
    bool (*applies_to)(const struct pexe_context *ctx, LLVMTypeRef type);
    LLVMTypeRef *(*part_types)(const struct pexe_context *ctx, LLVMTypeRef type);
    /* These two build ordinary instructions on the whole value. */
    LLVMValueRef *(*split)(struct pexe_context *ctx, LLVMValueRef value, bool is_signed);
    LLVMValueRef (*join)(struct pexe_context *ctx, LLVMTypeRef type, const LLVMValueRef *parts);
    /* A result of several numbers travels in one integer if it has at most this many bits. */
    unsigned packed_bits;
};

/* Makes definitions, and calls of them, pass such values as their parts. A result that is not one
 * part and is not packed goes through a pointer, which becomes the first parameter.
 * `concerns` picks among the definitions, and null picks all; indirect calls always change. */
void convert_signatures(struct pexe_context *ctx, const struct representation *representation,
                        bool (*concerns)(LLVMValueRef function));
