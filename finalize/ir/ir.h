/* Questioning and editing LLVM IR: what most built-in passes need beyond LLVM-C.
 * A function that returns a pointer to values or types returns a growable array, to be freed. */
#pragma once

#include <llvm-c/TargetMachine.h>

#include "finalize/plugin.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/linked_program.h"
#include "support/base/strings.h"
#include "support/llvm/helpers.h"

#define PREREQUISITES(...) ((const char *const[]){__VA_ARGS__, nullptr})

struct value_map {
    LLVMValueRef key, value;
};

/* Of integers; a remainder too. */
bool is_division(LLVMValueRef instruction);
/* For work that changes more than the instruction in hand. */
LLVMValueRef *find_instructions(LLVMValueRef function, bool (*test)(LLVMValueRef instruction));
void replace_instruction(LLVMValueRef old, LLVMValueRef replacement);

void take_name(LLVMValueRef value, LLVMValueRef from);
/* The list's words have spaces between them. */
bool is_listed(const char *list, const char *word);
/* A function with a body, or null. */
LLVMValueRef find_definition(LLVMModuleRef module, const char *name);
/* The module is on its way to a pexe, so it may call the __pexe_ functions. */
bool is_portable_module(const struct pexe_context *ctx);
/* Rejects the module if it is not. */
bool require_little_endian(struct pexe_context *ctx);

/* Attributes without a value, of a function or a call. */
#define PARAMETER(number) ((LLVMAttributeIndex)(number) + 1)
LLVMAttributeRef find_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
void add_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
void remove_attribute(LLVMValueRef owner, LLVMAttributeIndex index, const char *name);
void copy_attributes(LLVMValueRef to, LLVMAttributeIndex to_index, LLVMValueRef from,
                     LLVMAttributeIndex from_index);

/* Types. For a vector, a lane is an element; any other type is its own only lane. */
bool is_kind(LLVMTypeRef type, LLVMTypeKind kind);
bool is_aggregate(LLVMTypeRef type);
bool is_real(LLVMTypeRef type);
bool holds_pointer(LLVMTypeRef type);
LLVMTypeRef lane_type(LLVMTypeRef type);
/* The type with as many lanes as the shape. */
LLVMTypeRef shaped_like(LLVMTypeRef descriptor, LLVMTypeRef lane);
/* Of a struct, an array or a vector. */
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);
uint64_t member_offset(const struct pexe_context *ctx, LLVMTypeRef type, unsigned index);
LLVMTypeRef *parameter_types(LLVMTypeRef function_type);
unsigned lane_bits(const struct pexe_context *ctx, LLVMTypeRef type);
uint64_t size_of(const struct pexe_context *ctx, LLVMTypeRef type);
uint64_t round_up(uint64_t value, uint64_t multiple);
LLVMTypeRef integer_type(const struct pexe_context *ctx, unsigned bits);
LLVMTypeRef pointer_type(const struct pexe_context *ctx);
/* The integer as wide as a pointer. */
LLVMTypeRef word_type(const struct pexe_context *ctx);

/* Runs a pipeline of LLVM's, written as for `opt -passes`, with a cost model or null. It neither
 * vectorises nor unrolls, and passes over `optnone` functions. */
void run_llvm_passes(struct pexe_context *ctx, const char *pipeline, LLVMTargetMachineRef costs);
/* Runs function passes of LLVM's on one function, even an `optnone` one. */
void run_llvm_passes_on(LLVMValueRef function, const char *pipeline);
