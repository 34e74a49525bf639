/* From allocated machine instructions to encodings. */
#include "translate/builtin/mips32/emit.h"

#include <elf.h>

/* A reserved instruction, for which the kernel sends SIGILL; `break` would give SIGTRAP. */
constexpr uint32_t TRAP_INSTRUCTION = 0x04170000;

void emit_mips_integer(struct emitter *emitter, physical_register destination, int32_t value)
{
    if (is_signed_16(value) || is_unsigned_16(value)) {
        emit_immediate(emitter, is_signed_16(value) ? MIPS_ADDIU : MIPS_ORI, destination, ZERO,
                       value);
        return;
    }
    emit_immediate(emitter, MIPS_LUI, destination, ZERO, value >> 16);
    if ((uint16_t)value)
        emit_immediate(emitter, MIPS_ORI, destination, destination, value);
}

void emit_mips_addition(struct emitter *emitter, physical_register destination,
                        physical_register source, int32_t addend)
{
    if (is_signed_16(addend)) {
        emit_immediate(emitter, MIPS_ADDIU, destination, source, addend);
    } else {
        emit_mips_integer(emitter, AT, addend);
        emit_registers(emitter, MIPS_ADDU, destination, source, AT);
    }
}

static void emit_high_half(struct emitter *emitter, physical_register destination,
                           struct code_symbol symbol, int32_t offset)
{
    emit_relocated(emitter, (struct mips_instruction){MIPS_LUI, {destination}, 0},
                   (struct code_relocation){0, R_MIPS_HI16, symbol, offset});
}

static void emit_low_half(struct emitter *emitter, struct mips_instruction instruction,
                          struct code_symbol symbol, int32_t offset)
{
    emit_relocated(emitter, instruction, (struct code_relocation){0, R_MIPS_LO16, symbol, offset});
}

static void emit_access(struct emitter *emitter, enum mips_opcode opcode, physical_register reg,
                        struct frame_address address)
{
    if (!is_signed_16(address.offset)) {
        emit_immediate(emitter, MIPS_LUI, AT, ZERO,
                       (int32_t)(((uint32_t)address.offset + 0x8000) >> 16));
        emit_registers(emitter, MIPS_ADDU, AT, AT, address.base);
        address.base = AT;
    }
    emit_immediate(emitter, opcode, reg, address.base, address.offset);
}

static void emit_pool_load(struct emitter *emitter, enum ir_type type,
                           physical_register destination, uint32_t offset, physical_register index)
{
    struct code_symbol pool = {.kind = SYMBOL_CONSTANTS};
    emit_high_half(emitter, AT, pool, (int32_t)offset);
    if (index != ZERO)
        emit_registers(emitter, MIPS_ADDU, AT, AT, index);
    emit_low_half(emitter,
                  (struct mips_instruction){get_access_opcode(false, type), {destination, AT}, 0},
                  pool, (int32_t)offset);
}

static void emit_copy(struct emitter *emitter, enum ir_type type, physical_register destination,
                      physical_register source)
{
    emit_registers(emitter, type == IR_I32 ? MIPS_OR : get_float_opcode(MIPS_MOV_S, type),
                   destination, source, ZERO);
}

static void emit_reload(struct emitter *emitter, enum ir_type type, physical_register destination,
                        uint32_t object)
{
    emit_access(emitter, get_access_opcode(false, type), destination,
                get_frame_address(emitter, object, 0));
}

static void emit_spill(struct emitter *emitter, enum ir_type type, uint32_t object,
                       physical_register source)
{
    emit_access(emitter, get_access_opcode(true, type), source,
                get_frame_address(emitter, object, 0));
}

/* In this order: mtc1 leaves the high word of a 64-bit register unpredictable. */
static void emit_double(struct emitter *emitter, physical_register destination,
                        physical_register low, physical_register high)
{
    emit_registers(emitter, MIPS_MTC1, low, destination, ZERO);
    emit_registers(emitter, MIPS_MTHC1, high, destination, ZERO);
}

static void emit_number(struct emitter *emitter, physical_register destination,
                        struct ir_node *node)
{
    if (node->type == IR_I32)
        emit_mips_integer(emitter, destination, (int32_t)node->constant);
    else if (node->constant)
        emit_pool_load(emitter, node->type, destination, add_pool_constant(emitter->buffer, node),
                       ZERO);
    else if (node->type == IR_F32)
        emit_registers(emitter, MIPS_MTC1, ZERO, destination, ZERO);
    else
        emit_double(emitter, destination, ZERO, ZERO);
}

