/* Prologues, epilogues and calls. */
#include "translate/builtin/mips32/emit.h"

enum { FIRST_DWARF_FLOAT = 32 };

static register_mask get_saved_registers(const struct emitter *emitter)
{
    return emitter->frame.saved_registers
        | (emitter->frame.saves_return_address ? get_register_bit(RA) : 0);
}

/* How far below the frame address the register is saved: the integer registers from $ra down, and
 * then the floating-point ones. */
static uint32_t get_save_distance(register_mask saved, physical_register reg)
{
    uint32_t integers = (uint32_t)saved;
    if (reg < F0)
        return 4 * (uint32_t)__builtin_popcount(integers >> reg);
    return (uint32_t)align_up(4 * (uint64_t)__builtin_popcount(integers), 8)
        + 8 * (uint32_t)__builtin_popcountll(saved >> reg);
}

uint32_t get_mips_save_area_size(const struct emitter *emitter)
{
    return get_save_distance(get_saved_registers(emitter), F0);
}

/* The part of the frame that is allocated before the registers are saved. */
static uint32_t get_first_step(const struct emitter *emitter)
{
    return emitter->frame.size <= MAX_UNPROBED_SIZE ? emitter->frame.size
                                                    : get_mips_save_area_size(emitter) + 8;
}

/* From $ra down, so that a return does not wait for its load. */
static void access_saved_registers(struct emitter *emitter, bool is_store)
{
    register_mask saved = get_saved_registers(emitter);
    for (register_mask rest = saved; rest;) {
        physical_register reg = (physical_register)(get_bit_width(rest) - 1);
        uint32_t distance = get_save_distance(saved, reg);
        rest ^= get_register_bit(reg);
        emit_immediate(emitter, get_access_opcode(is_store, reg < F0 ? IR_I32 : IR_F64), reg, SP,
                       (int32_t)(get_first_step(emitter) - distance));
    }
}

static void record_saved_registers(struct emitter *emitter)
{
    register_mask saved = get_saved_registers(emitter);
    FOR_EACH_REGISTER (bit, saved) {
        physical_register reg = (physical_register)bit;
        uint32_t distance = get_save_distance(saved, reg);
        unsigned number = get_mips_number(reg) + (reg < F0 ? 0 : FIRST_DWARF_FLOAT);
        record_saved_register(emitter->buffer, number, distance);
        if (reg >= F0)
            record_saved_register(emitter->buffer, number + 1, distance - 4);
    }
}

static void probe_stack(struct emitter *emitter)
{
    emit_immediate(emitter, MIPS_SW, ZERO, SP, 0);
}

/* `depth` is the frame's size so far. During the loop, $at locates the frame. */
static void allocate_pages(struct emitter *emitter, uint32_t depth, uint32_t size)
{
    struct code_buffer *buffer = emitter->buffer;
    code_label loop = create_label(buffer);
    emit_mips_addition(emitter, AT, SP, -(int32_t)size);
    record_frame_address(buffer, AT, depth + size);
    bind_label(buffer, loop);
    end_scheduling_region(emitter);
    emit_immediate(emitter, MIPS_ADDIU, SP, SP, -STACK_GUARD_SIZE);
    probe_stack(emitter);
    emit_mips_branch(emitter, (struct mips_instruction){MIPS_BNE, {SP, AT}, 0}, loop);
    record_frame_address(buffer, SP, depth + size);
}

static void allocate_with_probes(struct emitter *emitter, uint32_t depth)
{
    uint32_t size = emitter->frame.size - depth, remainder = size % STACK_GUARD_SIZE;
    probe_stack(emitter);
    if (size > remainder)
        allocate_pages(emitter, depth, size - remainder);
    emit_immediate(emitter, MIPS_ADDIU, SP, SP, -(int32_t)remainder);
    record_frame_size(emitter->buffer, emitter->frame.size);
    if (remainder > MAX_UNPROBED_SIZE)
        probe_stack(emitter);
}

void emit_mips_prologue(struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    uint32_t first_step = get_first_step(emitter);
    if (!frame->size)
        return;
    emit_immediate(emitter, MIPS_ADDIU, SP, SP, -(int32_t)first_step);
    record_frame_size(emitter->buffer, first_step);
    access_saved_registers(emitter, true);
    record_saved_registers(emitter);
    if (first_step < frame->size)
        allocate_with_probes(emitter, first_step);
    if (frame->has_frame_pointer) {
        emit_registers(emitter, MIPS_OR, FP, SP, ZERO);
        record_frame_address(emitter->buffer, FP, frame->size);
    }
}

/* The last instruction frees the save area in the jump's delay slot, so the call frame information
 * changes only where the frame is freed in two steps. */
static void emit_exit(struct emitter *emitter, struct mips_instruction jump, node_id callee)
{
    const struct frame *frame = &emitter->frame;
    uint32_t first_step = get_first_step(emitter);
    bool has_two_steps = frame->has_frame_pointer || first_step < frame->size;
    if (has_two_steps) {
        emit_mips_addition(emitter, SP, frame->has_frame_pointer ? FP : SP,
                           (int32_t)(frame->size - first_step));
        remember_frame_state(emitter->buffer);
        record_frame_address(emitter->buffer, SP, first_step);
    }
    access_saved_registers(emitter, false);
    if (first_step)
        emit_immediate(emitter, MIPS_ADDIU, SP, SP, (int32_t)first_step);
    emit_mips_jump(emitter, jump, callee);
    if (has_two_steps)
        restore_frame_state(emitter->buffer);
}

void emit_mips_transfer(struct emitter *emitter, const struct machine_instruction *instruction)
{
    bool is_call = instruction->opcode == MACHINE_CALL;
    node_id callee = instruction->symbol;
    struct mips_instruction jump = {.opcode = is_call ? MIPS_JAL : MIPS_J};
    if (!callee)
        jump = (struct mips_instruction){
            is_call ? MIPS_JALR : MIPS_JR, {instruction->opcode == MACHINE_RETURN ? RA : T9}, 0};
    if (is_call)
        emit_mips_jump(emitter, jump, callee);
    else
        emit_exit(emitter, jump, callee);
}
