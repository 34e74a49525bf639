/* Dominator trees over LLVM's blocks. The queries are in plugin.h. */
#pragma once

#include "finalize/plugin.h"

struct pexe_dominators *make_dominator_tree(LLVMValueRef function);
void free_dominator_tree(struct pexe_dominators *tree);
