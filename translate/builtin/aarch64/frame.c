/* Prologues, epilogues and calls. */
#include <elf.h>

#include "translate/builtin/aarch64/emit.h"

enum { WORD = 8, PAIR_SIZE = 2 * WORD, MAX_SAVED_PAIRS = 10, DWARF_V0 = 64 };

/* From the lowest address up. */
struct save_area {
    physical_register pairs[MAX_SAVED_PAIRS][2];
    int32_t size;
};

/* A class with an odd number of registers saves one more, which costs no instruction. */
static struct save_area lay_out_save_area(const struct emitter *emitter)
{
    const struct register_file *registers = &emitter->target->registers;
    const register_mask classes[] = {registers->float_registers, ~registers->float_registers};
    register_mask saved = emitter->frame.saved_registers
        | (emitter->frame.saves_return_address ? get_register_bit(LR) : 0);
    register_mask spare = (registers->callee_saved | get_register_bit(LR)) & ~saved;
    struct save_area area = {};
    for (unsigned i = 0; i < 2; i++) {
        if (__builtin_parityll(saved & classes[i]))
            saved |= get_register_bit(get_lowest_register(spare & classes[i]));
        FOR_EACH_REGISTER (reg, saved & classes[i]) {
            area.pairs[area.size / PAIR_SIZE][area.size / WORD % 2] = (physical_register)reg;
            area.size += WORD;
        }
    }
    return area;
}

uint32_t get_a64_save_area_size(const struct emitter *emitter)
{
    return (uint32_t)lay_out_save_area(emitter).size;
}

/* The access to the lowest pair also allocates or releases the area. */
static void transfer_pair(struct emitter *emitter, bool is_store, const struct save_area *area,
                          int32_t offset)
{
    const physical_register *pair = area->pairs[offset / PAIR_SIZE];
    enum pair_indexing indexing = offset ? PAIR_OFFSET
        : is_store                       ? PAIR_PRE_INDEX
                                         : PAIR_POST_INDEX;
    append_word(emitter->buffer,
                encode_a64_pair_access(
                    get_a64_access_opcode(is_store, pair[0] < V0 ? IR_I64 : IR_F64, WORD), pair, SP,
                    offset         ? offset
                        : is_store ? -area->size
                                   : area->size,
                    indexing));
    if (!offset)
        record_frame_size(emitter->buffer, is_store ? (uint32_t)area->size : 0);
}

static void probe_stack(struct emitter *emitter, int32_t offset)
{
    append_word(emitter->buffer, encode_a64_access(A64_STR_X, ZR, SP, offset));
}

/* `depth` is the frame's size so far. During the loop, X16 locates the frame. */
static void allocate_pages(struct emitter *emitter, uint32_t depth, uint32_t size)
{
    struct code_buffer *buffer = emitter->buffer;
    code_label loop = create_label(buffer);
    emit_a64_addition(emitter, IR_I64, X16, SP, -(int32_t)size);
    record_frame_address(buffer, X16, depth + size);
    bind_label(buffer, loop);
    emit_a64_addition(emitter, IR_I64, SP, SP, -STACK_GUARD_SIZE);
    probe_stack(emitter, 0);
    EMIT(emitter, A64_SUBS_EXTENDED, IR_I64, {ZR, SP, X16},
         encode_extended_operand(EXTEND_UXTX, 0));
    append_branch(buffer,
                  make_a64_branch((struct a64_instruction){A64_B_CONDITION, .immediate = COND_NE},
                                  false, loop));
    record_frame_address(buffer, SP, depth + size);
}

void emit_a64_prologue(struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    struct code_buffer *buffer = emitter->buffer;
    struct save_area area = lay_out_save_area(emitter);
    for (int32_t offset = 0; offset < area.size; offset += PAIR_SIZE)
        transfer_pair(emitter, true, &area, offset);
    for (int32_t offset = 0; offset < area.size; offset += WORD) {
        unsigned reg = area.pairs[offset / PAIR_SIZE][offset / WORD % 2];
        record_saved_register(buffer, reg < V0 ? reg : reg - V0 + DWARF_V0,
                              (uint32_t)(area.size - offset));
    }
    uint32_t remainder = frame->local_size % STACK_GUARD_SIZE;
    /* The caller may have left the memory above the stack pointer untouched. */
    if (!area.size && frame->local_size > MAX_UNPROBED_SIZE)
        probe_stack(emitter, -WORD);
    if (frame->local_size > remainder)
        allocate_pages(emitter, (uint32_t)area.size, frame->local_size - remainder);
    if (remainder) {
        emit_a64_addition(emitter, IR_I64, SP, SP, -(int32_t)remainder);
        record_frame_size(buffer, frame->size);
    }
    if (remainder > MAX_UNPROBED_SIZE)
        probe_stack(emitter, 0);
    if (frame->has_frame_pointer) {
        emit_a64_addition(emitter, IR_I64, FP, SP, 0);
        record_frame_address(buffer, FP, frame->size);
    }
}

static void emit_epilogue(struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    struct save_area area = lay_out_save_area(emitter);
    remember_frame_state(emitter->buffer);
    /* In two steps if need be, so that the frame's description is right after each. */
    uint32_t remainder = frame->local_size % STACK_GUARD_SIZE, depth = frame->size;
    const uint32_t steps[] = {remainder, frame->local_size - remainder};
    physical_register base = frame->has_frame_pointer ? FP : SP;
    for (unsigned i = 0; i < 2; i++) {
        if (!steps[i] && base == SP)
            continue;
        emit_a64_addition(emitter, IR_I64, SP, base, (int32_t)steps[i]);
        record_frame_address(emitter->buffer, SP, depth -= steps[i]);
        base = SP;
    }
    for (int32_t offset = area.size - PAIR_SIZE; offset >= 0; offset -= PAIR_SIZE)
        transfer_pair(emitter, false, &area, offset);
}

void emit_a64_transfer(struct emitter *emitter, const struct machine_instruction *instruction)
{
    bool is_call = instruction->opcode == MACHINE_CALL;
    bool has_epilogue = !is_call && emitter->frame.size;
    if (has_epilogue)
        emit_epilogue(emitter);
    if (instruction->opcode == MACHINE_RETURN) {
        EMIT(emitter, .opcode = A64_RET);
    } else if (instruction->symbol) {
        add_a64_relocation(emitter, is_call ? R_AARCH64_CALL26 : R_AARCH64_JUMP26,
                           get_node(emitter->ir, instruction->symbol)->symbol, 0);
        EMIT(emitter, .opcode = is_call ? A64_BL : A64_B);
    } else {
        EMIT(emitter, is_call ? A64_BLR : A64_BR, IR_VOID,
             {0, emitter->target->registers.call_register}, 0);
    }
    if (has_epilogue)
        restore_frame_state(emitter->buffer);
}
