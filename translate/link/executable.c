/* The ELF structures around the regions: headers, build id, symbols and the unloaded sections. */
#include <ctype.h>
#include <sodium.h>

#include "support/base/containers.h"
#include "translate/common/symbol_names.h"
#include "translate/link/image.h"

enum { BUILD_ID_SIZE = 20, HEADER_ALIGNMENT = 8, LOAD_SEGMENT_COUNT = REGION_BSS };

struct build_id_note {
    Elf32_Nhdr header;
    char owner[sizeof ELF_NOTE_GNU];
    uint8_t id[BUILD_ID_SIZE];
};

static enum elf_class get_elf_class(const struct linker *linker)
{
    return linker->machine->target->word_size == sizeof(uint64_t) ? ELF_64_BIT : ELF_32_BIT;
}

/* Null if the target has none. */
static const struct elf_section *find_abi_section(const struct linker *linker)
{
    const char *name = linker->target->abi_section;
    return name ? find_elf_section(&linker->objects[0].elf, name) : nullptr;
}

/* The image starts with the headers, then the note, and then the ABI section if it is loaded. */
static uint32_t get_note_address(const struct linker *linker)
{
    size_t segment_count = LOAD_SEGMENT_COUNT + 2 + (linker->target->abi_segment_type != 0);
    return linker->addresses[IMAGE_START]
        + (uint32_t)get_elf_headers_size(get_elf_class(linker), segment_count);
}

static uint32_t get_abi_section_address(const struct linker *linker)
{
    uint32_t address = get_note_address(linker) + sizeof(struct build_id_note);
    return address + -address % HEADER_ALIGNMENT;
}

void begin_executable(struct linker *linker)
{
    linker->end = get_abi_section_address(linker);
    if (linker->target->abi_segment_type) {
        struct bytes content = find_abi_section(linker)->content;
        append_to_region(linker, content, content.size, HEADER_ALIGNMENT);
    }
}

static void add_loaded_section(const struct linker *linker, struct elf_file *elf, const char *name,
                               Elf64_Shdr header)
{
    header.sh_flags |= SHF_ALLOC;
    header.sh_offset = get_file_offset(linker, (uint32_t)header.sh_addr);
    arrput(elf->sections, ((struct elf_section){.name = name, .header = header}));
}

static void add_segment(const struct linker *linker, struct elf_file *elf, Elf64_Phdr segment)
{
    segment.p_paddr = segment.p_vaddr;
    segment.p_offset = get_file_offset(linker, (uint32_t)segment.p_vaddr);
    arrput(elf->segments, segment);
}

/* A read-only section with a segment of its own. */
static void add_described_section(const struct linker *linker, struct elf_file *elf,
                                  const char *name, Elf64_Shdr header, uint32_t segment_type)
{
    add_loaded_section(linker, elf, name, header);
    add_segment(linker, elf,
                (Elf64_Phdr){.p_type = segment_type,
                             .p_flags = PF_R,
                             .p_vaddr = header.sh_addr,
                             .p_filesz = header.sh_size,
                             .p_memsz = header.sh_size,
                             .p_align = header.sh_addralign});
}

static void add_header_sections(const struct linker *linker, struct elf_file *elf)
{
    add_described_section(linker, elf, ".note.gnu.build-id",
                          (Elf64_Shdr){.sh_type = SHT_NOTE,
                                       .sh_addr = get_note_address(linker),
                                       .sh_size = sizeof(struct build_id_note),
                                       .sh_addralign = alignof(struct build_id_note)},
                          PT_NOTE);
    if (linker->target->abi_segment_type) {
        const struct elf_section *section = find_abi_section(linker);
        Elf64_Shdr header = section->header;
        header.sh_addr = get_abi_section_address(linker);
        add_described_section(linker, elf, section->name, header, linker->target->abi_segment_type);
    }
}

static void add_regions(const struct linker *linker, struct elf_file *elf)
{
    static const struct {
        const char *name;
        uint32_t type, section_flags, segment_flags;
    } descriptions[REGION_COUNT] = {
        {".text", SHT_PROGBITS, SHF_EXECINSTR, PF_R | PF_X},
        {".rodata", SHT_PROGBITS, 0, PF_R},
        {".data", SHT_PROGBITS, SHF_WRITE, PF_R | PF_W},
        {".bss", SHT_NOBITS, SHF_WRITE, 0},
    };
    for (enum region region = 0; region < REGION_COUNT; region++) {
        struct address_range range = linker->regions[region];
        add_loaded_section(linker, elf, descriptions[region].name,
                           (Elf64_Shdr){.sh_type = descriptions[region].type,
                                        .sh_flags = descriptions[region].section_flags,
                                        .sh_addr = range.start,
                                        .sh_size = range.end - range.start,
                                        .sh_addralign = REGION_ALIGNMENT});
        uint32_t start = region == REGION_TEXT ? linker->addresses[IMAGE_START] : range.start;
        if (region != REGION_BSS)
            add_segment(
                linker, elf,
                (Elf64_Phdr){.p_type = PT_LOAD,
                             .p_flags = descriptions[region].segment_flags,
                             .p_vaddr = start,
                             .p_filesz = range.end - start,
                             .p_memsz = (region == REGION_DATA ? linker->end : range.end) - start,
                             .p_align = linker->machine->target->max_page_size});
    }
    arrput(elf->segments, ((Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}));
}

