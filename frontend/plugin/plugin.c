/* Loaded into clang, where it takes the code generator's place. */
#include <llvm-c/TargetMachine.h>
#include <string.h>
#include <unistd.h>

#include "frontend/ir.h"
#include "frontend/plugin/pointer_facts.h"
#include "frontend/plugin/portability.h"
#include "frontend/plugin/protocol.h"
#include "frontend/plugin/repairs.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/llvm/helpers.h"

/* PassPluginLibraryInfo of llvm/Plugins/PassPlugin.h. clang refuses another version of it. */
enum { PLUGIN_INTERFACE_VERSION = 2 };
struct pass_builder;
struct output_stream;
struct plugin_description {
    uint32_t interface_version;
    const char *name, *version;
    void (*register_passes)(struct pass_builder *);
    bool (*generate_code)(LLVMModuleRef, LLVMTargetMachineRef, LLVMCodeGenFileType,
                          struct output_stream *);
};

static char *describe_place(LLVMModuleRef module, LLVMValueRef place)
{
    char *location = place ? source_location(place) : nullptr;
    if (!location && place && LLVMIsAInstruction(place)) {
        place = get_parent_function(place);
        location = source_location(place);
    }
    if (location)
        return location;
    size_t length;
    const char *file = LLVMGetSourceFileName(module, &length);
    return place ? format_string("%s: in '%s'", file, symbol_name(place))
                 : format_string("%s", file);
}

static enum plugin_status explain(LLVMModuleRef module, const struct unportable *found)
{
    /* Inlining repeats a statement, and one statement may be several instructions. */
    struct {
        char *key;
        bool value;
    } *reported = nullptr;
    for (size_t i = 0; i < arrlenu(found); i++) {
        char *line = format_string("%s: error: %s is not portable",
                                   describe_place(module, found[i].place), found[i].construct);
        if (shgeti(reported, line) >= 0)
            continue;
        shput(reported, line, true);
        print_escaped(stderr, line);
        fputc('\n', stderr);
    }
    shfree(reported);
    return arrlast(found).place ? EXIT_UNPORTABLE : EXIT_MODULE_ASSEMBLY;
}

static bool generate_code(LLVMModuleRef module, LLVMTargetMachineRef machine,
                          LLVMCodeGenFileType file_type, struct output_stream *stream)
{
    (void)machine, (void)file_type, (void)stream;
    const char *bitcode_path = getenv(BITCODE_VARIABLE);
    const char *text_path = getenv(TEXT_VARIABLE);
    note_pointer_facts(module);
    remove_kcfi_symbols(module);
    struct unportable *found = find_unportable(module);
    if (found)
        _exit(bitcode_path || text_path ? EXIT_UNPORTABLE : (int)explain(module, found));

    repair_module(module);
    if (bitcode_path) {
        struct bytes bitcode = write_bitcode(module);
        write_file(bitcode_path, bitcode);
        free(bitcode.data);
    } else if (text_path) {
        char *text = LLVMPrintModuleToString(module);
        write_file(text_path, (struct bytes){(uint8_t *)text, strlen(text)});
        LLVMDisposeMessage(text);
    }
    return true;
}

__attribute__((visibility("default"))) struct plugin_description llvmGetPassPluginInfo(void);

struct plugin_description llvmGetPassPluginInfo(void)
{
    return (struct plugin_description){.interface_version = PLUGIN_INTERFACE_VERSION,
                                       .name = PACKAGE_NAME,
                                       .version = PACKAGE_VERSION,
                                       .generate_code = generate_code};
}
