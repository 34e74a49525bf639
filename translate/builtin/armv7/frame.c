/* Prologues, epilogues and calls. From the top, the save area holds lr, core registers, and a range
 * of double registers. */
#include <elf.h>

#include "translate/builtin/armv7/emit.h"

enum { DOUBLE_SIZE = 8, DWARF_D0 = 256 };

struct save_area {
    uint32_t core_mask, core_size;
    unsigned double_count; /* From d8 on. */
};

static struct save_area get_save_area(const struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    uint32_t mask = (uint32_t)(frame->saved_registers & get_low_mask(D0));
    if (mask || frame->saves_return_address || emitter->function->used_registers >> LR & 1)
        mask |= 1 << LR;
    /* One more register aligns the stack without an instruction. */
    uint32_t unsaved =
        (uint32_t)(emitter->target->registers.callee_saved & get_low_mask(D0)) & ~mask;
    if (emitter->ir->has_calls && __builtin_parity(mask))
        mask |= unsaved & -unsaved;
    return (struct save_area){mask, ARM_WORD_SIZE * (uint32_t)__builtin_popcount(mask),
                              get_bit_width(frame->saved_registers >> D8)};
}

uint32_t get_arm_save_area_size(const struct emitter *emitter)
{
    struct save_area area = get_save_area(emitter);
    return area.core_size + DOUBLE_SIZE * area.double_count;
}

/* The operands are numbers of single registers. */
static void move_vfp_argument(struct emitter *emitter, enum ir_type type, unsigned destination,
                              unsigned source)
{
    uint32_t bits = (destination % 2 ? ARM_ODD_DESTINATION : 0) | (source % 2 ? ARM_ODD_SOURCE : 0);
    if (destination != source)
        emit_arm(emitter,
                 (struct arm_instruction){ARM_VMOV,
                                          {(physical_register)(D0 + destination / 2),
                                           (physical_register)(D0 + source / 2)},
                                          bits,
                                          type});
}

/* Argument N moves from dN to a register that is no higher, so it overwrites no later one. */
static void pack_vfp_arguments(struct emitter *emitter, const struct machine_instruction *call)
{
    const struct machine_operand *operands = get_machine_operands(emitter->function, call);
    uint32_t used_singles = 0;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (operands[i].role != ROLE_DEFINITION && operands[i].reg >= D0) {
            enum ir_type type = get_node(emitter->ir, operands[i].value)->type;
            move_vfp_argument(emitter, type, allocate_vfp_argument(&used_singles, type),
                              2U * (operands[i].reg - D0));
        }
}

static void unpack_vfp_parameters(struct emitter *emitter)
{
    const struct ir_node *node = get_node(emitter->ir, emitter->ir->blocks[0].first_node);
    while (node->opcode != IR_ENTRY)
        node++;
    const struct ir_node *parameters[SINGLE_ARGUMENT_COUNT];
    unsigned singles[SINGLE_ARGUMENT_COUNT], count = 0;
    for (uint32_t used_singles = 0; (++node)->opcode == IR_RESULT;)
        if (node->variant >= D0) {
            parameters[count] = node;
            singles[count++] = allocate_vfp_argument(&used_singles, node->type);
        }
    while (count--)
        if (parameters[count]->is_requested)
            move_vfp_argument(emitter, parameters[count]->type, 2 * count, singles[count]);
}

static void probe_stack(struct emitter *emitter, int32_t offset)
{
    emit_arm(emitter, MAKE_ARM(ARM_STR, encode_arm_offset(ARM_STR, offset), R0, SP));
}

/* `depth` is the frame's size so far. During the loop, ip locates the frame. */
static void allocate_pages(struct emitter *emitter, uint32_t depth, uint32_t size)
{
    struct code_buffer *buffer = emitter->buffer;
    code_label loop = create_label(buffer);
    emit_arm_addition(emitter, IP, SP, -(int32_t)size);
    record_frame_address(buffer, IP, depth + size);
    bind_label(buffer, loop);
    emit_arm_addition(emitter, SP, SP, -STACK_GUARD_SIZE);
    probe_stack(emitter, 0);
    emit_arm(emitter, MAKE_ARM(ARM_CMP, 0, SP, IP));
    emit_arm_branch(emitter, ARM_NE, loop);
    record_frame_address(buffer, SP, depth + size);
}

