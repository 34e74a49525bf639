#include "translate/builtin/emit/code_buffer.h"

#include "support/base/containers.h"
#include "support/base/cursor.h"

void reset_code_buffer(struct code_buffer *buffer, struct machine_code *output,
                       uint32_t label_count)
{
    buffer->output = output;
    CLEAR_ARRAY(buffer->bytes);
    CLEAR_ARRAY(buffer->fragments);
    CLEAR_ARRAY(buffer->frame_operations);
    CLEAR_ARRAY(buffer->frame_bytes);
    arrsetlen(buffer->labels, label_count);
    memset(buffer->labels, 0, label_count * sizeof *buffer->labels);

    output->constants_alignment_log2 = 0;
    CLEAR_ARRAY(output->bytes);
    CLEAR_ARRAY(output->constants);
    CLEAR_ARRAY(output->relocations);
    CLEAR_ARRAY(output->constant_relocations);
    CLEAR_ARRAY(output->label_offsets);
    CLEAR_ARRAY(output->locations);
    CLEAR_ARRAY(output->frame_instructions);
}

void free_code_buffer(struct code_buffer *buffer)
{
    arrfree(buffer->bytes);
    arrfree(buffer->fragments);
    arrfree(buffer->labels);
    arrfree(buffer->frame_operations);
    arrfree(buffer->frame_bytes);
}

uint32_t get_raw_offset(const struct code_buffer *buffer)
{
    return (uint32_t)arrlenu(buffer->bytes);
}

void append_bytes(struct code_buffer *buffer, const uint8_t *bytes, size_t count)
{
    memcpy(arraddnptr(buffer->bytes, count), bytes, count);
}

