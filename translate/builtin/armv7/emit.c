/* From allocated machine instructions to encodings. No move sets the flags.
 *
 * `emitter->previous.data` is the last unconditional data-processing instruction, or an earlier
 * comparison whose flags and registers are unchanged. */
#include "translate/builtin/armv7/emit.h"

#include <elf.h>

static bool has_previous(const struct emitter *emitter)
{
    return emitter->previous.raw_offset == get_raw_offset(emitter->buffer);
}

static physical_register get_field(uint32_t word, enum arm_field field)
{
    return word >> field & 0xF;
}

static bool is_comparison(uint32_t word)
{
    enum { OPCODE_CLASS_POSITION = 23, COMPARISON_CLASS = 2 };
    return (word >> OPCODE_CLASS_POSITION & 3) == COMPARISON_CLASS;
}

static bool is_comparison_operand(uint32_t word, physical_register reg)
{
    if (get_field(word, RN) == reg)
        return true;
    return !(word & ARM_IMMEDIATE)
        && (get_field(word, RM) == reg
            || (word & ARM_SHIFT_BY_REGISTER && get_field(word, RS) == reg));
}

void emit_arm_if(struct emitter *emitter, enum arm_condition condition,
                 struct arm_instruction instruction)
{
    uint32_t word = encode_arm(instruction, condition), previous = emitter->previous.data;
    enum arm_format format = get_arm_encoding(instruction.opcode)->format;
    bool has_flags = has_previous(emitter) && is_comparison(previous);
    if (has_flags && word == previous)
        return;
    append_word(emitter->buffer, word);
    bool keeps_flags = has_flags && format == FORMAT_DATA && !(word & ARM_SETS_FLAGS)
        && !is_comparison_operand(previous, instruction.registers[0]);
    if (keeps_flags
        || (condition == ARM_ALWAYS && (format == FORMAT_DATA || format == FORMAT_COMPARISON))) {
        emitter->previous.raw_offset = get_raw_offset(emitter->buffer);
        emitter->previous.data = keeps_flags ? previous : word;
    }
}

void emit_arm(struct emitter *emitter, struct arm_instruction instruction)
{
    emit_arm_if(emitter, ARM_ALWAYS, instruction);
}

/* Makes the instruction that just computed `reg` set the flags, if there is one. */
static bool fold_zero_test(struct emitter *emitter, physical_register reg)
{
    uint32_t previous = emitter->previous.data;
    if (!has_previous(emitter) || is_comparison(previous) || get_field(previous, RD) != reg)
        return false;
    emitter->buffer->bytes[emitter->previous.raw_offset - 2] |= ARM_SETS_FLAGS >> 16;
    return true;
}

void emit_arm_branch(struct emitter *emitter, enum arm_condition condition, code_label label)
{
    append_branch(emitter->buffer, (struct branch_fragment){.label = label, .kind = condition});
}

void emit_arm_addition(struct emitter *emitter, physical_register destination,
                       physical_register source, int32_t addend)
{
    uint32_t rest = addend < 0 ? -(uint32_t)addend : (uint32_t)addend;
    while (rest || destination != source) {
        uint32_t part = rest ? rest & 0xFFU << (__builtin_ctz(rest) & ~1) : 0;
        emit_arm(emitter,
                 MAKE_ARM(addend < 0 ? ARM_SUB : ARM_ADD, encode_arm_immediate(part), destination,
                          source));
        rest -= part;
        source = destination;
    }
}

static void emit_access(struct emitter *emitter, enum arm_opcode opcode, enum ir_type type,
                        physical_register reg, struct frame_address address)
{
    int64_t magnitude = address.offset < 0 ? -(int64_t)address.offset : address.offset;
    int32_t near =
        (int32_t)(magnitude & get_arm_offset_mask(opcode)) * (address.offset < 0 ? -1 : 1);
    if (near != address.offset) {
        emit_arm_addition(emitter, IP, address.base, address.offset - near);
        address.base = IP;
    }
    emit_arm(emitter,
             (struct arm_instruction){
                 opcode, {reg, address.base}, encode_arm_offset(opcode, near), type});
}

