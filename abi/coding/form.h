/* A form is an instruction template: the fields that many instructions have in common. A module has
 * a table of its forms, so most instructions are encoded as one byte plus their operands. */
#pragma once

#include "abi/coding/coder.h"

/* How an operand is encoded. From AS_VALUE on there are two codes for each move-to-front rank: the
 * first moves the value to the front, and the second removes it from the list. */
enum operand_code {
    AS_ZERO,
    AS_CONSTANT,
    AS_UNDEFINED,
    AS_VARIABLE,
    AS_VARIABLE_PLUS,
    AS_FUNCTION,
    AS_LABEL,
    AS_PREVIOUS, /* A phi's operand for the previous predecessor. */
    AS_VALUE,
    AS_RANKED_VALUE = AS_VALUE + 2,
};

/* How a successor is encoded. From TO_KNOWN_TARGET on, forward and backward codes alternate. */
enum successor_code { TO_NEXT_BLOCK, TO_NEW_TARGET, TO_KNOWN_TARGET, TO_EARLIER_BLOCK };

/* Which block follows a terminator. */
enum next_block_code {
    NEXT_IS_NEW_TARGET,
    NEXT_IS_FRONT_TARGET,
    NEXT_IS_RANKED_TARGET,
    NEXT_IS_END
};

enum { FORM_OPERANDS = 3, FORM_SUCCESSORS = 2 };

enum form_field {
    FORM_OPCODE,
    FORM_TYPE,
    FORM_SECOND_TYPE,
    FORM_VARIANT,
    FORM_ALIGNMENT,
    FORM_FLAGS,
    FORM_IMMEDIATE, /* The immediate plus 1, or 0 if it is in a separate stream. */
    FORM_IS_USED,
    FORM_OPERAND,
    FORM_SUCCESSOR = FORM_OPERAND + FORM_OPERANDS,
    FORM_NEXT_BLOCK = FORM_SUCCESSOR + FORM_SUCCESSORS,
    FORM_FIELDS,
};

struct form {
    uint32_t fields[FORM_FIELDS];
};

struct form_use {
    struct form key;
    uint32_t count, code;
};

struct form_table {
    struct form *forms;                         /* Indexed by code. */
    struct instruction_descriptor *descriptors; /* Likewise; only for reading. */
    uint32_t common_count;
    struct form_use *uses; /* A hash map, for writing. */
};

struct form make_form(const struct instruction_descriptor *descriptor);

/* Returns an index into `table->forms`, which is valid unless the coder has failed. */
uint32_t read_form_code(struct coder *coder, const struct form_table *table);
/* Also counts the uses of `form`. The output is valid only after assign_form_codes. */
void write_form(struct coder *coder, struct form_table *table, const struct form *form);
void assign_form_codes(struct form_table *table);
void code_form_table(struct coder *coder, struct form_table *table);
void free_form_table(struct form_table *table);
