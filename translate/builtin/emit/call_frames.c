/* DWARF call frame information, with which a debugger finds a function's caller. */
#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "translate/builtin/emit/code_buffer.h"

enum frame_opcode : uint8_t {
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_REMEMBER_STATE = 0x0A,
    CFA_RESTORE_STATE = 0x0B,
    CFA_DEF_CFA = 0x0C,
    CFA_DEF_CFA_OFFSET = 0x0E,
    /* These two hold their first operand in the low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
};

enum { MAX_SHORT_OPERAND = 0x3F };

static void record_operation(struct code_buffer *buffer, uint8_t opcode, const uint32_t *operands,
                             unsigned count)
{
    arrput(buffer->frame_bytes, opcode);
    for (unsigned i = 0; i < count; i++)
        write_uleb128(&buffer->frame_bytes, operands[i]);
    arrput(
        buffer->frame_operations,
        ((struct frame_operation){get_raw_offset(buffer), (uint32_t)arrlenu(buffer->frame_bytes)}));
}

void record_frame_address(struct code_buffer *buffer, unsigned reg, uint32_t offset)
{
    record_operation(buffer, CFA_DEF_CFA, (uint32_t[]){reg, offset}, 2);
}

void record_frame_size(struct code_buffer *buffer, uint32_t size)
{
    record_operation(buffer, CFA_DEF_CFA_OFFSET, &size, 1);
}

void record_saved_register(struct code_buffer *buffer, unsigned reg, uint32_t distance)
{
    uint32_t operands[] = {reg, distance / buffer->target->word_size};
    if (reg <= MAX_SHORT_OPERAND)
        record_operation(buffer, (uint8_t)(CFA_OFFSET | reg), operands + 1, 1);
    else
        record_operation(buffer, CFA_OFFSET_EXTENDED, operands, 2);
}

void remember_frame_state(struct code_buffer *buffer)
{
    record_operation(buffer, CFA_REMEMBER_STATE, nullptr, 0);
}

void restore_frame_state(struct code_buffer *buffer)
{
    record_operation(buffer, CFA_RESTORE_STATE, nullptr, 0);
}

void write_frame_instructions(struct code_buffer *buffer)
{
    uint8_t **output = &buffer->output->frame_instructions;
    uint32_t offset = 0, start = 0;
    for (size_t i = 0; i < arrlenu(buffer->frame_operations); i++) {
        struct frame_operation operation = buffer->frame_operations[i];
        uint32_t advance = get_final_offset(buffer, operation.raw_offset) - offset;
        offset += advance;
        if (offset == arrlenu(buffer->output->bytes))
            break;
        if (advance > MAX_SHORT_OPERAND) {
            arrput(*output, advance > UINT16_MAX ? CFA_ADVANCE_LOC4 : CFA_ADVANCE_LOC2);
            write_fixed(output, advance, advance > UINT16_MAX ? 4 : 2);
        } else if (advance) {
            arrput(*output, (uint8_t)(CFA_ADVANCE_LOC | advance));
        }
        write_bytes(output, (struct bytes){buffer->frame_bytes + start, operation.end - start});
        start = operation.end;
    }
}
