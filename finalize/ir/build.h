/* Short forms for building instructions with the context's builder. Vectors work as scalars do. */
#pragma once

#include "finalize/ir/ir.h"

/* New instructions take the debug location of the one given. */
void position_before(struct pexe_context *ctx, LLVMValueRef instruction);
/* For an invoke, this may add a block on its normal edge and replace the phis beyond. */
void position_after(struct pexe_context *ctx, LLVMValueRef instruction);
/* After the leading allocas. */
void position_at_entry(struct pexe_context *ctx, LLVMValueRef function);
/* With no debug location. */
void position_at_end(struct pexe_context *ctx, LLVMBasicBlockRef block);
/* Replaces the block's phis with ones that name another predecessor, or that lack it for null. */
void rename_predecessor(struct pexe_context *ctx, LLVMBasicBlockRef block, LLVMBasicBlockRef old,
                        LLVMBasicBlockRef replacement);
LLVMBasicBlockRef add_block(struct pexe_context *ctx, LLVMValueRef function);
/* A new internal function, with the builder in its first block. */
LLVMValueRef begin_helper(struct pexe_context *ctx, const char *name, LLVMTypeRef type);

/* The number is extended with its sign to the type's width, and fills every lane. */
LLVMValueRef constant(LLVMTypeRef type, int64_t number);
LLVMValueRef real_constant(LLVMTypeRef type, double number);
LLVMValueRef constant_i32(const struct pexe_context *ctx, int64_t number);

/* Integer operations that change nothing, such as adding zero, give no instruction. */
LLVMValueRef build_binary(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef left,
                          LLVMValueRef right);
LLVMValueRef build_with(struct pexe_context *ctx, LLVMOpcode opcode, LLVMValueRef left,
                        int64_t right);
LLVMValueRef build_compare(struct pexe_context *ctx, LLVMIntPredicate predicate, LLVMValueRef left,
                           LLVMValueRef right);
LLVMValueRef build_compare_with(struct pexe_context *ctx, LLVMIntPredicate predicate,
                                LLVMValueRef left, int64_t right);
LLVMValueRef build_real_compare(struct pexe_context *ctx, LLVMRealPredicate predicate,
                                LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_select(struct pexe_context *ctx, LLVMValueRef condition, LLVMValueRef if_true,
                          LLVMValueRef if_false);
LLVMValueRef build_negate_if(struct pexe_context *ctx, LLVMValueRef condition, LLVMValueRef value);
/* Truncates or extends. */
LLVMValueRef build_resize(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef type,
                          bool is_signed);
LLVMValueRef build_bitcast(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef type);
/* The same bits, with integer lanes. */
LLVMValueRef build_bits_of(struct pexe_context *ctx, LLVMValueRef value);
/* A stand-in that keeps the builder from folding an instruction into a constant. */
LLVMValueRef build_stand_in(struct pexe_context *ctx, LLVMValueRef value);
/* Puts the value in its stand-in's place. */
void remove_stand_in(LLVMValueRef stand_in);

/* Of a struct, an array or a vector. */
LLVMValueRef build_extract(struct pexe_context *ctx, LLVMValueRef whole, unsigned index);
LLVMValueRef build_insert(struct pexe_context *ctx, LLVMValueRef whole, unsigned index,
                          LLVMValueRef member);
/* Lanes from `first` on. Those past the vector's end are zero. */
LLVMValueRef build_lane_range(struct pexe_context *ctx, LLVMValueRef vector, unsigned first,
                              unsigned count);

/* Memory, and how to reach it. */
struct place {
    LLVMValueRef address;
    unsigned alignment;
    bool is_volatile;
};

/* Of a load or a store. */
struct place place_of(LLVMValueRef access);
struct place build_offset(struct pexe_context *ctx, struct place place, uint64_t offset);
LLVMValueRef build_load(struct pexe_context *ctx, LLVMTypeRef type, struct place place);
LLVMValueRef build_store(struct pexe_context *ctx, LLVMValueRef value, struct place place);
void build_copy(struct pexe_context *ctx, struct place to, struct place from, uint64_t size);
/* An alloca in the entry block of the builder's function, with at least this alignment. */
struct place build_local(struct pexe_context *ctx, LLVMTypeRef type, unsigned alignment);

/* Ends a list of arguments with its length. */
#define VALUES(...)                                                                                \
    (LLVMValueRef[]){__VA_ARGS__}, (unsigned)COUNT_OF(((LLVMValueRef[]){__VA_ARGS__}))

LLVMValueRef build_call(struct pexe_context *ctx, LLVMValueRef function, LLVMValueRef *arguments,
                        unsigned count);
/* Declares the function, as one that does not unwind, if the module lacks it. */
LLVMValueRef build_named_call(struct pexe_context *ctx, const char *name, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count);
/* The name lacks "llvm." and the overloaded types. */
LLVMValueRef declare_intrinsic(struct pexe_context *ctx, const char *name, LLVMTypeRef *types,
                               size_t count);
/* For an intrinsic with one overloaded type. */
LLVMValueRef build_intrinsic(struct pexe_context *ctx, const char *name, LLVMTypeRef type,
                             LLVMValueRef *arguments, unsigned count);
/* A copy of an arithmetic instruction, comparison, cast or select, with its fast-math flags. */
LLVMValueRef build_like(struct pexe_context *ctx, LLVMValueRef model, LLVMTypeRef type,
                        LLVMValueRef *operands);
void copy_fast_math_flags(LLVMValueRef to, LLVMValueRef from);
