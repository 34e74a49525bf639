/* Appending instructions to the function under construction. */
#include "tests/backend/generator/generator.h"

struct typed_operand make_constant(struct type type, uint64_t bits)
{
    return (struct typed_operand){.operand = constant(sign_extend(bits, type.scalar)),
                                  .type = type};
}

struct typed_operand make_undefined(struct type type)
{
    return (struct typed_operand){.operand.kind = OPERAND_UNDEFINED, .type = type};
}

struct typed_operand make_address(enum operand_kind kind, uint32_t index, int64_t addend)
{
    if (kind == OPERAND_FUNCTION)
        generator.module->functions[index].flags |= FUNCTION_ADDRESS_TAKEN;
    return (struct typed_operand){.operand = {kind, index, addend}, .type = pointer_type};
}

enum instruction_flag draw_flags(enum opcode opcode, struct type type)
{
    enum instruction_flag allowed =
        instruction_kinds[opcode].flags & ~(is_float(type) ? 0 : MATH_FLAGS);
    if (!draw_chance(20))
        allowed &= ~FLAG_VOLATILE;
    uint64_t bits = draw_bits();
    return draw_chance(generator.flag_percent) ? (bits | bits >> 32) & allowed : 0;
}

static void append_operand(struct pending_instruction *instruction, struct operand operand)
{
    if (operand.kind == OPERAND_VALUE)
        generator.builder.is_used[operand.index] = true;
    arrput(instruction->operands, operand);
}

static struct typed_operand insert_instruction(uint32_t block, size_t position,
                                               struct pending_instruction instruction)
{
    struct type type = get_result_type(&(struct instruction){.descriptor = instruction.descriptor});
    instruction.value = (uint32_t)arrlenu(generator.builder.is_used);
    arrput(generator.builder.is_used, false);
    struct pending_instruction **instructions = &generator.builder.blocks[block];
    arrput(*instructions, instruction);
    memmove(*instructions + position + 1, *instructions + position,
            (arrlenu(*instructions) - 1 - position) * sizeof instruction);
    (*instructions)[position] = instruction;
    generator.function.cost += generator.repeat_count;
    return (struct typed_operand){
        .operand = value(instruction.value), .type = type, .opcode = instruction.descriptor.opcode};
}

struct typed_operand emit_instruction(struct instruction_descriptor descriptor, uint32_t immediate,
                                      const struct typed_operand *operands, size_t count)
{
    struct pending_instruction instruction = {.descriptor = descriptor, .immediate = immediate};
    enum opcode opcode = descriptor.opcode;
    bool has_unspecified_nan = (opcode >= OP_fadd && opcode <= OP_fma)
        || (opcode >= OP_sqrt && opcode <= OP_round_to_even) || opcode == OP_fnarrow
        || opcode == OP_fwiden;
    bool is_local = opcode == OP_grow_stack;
    for (size_t i = 0; i < count; i++) {
        append_operand(&instruction, operands[i].operand);
        has_unspecified_nan |= operands[i].has_unspecified_nan;
        is_local |= operands[i].is_local;
    }
    struct typed_operand result = insert_instruction(
        generator.block, arrlenu(generator.builder.blocks[generator.block]), instruction);
    result.has_unspecified_nan = has_unspecified_nan && is_float(result.type);
    result.is_local = is_local && result.type.scalar == SCALAR_PTR;
    return result;
}

struct typed_operand emit_nullary(struct instruction_descriptor descriptor)
{
    return emit_instruction(descriptor, 0, nullptr, 0);
}

struct typed_operand emit_unary(enum opcode opcode, struct typed_operand operand)
{
    struct type type = instruction_kinds[opcode].types ? operand.type : void_type;
    return EMIT(((struct instruction_descriptor){.opcode = opcode, .type = type}), 0, operand);
}

struct typed_operand emit_binary(enum opcode opcode, struct typed_operand left,
                                 struct typed_operand right)
{
    return EMIT(((struct instruction_descriptor){.opcode = opcode, .type = left.type}), 0, left,
                right);
}