/* A crash may be in the runtime, so its code keeps its names. Mapping symbols such as $x do not. */
static void list_runtime_symbols(const struct linker *linker, const struct input_object *object,
                                 uint16_t text_section, struct elf_symbol **symbols)
{
    for (size_t i = 0; i < arrlenu(object->symbols); i++) {
        struct elf_symbol symbol = object->symbols[i];
        uint32_t address;
        if (!find_symbol_address(linker, object, &symbol.entry, &address)
            || address >= linker->regions[REGION_TEXT].end
            || !isalpha((unsigned char)symbol.name[strspn(symbol.name, "_")]))
            continue;
        symbol.entry.st_value = address;
        symbol.entry.st_shndx = text_section;
        symbol.entry.st_info = ELF64_ST_INFO(STB_LOCAL, ELF64_ST_TYPE(symbol.entry.st_info));
        arrput(*symbols, symbol);
    }
}

/* The program's functions have only their indices as names, by which a profiler groups samples. */
static void add_symbol_table(const struct linker *linker, struct elf_file *elf)
{
    enum { NAME_CAPACITY = 16 };
    uint16_t text_section = (uint16_t)(find_elf_section(elf, ".text") - elf->sections);
    size_t function_count = arrlenu(linker->module->functions);
    char (*names)[NAME_CAPACITY] = allocate(function_count, sizeof *names);
    struct elf_symbol *symbols = nullptr;
    arrput(symbols, (struct elf_symbol){.name = ""});
    for (uint32_t i = 0; i < function_count; i++) {
        memcpy(names[i], get_symbol_name(SYMBOL_FUNCTION, i).string, NAME_CAPACITY);
        Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                           .st_shndx = text_section,
                           .st_value = linker->addresses[FIRST_FUNCTION + i],
                           .st_size = linker->function_sizes[i]};
        arrput(symbols, ((struct elf_symbol){names[i], entry}));
    }
    for (size_t i = 0; i < arrlenu(linker->objects); i++)
        if (linker->objects[i].is_runtime)
            list_runtime_symbols(linker, &linker->objects[i], text_section, &symbols);
    set_elf_symbols(elf, symbols);
    arrfree(symbols);
    free(names);
}

static void add_unloaded_sections(struct linker *linker, struct elf_file *elf,
                                  struct digest module_id)
{
    const struct elf_section *abi_section = find_abi_section(linker);
    if (abi_section && !linker->target->abi_segment_type)
        set_elf_section(elf, abi_section->name, abi_section->content)->header = abi_section->header;
    set_compressed_elf_section(elf, ".debug_frame",
                               (struct bytes){linker->frames, arrlenu(linker->frames)});
    /* MIPS has a section type of its own for DWARF. */
    const struct elf_section *frames = find_elf_section(&linker->objects[0].elf, ".debug_frame");
    if (frames)
        arrlast(elf->sections).header.sh_type = frames->header.sh_type;
    uint8_t *map = finish_address_map(&linker->address_map);
    set_elf_section(elf, ADDRESS_MAP_SECTION, (struct bytes){map, arrlenu(map)});
    arrfree(map);
    set_elf_section(elf, MODULE_ID_SECTION,
                    (struct bytes){(uint8_t *)module_id.text, sizeof module_id.text});
    add_symbol_table(linker, elf);
}

/* The id is a hash of the file while the note is still zero. */
static void write_build_id(struct linker *linker)
{
    struct output_file *file = &linker->file;
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, nullptr, 0, BUILD_ID_SIZE);
    for (size_t offset = 0, size; offset < file->size; offset += size) {
        size = file->size - offset < MAX_ACCESS_SIZE ? file->size - offset : MAX_ACCESS_SIZE;
        crypto_generichash_update(&hash, read_output_range(file, offset, size), size);
    }
    struct build_id_note note = {.header = {sizeof note.owner, sizeof note.id, NT_GNU_BUILD_ID},
                                 .owner = ELF_NOTE_GNU};
    crypto_generichash_final(&hash, note.id, sizeof note.id);
    write_output_range(file, get_file_offset(linker, get_note_address(linker)),
                       (struct bytes){(uint8_t *)&note, sizeof note});
}

void write_executable(struct linker *linker, uint32_t entry_address, struct digest module_id)
{
    const struct machine *machine = linker->machine;
    struct elf_file elf = create_elf(get_elf_class(linker), ET_EXEC, machine->target->elf_machine);
    elf.header.e_entry = entry_address;
    elf.header.e_flags = linker->objects[0].elf.header.e_flags;
    if (linker->target->get_extra_elf_flags)
        elf.header.e_flags |= linker->target->get_extra_elf_flags(machine);
    add_header_sections(linker, &elf);
    add_regions(linker, &elf);
    add_unloaded_sections(linker, &elf, module_id);

    uint8_t *headers, *trailer;
    size_t trailer_offset = get_file_offset(linker, linker->regions[REGION_DATA].end);
    encode_elf(&elf, trailer_offset, &headers, &trailer);
    free_elf(&elf);
    write_output_range(&linker->file, trailer_offset, (struct bytes){trailer, arrlenu(trailer)});
    write_output_range(&linker->file, 0, (struct bytes){headers, arrlenu(headers)});
    arrfree(headers);
    arrfree(trailer);
    write_build_id(linker);
}
