/* Operations that become calls of the runtime: division, rounding and all of soft float. */
#include "translate/builtin/legalize/calls.h"
#include "translate/builtin/legalize/expand.h"

struct routine_choice {
    bool exists;
    enum runtime_routine narrow, wide; /* For types of 32 and of 64 bits. */
    enum ir_type operand_type;         /* If it is not the operation's type. */
};

#define ROUTINES(narrow, wide, ...) {true, ROUTINE_##narrow, ROUTINE_##wide, __VA_ARGS__}

static const struct routine_choice routines[IR_OPCODE_COUNT] = {
    [IR_UDIV] = ROUTINES(__udivsi3, __udivdi3, IR_VOID),
    [IR_SDIV] = ROUTINES(__divsi3, __divdi3, IR_VOID),
    [IR_UREM] = ROUTINES(__umodsi3, __umoddi3, IR_VOID),
    [IR_SREM] = ROUTINES(__modsi3, __moddi3, IR_VOID),
    [IR_FADD] = ROUTINES(__addsf3, __adddf3, IR_VOID),
    [IR_FSUB] = ROUTINES(__subsf3, __subdf3, IR_VOID),
    [IR_FMUL] = ROUTINES(__mulsf3, __muldf3, IR_VOID),
    [IR_FDIV] = ROUTINES(__divsf3, __divdf3, IR_VOID),
    [IR_FMA] = ROUTINES(fmaf, fma, IR_VOID),
    [IR_SQRT] = ROUTINES(sqrtf, sqrt, IR_VOID),
    [IR_ROUND_DOWN] = ROUTINES(floorf, floor, IR_VOID),
    [IR_ROUND_UP] = ROUTINES(ceilf, ceil, IR_VOID),
    [IR_ROUND_TO_ZERO] = ROUTINES(truncf, trunc, IR_VOID),
    [IR_ROUND_TO_EVEN] = ROUTINES(roundevenf, roundeven, IR_VOID),
    [IR_FNARROW] = ROUTINES(__truncdfsf2, __truncdfsf2, IR_VOID),
    [IR_FWIDEN] = ROUTINES(__extendsfdf2, __extendsfdf2, IR_VOID),
    [IR_TO_I32] = ROUTINES(__fixsfsi, __fixdfsi, IR_VOID),
    [IR_TO_U32] = ROUTINES(__fixunssfsi, __fixunsdfsi, IR_VOID),
    [IR_TO_I64] = ROUTINES(__fixsfdi, __fixdfdi, IR_VOID),
    [IR_TO_U64] = ROUTINES(__fixunssfdi, __fixunsdfdi, IR_VOID),
    [IR_FROM_I32] = ROUTINES(__floatsisf, __floatsidf, IR_I32),
    [IR_FROM_U32] = ROUTINES(__floatunsisf, __floatunsidf, IR_I32),
    [IR_FROM_I64] = ROUTINES(__floatdisf, __floatdidf, IR_I64),
    [IR_FROM_U64] = ROUTINES(__floatundisf, __floatundidf, IR_I64),
};

static node_id call_choice(struct ir_function *function, struct routine_choice choice,
                           struct operation operation, enum ir_type result_type)
{
    struct call_argument arguments[3];
    unsigned count = opcode_descriptors[operation.opcode].operand_count;
    for (unsigned i = 0; i < count; i++)
        arguments[i] = (struct call_argument){.value = operation.operands[i],
                                              .type = choice.operand_type ? choice.operand_type
                                                                          : operation.type};
    return call_routine(function, get_type_size(operation.type) == 8 ? choice.wide : choice.narrow,
                        result_type, arguments, count);
}

/* The routines return a negative number, 0 or a positive one. For unordered operands, __le*
 * returns a positive one and __ge* a negative one. */
static node_id compare_floats(struct ir_function *function, struct operation operation)
{
    static const struct routine_choice unordered_is_greater = ROUTINES(__lesf2, __ledf2, IR_VOID),
                                       unordered_is_less = ROUTINES(__gesf2, __gedf2, IR_VOID),
                                       unordered = ROUTINES(__unordsf2, __unorddf2, IR_VOID);
    enum condition relation = operation.variant & IF_ORDERED;
    bool if_unordered = operation.variant & IF_UNORDERED;
    if (!relation || relation == IF_ORDERED)
        return build_compare_immediate(function, if_unordered ? IF_NOT_EQUAL : IF_EQUAL,
                                       call_choice(function, unordered, operation, IR_I32), 0);
    bool like_greater = if_unordered == !!(relation & IF_GREATER);
    bool like_less = if_unordered == !!(relation & IF_LESS);
    node_id order = call_choice(function, like_greater ? unordered_is_greater : unordered_is_less,
                                operation, IR_I32);
    bool is_equality = relation == IF_EQUAL || relation == IF_NOT_EQUAL;
    node_id result =
        build_compare_immediate(function, relation | (is_equality ? 0 : AS_SIGNED), order, 0);
    if (like_greater || like_less)
        return result;
    operation.variant = if_unordered ? IF_UNORDERED : IF_ORDERED;
    return build_binary(function, if_unordered ? IR_OR : IR_AND, result,
                        compare_floats(function, operation));
}

node_id expand_to_runtime_call(struct ir_function *function, struct operation operation)
{
    if (operation.opcode == IR_FCOMPARE)
        return compare_floats(function, operation);
    if (!routines[operation.opcode].exists)
        return NULL_NODE;
    return call_choice(function, routines[operation.opcode], operation,
                       get_operation_result_type(operation));
}
