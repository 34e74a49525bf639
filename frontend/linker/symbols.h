/* What a linker does with symbols after merging, which lld leaves undone in a module. */
#pragma once

#include <llvm-c/Types.h>

#include "frontend/linker/request.h"

/* False for a declaration, and for an inline body that another module defines. */
bool is_definition(LLVMValueRef symbol);
bool is_exported(LLVMValueRef symbol);
/* Returns the symbol itself if it is not an alias. */
LLVMValueRef get_alias_target(LLVMValueRef symbol);
LLVMValueRef add_weak_alias(LLVMValueRef definition, const char *name);
/* An alias refers to a definition, not to its symbol, so these two leave aliases unchanged. */
void redirect_uses(LLVMValueRef symbol, LLVMValueRef replacement);
/* Declares `name` if the module does not have it. */
void redirect_symbol(LLVMModuleRef module, const char *old_name, const char *name);
/* Returns `name` itself unless it is a C++ name. */
const char *demangle_name(const char *name);

/* Adds the options that make lld keep the symbols that define_symbols needs. */
void keep_named_symbols(struct request *request);
/* Applies --defsym and --require-defined. */
void define_symbols(LLVMModuleRef module, const struct request *request);

/* The declarations that are used and that no later stage supplies, as a stb_ds array. */
LLVMValueRef *find_undefined(LLVMModuleRef module);
/* Returns whether the message could name a source file. */
bool report_undefined(LLVMValueRef symbol);
