/* Atomic operations: barriers around ordinary accesses or exclusive ones. An update is one machine
 * instruction, since a spill between ldrex and strex could make it fail forever.
 *
 * The operands of an update are the result, the new value or the addend, the address, and then the
 * expected value or a scratch register. ldrexd and strexd need consecutive registers, so for an i64
 * the result is r0:r1 and the new value r2:r3. */
#include "translate/builtin/armv7/emit.h"
#include "translate/builtin/armv7/select.h"

enum { PAIR_SIZE_LOG2 = 3 };

static void add_barrier(struct selector *selector)
{
    add_arm(selector, ARM_DMB, IR_VOID, NULL_NODE, nullptr);
}

static void select_pair_load(struct selector *selector, node_id id, struct ir_node node)
{
    add_arm(selector, ARM_LDREXD, IR_I64, NULL_NODE, nullptr);
    define_fixed(selector, id + 1, R0);
    define_fixed(selector, id + 2, R1);
    use_value(selector, node.operands[0], IN_REGISTER);
    add_arm(selector, ARM_CLREX, IR_VOID, NULL_NODE, nullptr);
}

static void select_update(struct selector *selector, node_id id, struct ir_node node)
{
    bool is_conditional = node.opcode == IR_COMPARE_SWAP, is_pair = node.operation_type == IR_I64;
    enum arm_opcode opcode = is_conditional ? ARM_COMPARE_SWAP
        : node.opcode == IR_ATOMIC_ADD      ? ARM_ATOMIC_ADD
                                            : ARM_ATOMIC_SWAP;
    node_id value = node.operands[1 + is_conditional];
    add_instruction(selector, opcode, node.operation_type)->variant =
        node.variant & ACCESS_SIZE_LOG2;
    if (is_pair) {
        for (physical_register half = 0; half < 2; half++)
            define_fixed(selector, node.type ? id + 1 + half : create_temporary(selector, IR_I32),
                         R0 + half);
        for (physical_register half = 0; half < 2; half++)
            use_fixed(selector, get_pair_half(selector, value, half), R2 + half);
    } else {
        define_value(selector, id, TIE_NONE);
        use_late(selector, value);
    }
    use_late(selector, node.operands[0]);
    if (opcode == ARM_ATOMIC_ADD)
        add_scratch_register(selector, IR_I32);
    for (unsigned half = 0; is_conditional && half <= is_pair; half++)
        use_late(selector,
                 is_pair ? get_pair_half(selector, node.operands[1], half) : node.operands[1]);
}

void select_arm_atomic(struct selector *selector, node_id id)
{
    struct ir_node node = read_node(selector, id);
    if (node.opcode == IR_FENCE) {
        add_barrier(selector);
        return;
    }
    bool is_load = node.opcode == IR_ATOMIC_LOAD;
    if (!is_load && node.order >= ORDER_RELEASE)
        add_barrier(selector);
    if (node.operation_type == IR_I32 && (is_load || node.opcode == IR_ATOMIC_STORE))
        select_arm_access(selector, id);
    else
        (is_load ? select_pair_load : select_update)(selector, id, node);
    if (node.order != ORDER_RELAXED && node.order != ORDER_RELEASE)
        add_barrier(selector);
}

void emit_arm_atomic_update(struct emitter *emitter, const struct machine_instruction *instruction)
{
    struct code_buffer *buffer = emitter->buffer;
    const struct machine_operand *result = get_machine_operands(emitter->function, instruction);
    unsigned size_log2 = instruction->variant, word_count = size_log2 == PAIR_SIZE_LOG2 ? 2 : 1;
    const struct machine_operand *value = result + word_count, *address = value + word_count,
                                 *extra = address + 1;
    code_label retry = create_label(buffer), end = create_label(buffer);
    bind_label(buffer, retry);
    emit_arm(emitter, MAKE_ARM(ARM_LDREXB + size_log2, 0, result->reg, address->reg));
    if (instruction->opcode == ARM_COMPARE_SWAP) {
        for (unsigned i = 0; i < word_count; i++)
            emit_arm_if(emitter, i ? ARM_EQ : ARM_ALWAYS,
                        MAKE_ARM(ARM_CMP, 0, result[i].reg, extra[i].reg));
        emit_arm_branch(emitter, ARM_NE, end);
    } else if (instruction->opcode == ARM_ATOMIC_ADD) {
        emit_arm(emitter, MAKE_ARM(ARM_ADD, 0, extra->reg, result->reg, value->reg));
        value = extra;
    }
    emit_arm(emitter, MAKE_ARM(ARM_STREXB + size_log2, 0, IP, value->reg, address->reg));
    emit_arm(emitter, MAKE_ARM(ARM_CMP, ARM_IMMEDIATE, IP));
    emit_arm_branch(emitter, ARM_NE, retry);
    bind_label(buffer, end);
}