void append_word(struct code_buffer *buffer, uint32_t word)
{
    append_bytes(buffer,
                 (uint8_t[]){(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                             (uint8_t)(word >> 24)},
                 sizeof word);
}

void add_relocation(struct code_buffer *buffer, struct code_relocation relocation)
{
    arrput(buffer->output->relocations, relocation);
}

code_label create_label(struct code_buffer *buffer)
{
    arrput(buffer->labels, 0);
    return (code_label)arrlenu(buffer->labels) - 1;
}

void bind_label(struct code_buffer *buffer, code_label label)
{
    buffer->labels[label] = get_raw_offset(buffer);
}

void append_branch(struct code_buffer *buffer, struct branch_fragment branch)
{
    branch.raw_offset = get_raw_offset(buffer);
    arrput(buffer->fragments, branch);
    arrput(buffer->bytes, 0);
}

void append_alignment(struct code_buffer *buffer, unsigned alignment_log2)
{
    append_branch(buffer,
                  (struct branch_fragment){.label = NO_LABEL, .kind = (uint8_t)alignment_log2});
}

static uint32_t align_pool(struct machine_code *output, unsigned alignment)
{
    while (arrlenu(output->constants) % alignment)
        arrput(output->constants, 0);
    while (1U << output->constants_alignment_log2 < alignment)
        output->constants_alignment_log2++;
    return (uint32_t)arrlenu(output->constants);
}

uint32_t add_pool_constant(struct code_buffer *buffer, struct ir_node *constant)
{
    struct machine_code *output = buffer->output;
    unsigned size = get_type_size(constant->type);
    if (!constant->pool_offset) {
        constant->pool_offset = align_pool(output, size) + 1;
        if (size == VECTOR_SIZE)
            write_bytes(&output->constants, (struct bytes){constant->bytes, size});
        else
            write_fixed(&output->constants, (uint64_t)constant->constant, size);
    }
    return constant->pool_offset - 1;
}

/* The addend is the label until the offsets are final. */
uint32_t add_pool_label(struct code_buffer *buffer, code_label label)
{
    struct machine_code *output = buffer->output;
    uint32_t offset = align_pool(output, sizeof offset);
    write_fixed(&output->constants, 0, sizeof offset);
    arrput(output->constant_relocations,
           ((struct code_relocation){
               offset, buffer->target->address_relocation, {.kind = SYMBOL_CODE}, (int32_t)label}));
    return offset;
}

static uint32_t count_earlier_fragments(const struct code_buffer *buffer, uint32_t raw_offset)
{
    uint32_t low = 0, high = (uint32_t)arrlenu(buffer->fragments);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (buffer->fragments[middle].raw_offset < raw_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t get_final_offset(const struct code_buffer *buffer, uint32_t raw_offset)
{
    uint32_t count = count_earlier_fragments(buffer, raw_offset);
    if (!count)
        return raw_offset;
    const struct branch_fragment *previous = &buffer->fragments[count - 1];
    return previous->offset + previous->size + (raw_offset - previous->raw_offset - 1);
}

static int32_t get_distance(const struct code_buffer *buffer, const struct branch_fragment *branch)
{
    return (int32_t)(get_final_offset(buffer, buffer->labels[branch->label]) - branch->offset);
}

static void lay_out_fragments(struct code_buffer *buffer)
{
    uint32_t growth = 0;
    for (size_t i = 0; i < arrlenu(buffer->fragments); i++) {
        struct branch_fragment *fragment = &buffer->fragments[i];
        fragment->offset = fragment->raw_offset + growth;
        if (fragment->label == NO_LABEL)
            fragment->size = (uint8_t)(-fragment->offset & get_low_mask(fragment->kind));
        growth += fragment->size - 1U;
    }
}

/* Branches start short and only grow. A chain of them can grow one at a time, so after some rounds
 * they all take their longest form. */
static void relax_branches(struct code_buffer *buffer)
{
    enum { MAX_ROUNDS = 16, FURTHEST = INT32_MAX / 2 };
    size_t count = arrlenu(buffer->fragments);
    for (unsigned round = 0;; round++) {
        bool has_grown = false;
        for (struct branch_fragment *branch = buffer->fragments;
             count && branch < buffer->fragments + count; branch++) {
            if (branch->label == NO_LABEL)
                continue;
            int32_t distance = !round ? 0
                : round == MAX_ROUNDS ? FURTHEST
                                      : get_distance(buffer, branch);
            unsigned size = buffer->target->hooks->get_branch_size(branch, distance);
            has_grown |= size > branch->size;
            branch->size = (uint8_t)(size > branch->size ? size : branch->size);
        }
        lay_out_fragments(buffer);
        if (!has_grown)
            return;
    }
}

void finish_code(struct code_buffer *buffer)
{
    const struct emitter_hooks *hooks = buffer->target->hooks;
    struct machine_code *output = buffer->output;
    relax_branches(buffer);
    arrsetlen(output->bytes, get_final_offset(buffer, get_raw_offset(buffer)));
    uint32_t raw_offset = 0, offset = 0;
    for (size_t i = 0; i < arrlenu(buffer->fragments); i++) {
        const struct branch_fragment *fragment = &buffer->fragments[i];
        memcpy(output->bytes + offset, buffer->bytes + raw_offset, fragment->offset - offset);
        if (fragment->label == NO_LABEL)
            hooks->encode_padding(output->bytes + fragment->offset, fragment->size);
        else
            hooks->encode_branch(output->bytes + fragment->offset, fragment,
                                 get_distance(buffer, fragment));
        raw_offset = fragment->raw_offset + 1;
        offset = fragment->offset + fragment->size;
    }
    memcpy(output->bytes + offset, buffer->bytes + raw_offset, arrlenu(output->bytes) - offset);

    for (size_t i = 0; i < arrlenu(output->relocations); i++)
        output->relocations[i].offset = get_final_offset(buffer, output->relocations[i].offset);
    for (size_t i = 0; hooks->relocate_branch && i < arrlenu(buffer->fragments); i++)
        if (buffer->fragments[i].label != NO_LABEL)
            hooks->relocate_branch(buffer, &buffer->fragments[i],
                                   get_distance(buffer, &buffer->fragments[i]));
    for (size_t i = 0; i < arrlenu(output->constant_relocations); i++) {
        int32_t *addend = &output->constant_relocations[i].addend;
        *addend = (int32_t)get_final_offset(buffer, buffer->labels[*addend]);
    }
    for (size_t i = 0; i < arrlenu(output->locations); i++)
        output->locations[i].offset = get_final_offset(buffer, output->locations[i].offset);
    for (size_t i = 0; i < arrlenu(output->label_offsets); i++)
        output->label_offsets[i] = get_final_offset(buffer, output->label_offsets[i]);
    write_frame_instructions(buffer);
}
