/* From allocated machine instructions to encodings. */
#include "translate/builtin/x86_64/encode.h"

static struct x86_rm get_slot_address(const struct emitter *emitter, uint32_t object,
                                      int32_t offset)
{
    struct frame_address address = get_frame_address(emitter, object, offset);
    return make_x86_address(address.base, address.offset);
}

static struct x86_rm get_pool_address(uint32_t offset)
{
    struct x86_rm address = make_x86_address(NO_REGISTER, 0);
    address.displacement = (struct x86_value){(int32_t)offset, true, {.kind = SYMBOL_CONSTANTS}};
    return address;
}

/* For a constant, the address of its bytes; for a symbol or a frame address, that address. */
static struct x86_rm get_node_address(const struct emitter *emitter, node_id id)
{
    struct ir_node *node = get_node(emitter->ir, id);
    if (node->opcode == IR_CONSTANT)
        return get_pool_address(add_pool_constant(emitter->buffer, node));
    if (node->opcode != IR_SYMBOL)
        return get_slot_address(emitter, node->object, node->offset);
    struct x86_rm address = make_x86_address(NO_REGISTER, 0);
    address.displacement = (struct x86_value){node->offset, true, node->symbol};
    return address;
}

static struct x86_rm get_operand_rm(const struct emitter *emitter,
                                    const struct machine_operand *operand)
{
    struct value_location location = get_operand_location(emitter->function, operand);
    if (location.kind == LOCATION_REGISTER)
        return make_x86_register(operand->reg);
    return location.kind == LOCATION_SLOT ? get_slot_address(emitter, location.index, 0)
                                          : get_node_address(emitter, location.index);
}

static struct x86_rm get_last_rm(const struct emitter *emitter,
                                 const struct machine_instruction *instruction)
{
    const struct machine_operand *end =
        get_machine_operands(emitter->function, instruction) + instruction->operand_count;
    const struct machine_address *address = &instruction->address;
    if (!address->is_present)
        return get_operand_rm(emitter, end - 1);
    struct x86_rm rm = address->anchor ? get_node_address(emitter, address->anchor)
                                       : make_x86_address(NO_REGISTER, 0);
    rm.displacement.value += address->offset;
    rm.must_wrap = address->must_wrap;
    rm.shift = address->shift;
    if (address->has_index)
        rm.index = (--end)->reg;
    if (address->has_base)
        rm.base = end[-1].reg;
    return rm;
}

static void emit_encoded(struct emitter *emitter, struct x86_instruction instruction)
{
    bool is_addition = instruction.opcode == X86_ADD_IMMEDIATE && !instruction.immediate.has_symbol;
    if (is_addition && (instruction.immediate.value == 1 || instruction.immediate.value == -1))
        instruction.opcode = instruction.immediate.value == 1 ? X86_INC : X86_DEC;
    encode_x86(emitter->buffer, &instruction);
    const struct x86_encoding *encoding = get_x86_encoding(instruction.opcode);
    bool is_comparison = instruction.opcode == X86_CMP || instruction.opcode == X86_CMP_IMMEDIATE;
    if (!(encoding->properties & SETS_ZERO_FLAG) || is_comparison
        || (encoding->field != REG && instruction.rm.is_memory))
        return;
    emitter->previous.raw_offset = get_raw_offset(emitter->buffer);
    emitter->previous.data =
        (encoding->field == REG ? instruction.reg : instruction.rm.base) << 8 | instruction.size;
}

static void emit_register_rm(struct emitter *emitter, enum x86_opcode opcode, unsigned size,
                             physical_register reg, struct x86_rm rm)
{
    bool has_vex_operand = get_x86_encoding(opcode)->properties & VEX_SECOND;
    emit_encoded(emitter,
                 (struct x86_instruction){.opcode = opcode,
                                          .size = (uint8_t)size,
                                          .reg = reg,
                                          .vex_operand = has_vex_operand ? reg : 0,
                                          .rm = rm});
}

