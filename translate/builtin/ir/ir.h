/* The generic IR: SSA whose every operation is legal for the target. */
#pragma once

#include "abi/instruction.h"
#include "translate/builtin/ir/arena.h"
#include "translate/builtin/target.h"
#include "translate/common/machine_code.h"

enum result_rule : uint8_t {
    RESULT_SAME,
    RESULT_VOID,
    RESULT_I32, /* For a vector type, the same. */
    RESULT_I64,
    RESULT_F32,
    RESULT_F64,
    RESULT_BITS,
    RESULT_LANE,
    RESULT_MASK, /* An i32 from a vector. */
};

enum opcode_property : uint8_t {
    IS_FLOATING = 1 << 0,
    IS_COMMUTATIVE = 1 << 1,
    IS_ACCESS = 1 << 2,
    HAS_EFFECT = 1 << 3, /* It is never removed, and no load moves across it. */
    HAS_ARGUMENTS = 1 << 4,
};

struct opcode_descriptor {
    const char *name;
    uint8_t operand_count;
    enum result_rule result;
    enum opcode_property properties;
};

extern const struct opcode_descriptor opcode_descriptors[IR_OPCODE_COUNT];

enum access : uint8_t {
    ACCESS_SIZE_LOG2 = 7, /* A mask. */
    ACCESS_VOLATILE = 1 << 3,
    ACCESS_MISALIGNED = 1 << 4,
};

enum call_kind : uint8_t { CALL_ORDINARY, CALL_RETURNS_TWICE };

struct ir_node {
    enum ir_opcode opcode;
    enum ir_type type, operation_type;
    uint8_t variant;
    uint8_t width;     /* An integer's bits from this one up to its type's size are zero. */
    uint8_t use_count; /* By live nodes; it saturates. */
    /* On a 64-bit target, an i32 whose register may have bits set in its upper half. */
    bool is_dirty : 1;
    bool has_value_use : 1; /* Other than as the address of an access. */
    bool is_requested : 1;  /* A selected instruction reads its register. */
    union {
        block_id block;
        node_id hoisted; /* For a constant: its latest IR_HOISTED node. */
        uint32_t loop;   /* For an IR_HOISTED node. */
    };
    union {
        uint32_t location;    /* The module's instruction, counted from 1. */
        uint32_t pool_offset; /* For a constant in the pool, one more than its offset. */
    };
    union {
        struct {
            union {
                node_id operands[3];
                struct {
                    node_id callee;
                    uint32_t first_argument, argument_count;
                };
                struct code_symbol symbol;
                uint32_t object;
            };
            union {
                int32_t offset;
                enum order order;
            };
        };
        int64_t constant; /* An i32 or the bits of an f32 are sign-extended. */
        uint8_t bytes[VECTOR_SIZE];
    };
};

/* `reg` is unused for the arguments of a jump. */
struct ir_argument {
    node_id value;
    physical_register reg;
};

struct ir_successor {
    block_id block;
    float weight; /* The frequency analysis turns it into a probability. */
};

constexpr uint32_t NO_LOOP = 0;
constexpr uint32_t ENTRY_FREQUENCY = 1024;

struct ir_block {
    node_id first_node, end_node; /* The range includes floating nodes, which do not count. */
    uint32_t first_phi, phi_count;
    uint32_t first_successor, successor_count;
    bool is_cold;

    /* From the analyses. An unreachable block has no predecessors, and is not in `order`. */
    uint32_t first_predecessor, predecessor_count;
    uint32_t order_index;
    uint32_t loop;      /* The innermost one. */
    uint32_t frequency; /* Relative to ENTRY_FREQUENCY, and never 0. */

    /* From instruction selection. The first is a label, and the last the terminator. */
    uint32_t first_instruction, end_instruction;
};

struct ir_loop {
    block_id header;
    uint32_t parent, depth, block_count;
    bool is_irreducible;
};

/* These frame objects always exist. Their offsets are set with the rest of the frame. */
enum reserved_frame_object : uint32_t {
    FRAME_OUTGOING, /* At the stack pointer. */
    FRAME_DYNAMIC,  /* Just above the outgoing arguments, wherever the stack pointer is. */
    FRAME_INCOMING,
    FRAME_RETURN_ADDRESS,
    RESERVED_FRAME_OBJECTS,
};

struct frame_object {
    uint32_t size, alignment, offset;
    bool is_spill_slot;
};

enum { NODE_CACHE_SIZE = 1024 };

