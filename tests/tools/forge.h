/* Writing pexes that the finalizer never would, for the tests of the verifier and translator. */
#pragma once

#include "abi/encoding.h"
#include "support/os/file.h"
#include "support/package/load.h"

struct operand value(uint32_t index);
struct operand constant(int64_t number);

uint32_t add_signature(struct module *module, struct type result, const struct type *parameters,
                       size_t count);
/* Into the last group. */
struct function *add_function(struct module *module, uint32_t signature, enum function_flag flags);
void add_instruction(struct body *body, struct instruction_descriptor descriptor,
                     uint32_t immediate, const struct operand *operands, size_t count);
void add_successor(struct body *body, uint32_t block);

#define ADD(body, descriptor, immediate, ...)                                                      \
    add_instruction(body, descriptor, immediate, (struct operand[]){__VA_ARGS__},                  \
                    sizeof((struct operand[]){__VA_ARGS__}) / sizeof(struct operand))
#define SHAPE(name, ...) ((struct instruction_descriptor){.opcode = OP_##name, __VA_ARGS__})

/* Reads the module with all its code, and says whether it is valid. Free the reader either way. */
bool read_whole(struct module_reader *reader, struct bytes module);
bool read_bodies(struct module_reader *reader);
/* With all its code. Ends the command if the file is not valid. */
void load_whole_pexe(struct loaded_pexe *pexe, const char *path);
struct bytes bytes_of(const struct encoded_module *encoded);
/* Ends the command unless the valid module is the same once written and read. */
void check_round_trip(struct module *module);
void save_module(struct module *module, const char *path);
