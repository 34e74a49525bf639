/* Floating-point and vector arithmetic, from one table. */
#include "support/base/diagnostic.h"
#include "translate/builtin/x86_64/select.h"

/* By type, from f32 on. */
enum { FIRST_TYPE = IR_F32, TYPE_COUNT = IR_TYPE_COUNT - FIRST_TYPE };

#define INTEGERS(i8, i16, i32, i64) {0, 0, i8, i16, i32, i64, 0, 0}
#define FLOATS(f32, f64, f32x4, f64x2) {f32, f64, 0, 0, 0, 0, f32x4, f64x2}
#define ALL_FLOATS(opcode) FLOATS(opcode, opcode, opcode, opcode)
#define LOGIC(floats, integers)                                                                    \
    {floats, floats, integers, integers, integers, integers, floats, floats}
#define ROUNDINGS FLOATS(X86_ROUNDSS, X86_ROUNDSD, X86_ROUNDPS, X86_ROUNDPD)

static const enum x86_opcode opcodes[IR_OPCODE_COUNT][TYPE_COUNT] = {
    [IR_ADD] = INTEGERS(X86_PADDB, X86_PADDW, X86_PADDD, X86_PADDQ),
    [IR_SUB] = INTEGERS(X86_PSUBB, X86_PSUBW, X86_PSUBD, X86_PSUBQ),
    [IR_MUL] = INTEGERS(0, X86_PMULLW, X86_PMULLD, 0),
    [IR_AND] = LOGIC(X86_ANDPS, X86_PAND),
    [IR_OR] = LOGIC(X86_ORPS, X86_POR),
    [IR_XOR] = LOGIC(X86_XORPS, X86_PXOR),
    [IR_SHL] = INTEGERS(0, X86_PSLLW, X86_PSLLD, X86_PSLLQ),
    [IR_LSHR] = INTEGERS(0, X86_PSRLW, X86_PSRLD, X86_PSRLQ),
    [IR_ASHR] = INTEGERS(0, X86_PSRAW, X86_PSRAD, 0),
    [IR_UMIN] = INTEGERS(X86_PMINUB, X86_PMINUW, X86_PMINUD, 0),
    [IR_UMAX] = INTEGERS(X86_PMAXUB, X86_PMAXUW, X86_PMAXUD, 0),
    [IR_SMIN] = INTEGERS(X86_PMINSB, X86_PMINSW, X86_PMINSD, 0),
    [IR_SMAX] = INTEGERS(X86_PMAXSB, X86_PMAXSW, X86_PMAXSD, 0),
    [IR_UADD_SATURATE] = INTEGERS(X86_PADDUSB, X86_PADDUSW, 0, 0),
    [IR_USUB_SATURATE] = INTEGERS(X86_PSUBUSB, X86_PSUBUSW, 0, 0),
    [IR_SADD_SATURATE] = INTEGERS(X86_PADDSB, X86_PADDSW, 0, 0),
    [IR_SSUB_SATURATE] = INTEGERS(X86_PSUBSB, X86_PSUBSW, 0, 0),
    [IR_ABS] = INTEGERS(X86_PABSB, X86_PABSW, X86_PABSD, 0),
    [IR_COMPARE] = INTEGERS(X86_PCMPGTB, X86_PCMPGTW, X86_PCMPGTD, X86_PCMPGTQ),
    [IR_FCOMPARE] = ALL_FLOATS(X86_FCMP),
    [IR_FADD] = ALL_FLOATS(X86_FADD),
    [IR_FSUB] = ALL_FLOATS(X86_FSUB),
    [IR_FMUL] = ALL_FLOATS(X86_FMUL),
    [IR_FDIV] = ALL_FLOATS(X86_FDIV),
    [IR_FMA] = FLOATS(X86_FMADD_SCALAR, X86_FMADD_SCALAR, X86_FMADD_PACKED, X86_FMADD_PACKED),
    [IR_SQRT] = FLOATS(X86_SQRTSS, X86_SQRTSD, X86_SQRTPS, X86_SQRTPD),
    [IR_ROUND_DOWN] = ROUNDINGS,
    [IR_ROUND_UP] = ROUNDINGS,
    [IR_ROUND_TO_ZERO] = ROUNDINGS,
    [IR_ROUND_TO_EVEN] = ROUNDINGS,
    [IR_FNARROW] = FLOATS(0, X86_FCONVERT, 0, 0),
    [IR_FWIDEN] = FLOATS(X86_FCONVERT, 0, 0, 0),
    [IR_TO_I32] = FLOATS(X86_TO_INTEGER, X86_TO_INTEGER, X86_CVTTPS2DQ, 0),
    [IR_TO_I64] = FLOATS(X86_TO_INTEGER, X86_TO_INTEGER, 0, 0),
    [IR_FROM_I32] = FLOATS(X86_FROM_INTEGER, X86_FROM_INTEGER, X86_CVTDQ2PS, 0),
    [IR_FROM_I64] = FLOATS(X86_FROM_INTEGER, X86_FROM_INTEGER, 0, 0),
    [IR_TO_BITS] = FLOATS(X86_MOVD_TO_INTEGER, X86_MOVD_TO_INTEGER, 0, 0),
    [IR_FROM_BITS] = FLOATS(X86_MOVD_TO_VECTOR, X86_MOVD_TO_VECTOR, 0, 0),
    [IR_SIGN_BITS] = {0, 0, X86_PMOVMSKB, 0, X86_MOVMSKPS, X86_MOVMSKPD, X86_MOVMSKPS,
                      X86_MOVMSKPD},
};

