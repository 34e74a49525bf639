/* The entries of the DWARF 5 that LLVM wrote for a debug translation. */
#pragma once

#include "support/base/cursor.h"
#include "support/elf/elf_file.h"
#include "support/llvm/dwarf.h"

struct attribute_form {
    enum dwarf_attribute attribute;
    enum dwarf_form form;
    int64_t constant; /* For DW_FORM_implicit_const. */
};

struct abbreviation {
    uint64_t key;
    enum dwarf_tag tag;
    bool has_children;
    struct attribute_form *attributes;
};

enum { NO_ENTRY = -1 };

/* Entries are in the section's order, so children follow their parent. */
struct entry {
    enum dwarf_tag tag;
    uint32_t offset;
    int32_t parent;
    uint32_t origin; /* The offset of the entry that has the name and line, or 0. */
    const char *name;
    unsigned line;
    struct bytes location;     /* One expression, */
    struct cursor locations;   /* or else the start of a list of them. */
    const uint8_t *virtuality; /* The value of DW_AT_virtuality in the section, or null. */
};

/* One object has one table of abbreviations. The result is a hash map. */
struct abbreviation *read_abbreviations(struct bytes table);
void free_abbreviations(struct abbreviation *abbreviations);
/* An stb_ds array, for all units. */
struct entry *read_entries(const struct elf_file *elf, struct abbreviation *abbreviations);
bool is_variable_entry(const struct entry *entry);
/* False at the end of the list. */
bool read_listed_expression(struct cursor *list, struct bytes *expression);