static void emit_move_if(struct emitter *emitter, enum arm_condition condition, enum ir_type type,
                         physical_register destination, physical_register source)
{
    if (destination != source)
        emit_arm_if(emitter, condition,
                    (struct arm_instruction){
                        is_float_type(type) ? ARM_VMOV : ARM_MOV, {destination, source}, 0, type});
}

static void emit_copy(struct emitter *emitter, enum ir_type type, physical_register destination,
                      physical_register source)
{
    emit_move_if(emitter, ARM_ALWAYS, type, destination, source);
}

static void emit_reload(struct emitter *emitter, enum ir_type type, physical_register destination,
                        uint32_t object)
{
    emit_access(emitter, is_float_type(type) ? ARM_VLDR : ARM_LDR, type, destination,
                get_frame_address(emitter, object, 0));
}

static void emit_spill(struct emitter *emitter, enum ir_type type, uint32_t object,
                       physical_register source)
{
    emit_access(emitter, is_float_type(type) ? ARM_VSTR : ARM_STR, type, source,
                get_frame_address(emitter, object, 0));
}

static void emit_integer(struct emitter *emitter, physical_register destination, uint32_t value)
{
    uint32_t direct = encode_arm_immediate(value),
             inverse = direct ? 0 : encode_arm_immediate(~value);
    if (direct || inverse) {
        emit_arm(emitter, MAKE_ARM(direct ? ARM_MOV : ARM_MVN, direct | inverse, destination));
        return;
    }
    emit_arm(emitter, MAKE_ARM(ARM_MOVW, encode_arm_halfword(value), destination));
    if (value >> 16)
        emit_arm(emitter, MAKE_ARM(ARM_MOVT, encode_arm_halfword(value >> 16), destination));
}

static void emit_symbol(struct emitter *emitter, physical_register destination,
                        struct code_symbol symbol, int32_t addend)
{
    struct code_buffer *buffer = emitter->buffer;
    add_relocation(
        buffer,
        (struct code_relocation){get_raw_offset(buffer), R_ARM_MOVW_ABS_NC, symbol, addend});
    emit_arm(emitter, MAKE_ARM(ARM_MOVW, 0, destination));
    add_relocation(
        buffer, (struct code_relocation){get_raw_offset(buffer), R_ARM_MOVT_ABS, symbol, addend});
    emit_arm(emitter, MAKE_ARM(ARM_MOVT, 0, destination));
}

/* The address goes to ip. */
static void emit_pool_address(struct emitter *emitter, uint32_t offset)
{
    emit_symbol(emitter, IP, (struct code_symbol){.kind = SYMBOL_CONSTANTS}, (int32_t)offset);
}

static void emit_float(struct emitter *emitter, physical_register destination,
                       struct ir_node *constant)
{
    uint32_t bits;
    if (encode_vfp_immediate(constant->type, (uint64_t)constant->constant, &bits)) {
        emit_arm(emitter,
                 (struct arm_instruction){ARM_VMOV_IMMEDIATE, {destination}, bits, constant->type});
    } else if (constant->type == IR_F32) {
        emit_integer(emitter, IP, (uint32_t)constant->constant);
        emit_arm(emitter, MAKE_ARM(ARM_VMOV_FROM_CORE, 0, destination, IP));
    } else if (!constant->constant) {
        emit_integer(emitter, IP, 0);
        emit_arm(emitter, MAKE_ARM(ARM_VMOV_FROM_PAIR, 0, destination, IP, IP));
    } else {
        emit_pool_address(emitter, add_pool_constant(emitter->buffer, constant));
        emit_access(emitter, ARM_VLDR, IR_F64, destination, (struct frame_address){IP, 0});
    }
}

static void emit_constant(struct emitter *emitter, physical_register destination, node_id id)
{
    struct ir_node *node = get_node(emitter->ir, id);
    if (node->opcode == IR_SYMBOL) {
        emit_symbol(emitter, destination, node->symbol, node->offset);
    } else if (node->opcode != IR_CONSTANT) {
        struct frame_address address = get_frame_address(emitter, node->object, node->offset);
        if (node->opcode == IR_FRAME_ADDRESS)
            emit_arm_addition(emitter, destination, address.base, address.offset);
        else
            emit_access(emitter, is_float_type(node->type) ? ARM_VLDR : ARM_LDR, node->type,
                        destination, address);
    } else if (is_float_type(node->type)) {
        emit_float(emitter, destination, node);
    } else {
        emit_integer(emitter, destination, (uint32_t)node->constant);
    }
}

