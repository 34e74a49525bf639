/* The generators' state, for their own files.
 *
 * Behaviour is defined by construction. Every value in the pool is free of poison and undefined
 * bits, but for a NaN's sign and payload. Every pointer in it is aligned to WINDOW_ALIGNMENT and
 * has WINDOW_SIZE initialized, writable bytes. Flags are set at random, and the interpreter then
 * removes those whose promises do not hold. */
#pragma once

#include "support/base/containers.h"
#include "tests/backend/bits.h"
#include "tests/backend/generator/batch.h"
#include "tests/backend/generator/builder.h"
#include "tests/backend/generator/random.h"
#include "tests/tools/forge.h"

enum {
    WINDOW_ALIGNMENT_LOG2 = 4,
    WINDOW_ALIGNMENT = 1 << WINDOW_ALIGNMENT_LOG2,
    WINDOW_SIZE = 320,
    MAX_ACCESS_SIZE = 256,
    DATA_SIZE = WINDOW_SIZE + 2 * WINDOW_ALIGNMENT,
    THREAD_AREA_SIZE = 64,
    MAX_STATEMENT_KINDS = 32,
};

constexpr struct type void_type = {SCALAR_VOID, 0};
constexpr struct type i1_type = {SCALAR_I1, 0};
constexpr struct type i8_type = {SCALAR_I8, 0};
constexpr struct type i32_type = {SCALAR_I32, 0};
constexpr struct type i64_type = {SCALAR_I64, 0};
constexpr struct type pointer_type = {SCALAR_PTR, 0};

struct typed_operand {
    struct operand operand;
    struct type type;
    enum opcode opcode;       /* What computed it. */
    bool has_unspecified_nan; /* Its bits may not be observed until it is canonicalized. */
    bool is_local;            /* A pointer that may be into this function's stack. */
};

struct callee {
    uint32_t index, signature;
    uint32_t ignored_parameter_count; /* The last ones, which a loose call may omit. */
    uint64_t cost;                    /* An estimate of the instructions that a call executes. */
    bool may_unwind;
};

struct generator {
    struct module *module;
    struct program_output *output;
    uint32_t thread_area; /* A variable that all programs share. */

    /* The program. */
    uint32_t first_function, longjmp_function;
    uint32_t data, inputs, results, addresses; /* Variables. */
    struct callee *callees;                    /* The finished functions. */
    unsigned vector_percent, float_percent, flag_percent;
    uint16_t unusual_lane_count;
    unsigned statement_weights[MAX_STATEMENT_KINDS];
    bool passes_exact_floats;

    /* The function. */
    struct callee function;
    struct function_builder builder;
    uint32_t block;
    struct typed_operand *pool; /* The values that dominate the end of `block`. */
    size_t first_usable_local;  /* Earlier local pointers in the pool are not to be used. */
    uint32_t repeat_count;      /* An estimate of how often `block` runs in one call. */
};

extern struct generator generator;

/* emit.c. These append to the current block, and add nothing to the pool. */
struct typed_operand emit_instruction(struct instruction_descriptor descriptor, uint32_t immediate,
                                      const struct typed_operand *operands, size_t count);
#define EMIT(descriptor, immediate, ...)                                                           \
    emit_instruction(descriptor, immediate, (struct typed_operand[]){__VA_ARGS__},                 \
                     sizeof((struct typed_operand[]){__VA_ARGS__}) / sizeof(struct typed_operand))
struct typed_operand emit_nullary(struct instruction_descriptor descriptor);
struct typed_operand emit_unary(enum opcode opcode, struct typed_operand operand);
struct typed_operand emit_binary(enum opcode opcode, struct typed_operand left,
                                 struct typed_operand right);
struct typed_operand emit_with_constant(enum opcode opcode, struct typed_operand left,
                                        uint64_t right);
struct typed_operand emit_comparison(unsigned condition, struct typed_operand left,
                                     struct typed_operand right);
struct typed_operand emit_select(struct typed_operand condition, struct typed_operand if_true,
                                 struct typed_operand if_false);
struct typed_operand emit_conversion(enum opcode opcode, struct typed_operand source,
                                     struct type type);
/* To an integer type of any width, with either extension. */
struct typed_operand emit_resize(struct typed_operand source, enum scalar scalar);
struct typed_operand emit_index(struct typed_operand pointer, struct typed_operand index,
                                uint32_t scale);
