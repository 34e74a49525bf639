/* The machine IR: the target's instructions over virtual registers, which are the nodes of the
 * generic IR. It is not in SSA form: phis have become parallel copies. */
#pragma once

#include "translate/builtin/ir/ir.h"

/* The shared code selects these itself. */
enum machine_opcode : uint16_t {
    MACHINE_LABEL,
    MACHINE_COPY,      /* Pairs of a definition and a use, which take effect together. */
    MACHINE_ENTRY,     /* Defines the parameters that are in registers. */
    MACHINE_GET_STACK, /* Defines what the frame address `symbol` is at this point. */
    MACHINE_SET_STACK,
    MACHINE_CALL, /* To `symbol`, or else to the address in the target's call register. */
    MACHINE_TAIL_CALL,
    MACHINE_RETURN,
    MACHINE_TRAP,
    MACHINE_JUMP,
    MACHINE_JUMP_INDIRECT,
    MACHINE_BRANCH, /* The target selects it, and defines its condition and operands. */
    FIRST_TARGET_OPCODE,
};

enum operand_role : uint8_t {
    ROLE_USE,
    ROLE_LATE_USE, /* Read after the definitions are written, so it shares no register with one. */
    ROLE_DEFINITION,
    ROLE_TEMPORARY, /* Shares a register with no other operand. */
};

enum operand_constraint : uint8_t {
    IN_REGISTER,
    IN_REGISTER_OR_MEMORY,
    IN_FIXED_REGISTER, /* The allocator moves the value there before, or from there after. */
    IN_ANY_LOCATION,   /* The allocator moves the value itself, as for a copy. */
};

/* How a definition relates to the use that follows it in the operand list. */
enum operand_tie : uint8_t {
    TIE_NONE,
    TIE_PREFERRED,   /* The code is shorter if it shares a register with that use or the next. */
    TIE_REQUIRED,    /* The allocator moves the use to the definition's register first. */
    TIE_COMMUTATIVE, /* Likewise, and it may exchange that use with the next. */
};

struct machine_operand {
    node_id value;
    enum operand_role role : 2;
    enum operand_constraint constraint : 2;
    enum operand_tie tie : 2;
    int8_t partner; /* The distance to an operand whose register it should share, or 0. */
    /* After allocation: where the instruction finds it. NO_REGISTER stands for its home. */
    physical_register reg;
};

/* The registers, base first, are the instruction's last operands. */
struct machine_address {
    node_id anchor; /* A symbol or a frame address to add; may be null. */
    int32_t offset;
    bool is_present : 1, has_base : 1, has_index : 1;
    bool must_wrap : 1; /* A 64-bit sum would be wrong. */
    uint8_t shift;      /* Of the index. */
};

struct machine_instruction {
    uint16_t opcode;
    enum ir_type type;
    uint8_t condition;
    uint32_t first_operand, operand_count;
    uint32_t location;
    register_mask clobbers;
    int32_t immediate;
    node_id symbol; /* A constant node as a further immediate; may be null. */
    struct machine_address address;
    uint8_t variant; /* The target's own. */
};

enum location_kind : uint8_t { LOCATION_REGISTER, LOCATION_SLOT, LOCATION_CONSTANT };

/* `index` is a physical register, a frame object or a rematerializable node. */
struct value_location {
    enum location_kind kind : 2;
    uint32_t index : 30;
};

/* One of `destination` and `source` is a register. */
struct machine_move {
    struct value_location destination, source;
    enum ir_type type;
};

struct machine_function {
    struct ir_function *ir;
    /* stb_ds arrays. The instructions are in the order of `ir->order`. */
    struct machine_instruction *instructions;
    struct machine_operand *operands;

    /* From register allocation. */
    struct value_location *homes; /* For each node that an operand finds outside a register. */
    struct machine_move *moves;   /* An stb_ds array. */
    uint32_t *first_moves;        /* For each instruction and the end: the moves before it. */
    register_mask used_registers;
};

static inline struct machine_operand *
get_machine_operands(const struct machine_function *function,
                     const struct machine_instruction *instruction)
{
    return function->operands + instruction->first_operand;
}

static inline struct value_location make_register_location(physical_register reg)
{
    return (struct value_location){LOCATION_REGISTER, reg};
}

static inline bool is_same_location(struct value_location first, struct value_location second)
{
    return first.kind == second.kind && first.index == second.index;
}

static inline struct value_location get_operand_location(const struct machine_function *function,
                                                         const struct machine_operand *operand)
{
    return operand->reg == NO_REGISTER ? function->homes[operand->value]
                                       : make_register_location(operand->reg);
}
