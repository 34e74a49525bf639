/* The file is ELF, with a soname, a run path and a symbol table, since build systems read, edit and
 * strip it as one. It is 32-bit ELF so that the host's loader, which meets it on LD_LIBRARY_PATH
 * during a project's tests, passes over it. Each unit is two sections: its bitcode, and its symbols
 * as records of a kind byte, a name and a version, of which the last two end with a zero byte. */
#include "frontend/linker/shared_library.h"

#include <string.h>

#include "frontend/ir.h"
#include "frontend/linker/linked_file.h"
#include "frontend/linker/loader.h"
#include "frontend/linker/symbols.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/linked_program.h"
#include "support/base/strings.h"
#include "support/elf/elf_file.h"

enum { STRINGS_SECTION = 1, SYMBOLS_SECTION, DYNAMIC_SECTION, FIRST_UNIT_SECTION };
enum { SEGMENT_COUNT = 2, WORD_SIZE = 4 };

#define SYMBOLS_PREFIX ".pexe.symbols."

static void read_unit_symbols(struct unit *unit, struct bytes section, const char *path)
{
    const char *cursor = (const char *)section.data, *end = cursor + section.size;
    while (cursor < end) {
        const char *name_end = memchr(cursor + 1, 0, (size_t)(end - cursor - 1));
        const char *version_end =
            name_end ? memchr(name_end + 1, 0, (size_t)(end - name_end - 1)) : nullptr;
        if (!version_end)
            fail("%s: the symbol table of %s is truncated", path, unit->name);
        shputs(unit->symbols, ((struct dynamic_symbol){cursor + 1, name_end + 1, *cursor}));
        cursor = version_end + 1;
    }
}

struct unit *read_shared_library(const char *path)
{
    struct bytes file = read_file(path, SIZE_MAX);
    if (!is_elf_file(file) || file.data[EI_CLASS] != ELF_32_BIT) {
        free(file.data);
        return nullptr;
    }
    struct elf_file elf = parse_elf(path, file); /* The units refer to `file`. */
    struct unit *units = nullptr;
    for (size_t i = 0; i < arrlenu(elf.sections); i++) {
        const char *name = elf.sections[i].name;
        struct bytes content = elf.sections[i].content;
        if (matches_any(name, UNIT_SECTIONS)) {
            struct unit unit = {.bitcode = content,
                                .needs_cxx_runtime = has_prefix(name, CXX_UNIT_PREFIX)};
            unit.name = name + strlen(unit.needs_cxx_runtime ? CXX_UNIT_PREFIX : C_UNIT_PREFIX);
            arrput(units, unit);
        } else if (units && has_prefix(name, SYMBOLS_PREFIX)) {
            sh_new_arena(arrlast(units).symbols);
            read_unit_symbols(&arrlast(units), content, path);
        }
    }
    free_elf(&elf);
    for (size_t i = 0; i < arrlenu(units); i++)
        if (!units[i].symbols)
            fail("%s: the library is from an earlier release; link it again", path);
    return units;
}

struct writer {
    struct elf_file elf;
    size_t loaded_size;
    uint8_t *strings, *symbols;
};

/* strip keeps only what is loaded, so every section is, at the address of its offset. */
static struct elf_section *add_section(struct writer *writer, const char *name, Elf64_Shdr header,
                                       struct bytes content)
{
    header.sh_flags |= SHF_ALLOC;
    header.sh_addr = header.sh_offset = writer->loaded_size + -writer->loaded_size % WORD_SIZE;
    header.sh_size = content.size;
    header.sh_addralign = WORD_SIZE;
    writer->loaded_size = header.sh_offset + content.size;
    struct elf_section *section = add_elf_section(&writer->elf, name, content);
    section->header = header;
    return section;
}

static struct bytes view_array(uint8_t *array)
{
    return (struct bytes){array, arrlenu(array)};
}

static void add_symbol(struct writer *writer, const char *name, int type, Elf64_Section section)
{
    append_elf_symbol(&writer->symbols, ELF_32_BIT,
                      (Elf64_Sym){.st_name = append_elf_string(&writer->strings, name),
                                  .st_info = (unsigned char)ELF64_ST_INFO(STB_GLOBAL, type),
                                  .st_shndx = section});
}

static void add_exports(struct writer *writer, LLVMModuleRef module, const struct unit *units)
{
    LLVMValueRef *globals = list_globals(module);
    for (size_t i = 0; i < arrlenu(globals); i++) {
        if (!is_exported(globals[i]))
            continue;
        /* nm tells data from code by the flags of its section. */
        bool is_data = !LLVMIsAFunction(get_alias_target(globals[i]));
        add_symbol(writer, symbol_name(globals[i]), is_data ? STT_OBJECT : STT_FUNC,
                   is_data ? DYNAMIC_SECTION : FIRST_UNIT_SECTION);
    }
    arrfree(globals);
    /* Meson links a program again only if the symbols of its libraries have changed. */
    for (size_t i = 0; i < arrlenu(units); i++)
        add_symbol(writer, format_string("__pexe_unit_%s", compute_digest(units[i].bitcode).text),
                   STT_OBJECT, SHN_ABS);
}

