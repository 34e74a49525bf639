/* From allocated machine instructions to instruction words. */
#include "translate/builtin/aarch64/emit.h"

#include <string.h>

void add_a64_relocation(struct emitter *emitter, uint32_t type, struct code_symbol symbol,
                        int32_t addend)
{
    add_relocation(emitter->buffer,
                   (struct code_relocation){get_raw_offset(emitter->buffer), type, symbol, addend});
}

static void emit_copy(struct emitter *emitter, enum ir_type type, physical_register destination,
                      physical_register source)
{
    if (destination == SP)
        emit_a64_addition(emitter, type, destination, source, 0);
    else if (is_integer_type(type))
        EMIT(emitter, A64_ORR, type, {destination, ZR, source}, 0);
    else if (is_float_type(type))
        EMIT(emitter, A64_FMOV, type, {destination, source}, 0);
    else
        EMIT(emitter, A64_V_ORR, type, {destination, source, source}, 0);
}

static void emit_reload(struct emitter *emitter, enum ir_type type, physical_register destination,
                        uint32_t object)
{
    emit_a64_frame_access(emitter, false, type, destination, object, 0);
}

static void emit_spill(struct emitter *emitter, enum ir_type type, uint32_t object,
                       physical_register source)
{
    emit_a64_frame_access(emitter, true, type, source, object, 0);
}

static struct a64_instruction gather_operands(const struct emitter *emitter,
                                              const struct machine_instruction *instruction)
{
    const struct machine_operand *operand = get_machine_operands(emitter->function, instruction);
    const struct machine_operand *end = operand + instruction->operand_count;
    struct a64_instruction gathered = {
        instruction->opcode, instruction->type, {}, (uint32_t)instruction->immediate};
    for (unsigned field = 0; field < FIELD_COUNT; field++) {
        if (instruction->variant & IS_ZERO_REGISTER << field) {
            gathered.registers[field] = ZR;
        } else if (!(instruction->variant & IS_OMITTED << field) && operand < end) {
            gathered.registers[field] = operand->reg;
            operand += operand->tie == TIE_REQUIRED ? 2 : 1;
        }
    }
    return gathered;
}

static void emit_jump(struct emitter *emitter, block_id target)
{
    append_branch(emitter->buffer,
                  make_a64_branch((struct a64_instruction){.opcode = A64_B}, false, target));
}

/* `condition` is the branch's opcode times 2, plus 1 for the inverse. */
static void emit_branch(struct emitter *emitter, const struct machine_instruction *instruction,
                        bool is_inverted, block_id target)
{
    struct a64_instruction branch = gather_operands(emitter, instruction);
    static_assert(A64_TBZ <= UINT8_MAX / 2);
    branch.opcode = instruction->condition / 2;
    append_branch(emitter->buffer,
                  make_a64_branch(branch, is_inverted != instruction->condition % 2, target));
}

static void emit_indirect_jump(struct emitter *emitter, physical_register address)
{
    const struct ir_node *jump = get_terminator(emitter->ir, emitter->block);
    if (jump->opcode == IR_JUMP_INDIRECT && get_node(emitter->ir, jump->operands[0])->is_dirty) {
        emit_copy(emitter, IR_I32, X16, address);
        address = X16;
    }
    EMIT(emitter, A64_BR, IR_VOID, {0, address}, 0);
}

/* Erratum 835769: on a Cortex-A53, a 64-bit multiply-accumulate directly after a memory access may
 * give a wrong result. The code has no padding, which could hide the access from this test. */
static void separate_from_access(struct emitter *emitter, struct a64_instruction multiplication)
{
    enum { CLASS_MASK = 0x0A000000, ACCESS_CLASS = 0x08000000 };
    uint32_t end = get_raw_offset(emitter->buffer), previous;
    if (!may_run_on_cortex_a53(emitter->target->machine) || multiplication.type != IR_I64
        || multiplication.registers[FIELD_A] == ZR || end < sizeof previous)
        return;
    memcpy(&previous, emitter->buffer->bytes + end - sizeof previous, sizeof previous);
    if ((previous & CLASS_MASK) == ACCESS_CLASS)
        EMIT(emitter, .opcode = A64_NOP);
}

static void emit_instruction(struct emitter *emitter, const struct machine_instruction *instruction)
{
    struct a64_instruction gathered = gather_operands(emitter, instruction);
    physical_register *fields = gathered.registers;
    switch (instruction->opcode) {
    case MACHINE_CALL:
    case MACHINE_TAIL_CALL:
    case MACHINE_RETURN: emit_a64_transfer(emitter, instruction); return;
    case MACHINE_TRAP: EMIT(emitter, .opcode = A64_UDF); return;
    case MACHINE_JUMP_INDIRECT: emit_indirect_jump(emitter, fields[0]); return;
    case A64_LOAD_TABLE_ENTRY:
        emit_a64_symbol(emitter, X16, (struct code_symbol){.kind = SYMBOL_CONSTANTS},
                        (int32_t)add_jump_table(emitter));
        append_word(emitter->buffer,
                    encode_a64_indexed_access(A64_LDR_W, fields[0], X16, fields[1], true));
        return;
    case A64_EXCLUSIVE_SWAP:
    case A64_EXCLUSIVE_ADD:
    case A64_EXCLUSIVE_CAS: emit_a64_exclusive_loop(emitter, instruction, fields); return;
    case A64_CAS: /* Its result is in the M field. */
        EMIT(emitter, A64_CAS, IR_VOID, {fields[2], fields[1], fields[0]}, gathered.immediate);
        return;
    default: break;
    }
    if (gathered.opcode >= A64_MADD && gathered.opcode <= A64_UMSUBL)
        separate_from_access(emitter, gathered);
    if (gathered.opcode >= A64_LDRB && gathered.opcode <= A64_PRFM)
        emit_a64_access(emitter, instruction, fields);
    else
        append_word(emitter->buffer, encode_a64(gathered));
}

static const char *get_opcode_name(uint16_t opcode)
{
    return get_a64_encoding(opcode)->name;
}

const struct emitter_hooks a64_hooks = {
    .get_save_area_size = get_a64_save_area_size,
    .emit_prologue = emit_a64_prologue,
    .emit_instruction = emit_instruction,
    .emit_copy = emit_copy,
    .emit_reload = emit_reload,
    .emit_spill = emit_spill,
    .emit_constant = emit_a64_constant,
    .emit_jump = emit_jump,
    .emit_branch = emit_branch,
    .get_branch_size = get_a64_branch_size,
    .encode_branch = encode_a64_branch,
    .get_opcode_name = get_opcode_name,
};
