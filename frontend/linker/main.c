/* pexe-ld: resolves symbols into one module, checks it, and wraps it as the product. */
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#include "frontend/arguments.h"
#include "frontend/ir.h"
#include "frontend/linker/debuggable_file.h"
#include "frontend/linker/dependencies.h"
#include "frontend/linker/inputs.h"
#include "frontend/linker/layout.h"
#include "frontend/linker/library_module.h"
#include "frontend/linker/link_map.h"
#include "frontend/linker/linked_file.h"
#include "frontend/linker/resolve.h"
#include "frontend/linker/stack_size.h"
#include "frontend/linker/symbols.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/linked_program.h"
#include "support/base/strings.h"

enum { MAX_UNDEFINED_REPORTS = 20 };

static void reject_undefined(const struct request *request, const char *const *arguments,
                             const LLVMValueRef *undefined)
{
    if (!undefined)
        return;
    const char **unlocated = nullptr;
    for (size_t i = 0; i < arrlenu(undefined) && i < MAX_UNDEFINED_REPORTS; i++)
        if (!report_undefined(undefined[i]))
            arrput(unlocated, symbol_name(undefined[i]));
    if (unlocated)
        trace_references(request, arguments, unlocated);
    if (arrlenu(undefined) > MAX_UNDEFINED_REPORTS)
        report_error("%zu more symbols are undefined", arrlenu(undefined) - MAX_UNDEFINED_REPORTS);
    exit(EXIT_BAD_INPUT);
}

static void drop_unused_code(LLVMModuleRef module)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, "globaldce", nullptr, options);
    if (error)
        bug("%s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

static bool is_probe(const struct request *request)
{
    return matches_any(basename(request->output),
                       "conftest cmTC_????? sanitycheck*.exe output.exe");
}

/* Quick translation suits a program that was not optimised, and a build system's probe. */
static bool deserves_optimisation(const struct request *request, LLVMModuleRef module)
{
    if (is_probe(request))
        return false;
    LLVMValueRef main_function = LLVMGetNamedFunction(module, "main");
    return request->optimise || !main_function || !has_attribute(main_function, "optnone");
}

/* The program's own part has been resolved against stubs, so its hidden symbols cannot preempt the
 * libraries' definitions. This merges it with the libraries that it needs, and with libc. */
static struct resolved link_shared_libraries(const struct request *request,
                                             const struct inputs *inputs, LLVMModuleRef program)
{
    localize_hidden_symbols(request, program);
    struct unit *units = select_units(program, inputs->libraries);
    bind_versioned_symbols(program, units);
    const char **arguments = nullptr;
    arrput(arguments, write_temporary_input(request->output, write_bitcode(program)));
    LLVMContextDispose(LLVMGetModuleContext(program));
    append_list(&arguments, list_runtime_arguments(request, inputs, units));
    return resolve(request, arguments);
}

static void write_program(const struct request *request, const struct inputs *inputs,
                          struct resolved resolved)
{
    LLVMValueRef entry = LLVMGetNamedFunction(resolved.module, ENTRY_NAME);
    if (!entry || LLVMIsDeclaration(entry))
        fail("%s: the entry point, " ENTRY_NAME ", is not defined", request->output);
    bool was_edited = set_default_stack_size(resolved.module, request->stack_size)
        || request->definitions || request->strip_debug;
    struct bytes bitcode = was_edited ? write_bitcode(resolved.module)
                                      : with_marker_strings(resolved.bitcode, resolved.module);
    /* Only for the check: the finalizer knows better what it can drop. */
    if (request->drop_unused)
        drop_unused_code(resolved.module);
    reject_undefined(request, inputs->arguments, find_undefined(resolved.module));
    require_portable_layout(resolved.module);
    bool optimise = deserves_optimisation(request, resolved.module);
    write_linked_file(request, bitcode, optimise);
    if (LLVMGetNamedMetadataNumOperands(resolved.module, "llvm.dbg.cu") && !request->is_lazy
        && !is_probe(request))
        make_debuggable(request, bitcode, optimise);
    free(bitcode.data);
}

/* Links the library as a program would, to see what is still missing then. */
static void require_complete_library(const struct request *request, const struct inputs *inputs,
                                     LLVMModuleRef module, const struct unit *units)
{
    const char **arguments = list_runtime_arguments(request, inputs, units);
    append_arguments(&arguments, get_installed_path(LIBCALLS_OBJECT), nullptr);
    LLVMValueRef *missing = find_undefined(resolve(request, arguments).module);
    LLVMValueRef *undefined = nullptr;
    for (size_t i = 0; i < arrlenu(missing); i++) {
        LLVMValueRef own = find_symbol(module, symbol_name(missing[i]));
        if (own && LLVMGetFirstUse(own))
            arrput(undefined, own);
    }
    reject_undefined(request, inputs->arguments, undefined);
    arrfree(missing);
    arrfree(arguments);
}

static void write_library(const struct request *request, const struct inputs *inputs,
                          LLVMModuleRef module)
{
    localize_hidden_symbols(request, module);
    if (request->drop_unused)
        drop_unused_code(module);
    struct unit *units = select_units(module, inputs->libraries);
    struct unit own = make_library_unit(request, module, units);
    own.needs_cxx_runtime = has_cxx_runtime(inputs);
    arrins(units, 0, own);
    if (request->library_must_be_complete)
        require_complete_library(request, inputs, module, units);
    write_shared_library(request, module, units);
    arrfree(units);
}

static void protect_input_files(const struct request *request, const struct inputs *inputs)
{
    const char **paths = nullptr;
    append_list(&paths, inputs->files);
    append_list(&paths, request->version_scripts);
    append_list(&paths, request->dynamic_lists);
    const char *const outputs[] = {request->output, request->dependency_file, request->map_file};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        for (size_t j = 0; outputs[i] && j < arrlenu(paths); j++)
            require_distinct_files(paths[j], outputs[i]);
        for (size_t j = 0; outputs[i] && j < i; j++)
            if (outputs[j]
                && (strcmp(outputs[i], outputs[j]) == 0 || is_same_file(outputs[i], outputs[j]))
                && strcmp(outputs[i], "/dev/null") != 0)
                fail("%s: two outputs have this name", outputs[i]);
    }
    arrfree(paths);
}

int main(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    struct inputs inputs = collect_inputs(&request);
    protect_input_files(&request, &inputs);
    keep_named_symbols(&request);
    bool has_second_link = request.product == PRODUCT_PROGRAM && inputs.libraries;
    if (has_second_link)
        arrput(inputs.arguments, "--export-dynamic");
    struct resolved resolved = resolve(&request, inputs.arguments);
    if (has_second_link)
        resolved = link_shared_libraries(&request, &inputs, resolved.module);
    define_symbols(resolved.module, &request);
    if (request.strip_debug)
        LLVMStripModuleDebugInfo(resolved.module);
    switch (request.product) {
    case PRODUCT_PROGRAM: write_program(&request, &inputs, resolved); break;
    case PRODUCT_LIBRARY: write_library(&request, &inputs, resolved.module); break;
    case PRODUCT_OBJECT:
        write_output(request.output, write_bitcode(resolved.module), OUTPUT_DATA);
        break;
    }
    if (request.dependency_file)
        write_dependency_file(request.dependency_file, request.output, inputs.files);
    if (request.map_file)
        write_link_map(request.map_file, inputs.files, resolved.module);
    return EXIT_SUCCESS;
}
