#include "finalize/ir/slices.h"

LLVMValueRef *build_slices(struct pexe_context *ctx, LLVMValueRef *slices, unsigned bits,
                           LLVMTypeRef type, unsigned count)
{
    int64_t width = lane_bits(ctx, type);
    LLVMValueRef *results = nullptr;
    for (int64_t start = 0; start < count * width; start += width) {
        LLVMValueRef result = LLVMConstNull(type);
        for (int64_t i = start / bits; i < arrlen(slices) && i * bits < start + width; i++) {
            int64_t distance = i * bits - start;
            LLVMValueRef piece = build_bits_of(ctx, slices[i]);
            piece = build_with(ctx, LLVMLShr, piece, distance < 0 ? -distance : 0);
            piece = build_resize(ctx, piece, type, false);
            piece = build_with(ctx, LLVMShl, piece, distance > 0 ? distance : 0);
            result = build_binary(ctx, LLVMOr, result, piece);
        }
        arrput(results, result);
    }
    return results;
}
