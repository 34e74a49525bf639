/* What the files of this folder share. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "abi/module.h"

struct numbered_value {
    LLVMValueRef key;
    uint32_t value;
};

/* A function's reachable blocks, each after those that dominate it. */
struct block_order {
    LLVMBasicBlockRef *blocks;
    struct numbered_value *numbers;
};

struct source_function {
    LLVMValueRef function;
    struct block_order order;
    struct numbered_value *labels;
    struct frozen_value {
        LLVMValueRef key;
        struct operand value;
    } *values;
    LLVMValueRef *origins; /* What each frozen instruction was made from. */
};

struct freezer {
    const char *input_name;
    LLVMTargetDataRef layout;
    struct module module;
    bool can_unwind;

    /* Functions and variables get their numbers as they are first used, and are frozen in that
     * order, so whatever the entry cannot reach is left out. */
    struct numbered_value *function_numbers, *variable_numbers;
    struct source_function *functions;
    struct {
        LLVMTypeRef key;
        uint32_t value;
    } *signature_numbers;
    struct numbered_value *intrinsic_opcodes;
    LLVMValueRef current; /* The function or variable being frozen, for messages. */
};

[[noreturn]] void cannot_freeze(const struct freezer *freezer, const char *what,
                                LLVMValueRef value);

/* symbols.c */
bool is_scalar_type(LLVMTypeRef type);
struct type freeze_type(struct freezer *freezer, LLVMTypeRef type, LLVMValueRef user);
uint32_t signature_number(struct freezer *freezer, LLVMTypeRef type, LLVMValueRef user);
uint32_t function_number(struct freezer *freezer, LLVMValueRef function);
/* A scalar, or a vector with one value in every lane. */
struct operand freeze_constant(struct freezer *freezer, LLVMValueRef constant);
struct operand freeze_label(struct freezer *freezer, LLVMBasicBlockRef block);
bool is_mixed_vector(LLVMValueRef value);
bool has_attribute(LLVMValueRef function_or_call, const char *name);
uint8_t log2_of(unsigned alignment);

/* block_order.c */
struct block_order order_blocks(LLVMValueRef function);
/* -1 for a block that cannot be reached. */
ptrdiff_t block_number(struct block_order *order, LLVMBasicBlockRef block);

/* variables.c */
void freeze_variable(struct freezer *freezer, uint32_t number);

/* body.c */
void freeze_body(struct freezer *freezer, uint32_t number);

/* memory.c */
bool has_constant_index(LLVMValueRef gep);
uint32_t constant_offset(const struct freezer *freezer, LLVMValueRef gep);

/* describe.c */
/* Returns the debug file's lists, in a new module. */
LLVMModuleRef describe_frozen(struct freezer *freezer, LLVMModuleRef module);
