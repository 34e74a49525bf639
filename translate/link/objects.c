/* Relocatable ELF files: the runtime's, and the LLVM back end's. Both are trusted. A section is
 * live once something live refers to it, and only live sections are linked. */
#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "support/base/diagnostic.h"
#include "translate/common/symbol_names.h"
#include "translate/link/image.h"

struct input_object *add_input_object(struct linker *linker, const char *name, struct bytes file)
{
    struct input_object object = {.elf = parse_elf(name, file)};
    if (object.elf.header.e_type != ET_REL
        || object.elf.header.e_machine != linker->machine->target->elf_machine)
        fail("%s: not an object file for %s", name, linker->machine->target->name);
    size_t count = arrlenu(object.elf.sections);
    object.symbols = read_elf_symbols(&object.elf);
    object.first_section = add_symbols(linker, count);
    object.sections = allocate(count, sizeof *object.sections);
    for (size_t i = 0; i < count; i++) {
        const Elf64_Shdr *header = &object.elf.sections[i].header;
        if ((header->sh_type == SHT_REL || header->sh_type == SHT_RELA) && header->sh_info < count)
            object.sections[header->sh_info].relocation_section = (uint16_t)i;
    }
    arrput(linker->objects, object);
    return &arrlast(linker->objects);
}

void free_input_object(struct input_object *object)
{
    free(object->sections);
    arrfree(object->symbols);
    free_elf(&object->elf);
}

/* An stb_ds array, with explicit addends. */
static Elf64_Rela *read_relocations(const struct linker *linker, const struct input_object *object,
                                    size_t section)
{
    size_t index = object->sections[section].relocation_section;
    if (!index)
        return nullptr;
    Elf64_Rela *relocations = read_elf_relocations(&object->elf, &object->elf.sections[index]);
    if (object->elf.sections[index].header.sh_type == SHT_REL)
        for (size_t i = 0; i < arrlenu(relocations); i++)
            relocations[i].r_addend =
                linker->target->read_addend(relocations, i, object->elf.sections[section].content);
    return relocations;
}

static void mark_live(struct linker *linker, struct input_object *object, size_t section)
{
    if (object->sections[section].is_live)
        return;
    object->sections[section].is_live = true;
    Elf64_Rela *relocations = read_relocations(linker, object, section);
    for (size_t i = 0; i < arrlenu(relocations); i++)
        resolve_object_symbol(linker, object, ELF64_R_SYM(relocations[i].r_info));
    arrfree(relocations);
}

static bool is_in_section(const Elf64_Sym *symbol)
{
    return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE;
}

struct reference resolve_object_symbol(struct linker *linker, struct input_object *object,
                                       size_t index)
{
    const struct elf_symbol *symbol = &object->symbols[index];
    if (is_in_section(&symbol->entry)) {
        mark_live(linker, object, symbol->entry.st_shndx);
        return (struct reference){object->first_section + symbol->entry.st_shndx,
                                  (int32_t)symbol->entry.st_value};
    }
    if (!index || symbol->entry.st_shndx == SHN_ABS)
        return (struct reference){
            IMAGE_START, (int32_t)(symbol->entry.st_value - linker->addresses[IMAGE_START])};
    struct code_symbol program_symbol;
    if (parse_symbol_name(symbol->name, &program_symbol))
        return resolve_code_symbol(linker, program_symbol);
    return resolve_runtime_symbol(linker, symbol->name,
                                  ELF64_ST_BIND(symbol->entry.st_info) == STB_WEAK);
}

/* False unless the symbol defines one of the module's functions or variables. */
static bool is_program_definition(const struct input_object *object, size_t index,
                                  struct code_symbol *symbol)
{
    return !object->is_runtime && is_in_section(&object->symbols[index].entry)
        && parse_symbol_name(object->symbols[index].name, symbol);
}

