/* Parameters, calls and returns in the target's calling convention. */
#pragma once

#include "translate/builtin/ir/build.h"

struct call_argument {
    node_id value;
    enum ir_type type;     /* Floating-point even where `value` holds only the bits. */
    bool is_zero_extended; /* An i32 whose 64-bit register has a zero upper half. */
};

enum tail_call : uint8_t { TAIL_CALL_NEVER, TAIL_CALL_IF_POSSIBLE, TAIL_CALL_REQUIRED };

struct call_request {
    node_id callee;
    const struct call_argument *arguments;
    size_t argument_count;
    struct call_argument result; /* Its `value` is unused. */
    bool has_unwind_flag;
    enum call_kind kind;
    enum tail_call tail_call; /* A required one has the caller's own argument types. */
};

struct call_result {
    node_id value;
    node_id unwind_flag; /* 0 or 1; null if the callee has none. */
    bool is_tail_call;   /* If so, the block has ended. */
};

/* Sets each parameter's `value`. This comes first in the entry block. */
void build_parameters(struct ir_function *function, struct call_argument *parameters, size_t count,
                      bool has_required_tail_call);
struct call_result build_call(struct ir_function *function, struct call_request request);
/* `result.value` and `unwind_flag` may each be null. */
void build_return(struct ir_function *function, struct call_argument result, node_id unwind_flag);
node_id call_routine(struct ir_function *function, enum runtime_routine routine,
                     enum ir_type result_type, const struct call_argument *arguments, size_t count);
