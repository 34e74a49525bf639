/* See sections 7.5 and 7.7.3 of the DWARF 5 standard. */
#include "translate/llvm/dwarf/entries.h"

#include "support/base/containers.h"
#include "support/base/diagnostic.h"

enum { OFFSET_SIZE = 4 };

struct unit_reader {
    const struct elf_file *elf;
    struct bytes info;
    struct cursor cursor;
    uint32_t offset;
    unsigned address_size;
    uint64_t strings_base, lists_base;
};

struct abbreviation *read_abbreviations(struct bytes table)
{
    struct abbreviation *abbreviations = nullptr;
    struct cursor cursor = make_cursor(table, 0);
    for (uint64_t code; (code = read_uleb128(&cursor));) {
        struct abbreviation abbreviation = {.key = code,
                                            .tag = (enum dwarf_tag)read_uleb128(&cursor)};
        abbreviation.has_children = read_fixed(&cursor, 1);
        for (;;) {
            struct attribute_form pair = {.attribute = (enum dwarf_attribute)read_uleb128(&cursor)};
            pair.form = (enum dwarf_form)read_uleb128(&cursor);
            if (pair.form == NO_FORM)
                break;
            pair.constant = pair.form == DW_FORM_implicit_const ? read_sleb128(&cursor) : 0;
            arrput(abbreviation.attributes, pair);
        }
        hmputs(abbreviations, abbreviation);
    }
    if (cursor.at != cursor.end)
        bug("LLVM wrote several tables of abbreviations");
    return abbreviations;
}

void free_abbreviations(struct abbreviation *abbreviations)
{
    for (size_t i = 0; i < hmlenu(abbreviations); i++)
        arrfree(abbreviations[i].attributes);
    hmfree(abbreviations);
}

/* For a block, this is its size. */
static uint64_t read_form_value(struct unit_reader *unit, struct attribute_form pair)
{
    struct cursor *cursor = &unit->cursor;
    switch (pair.form) {
    case DW_FORM_flag_present: return 1;
    case DW_FORM_implicit_const: return (uint64_t)pair.constant;
    case DW_FORM_addr: return read_fixed(cursor, unit->address_size);
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_block1:
    case DW_FORM_strx1: return read_fixed(cursor, 1);
    case DW_FORM_data2:
    case DW_FORM_block2:
    case DW_FORM_strx2: return read_fixed(cursor, 2);
    case DW_FORM_strx3: return read_fixed(cursor, 3);
    case DW_FORM_data4:
    case DW_FORM_block4:
    case DW_FORM_strx4:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_ref_addr: return read_fixed(cursor, 4);
    case DW_FORM_ref4: return unit->offset + read_fixed(cursor, 4);
    case DW_FORM_data8: return read_fixed(cursor, 8);
    case DW_FORM_data16: return read_fixed(cursor, 16);
    case DW_FORM_sdata: return (uint64_t)read_sleb128(cursor);
    case DW_FORM_udata:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_block:
    case DW_FORM_exprloc: return read_uleb128(cursor);
    default: bug("LLVM wrote the unknown DWARF form %#x", (unsigned)pair.form);
    }
}

static bool is_block(enum dwarf_form form)
{
    return form == DW_FORM_exprloc || form == DW_FORM_block || form == DW_FORM_block1
        || form == DW_FORM_block2 || form == DW_FORM_block4;
}

static uint64_t get_listed_offset(struct bytes section, uint64_t base, uint64_t index)
{
    struct cursor cursor = make_cursor(section, base + index * OFFSET_SIZE);
    return read_fixed(&cursor, OFFSET_SIZE);
}

static const char *get_indexed_string(const struct unit_reader *unit, uint64_t index)
{
    uint64_t offset = get_listed_offset(get_elf_content(unit->elf, ".debug_str_offsets"),
                                        unit->strings_base, index);
    return (const char *)make_cursor(get_elf_content(unit->elf, ".debug_str"), offset).at;
}

static struct cursor get_indexed_list(const struct unit_reader *unit, uint64_t index)
{
    struct bytes lists = get_elf_content(unit->elf, ".debug_loclists");
    return make_cursor(lists, unit->lists_base + get_listed_offset(lists, unit->lists_base, index));
}

static void read_attribute(struct unit_reader *unit, struct attribute_form pair,
                           struct entry *entry)
{
    uint64_t value = read_form_value(unit, pair);
    struct bytes block = read_bytes(&unit->cursor, is_block(pair.form) ? value : 0);
    switch (pair.attribute) {
    case DW_AT_str_offsets_base: unit->strings_base = value; break;
    case DW_AT_loclists_base: unit->lists_base = value; break;
    case DW_AT_abstract_origin: entry->origin = (uint32_t)value; break;
    case DW_AT_decl_line: entry->line = (unsigned)value; break;
    case DW_AT_name:
        if (is_variable_entry(entry))
            entry->name = get_indexed_string(unit, value);
        break;
    case DW_AT_virtuality: entry->virtuality = unit->cursor.at - 1; break;
    case DW_AT_data_member_location: entry->location = block; break;
    case DW_AT_location:
        entry->location = block;
        if (pair.form == DW_FORM_loclistx)
            entry->locations = get_indexed_list(unit, value);
        break;
    default: break;
    }
}

static void read_unit(struct unit_reader *unit, struct abbreviation *abbreviations,
                      struct entry **entries)
{
    struct cursor *cursor = &unit->cursor;
    read_fixed(cursor, 3); /* The version and the kind of unit. */
    unit->address_size = (unsigned)read_fixed(cursor, 1);
    read_fixed(cursor, OFFSET_SIZE); /* Where its abbreviations are. */
    for (int32_t parent = NO_ENTRY; cursor->at < cursor->end;) {
        struct entry entry = {.offset = (uint32_t)(cursor->at - unit->info.data), .parent = parent};
        uint64_t code = read_uleb128(cursor);
        const struct abbreviation *kind = hmgetp_null(abbreviations, code);
        if (code ? !kind : parent == NO_ENTRY)
            bug("cannot read LLVM's DWARF at offset %#x", entry.offset);
        if (!kind) {
            parent = (*entries)[parent].parent;
            continue;
        }
        entry.tag = kind->tag;
        for (size_t i = 0; i < arrlenu(kind->attributes); i++)
            read_attribute(unit, kind->attributes[i], &entry);
        parent = kind->has_children ? (int32_t)arrlen(*entries) : parent;
        arrput(*entries, entry);
    }
}

struct entry *read_entries(const struct elf_file *elf, struct abbreviation *abbreviations)
{
    struct entry *entries = nullptr;
    struct bytes info = get_elf_content(elf, ".debug_info");
    for (struct cursor units = make_cursor(info, 0); units.at < units.end;) {
        struct unit_reader unit = {
            .elf = elf, .info = info, .offset = (uint32_t)(units.at - info.data)};
        unit.cursor = make_cursor(read_bytes(&units, read_fixed(&units, OFFSET_SIZE)), 0);
        read_unit(&unit, abbreviations, &entries);
    }
    return entries;
}

bool is_variable_entry(const struct entry *entry)
{
    return entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter;
}

bool read_listed_expression(struct cursor *list, struct bytes *expression)
{
    uint64_t kind;
    while ((kind = read_fixed(list, 1)) == DW_LLE_base_addressx)
        read_uleb128(list);
    if (kind != DW_LLE_offset_pair && kind != DW_LLE_startx_length)
        return false;
    read_uleb128(list); /* The range of addresses. */
    read_uleb128(list);
    *expression = read_bytes(list, read_uleb128(list));
    return true;
}
