/* The order of the link. */
#include "support/base/containers.h"
#include "translate/common/symbol_names.h"
#include "translate/link/image.h"
#include "translate/link/line_table.h"

static const struct link_target *const link_targets[] = {
#define TARGET(name) &link_target_##name,
#include "translate/target/targets.def"
#undef TARGET
};

struct linker *create_linker(const struct module *module, const struct machine *machine,
                             const struct output *output)
{
    struct linker *linker = allocate(1, sizeof *linker);
    *linker = (struct linker){
        .module = module,
        .machine = machine,
        .target = link_targets[machine->target->id],
        .file = open_output_file(output),
        .function_sizes = allocate(arrlenu(module->functions), sizeof(uint32_t)),
    };
    add_symbols(linker, get_variable_symbol(linker, (uint32_t)arrlenu(module->variables)));
    linker->addresses[IMAGE_START] = machine->target->image_base;
    load_runtime(linker);
    begin_executable(linker);
    begin_region(linker, REGION_TEXT);
    add_common_frame_entry(linker);
    return linker;
}

/* `start` is the address or offset of what the relocation is in, and `constants_offset` that of the
 * function's constants in the pool. */
static struct link_relocation convert_relocation(struct linker *linker,
                                                 const struct machine_code *code,
                                                 struct code_relocation relocation, uint32_t start,
                                                 uint32_t constants_offset)
{
    struct reference target = {CONSTANT_POOL, (int32_t)constants_offset};
    if (relocation.symbol.kind == SYMBOL_CODE)
        target = (struct reference){.symbol = FIRST_FUNCTION + code->function};
    else if (relocation.symbol.kind != SYMBOL_CONSTANTS)
        target = resolve_code_symbol(linker, relocation.symbol);
    target.addend = (int32_t)((int64_t)target.addend + relocation.addend);
    return (struct link_relocation){start + relocation.offset, relocation.type, target};
}

/* Returns their offset in the pool. */
static uint32_t add_constants(struct linker *linker, const struct machine_code *code)
{
    size_t size = arrlenu(code->constants);
    if (!size)
        return 0;
    if (code->constants_alignment_log2 > linker->constants_alignment_log2)
        linker->constants_alignment_log2 = code->constants_alignment_log2;
    while (arrlenu(linker->constants) % ((size_t)1 << code->constants_alignment_log2))
        arrput(linker->constants, 0);
    uint32_t offset = (uint32_t)arrlenu(linker->constants);
    memcpy(arraddnptr(linker->constants, size), code->constants, size);
    for (size_t i = 0; i < arrlenu(code->constant_relocations); i++) {
        struct link_relocation relocation =
            convert_relocation(linker, code, code->constant_relocations[i], offset, offset);
        arrput(linker->constant_relocations, relocation);
    }
    return offset;
}

void add_machine_code(struct linker *linker, const struct machine_code *code)
{
    struct bytes bytes = {code->bytes, arrlenu(code->bytes)};
    uint32_t address = append_code(linker, bytes, UINT64_C(1) << code->alignment_log2);
    linker->addresses[FIRST_FUNCTION + code->function] = address;
    linker->function_sizes[code->function] = (uint32_t)bytes.size;
    for (uint32_t i = 0; i < arrlenu(code->label_offsets); i++) {
        symbol_id label =
            resolve_code_symbol(linker, (struct code_symbol){SYMBOL_LABEL, code->function, i})
                .symbol;
        linker->addresses[label] = address + code->label_offsets[i];
    }
    uint32_t constants_offset = add_constants(linker, code);
    for (size_t i = 0; i < arrlenu(code->relocations); i++)
        add_image_relocation(
            linker,
            convert_relocation(linker, code, code->relocations[i], address, constants_offset));
    add_function_frame(linker, code, address);
    add_mapped_function(&linker->address_map,
                        (struct function_code){code->function, address, (uint32_t)bytes.size},
                        code->locations, arrlenu(code->locations));
}