static void emit_copy(struct emitter *emitter, enum ir_type type, physical_register destination,
                      physical_register source)
{
    bool is_integer = is_integer_type(type);
    emit_register_rm(emitter, is_integer ? X86_MOV : X86_MOVAPS,
                     is_integer ? get_type_size(type) : 0, destination, make_x86_register(source));
}

static void emit_access(struct emitter *emitter, bool is_store, enum ir_type type,
                        physical_register reg, struct x86_rm address)
{
    struct x86_instruction access = {.type = type, .reg = reg, .rm = address};
    if (is_integer_type(type)) {
        access.opcode = is_store ? X86_MOV_MEMORY : X86_MOV;
        access.size = (uint8_t)get_type_size(type);
    } else {
        access.opcode = is_store ? X86_FSTORE : X86_FLOAD;
    }
    emit_encoded(emitter, access);
}

static void emit_reload(struct emitter *emitter, enum ir_type type, physical_register destination,
                        uint32_t object)
{
    emit_access(emitter, false, type, destination, get_slot_address(emitter, object, 0));
}

static void emit_spill(struct emitter *emitter, enum ir_type type, uint32_t object,
                       physical_register source)
{
    emit_access(emitter, true, type, source, get_slot_address(emitter, object, 0));
}

static bool reads_flags(const struct machine_instruction *instruction)
{
    return instruction->opcode == MACHINE_BRANCH
        || get_x86_encoding(instruction->opcode)->properties & CONDITIONAL;
}

static void emit_integer_constant(struct emitter *emitter, physical_register destination,
                                  enum ir_type type, int64_t value)
{
    struct x86_instruction move = {.opcode = X86_MOV_CONSTANT,
                                   .size = 4,
                                   .rm = make_x86_register(destination),
                                   .immediate.value = (int32_t)value};
    if (!value && !reads_flags(emitter->instruction)) {
        emit_register_rm(emitter, X86_XOR, 4, destination, move.rm);
        return;
    }
    if (type == IR_I64 && value != (uint32_t)value)
        move.size = 8;
    if (move.size == 8 && value == (int32_t)value)
        move.opcode = X86_MOV_IMMEDIATE;
    emit_encoded(emitter, move);
    if (move.size == 8 && move.opcode == X86_MOV_CONSTANT)
        append_word(emitter->buffer, (uint32_t)(value >> 32));
}

static void emit_constant(struct emitter *emitter, physical_register destination, node_id id)
{
    const struct ir_node *node = get_node(emitter->ir, id);
    struct x86_rm direct = make_x86_register(destination);
    bool is_zero = node->opcode == IR_CONSTANT;
    for (unsigned i = 0; is_zero && i < get_type_size(node->type); i++)
        is_zero = !node->bytes[i];
    if (node->opcode == IR_SYMBOL)
        emit_encoded(emitter,
                     (struct x86_instruction){.opcode = X86_MOV_CONSTANT,
                                              .size = 4,
                                              .rm = direct,
                                              .immediate = {node->offset, true, node->symbol}});
    else if (node->opcode == IR_FRAME_ADDRESS)
        emit_register_rm(emitter, X86_LEA, 4, destination, get_node_address(emitter, id));
    else if (node->opcode == IR_CONSTANT && is_integer_type(node->type))
        emit_integer_constant(emitter, destination, node->type, node->constant);
    else if (is_zero)
        emit_register_rm(emitter, X86_XORPS, 0, destination, direct);
    else
        emit_access(emitter, false, node->type, destination, get_node_address(emitter, id));
}

static void emit_jump_if(struct emitter *emitter, enum x86_condition condition, code_label label)
{
    append_branch(emitter->buffer, (struct branch_fragment){.label = label, .kind = condition});
}

static void emit_jump(struct emitter *emitter, block_id target)
{
    emit_jump_if(emitter, CC_ALWAYS, target);
}