struct typed_operand emit_with_constant(enum opcode opcode, struct typed_operand left,
                                        uint64_t right)
{
    return emit_binary(opcode, left, make_constant(left.type, right));
}

struct typed_operand emit_comparison(unsigned condition, struct typed_operand left,
                                     struct typed_operand right)
{
    struct instruction_descriptor descriptor = {.opcode =
                                                    is_float(left.type) ? OP_fcompare : OP_compare,
                                                .variant = (uint8_t)condition,
                                                .type = left.type};
    return EMIT(descriptor, 0, left, right);
}

struct typed_operand emit_select(struct typed_operand condition, struct typed_operand if_true,
                                 struct typed_operand if_false)
{
    return EMIT(SHAPE(select, .type = if_true.type, .second = condition.type), 0, condition,
                if_true, if_false);
}

struct typed_operand emit_conversion(enum opcode opcode, struct typed_operand source,
                                     struct type type)
{
    return EMIT(
        ((struct instruction_descriptor){.opcode = opcode, .type = type, .second = source.type}), 0,
        source);
}

struct typed_operand emit_resize(struct typed_operand source, enum scalar scalar)
{
    if (scalar == source.type.scalar)
        return source;
    enum opcode opcode = scalar < source.type.scalar ? OP_truncate
        : draw_chance(50)                            ? OP_zero_extend
                                                     : OP_sign_extend;
    return emit_conversion(opcode, source, (struct type){scalar, source.type.lanes});
}

struct typed_operand emit_index(struct typed_operand pointer, struct typed_operand index,
                                uint32_t scale)
{
    return EMIT(SHAPE(index, .flags = draw_flags(OP_index, void_type)), scale, pointer, index);
}

struct typed_operand emit_slot(uint32_t size, unsigned alignment_log2)
{
    struct pending_instruction instruction = {
        .descriptor = SHAPE(slot, .alignment_log2 = (uint8_t)alignment_log2), .immediate = size};
    bool is_in_place = generator.block == 0 && draw_chance(30);
    struct typed_operand slot =
        insert_instruction(0, is_in_place ? arrlenu(generator.builder.blocks[0]) : 0, instruction);
    slot.is_local = true;
    return slot;
}

struct typed_operand emit_primitive(enum primitive_number number,
                                    const struct typed_operand *operands)
{
    const struct primitive *primitive = find_primitive(number);
    generator.module->uses_primitive[number] = true;
    return emit_instruction(
        SHAPE(primitive, .type = get_letter_type(primitive->result, &SHAPE(primitive, .flags = 0))),
        number, operands, strlen(primitive->parameters));
}

uint32_t create_block(void)
{
    arrput(generator.builder.blocks, nullptr);
    return (uint32_t)arrlenu(generator.builder.blocks) - 1;
}

void emit_successor(uint32_t block)
{
    struct pending_instruction *terminator = &arrlast(generator.builder.blocks[generator.block]);
    struct successor successor = {.block = block};
    if (terminator->descriptor.flags & FLAG_WEIGHTED)
        successor.weight = (uint8_t)draw_between(0, MAX_WEIGHT);
    arrput(terminator->successors, successor);
}

void emit_jump(uint32_t block)
{
    emit_nullary(SHAPE(jump, .flags = 0));
    emit_successor(block);
}

void emit_branch(struct typed_operand condition, uint32_t if_true, uint32_t if_false)
{
    EMIT(SHAPE(branch, .flags = draw_flags(OP_branch, void_type)), 0, condition);
    emit_successor(if_true);
    emit_successor(if_false);
}

struct typed_operand create_phi(uint32_t block, struct type type)
{
    struct typed_operand phi =
        insert_instruction(block, arrlenu(generator.builder.blocks[block]),
                           (struct pending_instruction){.descriptor = SHAPE(phi, .type = type)});
    phi.has_unspecified_nan = is_float(type);
    phi.is_local = type.scalar == SCALAR_PTR;
    return phi;
}

void add_phi_operand(uint32_t block, size_t position, struct typed_operand operand)
{
    struct pending_instruction *phi = &generator.builder.blocks[block][position];
    append_operand(phi, operand.operand);
    arrput(phi->predecessors, generator.block);
}
