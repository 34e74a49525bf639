/* The calling convention of both back ends is the target's C convention, with these additions. The
 * bits of a register above an integer's width are unspecified; those above a pointer are zero. */
#pragma once

#include "abi/module.h"

/* A function unwinds by returning true as an extra, first result. A null `function` is an unknown
 * callee. If one function that an indirect or guaranteed tail call can reach has the flag, all do.
 * Since it comes first, a caller finds it whatever the other result's type is. */
bool returns_unwind_flag(const struct module *module, const struct function *function);
/* Whether the flag that `function` returns can be true. */
bool may_set_unwind_flag(const struct module *module, const struct function *function);

/* What a caller does if a call returns with the unwind flag set. */
enum unwind_action : uint8_t {
    UNWIND_IGNORE,    /* It cannot happen. A following on_unwind goes to its first successor. */
    UNWIND_BRANCH,    /* The following on_unwind tests the flag. */
    UNWIND_PROPAGATE, /* Return with the flag set. Only this and the first allow a tail call. */
    UNWIND_TRAP,      /* The module promised otherwise, so execute the trap instruction. */
};

/* `call` is a call or call_indirect in the body of `caller`. */
enum unwind_action get_unwind_action(const struct module *module, const struct function *caller,
                                     const struct instruction *call);

enum passing_mode : uint8_t {
    /* As the C type: a scalar, or a 128-bit vector in a SIMD register. */
    PASS_DIRECT,
    /* A parameter for each lane, in order, of the type that get_lane_argument_type returns. */
    PASS_LANES,
    /* A pointer to a buffer of the caller's, which the callee may overwrite. The lanes are
     * consecutive and aligned to their size, and those of i1 are bytes of 0 or 1. For a result, the
     * pointer is an extra first parameter, and is not returned. */
    PASS_INDIRECT,
};

/* Bounds the number of parameters. A pointer is the last resort, because a loose call may omit an
 * argument, and the callee would then read through an undefined pointer. */
constexpr uint32_t MAX_EXPANDED_LANES = 4096;

struct parameter_classifier {
    bool has_simd_arguments; /* The target's. */
    uint32_t expanded_lane_count;
};

/* Call it for each parameter of a signature, in order. */
enum passing_mode classify_parameter(struct parameter_classifier *classifier, struct type type);
enum passing_mode classify_result(struct type type, bool has_simd_arguments);
struct type get_lane_argument_type(struct type vector);