static void emit_branch(struct emitter *emitter, const struct machine_instruction *instruction,
                        bool is_inverted, block_id target)
{
    enum x86_condition condition = instruction->condition ^ is_inverted;
    if (condition == CC_UNORDERED_OR_NOT_EQUAL) {
        emit_jump_if(emitter, CC_NOT_EQUAL, target);
        emit_jump_if(emitter, CC_PARITY, target);
    } else if (condition == CC_ORDERED_EQUAL) {
        code_label unequal = create_label(emitter->buffer);
        emit_jump_if(emitter, CC_NOT_EQUAL, unequal);
        emit_jump_if(emitter, CC_NO_PARITY, target);
        bind_label(emitter->buffer, unequal);
    } else {
        emit_jump_if(emitter, condition, target);
    }
}

static void emit_addition(struct emitter *emitter, const struct machine_instruction *instruction,
                          struct x86_instruction encoded)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    physical_register result = operands[0].reg, left = operands[1].reg;
    bool has_immediate = instruction->operand_count == 2;
    encoded.opcode = has_immediate ? X86_ADD_IMMEDIATE : X86_ADD;
    if (result == left) {
        /* It is already in the two-address form. */
    } else if (!has_immediate && operands[2].reg == result) {
        encoded.rm = make_x86_register(left);
    } else if (encoded.rm.is_memory) {
        emit_copy(emitter, instruction->type, result, left);
    } else {
        encoded.opcode = X86_LEA;
        encoded.rm = make_x86_address(left, encoded.immediate.value);
        encoded.rm.index = has_immediate ? NO_REGISTER : operands[2].reg;
    }
    emit_encoded(emitter, encoded);
}

static void emit_select(struct emitter *emitter, const struct machine_instruction *instruction,
                        struct x86_instruction encoded)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    encoded.opcode = X86_CMOVCC;
    if (operands[2].reg == encoded.reg) {
        encoded.rm = get_operand_rm(emitter, &operands[1]);
        encoded.condition ^= 1;
    } else if (operands[1].reg != encoded.reg) {
        emit_register_rm(emitter, X86_MOV, encoded.size, encoded.reg,
                         get_operand_rm(emitter, &operands[1]));
    }
    emit_encoded(emitter, encoded);
}

/* Against 0, `test` is shorter, and is not needed at all after arithmetic on that register. */
static bool emit_zero_test(struct emitter *emitter, const struct x86_instruction *comparison)
{
    if (comparison->rm.is_memory || comparison->immediate.value || comparison->immediate.has_symbol)
        return false;
    enum x86_condition condition = emitter->instruction[1].condition;
    if (emitter->previous.raw_offset != get_raw_offset(emitter->buffer)
        || emitter->previous.data != (uint32_t)(comparison->rm.base << 8 | comparison->size)
        || (condition != CC_EQUAL && condition != CC_NOT_EQUAL))
        emit_register_rm(emitter, X86_TEST, comparison->size, comparison->rm.base, comparison->rm);
    return true;
}

static struct x86_instruction gather_operands(const struct emitter *emitter,
                                              const struct machine_instruction *instruction)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, instruction);
    const struct x86_encoding *encoding = get_x86_encoding(instruction->opcode);
    enum x86_property properties = encoding->properties;
    struct x86_instruction encoded = {.opcode = instruction->opcode,
                                      .size = instruction->variant,
                                      .type = instruction->type,
                                      .condition = instruction->condition,
                                      .immediate.value = instruction->immediate};
    encoded.rm = encoding->field == SECOND_REG || properties & COUNT_IN_CL
        ? make_x86_register(operands[0].reg)
        : get_last_rm(emitter, instruction);
    if (instruction->operand_count && encoding->field != IN_OPCODE)
        encoded.reg = operands[encoding->field == SECOND_REG].reg;
    if (properties & (VEX_FIRST | VEX_SECOND | VEX_THIRD))
        encoded.vex_operand = operands[properties & VEX_THIRD ? 2 : !(properties & VEX_FIRST)].reg;
    if (instruction->symbol)
        encoded.immediate = get_node_address(emitter, instruction->symbol).displacement;
    return encoded;
}