static void append_constants(struct linker *linker)
{
    struct bytes constants = {linker->constants, arrlenu(linker->constants)};
    uint32_t address = append_to_region(linker, constants, constants.size,
                                        UINT64_C(1) << linker->constants_alignment_log2);
    linker->addresses[CONSTANT_POOL] = address;
    for (size_t i = 0; i < arrlenu(linker->constant_relocations); i++) {
        linker->constant_relocations[i].place += address;
        add_image_relocation(linker, linker->constant_relocations[i]);
    }
    arrfree(linker->constant_relocations);
    arrfree(linker->constants);
}

static int compare_addresses(const void *first, const void *second)
{
    const struct function_code *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

/* An stb_ds array, in ascending order of address. */
static struct function_code *list_functions(const struct linker *linker,
                                            const struct input_object *object)
{
    struct function_code *functions = nullptr;
    for (size_t i = 0; i < arrlenu(object->symbols); i++) {
        const Elf64_Sym *entry = &object->symbols[i].entry;
        struct code_symbol symbol;
        uint32_t address;
        if (parse_symbol_name(object->symbols[i].name, &symbol) && symbol.kind == SYMBOL_FUNCTION
            && find_symbol_address(linker, object, entry, &address))
            arrput(functions,
                   ((struct function_code){symbol.index, address, (uint32_t)entry->st_size}));
    }
    if (functions)
        qsort(functions, arrlenu(functions), sizeof *functions, compare_addresses);
    return functions;
}

/* In the line table of an object from LLVM, each line is an instruction of the pexe. */
static void map_object_functions(struct linker *linker, struct input_object *object)
{
    struct function_code *functions = list_functions(linker, object);
    uint8_t *line_table = relocate_debug_section(linker, object, ".debug_line");
    struct code_location *rows = read_line_tables((struct bytes){line_table, arrlenu(line_table)});
    for (size_t i = 0, end = 0; i < arrlenu(functions); i++) {
        struct function_code function = functions[i];
        while (end < arrlenu(rows) && rows[end].offset < function.address)
            end++;
        size_t first = end;
        for (; end < arrlenu(rows) && rows[end].offset - function.address < function.size; end++)
            rows[end].offset -= function.address;
        add_mapped_function(&linker->address_map, function, rows + first, end - first);
        linker->function_sizes[function.function] = function.size;
    }
    arrfree(rows);
    arrfree(line_table);
    arrfree(functions);
}

static void append_all_input_sections(struct linker *linker)
{
    for (size_t i = 0; i < arrlenu(linker->objects); i++)
        append_input_sections(linker, &linker->objects[i]);
}

static void free_linker(struct linker *linker)
{
    for (size_t i = 0; i < arrlenu(linker->objects); i++)
        free_input_object(&linker->objects[i]);
    arrfree(linker->objects);
    shfree(linker->runtime_symbols);
    hmfree(linker->code_symbols);
    arrfree(linker->addresses);
    arrfree(linker->frames);
    free(linker->runtime_archive.data);
    free(linker->runtime_path);
    free(linker->function_sizes);
    free(linker);
}

void finish_link(struct linker *linker, struct digest module_id)
{
    struct reference entry = resolve_runtime_symbol(linker, "_start", false);
    append_all_input_sections(linker);
    append_island(linker);
    for (enum region region = REGION_RODATA; region < REGION_COUNT; region++) {
        begin_region(linker, region);
        if (region == REGION_RODATA)
            append_constants(linker);
        append_all_input_sections(linker);
        append_variables(linker);
    }
    linker->addresses[IMAGE_END] = linker->end;
    apply_pending_relocations(linker);

    for (size_t i = 0; i < arrlenu(linker->objects); i++) {
        add_object_frames(linker, &linker->objects[i]);
        if (!linker->objects[i].is_runtime)
            map_object_functions(linker, &linker->objects[i]);
    }
    write_executable(linker, linker->addresses[entry.symbol] + (uint32_t)entry.addend, module_id);
    close_output_file(&linker->file);
    free_linker(linker);
}
