/* Variables, their initialisers, and code that runs at start-up. */
#pragma once

#include "finalize/ir/build.h"

/* Moves the name of a function or variable to another, with its linkage, section and metadata. */
void take_identity(LLVMValueRef global, LLVMValueRef from);
/* A new internal variable. */
LLVMValueRef add_variable(struct pexe_context *ctx, const char *name, LLVMValueRef initialiser);
unsigned variable_alignment(const struct pexe_context *ctx, LLVMValueRef variable);
/* Empty if it has none. */
const char *section_of(LLVMValueRef global);
LLVMValueRef constant_address(const struct pexe_context *ctx, LLVMValueRef base, int64_t offset);
/* Takes these variables out of llvm.used and llvm.compiler.used, which hold only whole ones. */
void stop_keeping(struct pexe_context *ctx, LLVMValueRef *variables);

/* Variables laid one after another. */
struct block_of_variables {
    LLVMValueRef *pieces; /* Initialisers and padding. */
    uint64_t size;
    unsigned alignment;
};

/* Returns the variable's offset. */
uint64_t append_variable(struct pexe_context *ctx, struct block_of_variables *block,
                         LLVMValueRef variable);
/* Makes one variable of the pieces so far, and frees them. */
LLVMValueRef define_block(struct pexe_context *ctx, struct block_of_variables *block,
                          const char *name);

/* Adds up a getelementptr's indices. False if one is not a constant integer. */
bool find_constant_offset(const struct pexe_context *ctx, LLVMValueRef gep, int64_t *offset);

/* One index of a getelementptr: it adds `index` times `stride`, or else `offset`. */
struct address_step {
    LLVMValueRef index; /* null for a constant step. */
    uint64_t stride;
    int64_t offset;
};

/* Of an instruction or a constant. Constant steps next to each other are joined. */
struct address_step *address_steps(const struct pexe_context *ctx, LLVMValueRef gep);
/* Of an instruction or a constant expression; zero for any other value. */
LLVMOpcode opcode_of(LLVMValueRef value);