static void emit_constant(struct emitter *emitter, physical_register destination, node_id id)
{
    struct ir_node *node = get_node(emitter->ir, id);
    if (node->opcode == IR_CONSTANT) {
        emit_number(emitter, destination, node);
    } else if (node->opcode == IR_SYMBOL) {
        emit_high_half(emitter, destination, node->symbol, node->offset);
        if (node->variant != SYMBOL_HIGH_HALF)
            emit_low_half(emitter,
                          (struct mips_instruction){MIPS_ADDIU, {destination, destination}, 0},
                          node->symbol, node->offset);
    } else {
        struct frame_address address = get_frame_address(emitter, node->object, node->offset);
        if (node->opcode == IR_FRAME_ADDRESS)
            emit_mips_addition(emitter, destination, address.base, address.offset);
        else
            emit_access(emitter, get_access_opcode(false, node->type), destination, address);
    }
}

static struct mips_instruction gather_operands(const struct emitter *emitter,
                                               const struct machine_instruction *instruction)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    struct mips_instruction result = {.opcode = instruction->opcode,
                                      .immediate = instruction->immediate};
    for (unsigned i = 0, next = 0; next < instruction->operand_count; i++)
        if (!(instruction->variant >> i & 1)) {
            result.registers[i] = operands[next].reg;
            next += operands[next].tie == TIE_REQUIRED ? 2 : 1;
        }
    return result;
}

static void emit_jump(struct emitter *emitter, block_id target)
{
    emit_mips_branch(emitter, (struct mips_instruction){.opcode = MIPS_BEQ}, target);
}

static void emit_branch(struct emitter *emitter, const struct machine_instruction *instruction,
                        bool is_inverted, block_id target)
{
    struct mips_instruction branch = gather_operands(emitter, instruction);
    branch.opcode = invert_mips_opcode(instruction->condition, is_inverted);
    emit_mips_branch(emitter, branch, target);
}

static void emit_select(struct emitter *emitter, const struct machine_instruction *instruction,
                        const physical_register registers[MAX_MIPS_REGISTERS])
{
    physical_register result = registers[0], if_false = registers[1], if_true = registers[2];
    bool is_inverted = result == if_true;
    if (!is_inverted && result != if_false)
        emit_copy(emitter, instruction->type, result, if_false);
    emit_registers(emitter, invert_mips_opcode(instruction->condition, is_inverted), result,
                   is_inverted ? if_false : if_true, registers[3]);
}

/* Aligns the address, and shifts the operands to the position of their bytes in that word. */
static void emit_subword_setup(struct emitter *emitter, enum mips_opcode opcode, unsigned size)
{
    emit_immediate(emitter, MIPS_SLL, ATOMIC_SHIFT, ATOMIC_ADDRESS, 3);
    emit_immediate(emitter, MIPS_INS, ATOMIC_ADDRESS, ZERO, make_bit_field(0, 2));
    emit_mips_integer(emitter, ATOMIC_MASK, (int32_t)get_low_mask(8 * size));
    emit_registers(emitter, MIPS_SLLV, ATOMIC_MASK, ATOMIC_MASK, ATOMIC_SHIFT);
    emit_registers(emitter, MIPS_SLLV, ATOMIC_VALUE, ATOMIC_VALUE, ATOMIC_SHIFT);
    if (opcode == MIPS_COMPARE_SWAP)
        emit_registers(emitter, MIPS_SLLV, ATOMIC_EXPECTED, ATOMIC_EXPECTED, ATOMIC_SHIFT);
}