struct typed_operand emit_slot(uint32_t size, unsigned alignment_log2);
struct typed_operand emit_primitive(enum primitive_number number,
                                    const struct typed_operand *operands);
uint32_t create_block(void);
/* Adds a successor to the terminator that was just emitted. */
void emit_successor(uint32_t block);
void emit_jump(uint32_t block);
void emit_branch(struct typed_operand condition, uint32_t if_true, uint32_t if_false);
/* A block's phis are created before its other instructions. */
struct typed_operand create_phi(uint32_t block, struct type type);
/* For the edge from the current block to phi number `position` of `block`. */
void add_phi_operand(uint32_t block, size_t position, struct typed_operand operand);
struct typed_operand make_constant(struct type type, uint64_t bits);
struct typed_operand make_undefined(struct type type);
struct typed_operand make_address(enum operand_kind kind, uint32_t index, int64_t addend);
/* A random subset of the opcode's promises. */
enum instruction_flag draw_flags(enum opcode opcode, struct type type);

/* operands.c. These may emit instructions, but stay in the current block. */
struct type draw_type(enum type_set set);
/* Often the type of a recent value. */
struct type choose_type(enum type_set set);
struct typed_operand choose_operand(struct type type);
/* One whose bits are all specified, and that does not point into this function's stack. */
struct typed_operand choose_exportable_operand(struct type type);
/* An i32 from 0 to `maximum` that is not a constant. */
struct typed_operand choose_bounded_index(uint32_t maximum);
/* Loads a random value that the translator cannot know. */
struct typed_operand load_input(struct type type);
/* Returns the offset of `count` scalars in the variable of inputs. */
uint32_t append_inputs(enum scalar scalar, const uint64_t *values, size_t count);
/* Returns the address of a new word that starts as `address`. */
struct typed_operand append_address(struct typed_operand address);
struct typed_operand canonicalize_nan(struct typed_operand operand);
void add_to_pool(struct typed_operand operand);

/* observe.c */
void observe_value(struct typed_operand operand);
/* Observes each unused value from pool index `first` on with that probability, and a few others. */
void observe_pool(size_t first, unsigned percent);
void close_scope(size_t first);

/* forms.c */
struct instruction_form {
    struct instruction_descriptor descriptor;
    uint32_t immediate;
};
struct instruction_form choose_form(enum opcode opcode);
struct instruction_form get_instruction_form(uint64_t index);

/* Statements add their results to the pool. Those with a `budget` nest about that many more. */
/* operations.c, vectors.c, idioms.c, undefined.c */
struct typed_operand emit_operation(struct instruction_descriptor descriptor);
struct typed_operand emit_vector_operation(struct instruction_descriptor descriptor);
struct typed_operand choose_divisor(struct type type);
void generate_idiom(void);
void generate_harmless_undefined(void);
/* memory.c */
void generate_access(struct instruction_form form);
void generate_read_modify_write(void);
void generate_block_operation(void);
void generate_pointer_operation(void);
/* primitives.c */
void generate_string_primitive(void);
void generate_thread_access(void);
void generate_setjmp(uint32_t budget);
/* stack.c */
void generate_stack_object(uint32_t budget);
void generate_partial_slot(void);
/* switches.c */
void generate_probed_switch(void);
/* regions.c, terminators.c */
uint32_t create_unreachable_block(void);
void generate_region(uint32_t budget);
/* The targets are distinct. Only the first is taken unless `may_take_any` is true at run time; it
 * is null for no such limit. */
void emit_terminator(const uint32_t *targets, uint32_t count,
                     const struct typed_operand *may_take_any);
/* calls.c */
const struct callee *choose_callee(void);
/* The callee may unwind, so an on_unwind follows unless this function may unwind too. */
struct typed_operand emit_call(const struct callee *callee, enum instruction_flag flags);
void generate_call(const struct callee *callee);
/* Returns false and emits nothing if no tail call to the callee is possible. */
bool try_tail_call(const struct callee *callee);
void generate_function_exit(void);
/* statements.c */
void draw_statement_weights(void);
void generate_form(struct instruction_form form);
void generate_statements(uint32_t budget);
/* program.c. Returns the function to call. */
uint32_t generate_program(enum generator_kind kind, uint64_t seed, uint32_t size);
uint32_t add_variable(uint32_t size);
