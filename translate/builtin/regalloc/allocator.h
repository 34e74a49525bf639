/* What the allocator's files share.
 *
 * Instruction N reads at position 2N and writes at 2N + 1, where its clobbers take effect too. A
 * definition in a fixed register takes effect at 2N + 2, once it has been moved.
 *
 * An interval is in a register wherever one of its pieces is, and otherwise in its home: a stack
 * slot, or for a constant nowhere. An interval has the same location at both ends of every edge,
 * so all moves are inside blocks. */
#pragma once

#include "translate/builtin/analysis/position_set.h"
#include "translate/builtin/regalloc/regalloc.h"

/* All that the operands of one interval need at one position. A definition precedes the use. */
struct occurrence {
    uint32_t position;
    uint32_t operand; /* One with a hint, if there is any. */
    uint32_t piece;   /* The one that covers it, or 0. */
    bool is_definition : 1, is_use : 1, needs_register : 1;
    bool is_late : 1; /* It takes the next position too. */
};

struct live_interval {
    /* Empty for an untracked interval: a constant without a definition, or a value whose liveness
     * took too long to find. Such a one is in its home between blocks. */
    struct position_set positions;
    uint32_t representative; /* For coalescing. */
    uint32_t first_occurrence, occurrence_count;
    uint32_t first_piece; /* A list; 0 ends it. */
    node_id constant;
    uint32_t slot; /* A frame object, once it needs one. */
    float weight;  /* Executed occurrences per executed instruction that it spans. */
    enum ir_type type;
    physical_register reg; /* If one piece is all of it. */
};

enum piece_kind : uint8_t { PIECE_WHOLE, PIECE_REGION, PIECE_LOCAL, PIECE_REQUIRED };

struct piece {
    struct position_set positions;
    uint32_t interval, next;
    uint32_t first_occurrence, end_occurrence; /* It covers none outside this range. */
    enum piece_kind kind;
    physical_register reg; /* NO_REGISTER once it is evicted. */
};

/* One chunk of a piece, in the list for its word. */
struct occupant {
    uint64_t mask;
    uint32_t piece, next;
};

struct spill_slot;

struct allocator {
    struct machine_function *function;
    struct ir_function *ir;
    struct arena *arena;
    const struct register_file *registers;
    register_mask allocatable;
    uint32_t instruction_count;
    block_id *blocks; /* For each instruction. */
    struct position_set_builder builder;
    int64_t remaining_work; /* For the present phase, which does a cheaper job without. */

    uint32_t *interval_by_node;
    struct live_interval *intervals; /* Interval 0 is unused, as are piece 0 and occupant 0. */
    uint32_t interval_count;
    struct occurrence *occurrences;

    /* For each word of positions, a mask for each register. */
    uint64_t *busy;
    uint64_t *hinted;  /* Where an interval would like that register, for a fixed operand. */
    uint64_t *covered; /* For each word: where the interval being split has pieces already. */
    uint32_t *first_occupants;
    /* stb_ds arrays. */
    struct piece *pieces;
    struct occupant *occupants;
    uint32_t *evicted;
    struct region_block *region_blocks;
    struct region_node *region_nodes;
    uint32_t *region_stack;
    struct spill_slot *slots;
    uint32_t *region_block_indices; /* By block; valid only if the entry there names the block. */
};

/* liveness.c */
void create_intervals(struct allocator *allocator);
/* After coalescing, it leaves out copies of an interval to itself and definitions of constants. */
void collect_occurrences(struct allocator *allocator, bool is_coalesced);
void compute_liveness(struct allocator *allocator);

/* coalesce.c */
void coalesce_intervals(struct allocator *allocator);

/* occupancy.c */
void create_occupancy(struct allocator *allocator);
/* The registers of `candidates` that have no position of `positions` set in `table`. */
register_mask find_free_registers(const struct allocator *allocator, const uint64_t *table,
                                  const struct position_set *positions, register_mask candidates);
/* Likewise for the interval's positions in [start, end). None is free where it is `covered`. */
register_mask find_free_in_range(const struct allocator *allocator,
                                 const struct live_interval *interval, uint32_t start, uint32_t end,
                                 register_mask candidates);