/* The opcodes with one escape byte are in SSE2. */
static bool is_available(const struct machine *machine, enum x86_opcode opcode)
{
    if (opcode == X86_FMADD_SCALAR || opcode == X86_FMADD_PACKED)
        return has_cpu_feature(machine, CPU_X86_FMA);
    if (opcode >= X86_PABSB && opcode <= X86_PABSD)
        return has_cpu_feature(machine, CPU_X86_SSSE3);
    return get_x86_encoding(opcode)->opcode <= UINT16_MAX
        || has_cpu_feature(machine, opcode == X86_PCMPGTQ ? CPU_X86_SSE4_2 : CPU_X86_SSE4_1);
}

void declare_sse_operations(struct builtin_target *target)
{
    for (unsigned opcode = 0; opcode < IR_OPCODE_COUNT; opcode++)
        for (unsigned i = 0; i < TYPE_COUNT; i++)
            if (opcodes[opcode][i] && is_available(target->machine, opcodes[opcode][i]))
                target->legal_types[opcode] |= 1 << (FIRST_TYPE + i);
}

/* The logical instructions have no scalar form, and read 16 bytes of memory. */
static unsigned get_source_size(enum x86_opcode opcode, enum ir_type type)
{
    return get_x86_encoding(opcode)->prefix == BY_TYPE ? get_type_size(type) : VECTOR_SIZE;
}

struct machine_instruction *add_sse_binary(struct selector *selector, enum x86_opcode opcode,
                                           enum ir_type type, node_id result, node_id left,
                                           node_id right)
{
    add_instruction(selector, opcode, type);
    define_value(selector, result, uses_vex(selector->function->target) ? TIE_NONE : TIE_REQUIRED);
    use_value(selector, left, IN_REGISTER);
    use_rm(selector, right, get_source_size(opcode, type));
    return get_last_instruction(selector);
}

static void select_binary(struct selector *selector, enum x86_opcode opcode, node_id id,
                          struct ir_node node)
{
    enum { PREDICATE_LESS = 1, PREDICATE_LESS_OR_EQUAL = 2 };
    unsigned size = get_source_size(opcode, node.type);
    bool is_commutative = has_property(&node, IS_COMMUTATIVE);
    bool is_swapped = is_commutative && is_memory_operand(selector, node.operands[0], size);
    node_id left = node.operands[is_swapped], right = node.operands[!is_swapped];
    if (node.opcode == IR_COMPARE && node.variant == IF_EQUAL)
        opcode -= X86_PCMPGTB - X86_PCMPEQB;
    if (is_commutative && !uses_vex(selector->function->target) && size == get_type_size(node.type)
        && !is_memory_operand(selector, right, size)) {
        add_instruction(selector, opcode, node.type);
        define_value(selector, id, TIE_COMMUTATIVE);
        use_register_or_slot(selector, left);
        use_register_or_slot(selector, right);
        return;
    }
    struct machine_instruction *instruction =
        add_sse_binary(selector, opcode, node.type, id, left, right);
    if (node.opcode == IR_FCOMPARE && node.variant != IF_EQUAL)
        instruction->immediate = node.variant == IF_LESS ? PREDICATE_LESS : PREDICATE_LESS_OR_EQUAL;
}

static void select_unary(struct selector *selector, enum x86_opcode opcode, node_id id,
                         struct ir_node node)
{
    /* In the order of the IR's opcodes, each without the precision exception. */
    static const uint8_t rounding_modes[] = {9, 10, 11, 8};
    enum ir_type source_type = read_node(selector, node.operands[0]).type;
    struct machine_instruction *instruction =
        add_instruction(selector, opcode, node.operation_type);
    if (node.type == IR_I64 || source_type == IR_I64)
        instruction->variant = 8;
    if (node.opcode >= IR_ROUND_DOWN && node.opcode <= IR_ROUND_TO_EVEN)
        instruction->immediate = rounding_modes[node.opcode - IR_ROUND_DOWN];
    define_value(selector, id, TIE_NONE);
    if (node.opcode == IR_TO_BITS || node.opcode == IR_SIGN_BITS)
        use_value(selector, node.operands[0], IN_REGISTER);
    else
        use_rm(selector, node.operands[0], get_type_size(source_type));
}

void select_sse_operation(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    enum x86_opcode opcode = opcodes[node.opcode][node.operation_type - FIRST_TYPE];
    enum x86_property properties = get_x86_encoding(opcode)->properties;
    if (!opcode)
        bug("x86-64 cannot select %s", opcode_descriptors[node.opcode].name);
    if (properties & VEX_THIRD) {
        add_instruction(selector, opcode, node.type)->variant = (uint8_t)get_lane_size(node.type);
        define_value(selector, id, TIE_REQUIRED);
        use_value(selector, node.operands[2], IN_REGISTER);
        use_value(selector, node.operands[0], IN_REGISTER);
        use_rm(selector, node.operands[1], get_type_size(node.type));
    } else if (properties & VEX_FIRST) {
        add_instruction(selector, opcode, node.type);
        define_value(selector, id, uses_vex(selector->function->target) ? TIE_NONE : TIE_REQUIRED);
        use_value(selector, node.operands[0], IN_REGISTER);
        use_immediate(selector, node.operands[1]);
    } else {
        (properties & VEX_SECOND ? select_binary : select_unary)(selector, opcode, id, node);
    }
}
