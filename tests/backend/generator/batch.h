/* Programs from consecutive seeds in one module, whose entry runs each and writes its output. A
 * program does not depend on the others, and its first function has an even index. */
#pragma once

#include "abi/module.h"

enum generator_kind {
    GENERATOR_MODULES,      /* Random code of every kind. */
    GENERATOR_CALLS,        /* A chain of calls with random signatures. */
    GENERATOR_INSTRUCTIONS, /* The seed enumerates the types and variants of each instruction. */
};

struct batch_options {
    enum generator_kind kind;
    uint64_t first_seed;
    uint32_t count;
    uint32_t size; /* About how many statements a program of GENERATOR_MODULES has. */
};

/* A value that a program stores into its variable of results. */
struct observation {
    uint32_t offset, size;
    uint32_t function;  /* Its index if the program is alone in a batch. */
    enum opcode opcode; /* What computed the value; OP_call also stands for a parameter. */
    struct type type;
};

/* A program writes its results, and then its variable of data. */
struct program_output {
    uint32_t results_size, total_size;
    struct observation *observations;
};

struct batch {
    struct module module;
    struct program_output *programs;
    uint8_t *expected_output; /* From the interpreter. */
};

/* Ends the command if the module is invalid or its behaviour is undefined. */
void generate_batch(struct batch *batch, struct batch_options options);
void free_batch(struct batch *batch);
/* The number of seeds after which GENERATOR_INSTRUCTIONS repeats its instructions. */
uint32_t count_instruction_forms(void);