static void add_dynamic_entry(uint8_t **entries, int tag, uint64_t value)
{
    append_elf_dynamic(entries, ELF_32_BIT, (Elf64_Dyn){tag, {value}});
}

/* All symbols must have been added. `soname` and `run_path` may be null. */
static void add_dynamic_sections(struct writer *writer, const char *soname, const char *run_path)
{
    static const char strings_name[] = ".dynstr";
    uint8_t *entries = nullptr;
    if (soname)
        add_dynamic_entry(&entries, DT_SONAME, append_elf_string(&writer->strings, soname));
    if (run_path)
        add_dynamic_entry(&entries, DT_RUNPATH, append_elf_string(&writer->strings, run_path));

    struct elf_section *section = add_section(
        writer, strings_name, (Elf64_Shdr){.sh_type = SHT_STRTAB}, view_array(writer->strings));
    add_dynamic_entry(&entries, DT_STRTAB, section->header.sh_addr);
    add_dynamic_entry(&entries, DT_STRSZ, section->header.sh_size);

    Elf64_Shdr header = {
        .sh_type = SHT_DYNSYM, .sh_info = 1, .sh_entsize = get_elf_symbol_size(ELF_32_BIT)};
    section = add_section(writer, ".dynsym", header, view_array(writer->symbols));
    section->linked_name = strings_name;
    add_dynamic_entry(&entries, DT_SYMTAB, section->header.sh_addr);
    add_dynamic_entry(&entries, DT_NULL, 0);

    header = (Elf64_Shdr){.sh_type = SHT_DYNAMIC,
                          .sh_flags = SHF_WRITE,
                          .sh_entsize = get_elf_dynamic_size(ELF_32_BIT)};
    add_section(writer, ".dynamic", header, view_array(entries))->linked_name = strings_name;
    arrfree(entries);
}

static struct writer begin_library(uint16_t machine)
{
    struct writer writer = {.elf = create_elf(ELF_32_BIT, ET_DYN, machine),
                            .loaded_size = get_elf_headers_size(ELF_32_BIT, SEGMENT_COUNT)};
    append_elf_string(&writer.strings, "");
    append_elf_symbol(&writer.symbols, ELF_32_BIT, (Elf64_Sym){});
    return writer;
}

static void add_segment(struct writer *writer, uint32_t type, uint64_t address, uint64_t size)
{
    arrput(writer->elf.segments,
           ((Elf64_Phdr){type, PF_R, address, address, address, size, size, WORD_SIZE}));
}

/* The result is to be freed. */
static struct bytes finish_library(struct writer *writer)
{
    const Elf64_Shdr *dynamic = &writer->elf.sections[DYNAMIC_SECTION].header;
    add_segment(writer, PT_LOAD, 0, writer->loaded_size);
    add_segment(writer, PT_DYNAMIC, dynamic->sh_addr, dynamic->sh_size);
    struct bytes file = write_elf(&writer->elf);
    free_elf(&writer->elf);
    arrfree(writer->strings);
    arrfree(writer->symbols);
    return file;
}

static void add_unit_sections(struct writer *writer, const struct unit *unit)
{
    const char *prefix = unit->needs_cxx_runtime ? CXX_UNIT_PREFIX : C_UNIT_PREFIX;
    const Elf64_Shdr header = {.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXECINSTR};
    add_section(writer, format_string("%s%s", prefix, unit->name), header, unit->bitcode);
    uint8_t *records = nullptr;
    for (size_t i = 0; i < shlenu(unit->symbols); i++) {
        arrput(records, (uint8_t)unit->symbols[i].kind);
        append_elf_string(&records, unit->symbols[i].key);
        append_elf_string(&records, unit->symbols[i].version);
    }
    add_section(writer, format_string(SYMBOLS_PREFIX "%s", unit->name), header,
                view_array(records));
    arrfree(records);
}

void write_shared_library(const struct request *request, LLVMModuleRef module,
                          const struct unit *units)
{
    /* The host's strip accepts no other machine. */
    struct writer writer = begin_library(host_machine());
    add_exports(&writer, module, units);
    add_dynamic_sections(&writer, request->soname, request->run_path);
    for (size_t i = 0; i < arrlenu(units); i++)
        add_unit_sections(&writer, &units[i]);
    struct bytes file = finish_library(&writer);
    write_output(request->output, file, OUTPUT_EXECUTABLE);
    free(file.data);
}

struct bytes make_library_stub(const struct unit *units)
{
    struct writer writer = begin_library(EM_RISCV);
    for (size_t i = 0; i < arrlenu(units); i++)
        for (size_t j = 0; j < shlenu(units[i].symbols); j++) {
            const struct dynamic_symbol *symbol = &units[i].symbols[j];
            if (i == 0 && symbol->kind == SYMBOL_DEFINED)
                add_symbol(&writer, symbol->key, STT_NOTYPE, DYNAMIC_SECTION);
            else if (symbol->kind == SYMBOL_UNDEFINED
                     && find_exporter(units, symbol->key, nullptr) < 0)
                add_symbol(&writer, symbol->key, STT_NOTYPE, SHN_UNDEF);
        }
    add_dynamic_sections(&writer, units->name, nullptr);
    return finish_library(&writer);
}