void mark_positions(const struct allocator *allocator, uint64_t *table,
                    const struct position_set *positions, physical_register reg);
void add_piece(struct allocator *allocator, struct piece piece);
void evict_piece(struct allocator *allocator, uint32_t index);
/* 0 if the interval is in its home there. */
uint32_t find_piece(const struct allocator *allocator, uint32_t interval, uint32_t position);
physical_register find_register(const struct allocator *allocator, uint32_t interval,
                                uint32_t position);

/* assign.c */
void assign_registers(struct allocator *allocator);
register_mask get_class_registers(const struct allocator *allocator, enum ir_type type);
/* The cost of using `reg`, in the units of a frequency: 0 unless it would have to be saved. */
uint32_t get_save_cost(const struct allocator *allocator, physical_register reg);
/* The best of `candidates` for a piece, or NO_REGISTER if none is worth its cost. */
physical_register choose_register(const struct allocator *allocator, const struct piece *piece,
                                  register_mask candidates, uint64_t benefit);

/* region_split.c: adds the best piece that spans blocks. False if none is worth its moves. */
bool add_region_piece(struct allocator *allocator, uint32_t interval);

/* local_split.c: gives a register to each occurrence in the range that needs one. */
void add_local_pieces(struct allocator *allocator, uint32_t interval, uint32_t first, uint32_t end);

/* spill_slots.c */
uint32_t add_spill_object(struct ir_function *function, enum ir_type type);
struct value_location get_home(struct allocator *allocator, uint32_t interval);

/* A move between any two locations. Each has the type of its interval. */
struct transfer {
    struct value_location destination, source;
    enum ir_type destination_type, source_type;
    uint32_t next; /* In a list; 0 ends it. */
};

/* transitions.c: the moves between an interval's pieces and its home. */
struct transitions {
    struct transfer *transfers; /* An stb_ds array. */
    /* For each position, a list. Those at an odd one go with the moves of the operands. */
    uint32_t *first_transfers;
};

struct transitions find_transitions(struct allocator *allocator);

/* parallel_move.c */
struct move_scheduler {
    struct allocator *allocator;
    struct transfer *transfers; /* An stb_ds array, as are the next two. */
    struct location_state *locations;
    uint32_t *ready;
    register_mask reserved; /* Those that the transfers name. */
    uint32_t position;
    uint32_t cycle_slot, borrow_slot; /* Frame objects, once they are needed. */
};

void add_transfer(struct move_scheduler *scheduler, struct transfer transfer);
/* Appends moves with the effect of all the transfers at once. Registers that they do not name are
 * overwritten only if they are free at `position`. */
void schedule_transfers(struct move_scheduler *scheduler, uint32_t position);

/* resolve.c */
void resolve_locations(struct allocator *allocator);

static inline uint32_t get_interval_index(const struct allocator *allocator,
                                          const struct machine_operand *operand)
{
    return allocator->interval_by_node[operand->value];
}

static inline const struct ir_block *get_block_at(const struct allocator *allocator,
                                                  uint32_t position)
{
    return &allocator->ir->blocks[allocator->blocks[position / 2]];
}

static inline uint32_t get_occurrence_end(const struct occurrence *occurrence)
{
    return occurrence->position + 1 + occurrence->is_late;
}

static inline uint32_t get_operand_position(const struct machine_operand *operand,
                                            uint32_t instruction)
{
    if (operand->role != ROLE_DEFINITION)
        return 2 * instruction;
    return 2 * instruction + 1 + (operand->constraint == IN_FIXED_REGISTER);
}

static inline bool is_tracked(const struct live_interval *interval)
{
    return interval->positions.count;
}

/* The benefit of a register at one occurrence, in sixteenths of a load. */
enum { FULL_COST = 16, FLEXIBLE_COST = 10, STORE_COST = 12 };

static inline unsigned get_occurrence_cost(const struct occurrence *occurrence)
{
    return occurrence->needs_register ? FULL_COST : FLEXIBLE_COST;
}
