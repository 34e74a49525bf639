/* Symbols, address assignment and relocation. */
#include "translate/link/image.h"

#include <inttypes.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "translate/common/symbol_names.h"

symbol_id add_symbols(struct linker *linker, size_t count)
{
    size_t first = arraddnindex(linker->addresses, count);
    memset(linker->addresses + first, 0, count * sizeof *linker->addresses);
    return (symbol_id)first;
}

symbol_id get_variable_symbol(const struct linker *linker, uint32_t variable)
{
    return FIRST_FUNCTION + (symbol_id)arrlenu(linker->module->functions) + variable;
}

struct reference resolve_code_symbol(struct linker *linker, struct code_symbol symbol)
{
    if (symbol.kind == SYMBOL_FUNCTION)
        return (struct reference){.symbol = FIRST_FUNCTION + symbol.index};
    if (symbol.kind == SYMBOL_VARIABLE)
        return (struct reference){.symbol = get_variable_symbol(linker, symbol.index)};

    bool is_label = symbol.kind == SYMBOL_LABEL;
    uint64_t key =
        (uint64_t)symbol.kind << 56 | (uint64_t)symbol.index << 32 | (is_label ? symbol.label : 0);
    ptrdiff_t index = hmgeti(linker->code_symbols, key);
    if (index >= 0)
        return linker->code_symbols[index].value;
    struct reference reference = is_label
        ? (struct reference){.symbol = add_symbols(linker, 1)}
        : resolve_runtime_symbol(linker, get_symbol_name(symbol.kind, symbol.index).string, false);
    hmput(linker->code_symbols, key, reference);
    return reference;
}

bool find_value(const struct linker *linker, struct reference reference, int64_t *value)
{
    uint32_t address = linker->addresses[reference.symbol];
    *value = (int64_t)address + reference.addend;
    return address > ADDRESS_SET_BY_OBJECT;
}

static void reserve_addresses(struct linker *linker, uint64_t end)
{
    if (end > INT32_MAX)
        fail("the program's code and data would end at address %#" PRIx64
             ", past the limit of 2 GiB",
             end);
    linker->end = linker->regions[linker->region].end = (uint32_t)end;
}

/* Segments are contiguous in the file, and one page apart in memory. */
void begin_region(struct linker *linker, enum region region)
{
    bool is_new_segment = region == REGION_RODATA || region == REGION_DATA;
    uint64_t start = (uint64_t)linker->end + -linker->end % REGION_ALIGNMENT
        + (is_new_segment ? linker->machine->target->max_page_size : 0);
    linker->region = region;
    reserve_addresses(linker, start);
    linker->regions[region].start = linker->end;
}

size_t get_file_offset(const struct linker *linker, uint32_t address)
{
    const struct target *target = linker->machine->target;
    size_t offset = address - target->image_base;
    for (enum region region = REGION_RODATA; region <= REGION_DATA; region++)
        if (region <= linker->region && address >= linker->regions[region].start)
            offset -= target->max_page_size;
    return offset;
}

uint32_t append_to_region(struct linker *linker, struct bytes content, uint64_t size,
                          uint64_t alignment)
{
    uint64_t address = linker->end;
    if (alignment)
        address += -address % alignment;
    reserve_addresses(linker, address + size);
    write_output_range(&linker->file, get_file_offset(linker, (uint32_t)address), content);
    return (uint32_t)address;
}

void apply_relocation(const struct linker *linker, struct link_relocation relocation,
                      uint8_t *field)
{
    struct relocation_site site = {
        .type = relocation.type, .field = field, .place = relocation.place};
    if (!find_value(linker, relocation.target, &site.value))
        bug("the relocation at %#x refers to symbol %u, which was never defined", relocation.place,
            relocation.target.symbol);
    if (!linker->target->apply(&site))
        fail("relocation type %u at %#x cannot refer to %#" PRIx64 " on %s: %" PRId64
             " is not a multiple of %u between %" PRId64 " and %" PRId64,
             site.type, relocation.place, (uint64_t)site.value, linker->machine->target->name,
             site.operand, site.alignment, site.min, site.max);
}

static void apply_to_file(struct linker *linker, struct link_relocation relocation)
{
    size_t offset = get_file_offset(linker, relocation.place);
    apply_relocation(linker, relocation,
                     modify_output_range(&linker->file, offset, MAX_FIELD_SIZE));
}

void add_image_relocation(struct linker *linker, struct link_relocation relocation)
{
    if (find_value(linker, relocation.target, &(int64_t){0}) && !needs_island(linker, relocation))
        apply_to_file(linker, relocation);
    else
        arrput(linker->pending_relocations, relocation);
}

void apply_pending_relocations(struct linker *linker)
{
    for (size_t i = 0; i < arrlenu(linker->pending_relocations); i++)
        if (linker->pending_relocations[i].type != RELOCATION_NONE)
            apply_to_file(linker, linker->pending_relocations[i]);
    arrfree(linker->pending_relocations);
}
