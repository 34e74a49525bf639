/* The interpreter's state, for its own files. */
#pragma once

#include <setjmp.h>

#include "abi/flow.h"
#include "support/base/diagnostic.h"
#include "tests/backend/bits.h"
#include "tests/backend/interpreter/interpreter.h"

enum { NO_OBJECT = 0 };

/* A scalar, or one lane of a vector. */
struct lane {
    uint64_t bits;      /* Zero-extended, and 0 where undefined. */
    uint64_t undefined; /* A mask. */
    uint32_t object;    /* The object that a pointer belongs to. */
    bool is_poison;
    bool is_stray; /* A pointer that belongs to no object has left the one it was in. */
    bool is_nan;   /* A NaN, although its sign and payload are undefined. */
};

/* One byte of memory. All zeros is a byte that was never written. */
struct cell {
    uint8_t bits, defined;
    bool is_poison;
    bool is_jump_buffer; /* Then `object` is an index into the machine's jump points. */
    uint32_t object;
};

enum object_kind { OBJECT_VARIABLE, OBJECT_CODE, OBJECT_STACK, OBJECT_SYSTEM };

struct object {
    enum object_kind kind;
    uint32_t index; /* Of the variable or function. */
    uint32_t address, size;
    bool exists, is_known_to_others;
    bool is_stack_position; /* An empty object that stands for the result of a save_stack. */
    uint64_t last_plain_write_step; /* Of the last write that was not volatile. */
    struct cell *cells;             /* Allocated by the first access. */
};

/* What is computed once for each function that runs. */
struct function_layout {
    struct flow flow;
    uint32_t *block_starts;  /* The first instruction of each block. */
    uint32_t *result_values; /* The value that each instruction defines. */
    uint32_t *first_lanes;   /* For each value, and one more for the total. */
    bool *is_scoped_slot;    /* For each value: whether slot_begin or slot_end names it. */
};

struct frame {
    struct frame *caller;
    uint64_t start_step; /* It also identifies the call. */
    uint32_t function, block, instruction;
    const struct body *body;
    const struct function_layout *layout;
    struct lane *lanes;
    uint64_t *definition_steps; /* When each value was last computed. */
    uint32_t *stack_objects;
    uint32_t *dynamic_objects;         /* Those from grow_stack and save_stack, in order. */
    struct lane reported_addresses[2]; /* By frame_address and return_address, once asked for. */
    bool may_return, may_unwind;
    bool is_in_tail_call, callee_unwound;
};

struct jump_point {
    uint64_t frame_start_step, step;
    uint32_t block, instruction;
    size_t dynamic_object_count;
};

struct machine {
    struct module *module;
    struct run_options options;
    struct run_result result;
    jmp_buf stop;
    uint64_t step;
    struct frame *frame;
    uint32_t depth;
    struct function_layout *layouts;
    struct object *objects; /* In order of address, rising or falling. */
    uint32_t next_address;
    struct lane thread_pointer;
    uint64_t thread_pointer_step; /* When it was set. */
    struct jump_point *jump_points;
    struct lane *scratch_lanes; /* Arguments, results and phi operands in transit. */
};

/* Ends the run, and adds the current instruction to the message. */
[[noreturn]] PRINTF_LIKE(3) void stop_run(struct machine *machine, enum run_outcome outcome,
                                          const char *format, ...);

/* values.c. All work on the current frame. */
constexpr struct lane poison_lane = {.is_poison = true};
struct lane make_lane(uint64_t bits, uint64_t undefined, enum scalar scalar);
struct instruction *get_current_instruction(const struct machine *machine);
struct lane *get_result_lanes(const struct machine *machine);
struct lane evaluate_operand(const struct machine *machine, struct operand operand,
                             enum scalar scalar, uint32_t lane);
/* A scalar operand is the same for every `lane`. */
struct lane read_operand(const struct machine *machine, uint32_t position, uint32_t lane);
/* Stops the run unless every bit is defined. */
uint64_t require_defined(struct machine *machine, struct lane lane, const char *role);
/* `broken` has the flags whose promises fail. Returns whether the current instruction has any. */
bool breaks_promise(struct machine *machine, enum instruction_flag broken);

/* Operations without side effects. */
struct lane compute_integer_lane(struct machine *machine, const struct lane operands[3]);
struct lane compute_float_lane(struct machine *machine, const struct lane operands[3]);
enum instruction_flag find_broken_math_flags(struct lane lane, enum scalar scalar);
void execute_operation(struct machine *machine);

/* objects.c */
enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_VOLATILE_WRITE };
void create_static_objects(struct machine *machine);
struct lane create_object(struct machine *machine, enum object_kind kind, uint32_t size,
                          unsigned alignment_log2);
void destroy_object(struct machine *machine, uint32_t object);
struct lane get_address_lane(const struct machine *machine, struct operand address);
/* NO_OBJECT if none contains the address. */
uint32_t find_object(const struct machine *machine, uint32_t address);
void expose_pointer(struct machine *machine, struct lane pointer);
struct cell *access_memory(struct machine *machine, struct lane pointer, uint32_t size,
                           uint32_t alignment, enum access_kind kind);
struct lane load_lane(const struct cell *cells, enum scalar scalar);
void store_lane(struct cell *cells, struct lane lane, enum scalar scalar);

/* memory.c */
void execute_memory_instruction(struct machine *machine);
void release_dynamic_objects(struct machine *machine, size_t remaining_count);

/* system.c */
struct lane create_start_block(struct machine *machine);
void execute_syscall(struct machine *machine);
void execute_primitive(struct machine *machine);

/* control.c */
void start_entry_function(struct machine *machine);
void execute_instruction(struct machine *machine);

/* frames.c */
/* Takes the parameters from `scratch_lanes`. */
void push_frame(struct machine *machine, uint32_t function);
void free_function_layout(struct function_layout *layout);
void pop_frame(struct machine *machine);
