/* pexe-symbolize: from native addresses to locations in the pexe, and from those to source. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/options.h"
#include "support/elf/elf_file.h"
#include "support/os/process.h"
#include "translate/commands/load_llvm.h"

/* A location starts with this much of its module's digest. */
enum { SHORT_ID_LENGTH = 16 };

struct symbolizer {
    const char *debug_path, *executable_path, **operands;
    bool is_backtrace;
    const struct llvm_module *llvm; /* Null without a debug file. */
    struct elf_file executable;
    const char *module_id;
};

enum long_option { OPTION_DEBUG_FILE = 256 };

static const struct argp_option options[] = {
    {"debug-file", OPTION_DEBUG_FILE, "FILE", 0,
     "Name functions and lines from FILE, which pexe-finalize wrote with the pexe", 0},
    {"backtrace", 'b', nullptr, 0, "Take all addresses but the first as return addresses", 0},
    {0},
};

static bool parse_location(const char *argument, struct instruction_location *location)
{
    if (strspn(argument, "0123456789abcdef") != SHORT_ID_LENGTH)
        return false;
    uint32_t *const fields[] = {&location->function, &location->instruction};
    char *rest = (char *)argument + SHORT_ID_LENGTH;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (rest[0] != ':' || !isdigit((unsigned char)rest[1]))
            return false;
        unsigned long long index = strtoull(rest + 1, &rest, 10);
        *fields[i] = index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
    }
    return !*rest;
}

static uint64_t parse_address(const char *argument)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(argument, &end, 16);
    if (!isxdigit((unsigned char)*argument) || *end || errno)
        fail("'%s' is not a hexadecimal address", argument);
    return address;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct symbolizer *self = state->input;
    switch (key) {
    case OPTION_DEBUG_FILE: self->debug_path = argument; break;
    case 'b': self->is_backtrace = true; break;
    case ARGP_KEY_ARG:
        if (state->arg_num == 0 && !parse_location(argument, &(struct instruction_location){0}))
            self->executable_path = argument;
        else
            arrput(self->operands, argument);
        break;
    case ARGP_KEY_END:
        if (!self->operands || (!self->executable_path && !self->debug_path))
            argp_error(state, "give an executable and addresses, or a debug file and locations");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void print_location(const struct symbolizer *self, const char *argument,
                           struct instruction_location location)
{
    if (self->debug_path && location.function >= self->llvm->count_described_functions())
        fail("%s: the pexe has no function %" PRIu32, argument, location.function);
    printf("%s: ", argument);
    if (self->debug_path)
        self->llvm->print_source_location(location);
    else
        printf("%.*s:%" PRIu32 ":%" PRIu32 "\n", SHORT_ID_LENGTH, self->module_id,
               location.function, location.instruction);
}

static void symbolize_location(const struct symbolizer *self, const char *argument)
{
    struct instruction_location location;
    if (!parse_location(argument, &location))
        fail("'%s' is not a location; pexe-symbolize EXE ADDRESS prints one", argument);
    char *module_id = format_string("%.*s", SHORT_ID_LENGTH, argument);
    self->llvm->require_same_build(module_id, "the location");
    free(module_id);
    print_location(self, argument, location);
}

static void print_runtime_function(const struct symbolizer *self, const char *argument,
                                   uint64_t address)
{
    struct elf_symbol *symbols = read_elf_symbols(&self->executable);
    const struct elf_symbol *found = nullptr;
    for (size_t i = 0; i < arrlenu(symbols); i++)
        if (address - symbols[i].entry.st_value < symbols[i].entry.st_size)
            found = &symbols[i];
    printf("%s: ", argument);
    print_escaped(stdout, found ? found->name : "not in the program's code");
    puts(found ? " in the runtime" : "");
    arrfree(symbols);
}

/* A return address may be the start of the next line's code, so the byte before it counts. */
static uint64_t get_address(const struct symbolizer *self, size_t index)
{
    return parse_address(self->operands[index]) - (self->is_backtrace && index);
}

static void symbolize_address(const struct symbolizer *self, size_t index)
{
    uint64_t address = get_address(self, index);
    struct instruction_location location;
    switch (find_location(get_elf_content(&self->executable, ADDRESS_MAP_SECTION), address,
                          &location)) {
    case MAP_HAS_ADDRESS: print_location(self, self->operands[index], location); break;
    case MAP_MISSES_ADDRESS: print_runtime_function(self, self->operands[index], address); break;
    case MAP_IS_CORRUPT: fail("%s: the address map is corrupt", self->executable_path);
    }
}

/* A debug translation has a line table instead of the address map. */
[[noreturn]] static void exec_llvm_symbolizer(const struct symbolizer *self)
{
    const char **command = nullptr;
    arrput(command, LLVM_BINDIR "/llvm-symbolizer");
    arrput(command, "--pretty-print");
    arrput(command, "--addresses");
    arrput(command, "--no-debuginfod");
    arrput(command, format_string("--obj=%s", self->executable_path));
    for (size_t i = 0; i < arrlenu(self->operands); i++)
        arrput(command, format_string("0x%" PRIx64, get_address(self, i)));
    arrput(command, nullptr);
    exec_command(command[0], command);
}

static void open_executable(struct symbolizer *self)
{
    self->executable = read_elf(self->executable_path);
    struct bytes id = get_elf_content(&self->executable, MODULE_ID_SECTION);
    if (id.size != sizeof(struct digest) || strnlen((char *)id.data, id.size) != id.size - 1
        || strspn((char *)id.data, "0123456789abcdef") != id.size - 1)
        fail("%s: not made by pexe-translate, or stripped since", self->executable_path);
    self->module_id = (const char *)id.data;
    if (self->debug_path)
        self->llvm->require_same_build(self->module_id, self->executable_path);
    if (!find_elf_section(&self->executable, ADDRESS_MAP_SECTION))
        exec_llvm_symbolizer(self);
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc =
            "--debug-file FILE EXE ADDRESS...\nEXE ADDRESS...\n--debug-file FILE LOCATION...",
        .doc = "Turn a translated program's crash addresses into functions, files and lines.\v"
               "Without the debug file, as on a device, it prints locations in the pexe. The last "
               "form "
               "takes those, and needs no executable.",
    };
    static struct symbolizer self;
    parse_options(&parser, argc, argv, &self);
    if (self.debug_path) {
        self.llvm = load_llvm("--debug-file");
        self.llvm->open_debug_file(self.debug_path);
    }
    if (self.executable_path)
        open_executable(&self);
    for (size_t i = 0; i < arrlenu(self.operands); i++) {
        if (self.executable_path)
            symbolize_address(&self, i);
        else
            symbolize_location(&self, self.operands[i]);
    }
    if (fflush(stdout) != 0)
        fail_with_errno("cannot write to standard output");
    return EXIT_SUCCESS;
}
