/* A function under construction: its blocks grow in any order, and get their final numbers, as its
 * values do, when it is finished. */
#pragma once

#include "abi/module.h"

struct pending_instruction {
    struct instruction_descriptor descriptor;
    uint32_t immediate, value;
    struct operand *operands;
    struct successor *successors;
    uint32_t *predecessors; /* Of a phi: the block of each operand. */
};

struct function_builder {
    struct pending_instruction **blocks; /* The instructions of each block. */
    uint32_t *labels;                    /* The block of each label. */
    uint32_t parameter_count;
    bool *is_used; /* For each value. */
};

/* Lays the blocks out in a random valid order, and empties the builder. */
void finish_function(struct function_builder *builder, struct function *function);
