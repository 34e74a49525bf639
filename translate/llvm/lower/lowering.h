/* State and functions shared by the files of this directory. */
#pragma once

#include "translate/common/convention.h"
#include "translate/llvm/lower/lower.h"

struct lowering {
    const struct module *module;
    const struct llvm_machine *machine;
    LLVMContextRef context;
    LLVMModuleRef output;
    LLVMBuilderRef builder;
    LLVMTypeRef scalars[SCALAR_COUNT];
    /* Hash maps from a function or variable index to its LLVM value in this unit. */
    struct symbol {
        uint32_t key;
        LLVMValueRef value;
        LLVMBasicBlockRef *blocks; /* Of a function that the unit defines. */
    } *functions, *variables;
    LLVMDIBuilderRef debug_builder;
    LLVMMetadataRef address_map_file;
    /* These are null except in a debug translation. */
    LLVMModuleRef debug_lists;
    LLVMValueRef *described_functions;
    LLVMValueRef thread_table;
};

/* An entry of a hash map from a vector to a buffer that contains it. */
struct vector_buffer {
    LLVMValueRef key, value;
};

struct function_lowering {
    struct lowering *unit;
    const struct function *function;
    const struct body *body;
    LLVMValueRef output;
    LLVMBasicBlockRef *blocks;
    /* For each of the body's successors, the LLVM block in which that edge starts. */
    LLVMBasicBlockRef *edge_sources;
    LLVMValueRef *values;
    const struct instruction *instruction;
    LLVMValueRef *operands;   /* Of the current instruction, unless it is a phi. */
    LLVMValueRef unwind_flag; /* Returned by the most recent call. */
    bool has_returned;        /* A call has already emitted the following return. */
    bool has_unwind_edge;     /* An on_unwind has been lowered. */
    LLVMBasicBlockRef unwind_exit;
    LLVMValueRef call_buffer; /* The slot for indirect arguments and results. */
    struct vector_buffer *parameter_buffers;
    LLVMMetadataRef subprogram;
    LLVMValueRef locations, records; /* From the debug file. */
    unsigned next_record;
};

/* symbols.c */
LLVMTypeRef lower_type(const struct lowering *unit, struct type type);
LLVMValueRef lower_integer(const struct lowering *unit, enum scalar scalar, uint64_t bits);
LLVMValueRef lower_constant(struct lowering *unit, struct operand operand, struct type type);
LLVMValueRef lower_function(struct lowering *unit, uint32_t index);
LLVMAttributeRef make_attribute(const struct lowering *unit, const char *name, uint64_t value);
void add_function_attribute(const struct lowering *unit, LLVMValueRef function, const char *name);

/* variables.c */
LLVMValueRef lower_variable(struct lowering *unit, uint32_t index);
void define_variables(struct lowering *unit, const uint32_t *indices);

/* arguments.c */
bool is_result_indirect(const struct lowering *unit, struct type result);
LLVMTypeRef lower_result_type(const struct lowering *unit, struct type result,
                              bool has_unwind_flag);
/* Returns an array. Appends each parameter's first index in it to the array `first_indices`. */
LLVMTypeRef *lower_parameter_types(const struct lowering *unit, const struct signature *signature,
                                   unsigned **first_indices);
/* In the layout of PASS_INDIRECT. */
LLVMValueRef load_vector(const struct lowering *unit, LLVMValueRef buffer, struct type type);
void store_vector(const struct lowering *unit, LLVMValueRef buffer, LLVMValueRef value,
                  struct type type);
/* Appends the function's parameters to `state->values`. */
void receive_parameters(struct function_lowering *state);

struct call_arguments {
    LLVMValueRef *values; /* An array to free. An indirect result's buffer comes first. */
    bool uses_frame;      /* Some point into the caller's frame, which rules out a tail call. */
};

/* `operands` are the arguments of the current instruction. */
struct call_arguments pass_arguments(struct function_lowering *state, const LLVMValueRef *operands);

/* probes.c */
void probe_stack(const struct lowering *unit, LLVMValueRef size);
void probe_arguments(const struct lowering *unit, const LLVMValueRef *arguments);

/* declarations.c */
LLVMValueRef declare_function(struct lowering *unit, uint32_t index);

/* body.c */
void lower_body(struct lowering *unit, uint32_t index, LLVMBasicBlockRef *blocks);
LLVMValueRef lower_operand(struct function_lowering *state, struct operand operand,
                           struct type type);
void apply_flags(LLVMValueRef value, enum instruction_flag flags);

/* calls.c */
LLVMValueRef call_intrinsic(const struct lowering *unit, const char *name, LLVMTypeRef *overloads,
                            size_t overload_count, LLVMValueRef *arguments, unsigned count);
/* The runtime's pexe_NAME. It may change `arguments`. */
LLVMValueRef call_runtime(const struct lowering *unit, const char *symbol, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count,
                          enum primitive_behaviour behaviour);
/* Calls an intrinsic that returns a pointer, and returns that as an i32. */
LLVMValueRef read_pointer_register(const struct lowering *unit, const char *intrinsic);
/* The call will not be merged with others like it, so a crash there has its own address. */
void prevent_merging(const struct lowering *unit, LLVMValueRef call);
LLVMValueRef lower_trap(const struct lowering *unit);
LLVMValueRef lower_call(struct function_lowering *state);
LLVMValueRef lower_import(struct function_lowering *state);

/* control.c */
void lower_terminator(struct function_lowering *state);
LLVMBasicBlockRef add_next_block(const struct lowering *unit);
/* Branches to `unlikely` if `condition` is true, and otherwise continues in a new block. */
void build_unlikely_exit(struct function_lowering *state, LLVMValueRef condition,
                         LLVMBasicBlockRef unlikely);
LLVMBasicBlockRef get_unwind_exit(struct function_lowering *state);

/* arithmetic.c and memory.c: each returns null for an instruction of another family. */
LLVMValueRef lower_arithmetic(struct function_lowering *state);
LLVMValueRef lower_memory(struct function_lowering *state);
LLVMValueRef build_slot(const struct function_lowering *state, LLVMTypeRef type,
                        unsigned alignment);

/* locations.c and debug_info.c set debug locations: instruction indices for the address map, or
 * source locations for a debug translation. */
void begin_address_map(struct lowering *unit);
void begin_function_address_map(struct function_lowering *state);
void set_instruction_location(struct function_lowering *state);
void begin_debug_info(struct lowering *unit, const struct debug_file *file);
void begin_function_debug_info(struct function_lowering *state, uint32_t index);
void set_source_location(struct function_lowering *state);
void finish_debug_info(struct lowering *unit);

/* debug_calls.c */
void describe_calling_convention(const struct function_lowering *state);

/* records.c */
void lower_record(struct function_lowering *state, LLVMValueRef record);

/* thread_locals.c */
void describe_thread_locals(struct lowering *unit);
void record_thread_pointer(struct function_lowering *state);