/* The arrays are stb_ds arrays, but for those from the analyses, which are in the arena. */
struct ir_function {
    const struct module *module;
    const struct builtin_target *target;
    struct arena arena;
    struct ir_node *nodes; /* Node 0 is unused. */
    struct ir_block *blocks;
    struct ir_successor *successors;
    struct ir_argument *arguments;
    node_id *phis;
    struct frame_object *frame_objects;
    block_id *label_blocks; /* For each of the module function's labels. */
    bool has_calls, has_dynamic_stack, uses_return_address, calls_returns_twice;
    bool prefers_small_code;

    block_id current_block;
    uint32_t current_location;
    node_id node_cache[NODE_CACHE_SIZE]; /* By hash, for common subexpressions. */

    block_id *order; /* Reverse postorder. */
    uint32_t reachable_count;
    block_id *predecessors; /* One for each edge. */
    struct ir_loop *loops;  /* Loop 0 is the function, and a loop precedes its parent. */
    uint32_t loop_count;
};

/* Empties the function, and starts its entry block. */
void reset_function(struct ir_function *function);
void free_function(struct ir_function *function);

/* Adds the node as it is, to the current block unless it is floating. */
node_id append_node(struct ir_function *function, struct ir_node node);
/* For a node without effects: returns an equal one that is available here, or else adds it. */
node_id intern_node(struct ir_function *function, const struct ir_node *node);
uint32_t add_frame_object(struct ir_function *function, uint32_t size, uint32_t alignment);

/* A pointer into `nodes` is valid until the next node is added. */
static inline struct ir_node *get_node(const struct ir_function *function, node_id id)
{
    return &function->nodes[id];
}

static inline bool has_property(const struct ir_node *node, enum opcode_property property)
{
    return opcode_descriptors[node->opcode].properties & property;
}

static inline bool is_rematerializable(const struct ir_node *node)
{
    return node->opcode <= IR_STACK_PARAMETER;
}

static inline bool has_effect(const struct ir_node *node)
{
    return has_property(node, HAS_EFFECT)
        || (node->opcode == IR_LOAD && node->variant & ACCESS_VOLATILE);
}

static inline unsigned get_access_size(const struct ir_node *node)
{
    return 1U << (node->variant & ACCESS_SIZE_LOG2);
}

static inline struct ir_node *get_terminator(const struct ir_function *function, block_id block)
{
    return get_node(function, function->blocks[block].end_node - 1);
}

static inline block_id get_successor(const struct ir_function *function, block_id block,
                                     uint32_t index)
{
    return function->successors[function->blocks[block].first_successor + index].block;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a declarator.
#define FOR_EACH_SUCCESSOR(edge, function, block)                                                  \
    for (struct ir_successor *edge =                                                               \
             (function)->successors + (function)->blocks[block].first_successor,                   \
                             *edge##_end = (edge) + (function)->blocks[block].successor_count;     \
         (edge) < edge##_end; (edge)++)

/* `source` points at the predecessor's index. */
#define FOR_EACH_PREDECESSOR(source, function, block)                                              \
    for (const block_id *                                                                          \
             source = (function)->predecessors + (function)->blocks[block].first_predecessor,      \
            *source##_end = (source) + (function)->blocks[block].predecessor_count;                \
         (source) < source##_end; (source)++)
// NOLINTEND(bugprone-macro-parentheses)

/* True for a scalar constant, also one that is a pair. */
static inline bool get_constant(const struct ir_function *function, node_id id, int64_t *value)
{
    const struct ir_node *node = get_node(function, id);
    if (node->opcode == IR_PAIR) {
        const struct ir_node *low = get_node(function, node->operands[0]);
        const struct ir_node *high = get_node(function, node->operands[1]);
        *value = (int64_t)((uint64_t)high->constant << 32 | (uint32_t)low->constant);
        return low->opcode == IR_CONSTANT && high->opcode == IR_CONSTANT;
    }
    *value = node->constant;
    return node->opcode == IR_CONSTANT && !is_vector_type(node->type);
}

static inline bool is_constant_equal(const struct ir_function *function, node_id id,
                                     int64_t expected)
{
    int64_t value;
    return get_constant(function, id, &value) && value == expected;
}

/* Whether the offset can be part of a symbol's or frame object's address, which relocations and
 * displacements compute without wrapping. */
static inline bool is_small_offset(int64_t offset)
{
    return offset > -(1 << 16) && offset < 1 << 24;
}

static inline enum condition swap_condition(enum condition condition)
{
    return (condition & ~(IF_GREATER | IF_LESS)) | (condition & IF_GREATER) << 1
        | (condition & IF_LESS) >> 1;
}

constexpr enum condition IF_NOT_EQUAL = IF_GREATER | IF_LESS;
constexpr enum condition IF_ORDERED = IF_EQUAL | IF_GREATER | IF_LESS;
constexpr enum condition IF_ALWAYS = IF_ORDERED | IF_UNORDERED;