static void emit_atomic_loop(struct emitter *emitter, enum mips_opcode opcode, unsigned size)
{
    struct code_buffer *buffer = emitter->buffer;
    code_label retry = create_label(buffer), done = create_label(buffer);
    bool is_subword = size < 4;
    if (is_subword)
        emit_subword_setup(emitter, opcode, size);
    bind_label(buffer, retry);
    emit_immediate(emitter, MIPS_LL, ATOMIC_RESULT, ATOMIC_ADDRESS, 0);
    if (opcode == MIPS_COMPARE_SWAP) {
        physical_register found = is_subword ? AT : ATOMIC_RESULT;
        if (is_subword)
            emit_registers(emitter, MIPS_AND, found, ATOMIC_RESULT, ATOMIC_MASK);
        emit_mips_branch(emitter, (struct mips_instruction){MIPS_BNE, {found, ATOMIC_EXPECTED}, 0},
                         done);
    }
    emit_registers(emitter, MIPS_ADDU, AT, ATOMIC_VALUE,
                   opcode == MIPS_ATOMIC_ADD ? ATOMIC_RESULT : ZERO);
    if (is_subword) {
        emit_registers(emitter, MIPS_XOR, AT, AT, ATOMIC_RESULT);
        emit_registers(emitter, MIPS_AND, AT, AT, ATOMIC_MASK);
        emit_registers(emitter, MIPS_XOR, AT, AT, ATOMIC_RESULT);
    }
    emit_immediate(emitter, MIPS_SC, AT, ATOMIC_ADDRESS, 0);
    emit_mips_branch(emitter, (struct mips_instruction){MIPS_BEQ, {AT, ZERO}, 0}, retry);
    bind_label(buffer, done);
    if (is_subword)
        emit_registers(emitter, MIPS_SRLV, ATOMIC_RESULT, ATOMIC_RESULT, ATOMIC_SHIFT);
}

/* With a symbol as the anchor, the base register has the high half of its address already. */
static void emit_addressed(struct emitter *emitter, struct mips_instruction access,
                           struct machine_address address)
{
    const struct ir_node *anchor = get_node(emitter->ir, address.anchor);
    if (!address.anchor)
        emit_access(emitter, access.opcode, access.registers[0],
                    (struct frame_address){access.registers[1], address.offset});
    else if (anchor->opcode == IR_SYMBOL)
        emit_low_half(emitter, access, anchor->symbol, anchor->offset);
    else
        emit_access(emitter, access.opcode, access.registers[0],
                    get_frame_address(emitter, anchor->object, anchor->offset + address.offset));
}

static void emit_target_instruction(struct emitter *emitter,
                                    const struct machine_instruction *instruction)
{
    struct mips_instruction gathered = gather_operands(emitter, instruction);
    const physical_register *registers = gathered.registers;
    switch (gathered.opcode) {
    case MIPS_SELECT: emit_select(emitter, instruction, registers); return;
    case MIPS_MAKE_DOUBLE: emit_double(emitter, registers[0], registers[1], registers[2]); return;
    case MIPS_MTC1: emit_registers(emitter, MIPS_MTC1, registers[1], registers[0], ZERO); return;
    case MIPS_LOAD_TABLE_ENTRY:
        emit_pool_load(emitter, IR_I32, registers[0], add_jump_table(emitter), registers[1]);
        return;
    case MIPS_ATOMIC_SWAP:
    case MIPS_ATOMIC_ADD:
    case MIPS_COMPARE_SWAP:
        emit_atomic_loop(emitter, gathered.opcode, (unsigned)gathered.immediate);
        return;
    case MIPS_PREF: gathered.registers[0] = instruction->condition; break;
    default: break;
    }
    if (instruction->address.is_present)
        emit_addressed(emitter, gathered, instruction->address);
    else
        emit_mips(emitter, gathered);
}

static void emit_instruction(struct emitter *emitter, const struct machine_instruction *instruction)
{
    switch (instruction->opcode) {
    case MACHINE_CALL:
    case MACHINE_TAIL_CALL:
    case MACHINE_RETURN: emit_mips_transfer(emitter, instruction); break;
    case MACHINE_TRAP:
        append_word(emitter->buffer, TRAP_INSTRUCTION);
        end_scheduling_region(emitter);
        break;
    case MACHINE_JUMP_INDIRECT: {
        struct mips_instruction jump = gather_operands(emitter, instruction);
        jump.opcode = MIPS_JR;
        emit_mips_jump(emitter, jump, NULL_NODE);
        break;
    }
    default: emit_target_instruction(emitter, instruction);
    }
}

static const char *get_opcode_name(uint16_t opcode)
{
    return get_mips_encoding(opcode)->mnemonic;
}

const struct emitter_hooks mips_hooks = {
    .get_save_area_size = get_mips_save_area_size,
    .emit_prologue = emit_mips_prologue,
    .emit_instruction = emit_instruction,
    .emit_copy = emit_copy,
    .emit_reload = emit_reload,
    .emit_spill = emit_spill,
    .emit_constant = emit_constant,
    .emit_jump = emit_jump,
    .emit_branch = emit_branch,
    .get_branch_size = get_mips_branch_size,
    .encode_branch = encode_mips_branch,
    .relocate_branch = relocate_mips_branch,
    .get_opcode_name = get_opcode_name,
};
