/* The runtime's archive, and its global symbols. */
#include <ar.h>

#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "support/base/diagnostic.h"
#include "translate/common/convention.h"
#include "translate/common/runtime_path.h"
#include "translate/common/symbol_names.h"
#include "translate/link/image.h"

static bool is_weak_symbol(const struct elf_symbol *symbol)
{
    return ELF64_ST_BIND(symbol->entry.st_info) == STB_WEAK;
}

static void add_member(struct linker *linker, struct bytes member)
{
    struct input_object *object = add_input_object(linker, linker->runtime_path, member);
    object->is_runtime = true;
    for (uint32_t i = 0; i < arrlenu(object->symbols); i++) {
        const struct elf_symbol *symbol = &object->symbols[i];
        if (ELF64_ST_BIND(symbol->entry.st_info) == STB_LOCAL
            || symbol->entry.st_shndx == SHN_UNDEF)
            continue;
        struct symbol_position position = {(uint32_t)(object - linker->objects), i};
        if (!is_weak_symbol(symbol) || shgeti(linker->runtime_symbols, symbol->name) < 0)
            shput(linker->runtime_symbols, symbol->name, position);
    }
}

/* The archive's other members are its symbol index and its table of long names. */
void load_runtime(struct linker *linker)
{
    linker->runtime_path = find_runtime_archive(linker->machine);
    linker->runtime_archive = read_file(linker->runtime_path, SIZE_MAX);
    struct cursor cursor = make_cursor(linker->runtime_archive, SARMAG);
    while (cursor.at < cursor.end) {
        const struct ar_hdr *header = (const void *)read_bytes(&cursor, sizeof *header).data;
        size_t size = cursor.has_failed ? 0 : strtoul(header->ar_size, nullptr, 10);
        struct bytes member = read_bytes(&cursor, size);
        read_bytes(&cursor, size % 2);
        if (is_elf_file(member))
            add_member(linker, member);
    }
    if (cursor.has_failed || !linker->objects)
        fail("%s: the archive is corrupt or truncated", linker->runtime_path);
}

struct reference resolve_runtime_symbol(struct linker *linker, const char *name, bool is_weak)
{
    ptrdiff_t index = shgeti(linker->runtime_symbols, name);
    if (index >= 0) {
        struct symbol_position position = linker->runtime_symbols[index].value;
        return resolve_object_symbol(linker, &linker->objects[position.object], position.symbol);
    }
    /* MIPS start-up code loads _gp, whose value is arbitrary while no relocation is relative to it.
     */
    if (strcmp(name, "__ehdr_start") == 0 || strcmp(name, "_gp") == 0)
        return (struct reference){.symbol = IMAGE_START};
    if (strcmp(name, "_end") == 0)
        return (struct reference){.symbol = IMAGE_END};
    if (!is_weak)
        fail("%s: the runtime does not define %s", linker->runtime_path, name);
    int32_t value =
        strcmp(name, UNWIND_MASK_SYMBOL) == 0 && may_set_unwind_flag(linker->module, nullptr);
    return (struct reference){IMAGE_START, value - (int32_t)linker->addresses[IMAGE_START]};
}
