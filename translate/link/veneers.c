/* Range extension. Code is written before the addresses of later functions are known, so an island
 * of veneers follows at intervals that every branch can span. A branch goes through a veneer if its
 * destination is out of range or still unknown by then. The last island ends the code, so a program
 * that is smaller than the interval has only the veneers that it needs. */
#include "support/base/containers.h"
#include "translate/link/image.h"

enum { WORD_SIZE = sizeof(uint32_t) };

struct veneer_entry {
    struct veneer_key {
        struct reference target;
        uint32_t mode_bit;
    } key;
    uint32_t value; /* The veneer's address. */
};

static struct reference refer_to_address(const struct linker *linker, uint32_t address)
{
    return (struct reference){IMAGE_START, (int32_t)(address - linker->addresses[IMAGE_START])};
}

static bool needs_veneer(const struct linker *linker, struct link_relocation relocation)
{
    const struct link_target *target = linker->target;
    uint8_t scratch[MAX_FIELD_SIZE] = {};
    struct relocation_site site = {
        .type = relocation.type, .field = scratch, .place = relocation.place};
    return target->find_veneer && target->find_veneer(relocation.type)
        && !(find_value(linker, relocation.target, &site.value) && target->apply(&site));
}

static bool must_move(const struct linker *linker, struct link_relocation relocation)
{
    return linker->target->must_move
        && linker->target->must_move(linker->machine, relocation.type, relocation.place);
}

bool needs_island(const struct linker *linker, struct link_relocation relocation)
{
    return linker->region == REGION_TEXT
        && (needs_veneer(linker, relocation) || must_move(linker, relocation));
}

static uint32_t append_word(struct linker *linker, uint32_t word)
{
    return append_to_region(linker, (struct bytes){(uint8_t *)&word, WORD_SIZE}, WORD_SIZE,
                            WORD_SIZE);
}

static void defer_relocation(struct linker *linker, uint32_t place, uint32_t type,
                             struct reference target)
{
    arrput(linker->pending_relocations, ((struct link_relocation){place, type, target}));
}

/* Returns the branch's new target. */
static struct reference route_through_veneer(struct linker *linker, struct veneer_entry **island,
                                             struct link_relocation branch)
{
    const struct veneer *veneer = linker->target->find_veneer(branch.type);
    struct veneer_key key = {branch.target, veneer->mode_bit};
    key.target.addend += veneer->pc_bias;
    if (hmgeti(*island, key) < 0) {
        size_t size = (size_t)veneer->instruction_count * WORD_SIZE;
        uint32_t address = append_to_region(
            linker, (struct bytes){(uint8_t *)veneer->instructions, size}, size, WORD_SIZE);
        defer_relocation(linker, append_word(linker, 0), linker->target->address_type, key.target);
        hmput(*island, key, address);
    }
    return refer_to_address(linker, hmget(*island, key) + veneer->mode_bit - veneer->pc_bias);
}

/* Returns the relocation of the jump that replaces the instruction. */
static struct link_relocation move_instruction(struct linker *linker,
                                               struct link_relocation relocation)
{
    const struct link_target *target = linker->target;
    uint8_t *field =
        modify_output_range(&linker->file, get_file_offset(linker, relocation.place), WORD_SIZE);
    uint32_t instruction = load_word(field);
    memcpy(field, &target->jump_instruction, WORD_SIZE);
    uint32_t address = append_word(linker, instruction);
    defer_relocation(linker, address, relocation.type, relocation.target);
    defer_relocation(linker, append_word(linker, target->jump_instruction), target->jump_type,
                     refer_to_address(linker, relocation.place + WORD_SIZE));
    return (struct link_relocation){relocation.place, target->jump_type,
                                    refer_to_address(linker, address)};
}

void append_island(struct linker *linker)
{
    struct veneer_entry *island = nullptr;
    size_t count = arrlenu(linker->pending_relocations);
    for (size_t i = linker->first_unchecked_relocation; i < count; i++) {
        struct link_relocation relocation = linker->pending_relocations[i];
        if (needs_veneer(linker, relocation))
            relocation.target = route_through_veneer(linker, &island, relocation);
        else if (must_move(linker, relocation))
            relocation = move_instruction(linker, relocation);
        linker->pending_relocations[i] = relocation;
    }
    hmfree(island);
    linker->first_unchecked_relocation = arrlenu(linker->pending_relocations);
    linker->island_end = linker->end;
}

uint32_t append_code(struct linker *linker, struct bytes code, uint64_t alignment)
{
    uint32_t spacing = linker->target->island_spacing;
    if (spacing && linker->end - linker->island_end + alignment + code.size > spacing)
        append_island(linker);
    return append_to_region(linker, code, code.size, alignment);
}
