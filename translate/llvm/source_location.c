#include "translate/llvm/source_location.h"

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/strings.h"

/* From the C++ runtime. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct source_map load_source_map(const struct debug_file *file)
{
    struct source_map map = {.context = LLVMContextCreate()};
    map.functions = read_named_list(load_debug_lists(file, map.context), FUNCTION_LIST);
    map.function_count = (uint32_t)arrlenu(map.functions);
    return map;
}

static void print_name(const char *name)
{
    char *demangled =
        has_prefix(name, "_Z") ? __cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
    print_escaped(stdout, demangled ? demangled : name + (*name == '\1'));
    free(demangled);
}

static void print_line(LLVMMetadataRef scope, unsigned line, unsigned column)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    if (!file || !line)
        return;
    unsigned directory_length, name_length;
    const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    if (name_length && *name == '/')
        directory_length = 0;
    char *path =
        format_string("%.*s%s%.*s", (int)directory_length, directory_length ? directory : "",
                      directory_length ? "/" : "", (int)name_length, name_length ? name : "");
    fputs(" at ", stdout);
    print_escaped(stdout, path);
    printf(":%u:%u", line, column);
    free(path);
}

void print_source_location(const struct source_map *map, struct instruction_location location)
{
    LLVMValueRef function = map->functions[location.function];
    LLVMValueRef locations = LLVMGetOperand(function, FUNCTION_FIELD_LOCATIONS);
    LLVMMetadataRef source =
        location.instruction && location.instruction <= get_member_count(locations)
        ? unwrap_node(LLVMGetOperand(locations, location.instruction - 1))
        : nullptr;
    if (!source)
        print_name(get_string_member(function, FUNCTION_FIELD_NAME));
    while (source) {
        LLVMMetadataRef scope = LLVMDILocationGetScope(source);
        print_name(get_linkage_name(get_subprogram(map->context, scope)));
        print_line(scope, LLVMDILocationGetLine(source), LLVMDILocationGetColumn(source));
        source = LLVMDILocationGetInlinedAt(source);
        if (source)
            fputs("\n (inlined by) ", stdout);
    }
    putchar('\n');
}
