/* The executable under construction: what the files of this directory share. */
#pragma once

#include "support/elf/elf_file.h"
#include "translate/common/address_map.h"
#include "translate/link/linker.h"
#include "translate/link/output_file.h"
#include "translate/link/relocate.h"

/* An index into `addresses`: first these, then the functions, then the variables, and then input
 * sections and labels as they appear. */
typedef uint32_t symbol_id;
enum : symbol_id { IMAGE_START, IMAGE_END, CONSTANT_POOL, FIRST_FUNCTION };

/* Entries of `addresses` that are below every image. */
enum : uint32_t { ADDRESS_UNKNOWN, ADDRESS_SET_BY_OBJECT };

/* S + A. The sum wraps at 32 bits. */
struct reference {
    symbol_id symbol;
    int32_t addend;
};

struct link_relocation {
    uint32_t place; /* An address, or an offset for code or data that has no address yet. */
    uint32_t type;
    struct reference target;
};

/* In address order. Each but the last starts a segment. */
enum region { REGION_TEXT, REGION_RODATA, REGION_DATA, REGION_BSS, REGION_COUNT };

enum { REGION_ALIGNMENT = 64 };

struct input_object {
    struct elf_file elf;
    struct elf_symbol *symbols;
    bool is_runtime;
    symbol_id first_section;
    struct input_section {
        uint16_t relocation_section; /* 0 if there is none. */
        bool is_live;
    } *sections;
};

/* Pointers to several elements are stb_ds arrays or hash maps. */
struct linker {
    const struct module *module;
    const struct machine *machine;
    const struct link_target *target;
    struct output_file file;

    uint32_t *addresses, *function_sizes;
    struct {
        uint64_t key;
        struct reference value;
    } *code_symbols; /* Labels and imports. */

    enum region region; /* The one that is growing, up to `end`. */
    uint32_t end;
    struct address_range {
        uint32_t start, end;
    } regions[REGION_COUNT];
    struct link_relocation *pending_relocations;
    /* The code and the pending relocations that follow the last veneer island. */
    uint32_t island_end;
    size_t first_unchecked_relocation;

    char *runtime_path;
    struct bytes runtime_archive;
    struct input_object *objects;
    struct {
        const char *key;
        struct symbol_position {
            uint32_t object, symbol;
        } value;
    } *runtime_symbols;

    uint8_t *constants, constants_alignment_log2;
    struct link_relocation *constant_relocations;
    uint8_t *frames; /* The content of .debug_frame. */
    struct address_map_writer address_map;
};

/* image.c */
symbol_id add_symbols(struct linker *linker, size_t count);
symbol_id get_variable_symbol(const struct linker *linker, uint32_t variable);
/* For all kinds but SYMBOL_CODE and SYMBOL_CONSTANTS. */
struct reference resolve_code_symbol(struct linker *linker, struct code_symbol symbol);
/* False if the symbol has no address yet. */
bool find_value(const struct linker *linker, struct reference reference, int64_t *value);
void begin_region(struct linker *linker, enum region region);
size_t get_file_offset(const struct linker *linker, uint32_t address);
/* Appends `size` bytes, of which `content` is the start and the rest is zero. Returns their
 * address.
 */
uint32_t append_to_region(struct linker *linker, struct bytes content, uint64_t size,
                          uint64_t alignment);
/* Applies the relocation if it can, and otherwise adds it to the pending ones. */
void add_image_relocation(struct linker *linker, struct link_relocation relocation);
/* Fails if the result does not fit. */
void apply_relocation(const struct linker *linker, struct link_relocation relocation,
                      uint8_t *field);
void apply_pending_relocations(struct linker *linker);

/* veneers.c */
/* Like append_to_region for code, which it first separates from earlier code by an island if
 * branches may go out of range. */
uint32_t append_code(struct linker *linker, struct bytes code, uint64_t alignment);
/* Whether the relocation, whose symbol has the address, has to wait for the next island. */
bool needs_island(const struct linker *linker, struct link_relocation relocation);
void append_island(struct linker *linker);

/* objects.c */
/* The object refers to `file`. */
struct input_object *add_input_object(struct linker *linker, const char *name, struct bytes file);
/* Marks the symbol's section as live, and all that it refers to. */
struct reference resolve_object_symbol(struct linker *linker, struct input_object *object,
                                       size_t index);
/* Appends the live sections that belong to the current region. */
void append_input_sections(struct linker *linker, struct input_object *object);
/* An stb_ds array with the content of a section that is not loaded. A field that refers to a dead
 * section is zero. */
uint8_t *relocate_debug_section(struct linker *linker, struct input_object *object,
                                const char *name);
/* False unless the symbol is in a live section. The sections must have been appended. */
bool find_symbol_address(const struct linker *linker, const struct input_object *object,
                         const Elf64_Sym *symbol, uint32_t *address);
void free_input_object(struct input_object *object);

/* runtime.c */
void load_runtime(struct linker *linker);
/* Fails if it is undefined, unless `is_weak`. */
struct reference resolve_runtime_symbol(struct linker *linker, const char *name, bool is_weak);

/* variables.c */
/* Appends those that belong to the current region and that no object defines. */
void append_variables(struct linker *linker);

/* frames.c */
void add_common_frame_entry(struct linker *linker);
void add_function_frame(struct linker *linker, const struct machine_code *code, uint32_t address);
void add_object_frames(struct linker *linker, struct input_object *object);

/* executable.c */
/* Reserves the headers at the start of the image. */
void begin_executable(struct linker *linker);
void write_executable(struct linker *linker, uint32_t entry_address, struct digest module_id);
