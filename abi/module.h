/* A program in memory: all that a code generator needs. All arrays are stb_ds
 * arrays. Function 0 is the entry. */
#pragma once

#include <stddef.h>

#include "abi/imports.h"
#include "abi/instruction.h"

enum operand_kind {
    OPERAND_VALUE,    /* `index` counts parameters, then the results of instructions. */
    OPERAND_CONSTANT, /* `addend` contains its bits; a vector has them in every lane. */
    OPERAND_UNDEFINED,
    OPERAND_VARIABLE, /* The address of variable `index`, plus `addend`. */
    OPERAND_FUNCTION, /* The address of function `index`. */
    OPERAND_LABEL,    /* The address of label `addend` of function `index`. */
};

struct operand {
    enum operand_kind kind;
    uint32_t index;
    int64_t addend;
};

struct successor {
    uint32_t block;
    uint8_t weight; /* With FLAG_WEIGHTED: taken in proportion to 2 to this power. */
};

/* Blocks are numbered in order, and each ends with a terminator. */
struct body {
    struct instruction *instructions;
    struct operand *operands;
    struct successor *successors;
    uint32_t *labels; /* The block of each label. */
    uint32_t block_count;
};

struct signature {
    struct type result;
    struct type *parameters;
};

enum function_flag {
    FUNCTION_ADDRESS_TAKEN = 1 << 0,
    FUNCTION_MAY_UNWIND = 1 << 1,
    FUNCTION_USES_LABELS = 1 << 2,  /* It has labels, or an operand that is one. */
    FUNCTION_REACHES_NULL = 1 << 3, /* Address 0 is a valid pointer in it. */
    /* Hints. */
    FUNCTION_NO_RETURN = 1 << 4,
    FUNCTION_COLD = 1 << 5,
    FUNCTION_SMALL = 1 << 6,
    ALL_FUNCTION_FLAGS = (1 << 7) - 1,
};

enum parameter_hint : uint8_t {
    PARAMETER_NO_ALIAS = 1 << 0,
    ALL_PARAMETER_HINTS = (1 << 1) - 1,
};

enum { MIN_FUNCTION_ALIGNMENT = 4 };

struct function {
    uint32_t signature;
    enum function_flag flags;
    uint8_t alignment_log2;               /* Applies if its address is taken. */
    enum parameter_hint *parameter_hints; /* One per parameter; only pointers have any. */
    uint32_t label_count;
    struct body body; /* Empty until its group is read. */
};

/* Four bytes of a variable that are initialized with an address. */
struct relocation {
    uint32_t offset;
    struct operand target;
};

struct variable {
    uint32_t size;
    uint8_t alignment_log2;
    bool is_constant;
    uint8_t *bytes; /* A prefix of the initial value; the rest is zero. */
    struct relocation *relocations;
};

/* Consecutive functions, which are read, verified and translated independently of other groups. */
struct group {
    uint32_t first_function, function_count;
};

struct module {
    enum feature features;
    bool uses_syscall[IMPORT_NUMBERS], uses_primitive[IMPORT_NUMBERS];
    struct signature *signatures;
    struct function *functions;
    struct variable *variables;
    struct group *groups;
    /* Not stored: the union of the flags of the address-taken functions. */
    enum function_flag address_taken_flags;
};

void free_body(struct body *body);
void free_module(struct module *module);

static inline struct operand *get_operands(const struct body *body,
                                           const struct instruction *instruction)
{
    return instruction->operand_count ? body->operands + instruction->first_operand : nullptr;
}

static inline struct successor *get_successors(const struct body *body,
                                               const struct instruction *instruction)
{
    return instruction->successor_count ? body->successors + instruction->first_successor : nullptr;
}

static inline const struct signature *get_signature(const struct module *module,
                                                    const struct function *function)
{
    return &module->signatures[function->signature];
}

/* The next three accept an unverified instruction. */

/* Returns null unless `instruction` is a call or call_indirect with a valid immediate. */
const struct signature *get_called_signature(const struct module *module,
                                             const struct instruction *instruction);
/* The type of parameter `position` of the callee, system call or primitive; void past the last. */
struct type get_parameter_type(const struct module *module, const struct instruction *instruction,
                               uint32_t position);

/* Returns void if `instruction` can have no operand at `position`. */
static inline struct type get_operand_type(const struct module *module,
                                           const struct instruction *instruction, uint32_t position)
{
    const struct instruction_kind *kind = get_instruction_kind(instruction);
    uint32_t fixed_count = get_fixed_operand_count(kind);
    char letter = kind->operands[position < fixed_count ? position : fixed_count];
    return letter == 'A' ? get_parameter_type(module, instruction, position - fixed_count)
                         : get_letter_type(letter, &instruction->descriptor);
}

/* The rest require a valid immediate. */

/* The main type that `instruction` must have: a signature determines that of a call or a return. */
static inline struct type get_implied_type(const struct module *module,
                                           const struct function *function,
                                           const struct instruction *instruction)
{
    switch (instruction->descriptor.opcode) {
    case OP_call:
    case OP_call_indirect: return get_called_signature(module, instruction)->result;
    case OP_primitive:
        return get_letter_type(find_primitive(instruction->immediate)->result,
                               &instruction->descriptor);
    case OP_return: return get_signature(module, function)->result;
    default: return instruction->descriptor.type;
    }
}

/* The length of the list that follows the fixed operands, for an opcode that has such a list. */
uint32_t get_variable_operand_count(const struct module *module,
                                    const struct instruction *instruction);

/* The operand count that `instruction` must have. Only a phi or a switch may have any count. */
static inline uint32_t get_implied_operand_count(const struct module *module,
                                                 const struct instruction *instruction)
{
    const struct instruction_kind *kind = get_instruction_kind(instruction);
    uint32_t count = get_fixed_operand_count(kind);
    return kind->operands[count] ? count + get_variable_operand_count(module, instruction) : count;
}
