#include "translate/common/convention.h"

/* Nothing can test the flag after a guaranteed tail call, so where the module has those, any
 * function may forward it. */
bool may_set_unwind_flag(const struct module *module, const struct function *function)
{
    enum function_flag flags = function ? function->flags : module->address_taken_flags;
    return module->features & FEATURE_UNWINDING
        && (flags & FUNCTION_MAY_UNWIND || module->features & FEATURE_TAIL_CALLS);
}

bool returns_unwind_flag(const struct module *module, const struct function *function)
{
    bool is_indirect = !function || function->flags & FUNCTION_ADDRESS_TAKEN;
    return may_set_unwind_flag(module, is_indirect ? nullptr : function);
}

/* Release 0.1.0's finalizer breaks the promises in code compiled with -fno-exceptions. Propagating
 * would skip the handlers that the optimizer deleted because of them, so such a call traps. */
enum unwind_action get_unwind_action(const struct module *module, const struct function *caller,
                                     const struct instruction *call)
{
    const struct function *callee =
        call->descriptor.opcode == OP_call ? &module->functions[call->immediate] : nullptr;
    enum instruction_flag flags = call->descriptor.flags;
    if (!may_set_unwind_flag(module, callee))
        return UNWIND_IGNORE;
    if (flags & FLAG_MUST_TAIL)
        return UNWIND_PROPAGATE;
    if (call[1].descriptor.opcode == OP_on_unwind)
        return UNWIND_BRANCH;
    bool is_allowed = caller->flags & FUNCTION_MAY_UNWIND && !(flags & FLAG_NO_UNWIND)
        && (!callee || callee->flags & FUNCTION_MAY_UNWIND);
    return is_allowed ? UNWIND_PROPAGATE : UNWIND_TRAP;
}

static bool is_passed_directly(struct type type, bool has_simd_arguments)
{
    return !type.lanes
        || (has_simd_arguments && type.scalar != SCALAR_I1
            && type.lanes * get_scalar_bits(type.scalar) == 128);
}

enum passing_mode classify_parameter(struct parameter_classifier *classifier, struct type type)
{
    if (is_passed_directly(type, classifier->has_simd_arguments))
        return PASS_DIRECT;
    if (classifier->expanded_lane_count + type.lanes > MAX_EXPANDED_LANES)
        return PASS_INDIRECT;
    classifier->expanded_lane_count += type.lanes;
    return PASS_LANES;
}

enum passing_mode classify_result(struct type type, bool has_simd_arguments)
{
    return is_passed_directly(type, has_simd_arguments) ? PASS_DIRECT : PASS_INDIRECT;
}

struct type get_lane_argument_type(struct type vector)
{
    return make_scalar_type(get_scalar_bits(vector.scalar) < 32 ? SCALAR_I32 : vector.scalar);
}
