#include "translate/commands/describe.h"

#include "abi/disassemble.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

static json_int_t sum_stream_sizes(const struct module_reader *reader, enum stream first,
                                   enum stream end)
{
    size_t size = 0;
    for (enum stream stream = first; stream < end; stream++)
        size += reader->stream_sizes[stream];
    return (json_int_t)size;
}

static json_t *describe_sizes(const struct loaded_pexe *pexe, const struct container *container)
{
    const struct module_reader *reader = &pexe->reader;
    json_int_t data_files = 0;
    for (size_t i = 0; i < arrlenu(pexe->members.metadata.files); i++)
        data_files += (json_int_t)pexe->members.metadata.files[i].content.size;
    const struct {
        const char *name;
        json_int_t size;
    } sections[] = {
        {"file", (json_int_t)container->file.size},
        {"header", container->frame.data - container->file.data},
        {"archive", (json_int_t)container->frame.size},
        {"signature", (json_int_t)(container->file.size - container->unsigned_file.size)},
        {"code", sum_stream_sizes(reader, 0, GROUP_STREAMS)},
        {"declarations", sum_stream_sizes(reader, GROUP_STREAMS, STREAM_VARIABLES)},
        {"variables", sum_stream_sizes(reader, STREAM_VARIABLES, STREAMS)},
        {"data_files", data_files},
    };
    json_t *sizes = json_object();
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        json_object_set_new(sizes, sections[i].name, json_integer(sections[i].size));
    return sizes;
}

static json_t *describe_counts(const struct module *module, size_t instruction_count)
{
    json_int_t static_bytes = 0;
    for (size_t i = 0; i < arrlenu(module->variables); i++)
        static_bytes += module->variables[i].size;
    return json_pack("{sIsIsIsIsI}", "instructions", (json_int_t)instruction_count, "functions",
                     (json_int_t)arrlen(module->functions), "groups",
                     (json_int_t)arrlen(module->groups), "variables",
                     (json_int_t)arrlen(module->variables), "static_bytes", static_bytes);
}

static void describe_requirements(json_t *description, const struct module *module)
{
    json_t *features = json_array(), *syscalls = json_array(), *primitives = json_array();
    for (unsigned bit = 0; module->features >> bit; bit++)
        if (module->features >> bit & 1)
            json_array_append_new(features, json_string(feature_names[bit]));
    for (uint32_t number = 0; number < IMPORT_NUMBERS; number++) {
        if (module->uses_syscall[number])
            json_array_append_new(syscalls, json_string(find_syscall(number)->name));
        if (module->uses_primitive[number])
            json_array_append_new(primitives, json_string(find_primitive(number)->name));
    }
    json_object_set_new(description, "features", features);
    json_object_set_new(description, "system_calls", syscalls);
    json_object_set_new(description, "any_system_call",
                        json_boolean(module->uses_primitive[PRIMITIVE_syscall]));
    json_object_set_new(description, "primitives", primitives);
}

static json_t *describe_signature(const struct container *container)
{
    if (!container->is_signed)
        return json_null();
    struct key_id_string key = format_key_id(container->signature.first.id);
    return json_pack("{ssss}", "key", key.text, "comment", container->signature.comment);
}

static json_t *describe_files(const struct data_file *files)
{
    json_t *list = json_array();
    for (size_t i = 0; i < arrlenu(files); i++)
        json_array_append_new(
            list,
            json_pack("{sssI}", "path", files[i].path, "size", (json_int_t)files[i].content.size));
    return list;
}

static void *allocate_for_json(size_t size)
{
    return allocate(size, 1);
}

json_t *describe_pexe(const struct loaded_pexe *pexe, const struct container *container,
                      size_t instruction_count)
{
    json_set_alloc_funcs(allocate_for_json, free);
    const struct package_metadata *metadata = &pexe->members.metadata;
    char checksum[2 * CHECKSUM_SIZE + 1];
    sodium_bin2hex(checksum, sizeof checksum, container->checksum, CHECKSUM_SIZE);
    json_t *description =
        json_pack("{siss?ss?ss}", "format", FORMAT_VERSION, "name", metadata->name, "version",
                  metadata->version, "checksum", checksum);
    json_object_set_new(description, "signature", describe_signature(container));
    json_object_set_new(description, "sizes", describe_sizes(pexe, container));
    json_object_set_new(description, "counts",
                        describe_counts(&pexe->reader.module, instruction_count));
    describe_requirements(description, &pexe->reader.module);
    json_object_set_new(description, "data_files", describe_files(metadata->files));
    return description;
}

static long long get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *get_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* `value` comes from the pexe, so it may contain bidirectional controls. */
static void print_field(const char *label, const char *value)
{
    printf("%s: ", label);
    print_escaped(stdout, value);
    putchar('\n');
}

static void print_list(const char *title, const json_t *list)
{
    printf("%s", title);
    for (size_t i = 0; i < json_array_size(list); i++)
        printf(" %s", json_string_value(json_array_get(list, i)));
    putchar('\n');
}

static void print_statistics(const json_t *sizes, const json_t *counts)
{
    printf("size: %lld bytes: header %lld, archive %lld, signature %lld\n",
           get_integer(sizes, "file"), get_integer(sizes, "header"), get_integer(sizes, "archive"),
           get_integer(sizes, "signature"));
    printf("uncompressed: code %lld, declarations %lld, variables %lld, data files %lld\n",
           get_integer(sizes, "code"), get_integer(sizes, "declarations"),
           get_integer(sizes, "variables"), get_integer(sizes, "data_files"));
    printf("code: %lld instructions in %lld functions in %lld groups\n",
           get_integer(counts, "instructions"), get_integer(counts, "functions"),
           get_integer(counts, "groups"));
    printf("data: %lld bytes in %lld variables\n", get_integer(counts, "static_bytes"),
           get_integer(counts, "variables"));
}

void print_description(const char *path, const json_t *description)
{
    print_escaped(stdout, path);
    printf(": valid pexe, format %lld\n", get_integer(description, "format"));
    static const char *const labels[] = {"name", "version", "checksum"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (get_string(description, labels[i]))
            print_field(labels[i], get_string(description, labels[i]));
    const json_t *signature = json_object_get(description, "signature");
    if (json_is_object(signature)) {
        printf("signature, not checked: key ");
        print_field(get_string(signature, "key"), get_string(signature, "comment"));
    }
    print_statistics(json_object_get(description, "sizes"), json_object_get(description, "counts"));
    print_list("features:", json_object_get(description, "features"));
    print_list(json_is_true(json_object_get(description, "any_system_call"))
                   ? "system calls: (any, chosen at run time)"
                   : "system calls:",
               json_object_get(description, "system_calls"));
    print_list("primitives:", json_object_get(description, "primitives"));
    const json_t *files = json_object_get(description, "data_files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        printf("data file of %lld ", get_integer(file, "size"));
        print_field("bytes", get_string(file, "path"));
    }
}
