/* Calls and functions, and giving them another type. A "call" may be an invoke. */
#pragma once

#include "finalize/ir/build.h"

bool is_call(LLVMValueRef value);
/* null unless the value is a direct call. */
LLVMValueRef called_function(LLVMValueRef value);
/* Without "llvm." and the types: "memcpy". Empty unless the value is a call of an intrinsic. */
const char *intrinsic_name(LLVMValueRef value);
bool is_intrinsic(LLVMValueRef value, const char *name);
bool is_indirect_call(LLVMValueRef value);
/* A direct call whose type is not its callee's. */
bool is_mistyped_call(LLVMValueRef value);
/* The callee is assembly or only declared, so how it is called is not ours to change. */
bool is_external_call(LLVMValueRef call);
bool is_must_tail_call(LLVMValueRef value);
bool is_address_taken(LLVMValueRef function);
/* Rejects a declared function that is about to be called indirectly in a way it does not know. */
void require_only_direct_calls(struct pexe_context *ctx, LLVMValueRef declaration);
LLVMValueRef *arguments_of(LLVMValueRef call);
LLVMValueRef *parameters_of(LLVMValueRef function);
/* The direct ones. */
LLVMValueRef *calls_of(LLVMValueRef function);
/* Of what a function's parameter or a call's argument points at; 1 if none is stated. */
uint64_t stated_alignment(LLVMValueRef owner, unsigned number);
/* Returns whatever the call gives, if anything. */
void build_return(struct pexe_context *ctx, LLVMValueRef call);

/* In a list of origins, a parameter or argument that takes the attributes of no old one. */
#define NO_ORIGIN (-1)

/* Builds a call or an invoke like the model, which stays. The arguments are a growable array.
 * `origins` gives the old position of each; null means that those of the same type stay in place.
 */
LLVMValueRef build_call_like(struct pexe_context *ctx, LLVMValueRef model, LLVMTypeRef type,
                             LLVMValueRef callee, LLVMValueRef *arguments, const int *origins);
LLVMValueRef build_call_without_bundles(struct pexe_context *ctx, LLVMValueRef model);
/* Moves the name, body, attributes and uses to a new function. The caller replaces the uses of the
 * old parameters, then deletes the old function. */
LLVMValueRef retype_function(struct pexe_context *ctx, LLVMValueRef old, LLVMTypeRef type,
                             const int *origins);
/* Gives a new parameter the name and uses of an old one. */
void replace_parameter(LLVMValueRef old, LLVMValueRef replacement);
/* An invoke becomes a branch to its normal destination. */
void replace_call(struct pexe_context *ctx, LLVMValueRef call, LLVMValueRef replacement);
void delete_unused_intrinsics(struct pexe_context *ctx);
/* For a function or a call that now reaches memory through a new pointer to the caller's stack. */
void note_stack_argument(LLVMValueRef owner);
/* The parameter points at variadic arguments, whose types differ from call to call. */
void note_variadic_buffer(LLVMValueRef function, unsigned parameter);
bool is_variadic_buffer(LLVMValueRef function, unsigned parameter);
/* What a register that holds the value means as another type. No value at all gives zero. */
LLVMValueRef build_coerced(struct pexe_context *ctx, LLVMValueRef value, LLVMTypeRef type,
                           bool is_signed);
/* Makes calls of the function's invokes, and deletes its landing pads. */
void drop_unwind_edges(LLVMValueRef function);