static void emit_target_instruction(struct emitter *emitter,
                                    const struct machine_instruction *instruction)
{
    struct code_buffer *buffer = emitter->buffer;
    struct x86_instruction encoded = gather_operands(emitter, instruction);
    switch (encoded.opcode) {
    case X86_ADD_OR_LEA: emit_addition(emitter, instruction, encoded); return;
    case X86_SELECT: emit_select(emitter, instruction, encoded); return;
    case X86_FLOAT_SELECT: {
        code_label skip = create_label(buffer);
        emit_jump_if(emitter, encoded.condition ^ 1, skip);
        emit_copy(emitter, instruction->type, encoded.reg, encoded.rm.base);
        bind_label(buffer, skip);
        return;
    }
    case X86_LOAD_TABLE_ENTRY: {
        struct x86_rm entry = get_pool_address(add_jump_table(emitter));
        entry.index = encoded.rm.base;
        entry.shift = 2;
        entry.must_wrap = instruction->address.must_wrap;
        emit_register_rm(emitter, X86_MOV, 4, encoded.reg, entry);
        return;
    }
    case X86_SETCC:
        emit_encoded(emitter, encoded);
        emit_register_rm(emitter, X86_MOVZXB, 4, encoded.reg, encoded.rm);
        return;
    case X86_CMP_IMMEDIATE:
        if (emit_zero_test(emitter, &encoded))
            return;
        break;
    case X86_DIV: emit_register_rm(emitter, X86_XOR, 4, RDX, make_x86_register(RDX)); break;
    case X86_IDIV: /* cqo or cdq */
        append_bytes(buffer, (uint8_t[]){0x48, 0x99} + (encoded.size == 4),
                     1 + (encoded.size == 8));
        break;
    default: break;
    }
    if (get_x86_encoding(encoded.opcode)->properties & MERGES) {
        /* Otherwise it would wait for whatever last wrote its destination. */
        bool has_source = !encoded.rm.is_memory && encoded.rm.base >= XMM0
            && (uses_vex(emitter->target) || encoded.rm.base == encoded.reg);
        encoded.vex_operand = has_source ? encoded.rm.base : encoded.reg;
        if (!has_source)
            emit_register_rm(emitter, X86_XORPS, 0, encoded.reg, make_x86_register(encoded.reg));
    }
    emit_encoded(emitter, encoded);
}

static void emit_instruction(struct emitter *emitter, const struct machine_instruction *instruction)
{
    switch (instruction->opcode) {
    case MACHINE_CALL:
    case MACHINE_TAIL_CALL:
    case MACHINE_RETURN: emit_x86_transfer(emitter, instruction); break;
    case MACHINE_TRAP: append_bytes(emitter->buffer, (uint8_t[]){0x0F, 0x0B}, 2); break;
    case MACHINE_JUMP_INDIRECT:
        emit_register_rm(emitter, X86_JMP, 4, 0, get_last_rm(emitter, instruction));
        break;
    default: emit_target_instruction(emitter, instruction);
    }
}

static const char *get_opcode_name(uint16_t opcode)
{
    return get_x86_encoding(opcode)->name;
}

const struct emitter_hooks x86_hooks = {
    .get_save_area_size = get_x86_save_area_size,
    .emit_prologue = emit_x86_prologue,
    .emit_instruction = emit_instruction,
    .emit_copy = emit_copy,
    .emit_reload = emit_reload,
    .emit_spill = emit_spill,
    .emit_constant = emit_constant,
    .emit_jump = emit_jump,
    .emit_branch = emit_branch,
    .get_branch_size = get_x86_branch_size,
    .encode_branch = encode_x86_branch,
    .encode_padding = encode_x86_padding,
    .get_opcode_name = get_opcode_name,
};