static void emit_jump(struct emitter *emitter, block_id target)
{
    emit_arm_branch(emitter, ARM_ALWAYS, target);
}

static void emit_branch(struct emitter *emitter, const struct machine_instruction *instruction,
                        bool is_inverted, block_id target)
{
    emit_arm_branch(emitter, instruction->condition ^ is_inverted, target);
}

static void emit_memory_instruction(struct emitter *emitter,
                                    const struct machine_instruction *instruction)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    const struct machine_address *address = &instruction->address;
    enum arm_opcode opcode = instruction->opcode;
    physical_register reg = opcode == ARM_PLD ? PC : (operands++)->reg;
    if (address->has_index) {
        emit_arm(emitter,
                 MAKE_ARM(opcode, encode_arm_index(opcode, address->shift), reg, operands[0].reg,
                          operands[1].reg));
    } else if (address->has_base) {
        emit_access(emitter, opcode, instruction->type, reg,
                    (struct frame_address){operands->reg, address->offset});
    } else {
        const struct ir_node *anchor = get_node(emitter->ir, address->anchor);
        emit_access(emitter, opcode, instruction->type, reg,
                    get_frame_address(emitter, anchor->object, anchor->offset + address->offset));
    }
}

/* The operands are the result, and its values if the condition is false and if it is true. */
static void emit_select(struct emitter *emitter, const struct machine_instruction *instruction)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    emit_move_if(emitter, instruction->condition ^ 1, instruction->type, operands[0].reg,
                 operands[1].reg);
    emit_move_if(emitter, instruction->condition, instruction->type, operands[0].reg,
                 operands[2].reg);
}

static void emit_target_instruction(struct emitter *emitter,
                                    const struct machine_instruction *instruction)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    if (instruction->variant == ARM_ZERO_TEST && fold_zero_test(emitter, operands->reg))
        return;
    struct arm_instruction encoded = {
        instruction->opcode, {}, (uint32_t)instruction->immediate, instruction->type};
    /* A fixed operand is implied: it is the second register of a pair. */
    unsigned count = 0;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (operands[i].constraint != IN_FIXED_REGISTER || !i)
            encoded.registers[count++] = operands[i].reg;
    emit_arm_if(emitter, instruction->condition, encoded);
}

static void emit_instruction(struct emitter *emitter, const struct machine_instruction *instruction)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    switch (instruction->opcode) {
    case MACHINE_CALL:
    case MACHINE_TAIL_CALL:
    case MACHINE_RETURN: emit_arm_transfer(emitter, instruction); break;
    case MACHINE_TRAP: emit_arm(emitter, MAKE_ARM(ARM_UDF, 0)); break;
    case MACHINE_JUMP_INDIRECT: emit_arm(emitter, MAKE_ARM(ARM_MOV, 0, PC, operands->reg)); break;
    case ARM_JUMP_TABLE:
        emit_pool_address(emitter, add_jump_table(emitter));
        emit_arm(emitter, MAKE_ARM(ARM_LDR, encode_arm_index(ARM_LDR, 2), PC, IP, operands->reg));
        break;
    case ARM_SELECT: emit_select(emitter, instruction); break;
    case ARM_ATOMIC_SWAP:
    case ARM_ATOMIC_ADD:
    case ARM_COMPARE_SWAP: emit_arm_atomic_update(emitter, instruction); break;
    default:
        (instruction->address.is_present ? emit_memory_instruction
                                         : emit_target_instruction)(emitter, instruction);
    }
}

static const char *get_opcode_name(uint16_t opcode)
{
    return get_arm_encoding(opcode)->name;
}

const struct emitter_hooks arm_hooks = {
    .get_save_area_size = get_arm_save_area_size,
    .emit_prologue = emit_arm_prologue,
    .emit_instruction = emit_instruction,
    .emit_copy = emit_copy,
    .emit_reload = emit_reload,
    .emit_spill = emit_spill,
    .emit_constant = emit_constant,
    .emit_jump = emit_jump,
    .emit_branch = emit_branch,
    .get_branch_size = get_arm_branch_size,
    .encode_branch = encode_arm_branch,
    .encode_padding = encode_arm_padding,
    .get_opcode_name = get_opcode_name,
};
