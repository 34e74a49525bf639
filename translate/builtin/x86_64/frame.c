/* Prologues, epilogues and calls. */
#include <elf.h>

#include "translate/builtin/x86_64/encode.h"

enum { WORD = 8 };

static unsigned get_dwarf_number(physical_register reg)
{
    static const uint8_t low_registers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    return reg < R8 ? low_registers[reg] : reg;
}

static void emit_simple(struct emitter *emitter, enum x86_opcode opcode, uint8_t size,
                        physical_register reg, struct x86_rm rm, int32_t immediate)
{
    encode_x86(
        emitter->buffer,
        &(struct x86_instruction){
            .opcode = opcode, .size = size, .reg = reg, .rm = rm, .immediate.value = immediate});
}

/* Their operand size is 8 without a prefix. */
static void emit_stack_operation(struct emitter *emitter, enum x86_opcode opcode,
                                 physical_register reg)
{
    emit_simple(emitter, opcode, 4, 0, make_x86_register(reg), 0);
}

static void move_stack_pointer(struct emitter *emitter, enum x86_opcode opcode, uint32_t distance)
{
    emit_simple(emitter, opcode, WORD, 0, make_x86_register(RSP), (int32_t)distance);
}

static void probe_stack(struct emitter *emitter)
{
    emit_simple(emitter, X86_TEST, 4, RAX, make_x86_address(RSP, 0), 0);
}

uint32_t get_x86_save_area_size(const struct emitter *emitter)
{
    return WORD * (1 + (uint32_t)__builtin_popcountll(emitter->frame.saved_registers));
}

/* `depth` is the frame's size so far. During the loop, r11 locates the frame. */
static void allocate_pages(struct emitter *emitter, uint32_t depth, uint32_t size)
{
    struct code_buffer *buffer = emitter->buffer;
    code_label loop = create_label(buffer);
    emit_simple(emitter, X86_LEA, WORD, R11, make_x86_address(RSP, -(int32_t)size), 0);
    record_frame_address(buffer, get_dwarf_number(R11), depth + size);
    bind_label(buffer, loop);
    move_stack_pointer(emitter, X86_SUB_IMMEDIATE, STACK_GUARD_SIZE);
    probe_stack(emitter);
    emit_simple(emitter, X86_CMP, WORD, RSP, make_x86_register(R11), 0);
    append_branch(buffer, (struct branch_fragment){.label = loop, .kind = CC_NOT_EQUAL});
    record_frame_address(buffer, get_dwarf_number(RSP), depth + size);
}

void emit_x86_prologue(struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    struct code_buffer *buffer = emitter->buffer;
    uint32_t depth = WORD, remainder = frame->local_size % STACK_GUARD_SIZE;
    FOR_EACH_REGISTER (reg, frame->saved_registers) {
        emit_stack_operation(emitter, X86_PUSH, (physical_register)reg);
        record_frame_size(buffer, depth += WORD);
        record_saved_register(buffer, get_dwarf_number((physical_register)reg), depth);
    }
    if (frame->local_size > remainder)
        allocate_pages(emitter, depth, frame->local_size - remainder);
    if (remainder == WORD)
        emit_stack_operation(emitter, X86_PUSH, RAX);
    else if (remainder)
        move_stack_pointer(emitter, X86_SUB_IMMEDIATE, remainder);
    if (remainder)
        record_frame_size(buffer, frame->size);
    if (remainder > MAX_UNPROBED_SIZE)
        probe_stack(emitter);
    if (frame->has_frame_pointer) {
        emit_simple(emitter, X86_MOV, WORD, RBP, make_x86_register(RSP), 0);
        record_frame_address(buffer, get_dwarf_number(RBP), frame->size);
    }
}

static void emit_epilogue(struct emitter *emitter)
{
    const struct frame *frame = &emitter->frame;
    struct code_buffer *buffer = emitter->buffer;
    uint32_t depth = frame->size - frame->local_size;
    remember_frame_state(buffer);
    if (frame->has_frame_pointer) {
        emit_simple(emitter, X86_LEA, WORD, RSP, make_x86_address(RBP, (int32_t)frame->local_size),
                    0);
        record_frame_address(buffer, get_dwarf_number(RSP), depth);
    } else if (frame->local_size) {
        if (frame->local_size == WORD)
            emit_stack_operation(emitter, X86_POP, R10); /* No argument or result is there. */
        else
            move_stack_pointer(emitter, X86_ADD_IMMEDIATE, frame->local_size);
        record_frame_size(buffer, depth);
    }
    for (physical_register reg = R15; reg > RAX; reg--)
        if (frame->saved_registers >> reg & 1) {
            emit_stack_operation(emitter, X86_POP, reg);
            record_frame_size(buffer, depth -= WORD);
        }
}

void emit_x86_transfer(struct emitter *emitter, const struct machine_instruction *instruction)
{
    struct code_buffer *buffer = emitter->buffer;
    bool is_call = instruction->opcode == MACHINE_CALL;
    bool has_epilogue = !is_call && emitter->frame.size > WORD;
    if (has_epilogue)
        emit_epilogue(emitter);
    if (instruction->opcode == MACHINE_RETURN) {
        append_bytes(buffer, (uint8_t[]){0xC3}, 1);
    } else if (instruction->symbol) {
        append_bytes(buffer, (uint8_t[]){is_call ? 0xE8 : 0xE9}, 1);
        add_relocation(buffer,
                       (struct code_relocation){get_raw_offset(buffer), R_X86_64_PC32,
                                                get_node(emitter->ir, instruction->symbol)->symbol,
                                                -4});
        append_word(buffer, 0);
    } else {
        emit_stack_operation(emitter, is_call ? X86_CALL : X86_JMP,
                             emitter->target->registers.call_register);
    }
    if (has_epilogue)
        restore_frame_state(buffer);
}
