/* -z stack-size. As in musl, the largest size that a program or one of its libraries names becomes
 * the default size of a thread's stack. */
#pragma once

#include <llvm-c/Types.h>
#include <stdint.h>

void record_library_stack_size(LLVMModuleRef library, uint64_t size);
/* `size` is the program's own, or 0. Returns whether the module changed. */
bool set_default_stack_size(LLVMModuleRef program, uint64_t size);
