/* .debug_frame, with which gdb unwinds a core file. See section 6.4 of the DWARF 4 standard. */
#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "translate/link/image.h"

enum { DW_CFA_nop = 0x00, DW_CFA_def_cfa = 0x0c, DW_CFA_offset = 0x80 };
enum { OFFSET_SIZE = 4, CIE_VERSION = 1 };
constexpr uint32_t CIE_ID = UINT32_MAX;

/* `id` is CIE_ID, or for an FDE the offset of its CIE. Returns the entry's offset. */
static size_t begin_entry(struct linker *linker, uint32_t id)
{
    size_t offset = arrlenu(linker->frames);
    write_fixed(&linker->frames, 0, OFFSET_SIZE);
    write_fixed(&linker->frames, id, OFFSET_SIZE);
    return offset;
}

static void end_entry(struct linker *linker, size_t offset)
{
    while (arrlenu(linker->frames) % linker->machine->target->word_size)
        arrput(linker->frames, DW_CFA_nop);
    uint32_t length = (uint32_t)(arrlenu(linker->frames) - offset - OFFSET_SIZE);
    memcpy(linker->frames + offset, &length, sizeof length);
}

void add_common_frame_entry(struct linker *linker)
{
    const struct target *target = linker->machine->target;
    struct frame_conventions conventions = target->frames;
    uint8_t **frames = &linker->frames;
    size_t offset = begin_entry(linker, CIE_ID);
    arrput(*frames, CIE_VERSION);
    arrput(*frames, 0);       /* The augmentation string. */
    write_uleb128(frames, 1); /* The code alignment factor. */
    write_sleb128(frames, -target->word_size);
    arrput(*frames, conventions.return_address);
    arrput(*frames, DW_CFA_def_cfa);
    write_uleb128(frames, conventions.stack_pointer);
    write_uleb128(frames, conventions.call_pushes_return_address ? target->word_size : 0);
    if (conventions.call_pushes_return_address) {
        arrput(*frames, DW_CFA_offset | conventions.return_address);
        write_uleb128(frames, 1);
    }
    end_entry(linker, offset);
}

/* The common entry is at offset 0. */
void add_function_frame(struct linker *linker, const struct machine_code *code, uint32_t address)
{
    unsigned word_size = linker->machine->target->word_size;
    size_t offset = begin_entry(linker, 0);
    write_fixed(&linker->frames, address, word_size);
    write_fixed(&linker->frames, arrlenu(code->bytes), word_size);
    write_bytes(&linker->frames,
                (struct bytes){code->frame_instructions, arrlenu(code->frame_instructions)});
    end_entry(linker, offset);
}

/* Returns the entry's ID, and leaves the rest in `body`. */
static uint32_t read_entry(struct cursor *section, struct bytes *body)
{
    struct cursor entry = make_cursor(read_bytes(section, read_fixed(section, OFFSET_SIZE)), 0);
    uint32_t id = (uint32_t)read_fixed(&entry, OFFSET_SIZE);
    *body = (struct bytes){entry.at, (size_t)(entry.end - entry.at)};
    return id;
}

static uint32_t copy_entry(struct linker *linker, uint32_t id, struct bytes body)
{
    size_t offset = begin_entry(linker, id);
    write_bytes(&linker->frames, body);
    end_entry(linker, offset);
    return (uint32_t)offset;
}

/* Copies the FDEs of live code, each after its CIE unless the previous one shares that. */
void add_object_frames(struct linker *linker, struct input_object *object)
{
    uint8_t *content = relocate_debug_section(linker, object, ".debug_frame");
    struct bytes section = {content, arrlenu(content)}, body, common_body;
    uint32_t input_cie = CIE_ID, output_cie = 0;
    for (struct cursor cursor = make_cursor(section, 0); cursor.at < cursor.end;) {
        uint32_t id = read_entry(&cursor, &body);
        if (id == CIE_ID || body.size < sizeof(uint32_t) || load_word(body.data) == 0)
            continue;
        if (id != input_cie) {
            struct cursor common = make_cursor(section, id);
            read_entry(&common, &common_body);
            output_cie = copy_entry(linker, CIE_ID, common_body);
            input_cie = id;
        }
        copy_entry(linker, output_cie, body);
    }
    arrfree(content);
}
