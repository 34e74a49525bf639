/* Instructions, and the table that describes each kind. */
#pragma once

#include "abi/type.h"

enum opcode : uint8_t {
#define INSTRUCTION(name, ...) OP_##name,
#include "abi/instructions.def"
#undef INSTRUCTION
    OPCODE_COUNT
};

/* What a file uses beyond scalar code. A translator rejects an unknown bit. */
enum feature {
    FEATURE_VECTORS = 1 << 0,
    FEATURE_ATOMICS = 1 << 1,
    FEATURE_THREAD_POINTER = 1 << 2,
    FEATURE_LABELS = 1 << 3,
    FEATURE_UNWINDING = 1 << 4,
    FEATURE_TAIL_CALLS = 1 << 5,
    ALL_FEATURES = (1 << 6) - 1,
};

enum instruction_flag {
    FLAG_NO_SIGNED_WRAP = 1 << 0,
    FLAG_NO_UNSIGNED_WRAP = 1 << 1,
    FLAG_IN_BOUNDS = 1 << 2,
    FLAG_TAIL = 1 << 3,
    FLAG_DISJOINT = 1 << 4,
    FLAG_NOT_NEGATIVE = 1 << 5,
    FLAG_EXACT = 1 << 6,
    FLAG_VOLATILE = 1 << 7,
    FLAG_WEIGHTED = 1 << 8,
    FLAG_NOT_ZERO = 1 << 9,
    FLAG_NO_UNWIND = 1 << 10,
    FLAG_MUST_TAIL = 1 << 11,
    FLAG_REASSOCIATE = 1 << 12,
    FLAG_NO_NAN = 1 << 13,
    FLAG_NO_INFINITY = 1 << 14,
    FLAG_ANY_ZERO = 1 << 15,
    FLAG_RECIPROCAL = 1 << 16,
    FLAG_CONTRACT = 1 << 17,
    FLAG_APPROXIMATE = 1 << 18,

    WRAP_FLAGS = FLAG_NO_SIGNED_WRAP | FLAG_NO_UNSIGNED_WRAP,
    ADDRESS_FLAGS = FLAG_IN_BOUNDS | FLAG_NO_UNSIGNED_WRAP,
    ACCESS_FLAGS = FLAG_IN_BOUNDS | FLAG_VOLATILE,
    CALL_FLAGS = FLAG_TAIL | FLAG_MUST_TAIL | FLAG_NO_UNWIND,
    MATH_FLAGS = FLAG_REASSOCIATE | FLAG_NO_NAN | FLAG_NO_INFINITY | FLAG_ANY_ZERO | FLAG_RECIPROCAL
        | FLAG_CONTRACT | FLAG_APPROXIMATE,
};

/* The variants of compare and fcompare: the set of outcomes for which the result is true. */
enum condition {
    IF_EQUAL = 1 << 0,
    IF_GREATER = 1 << 1,
    IF_LESS = 1 << 2,
    IF_UNORDERED = 1 << 3, /* fcompare */
    AS_SIGNED = 1 << 3,    /* compare */
};

enum order { ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQUIRE_RELEASE, ORDER_SEQUENTIAL };

enum prefetch_purpose { PREFETCH_READ, PREFETCH_WRITE };

enum update {
    UPDATE_SWAP,
    UPDATE_ADD,
    UPDATE_SUB,
    UPDATE_AND,
    UPDATE_NAND,
    UPDATE_OR,
    UPDATE_XOR,
    UPDATE_SMAX,
    UPDATE_SMIN,
    UPDATE_UMAX,
    UPDATE_UMIN,
    UPDATE_COUNT,
};

enum { MAX_VARIANTS = 16, MAX_WEIGHT = 31 };

/* All fields of an instruction except its immediate, operands and successors. */
struct instruction_descriptor {
    enum opcode opcode;
    uint8_t variant;
    uint8_t alignment_log2;
    struct type type, second;
    enum instruction_flag flags;
};

struct instruction {
    struct instruction_descriptor descriptor;
    uint32_t immediate;
    uint32_t first_operand, operand_count;
    uint32_t first_successor, successor_count;
};

enum immediate_kind {
    IMMEDIATE_NONE,
    IMMEDIATE_OFFSET,
    IMMEDIATE_SIZE,
    IMMEDIATE_UPDATE,
    IMMEDIATE_FUNCTION,
    IMMEDIATE_SIGNATURE,
    IMMEDIATE_SYSCALL,
    IMMEDIATE_PRIMITIVE,
};

/* How the main type relates to the second. */
enum type_relation { UNRELATED, SAME_LANES, NARROWER, WIDER, SAME_SIZE, SAME_SCALAR, SELECTS };

/* Whether an instruction ends its block, and with how many successors. */
enum terminator_kind {
    TERMINATOR_NONE,
    TERMINATOR_NO_SUCCESSORS,
    TERMINATOR_ONE_SUCCESSOR,
    TERMINATOR_TWO_SUCCESSORS,
    TERMINATOR_SUCCESSOR_PER_OPERAND,
    TERMINATOR_SUCCESSOR_LIST,
};

/* A variant exists if it has a name. */
struct variants {
    const char *names[MAX_VARIANTS];
};

struct instruction_kind {
    const char *name, *operands;
    const struct variants *variants;
    char result;
    uint8_t fixed_operand_count;
    bool is_aligned;
    enum type_set types, seconds; /* Empty if the instruction has no such type. */
    enum type_relation relation;
    enum instruction_flag flags;
    enum immediate_kind immediate;
    enum terminator_kind terminator;
    enum feature feature;
};

extern const struct instruction_kind instruction_kinds[OPCODE_COUNT];

static inline const struct instruction_kind *
get_instruction_kind(const struct instruction *instruction)
{
    return &instruction_kinds[instruction->descriptor.opcode];
}

/* The type that a letter of abi/instructions.def stands for. */
static inline struct type get_letter_type(char letter,
                                          const struct instruction_descriptor *descriptor)
{
    if (letter == 'T')
        return descriptor->type;
    switch (letter) {
    case 'S': return descriptor->second;
    case 'e': return make_scalar_type(descriptor->type.scalar);
    case 'c': return (struct type){SCALAR_I1, descriptor->type.lanes};
    case 'p': return make_scalar_type(SCALAR_PTR);
    case 'i': return make_scalar_type(SCALAR_I32);
    case 'b': return make_scalar_type(SCALAR_I1);
    default: return make_scalar_type(SCALAR_VOID);
    }
}

static inline struct type get_result_type(const struct instruction *instruction)
{
    return get_letter_type(get_instruction_kind(instruction)->result, &instruction->descriptor);
}

static inline enum feature get_required_features(const struct instruction_descriptor *descriptor)
{
    return instruction_kinds[descriptor->opcode].feature
        | (descriptor->type.lanes || descriptor->second.lanes ? FEATURE_VECTORS : 0)
        | (descriptor->flags & FLAG_MUST_TAIL ? FEATURE_TAIL_CALLS : 0);
}

/* The number of operands that precede the variable-length list, if `kind` has one. */
static inline uint32_t get_fixed_operand_count(const struct instruction_kind *kind)
{
    return kind->fixed_operand_count;
}

static inline uint32_t get_fixed_successor_count(const struct instruction_kind *kind)
{
    return kind->terminator == TERMINATOR_TWO_SUCCESSORS
        ? 2
        : kind->terminator == TERMINATOR_ONE_SUCCESSOR;
}