void add_object(struct linker *linker, struct bytes file)
{
    struct input_object *object = add_input_object(linker, "generated object", file);
    arrput(object->elf.owned_buffers, file.data);
    struct code_symbol symbol;
    for (size_t i = 0; i < arrlenu(object->symbols); i++)
        if (is_program_definition(object, i, &symbol)) {
            linker->addresses[resolve_code_symbol(linker, symbol).symbol] = ADDRESS_SET_BY_OBJECT;
            resolve_object_symbol(linker, object, i);
        }
}

static enum region get_region(const struct elf_section *section)
{
    if (section->header.sh_flags & SHF_EXECINSTR)
        return REGION_TEXT;
    if (section->header.sh_type == SHT_NOBITS)
        return REGION_BSS;
    return section->header.sh_flags & SHF_WRITE ? REGION_DATA : REGION_RODATA;
}

static struct link_relocation convert_relocation(Elf64_Rela relocation, uint32_t section_address,
                                                 struct reference symbol)
{
    return (struct link_relocation){
        .place = section_address + (uint32_t)relocation.r_offset,
        .type = ELF64_R_TYPE(relocation.r_info),
        .target = {symbol.symbol, (int32_t)(symbol.addend + relocation.r_addend)}};
}

static void append_input_section(struct linker *linker, struct input_object *object, size_t index)
{
    const struct elf_section *section = &object->elf.sections[index];
    uint64_t alignment = section->header.sh_addralign;
    uint32_t address = linker->region == REGION_TEXT
        ? append_code(linker, section->content, alignment)
        : append_to_region(linker, section->content, section->header.sh_size, alignment);
    linker->addresses[object->first_section + index] = address;
    Elf64_Rela *relocations = read_relocations(linker, object, index);
    for (size_t i = 0; i < arrlenu(relocations); i++) {
        struct reference symbol =
            resolve_object_symbol(linker, object, ELF64_R_SYM(relocations[i].r_info));
        if (ELF64_R_TYPE(relocations[i].r_info) != RELOCATION_NONE)
            add_image_relocation(linker, convert_relocation(relocations[i], address, symbol));
    }
    arrfree(relocations);
}

bool find_symbol_address(const struct linker *linker, const struct input_object *object,
                         const Elf64_Sym *symbol, uint32_t *address)
{
    uint32_t start = is_in_section(symbol)
        ? linker->addresses[object->first_section + symbol->st_shndx]
        : ADDRESS_UNKNOWN;
    *address = start + (uint32_t)symbol->st_value;
    return start != ADDRESS_UNKNOWN;
}

void append_input_sections(struct linker *linker, struct input_object *object)
{
    for (size_t i = 0; i < arrlenu(object->elf.sections); i++)
        if (object->sections[i].is_live && get_region(&object->elf.sections[i]) == linker->region)
            append_input_section(linker, object, i);
    struct code_symbol symbol;
    uint32_t address;
    for (size_t i = 0; i < arrlenu(object->symbols); i++)
        if (is_program_definition(object, i, &symbol)
            && find_symbol_address(linker, object, &object->symbols[i].entry, &address))
            linker->addresses[resolve_code_symbol(linker, symbol).symbol] = address;
}

uint8_t *relocate_debug_section(struct linker *linker, struct input_object *object,
                                const char *name)
{
    const struct elf_section *section = find_elf_section(&object->elf, name);
    uint8_t *content = nullptr;
    if (!section)
        return content;
    write_bytes(&content, section->content);
    Elf64_Rela *relocations =
        read_relocations(linker, object, (size_t)(section - object->elf.sections));
    for (size_t i = 0; i < arrlenu(relocations); i++) {
        const Elf64_Sym *symbol = &object->symbols[ELF64_R_SYM(relocations[i].r_info)].entry;
        uint32_t value = 0; /* Within a debug section, an address is an offset. */
        if (find_symbol_address(linker, object, symbol, &value)
            || !(object->elf.sections[symbol->st_shndx].header.sh_flags & SHF_ALLOC))
            value += (uint32_t)relocations[i].r_addend;
        else
            value = 0;
        /* These are all absolute, and the upper half of a 64-bit field is already zero. */
        memcpy(content + relocations[i].r_offset, &value, sizeof value);
    }
    arrfree(relocations);
    return content;
}
