#include "translate/llvm/dwarf/patch_dwarf.h"

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/implicit_pointers.h"
#include "translate/llvm/dwarf/entries.h"

enum { POINTER_SIZE = sizeof(uint32_t) };

static void write_attribute(uint8_t **table, struct attribute_form pair)
{
    write_uleb128(table, pair.attribute);
    write_uleb128(table, pair.form);
    if (pair.form == DW_FORM_implicit_const)
        write_sleb128(table, pair.constant);
}

/* LLVM emits no size for pointer types, so a debugger would use the CPU's. A constant in their
 * abbreviations takes no space in the entries. A base class's virtuality also moves there; see
 * narrow_virtual_base_location. */
static void rewrite_abbreviations(struct elf_file *elf, const struct abbreviation *abbreviations)
{
    uint8_t *table = nullptr;
    for (size_t i = 0; i < hmlenu(abbreviations); i++) {
        const struct abbreviation *abbreviation = &abbreviations[i];
        write_uleb128(&table, abbreviation->key);
        write_uleb128(&table, abbreviation->tag);
        write_fixed(&table, abbreviation->has_children, 1);
        for (size_t j = 0; j < arrlenu(abbreviation->attributes); j++) {
            struct attribute_form pair = abbreviation->attributes[j];
            if (abbreviation->tag == DW_TAG_inheritance && pair.attribute == DW_AT_virtuality)
                pair = (struct attribute_form){pair.attribute, DW_FORM_implicit_const,
                                               DW_VIRTUALITY_virtual};
            write_attribute(&table, pair);
        }
        if (abbreviation->tag == DW_TAG_pointer_type || abbreviation->tag == DW_TAG_reference_type
            || abbreviation->tag == DW_TAG_rvalue_reference_type)
            write_attribute(
                &table,
                (struct attribute_form){DW_AT_byte_size, DW_FORM_implicit_const, POINTER_SIZE});
        write_attribute(&table, (struct attribute_form){0});
    }
    write_uleb128(&table, 0);
    set_elf_section(elf, ".debug_abbrev", (struct bytes){table, arrlenu(table)});
    arrfree(table);
}

static int compare_offset(const void *offset, const void *entry)
{
    uint32_t a = *(const uint32_t *)offset, b = ((const struct entry *)entry)->offset;
    return (a > b) - (a < b);
}

static uint32_t get_entry_id(const struct entry *entries, const struct entry *variable)
{
    if (variable->origin)
        variable =
            bsearch(&variable->origin, entries, arrlenu(entries), sizeof *entries, compare_offset);
    return variable ? get_variable_id(variable->name ? variable->name : "", variable->line) : 0;
}

/* Looks in the scopes around the pointer that belong to the function `depth` calls further out. */
static const struct entry *find_target(const struct entry *entries, const struct entry *pointer,
                                       uint32_t depth, uint32_t id)
{
    for (int32_t scope = pointer->parent; scope != NO_ENTRY; scope = entries[scope].parent) {
        for (ptrdiff_t i = scope + 1; !depth && i < arrlen(entries) && entries[i].parent >= scope;
             i++)
            if (entries[i].parent == scope && is_variable_entry(&entries[i])
                && get_entry_id(entries, &entries[i]) == id)
                return &entries[i];
        if (entries[scope].tag != DW_TAG_lexical_block && depth-- == 0)
            break;
    }
    return nullptr;
}

/* The marker follows the constant that LLVM pushes first. */
static bool read_marker(struct bytes expression, uint32_t words[MARKER_FIELD_COUNT])
{
    enum { WORD_SIZE = 11, MARKER_SIZE = MARKER_FIELD_COUNT * WORD_SIZE + 1 };
    if (expression.size < MARKER_SIZE)
        return false;
    struct cursor cursor = make_cursor(expression, expression.size - MARKER_SIZE);
    for (size_t i = 0; i < MARKER_FIELD_COUNT; i++) {
        bool is_constant = read_fixed(&cursor, 1) == DW_OP_constu;
        uint64_t word = read_uleb128(&cursor);
        words[i] = (uint32_t)word;
        if (!is_constant || word != (MARKER_BIT | words[i]) || read_fixed(&cursor, 1) != DW_OP_xor)
            return false;
    }
    return words[MARKER_FIELD_MAGIC] == MARKER_MAGIC;
}

/* Without the piece, gdb would make the pointer as wide as an address. An empty piece means that
 * the value is lost. */
static void replace_marker(const struct entry *entries, const struct entry *pointer,
                           struct bytes expression)
{
    uint32_t words[MARKER_FIELD_COUNT];
    if (!read_marker(expression, words))
        return;
    const struct entry *target =
        find_target(entries, pointer, words[MARKER_FIELD_DEPTH], words[MARKER_FIELD_TARGET]);
    uint8_t *code = nullptr;
    if (target) {
        write_fixed(&code, DW_OP_implicit_pointer, 1);
        write_fixed(&code, target->offset, sizeof target->offset);
        write_sleb128(&code, (int32_t)words[MARKER_FIELD_OFFSET]);
    }
    write_fixed(&code, DW_OP_piece, 1);
    write_uleb128(&code, POINTER_SIZE);
    size_t padding = expression.size - arrlenu(code);
    memset(expression.data, DW_OP_nop, padding);
    memcpy(expression.data + padding, code, arrlenu(code));
    arrfree(code);
}

/* LLVM locates a virtual base with `dup, deref, constu N, minus, deref, plus`. DW_OP_deref reads as
 * many bytes as a native address has, so the first, of the virtual table pointer, becomes
 * DW_OP_deref_size. Its operand takes the byte of DW_AT_virtuality, the entry's last attribute. The
 * second may stay, because gdb truncates the resulting offset to 32 bits. */
static void narrow_virtual_base_location(const struct entry *base)
{
    uint8_t *code = base->location.data;
    if (base->location.size < 2 || code[1] != DW_OP_deref
        || base->virtuality < code + base->location.size)
        bug("LLVM wrote an unknown form of virtual base class at offset %#x", base->offset);
    memmove(code + 3, code + 2, (size_t)(base->virtuality - (code + 2)));
    code[-1]++; /* The expression's size. */
    code[1] = DW_OP_deref_size;
    code[2] = POINTER_SIZE;
}

void patch_dwarf(struct elf_file *elf)
{
    /* It would cover only the placeholders' unit, and gdb would trust it for all. */
    drop_elf_section(elf, ".debug_names");
    if (!find_elf_section(elf, ".debug_info"))
        return;
    struct abbreviation *abbreviations = read_abbreviations(get_elf_content(elf, ".debug_abbrev"));
    struct entry *entries = read_entries(elf, abbreviations);
    for (struct entry *entry = entries; entry < entries + arrlen(entries); entry++) {
        if (entry->tag == DW_TAG_inheritance && entry->virtuality)
            narrow_virtual_base_location(entry);
        replace_marker(entries, entry, entry->location);
        for (struct bytes expression; read_listed_expression(&entry->locations, &expression);)
            replace_marker(entries, entry, expression);
    }
    rewrite_abbreviations(elf, abbreviations);
    arrfree(entries);
    free_abbreviations(abbreviations);
}