/* Returns the size of the save area. */
static uint32_t save_registers(struct emitter *emitter)
{
    struct code_buffer *buffer = emitter->buffer;
    struct save_area area = get_save_area(emitter);
    uint32_t depth = area.core_size;
    if (area.core_mask) {
        emit_arm(emitter, MAKE_ARM(ARM_PUSH, area.core_mask));
        record_frame_size(buffer, depth);
        uint32_t distance = depth + ARM_WORD_SIZE;
        FOR_EACH_REGISTER (reg, area.core_mask)
            record_saved_register(buffer, (unsigned)reg, distance -= ARM_WORD_SIZE);
    }
    if (area.double_count) {
        emit_arm(emitter, MAKE_ARM(ARM_VPUSH, 2 * area.double_count, D8));
        record_frame_size(buffer, depth += DOUBLE_SIZE * area.double_count);
        for (unsigned i = 0; i < area.double_count; i++)
            record_saved_register(buffer, DWARF_D0 + D8 - D0 + i, depth - DOUBLE_SIZE * i);
    }
    return depth;
}

void emit_arm_prologue(struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    uint32_t depth = save_registers(emitter), remainder = frame->local_size % STACK_GUARD_SIZE;
    if (!depth && frame->local_size > MAX_UNPROBED_SIZE)
        probe_stack(emitter, -ARM_WORD_SIZE);
    if (frame->local_size > remainder)
        allocate_pages(emitter, depth, frame->local_size - remainder);
    if (remainder) {
        emit_arm_addition(emitter, SP, SP, -(int32_t)remainder);
        record_frame_size(emitter->buffer, frame->size);
    }
    if (remainder > MAX_UNPROBED_SIZE)
        probe_stack(emitter, 0);
    if (frame->has_frame_pointer) {
        emit_arm(emitter, MAKE_ARM(ARM_MOV, 0, FP, SP));
        record_frame_address(emitter->buffer, FP, frame->size);
    }
    unpack_vfp_parameters(emitter);
}

/* It preserves ip. Returns whether it returned too, which it does only if `is_return`. */
static bool emit_epilogue(struct emitter *emitter, bool is_return)
{
    const struct frame *frame = &emitter->frame;
    struct code_buffer *buffer = emitter->buffer;
    struct save_area area = get_save_area(emitter);
    if (frame->has_frame_pointer || frame->local_size) {
        emit_arm_addition(emitter, SP, frame->has_frame_pointer ? FP : SP,
                          (int32_t)frame->local_size);
        record_frame_address(buffer, SP, frame->size - frame->local_size);
    }
    if (area.double_count) {
        emit_arm(emitter, MAKE_ARM(ARM_VPOP, 2 * area.double_count, D8));
        record_frame_size(buffer, area.core_size);
    }
    if (!area.core_mask)
        return false;
    emit_arm(emitter, MAKE_ARM(ARM_POP, area.core_mask ^ (is_return ? 1 << LR | 1 << PC : 0)));
    if (!is_return)
        record_frame_size(buffer, 0);
    return is_return;
}

static void emit_direct_transfer(struct emitter *emitter, node_id callee, bool is_call)
{
    add_relocation(emitter->buffer,
                   (struct code_relocation){get_raw_offset(emitter->buffer),
                                            is_call ? R_ARM_CALL : R_ARM_JUMP24,
                                            get_node(emitter->ir, callee)->symbol, -ARM_PC_BIAS});
    emit_arm(emitter, MAKE_ARM(is_call ? ARM_BL : ARM_B, 0));
}

void emit_arm_transfer(struct emitter *emitter, const struct machine_instruction *instruction)
{
    bool is_return = instruction->opcode == MACHINE_RETURN;
    if (!is_return)
        pack_vfp_arguments(emitter, instruction);
    if (instruction->opcode == MACHINE_CALL) {
        if (instruction->symbol)
            emit_direct_transfer(emitter, instruction->symbol, true);
        else
            emit_arm(emitter, MAKE_ARM(ARM_BLX, 0, LR));
        return;
    }
    if (!is_return && !instruction->symbol)
        emit_arm(emitter, MAKE_ARM(ARM_MOV, 0, IP, LR));
    if (emitter->frame.size)
        remember_frame_state(emitter->buffer);
    bool has_returned = emit_epilogue(emitter, is_return);
    if (instruction->symbol)
        emit_direct_transfer(emitter, instruction->symbol, false);
    else if (!has_returned)
        emit_arm(emitter, MAKE_ARM(ARM_BX, 0, is_return ? LR : IP));
    if (emitter->frame.size)
        restore_frame_state(emitter->buffer);
}
