/* pexe-inspect: verifies a pexe and describes it. */
#include "abi/disassemble.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/options.h"
#include "translate/commands/describe.h"

enum output_format { SUMMARY, DISASSEMBLY = 'd', JSON = 256 };

struct settings {
    const char *input;
    enum output_format output_format;
};

static const struct argp_option options[] = {
    {"disassemble", DISASSEMBLY, nullptr, 0, "Also print every function and variable", 0},
    {"json", JSON, nullptr, 0, "Print the description as JSON", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case DISASSEMBLY:
    case JSON:
        if (settings->output_format != SUMMARY
            && settings->output_format != (enum output_format)key)
            argp_error(state, "the disassembly has no JSON form");
        settings->output_format = (enum output_format)key;
        break;
    case ARGP_KEY_ARG: set_input_operand(&settings->input, argument); break;
    case ARGP_KEY_NO_ARGS: argp_error(state, "give a pexe to inspect"); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Returns the number of instructions. Disassembles to `listing` unless it is null. */
static size_t read_all_code(struct loaded_pexe *pexe, FILE *listing)
{
    const struct module *module = &pexe->reader.module;
    size_t count = 0;
    for (uint32_t i = 0; i < arrlenu(module->groups); i++) {
        struct validation_error error = {0};
        if (!read_group(&pexe->reader, i, &error))
            fail_validation(pexe->name, &error);
        for (uint32_t j = 0; j < module->groups[i].function_count; j++) {
            uint32_t function = module->groups[i].first_function + j;
            count += arrlenu(module->functions[function].body.instructions);
            if (listing)
                print_function(listing, module, function);
        }
        release_group(&pexe->reader, i);
    }
    return count;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "APP.pexe",
        .doc = "Verify a pexe and describe it. The exit status is 0 only for a valid file.\v"
               "pexe-sign --verify checks who signed it.",
    };
    struct settings settings = {0};
    parse_options(&parser, argc, argv, &settings);

    struct loaded_pexe pexe;
    struct container container = read_container(settings.input);
    unpack_pexe(&pexe, settings.input, &container);
    json_t *description = describe_pexe(&pexe, &container, read_all_code(&pexe, nullptr));
    free(container.file.data);
    if (settings.output_format == JSON) {
        json_dumpf(description, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        putchar('\n');
    } else {
        print_description(pexe.name, description);
    }
    json_decref(description);
    if (settings.output_format == DISASSEMBLY) {
        putchar('\n');
        for (uint32_t i = 0; i < arrlenu(pexe.reader.module.signatures); i++)
            print_signature(stdout, &pexe.reader.module, i);
        read_all_code(&pexe, stdout);
        putchar('\n');
        for (uint32_t i = 0; i < arrlenu(pexe.reader.module.variables); i++)
            print_variable(stdout, &pexe.reader.module, i);
    }
    unload_pexe(&pexe);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_with_errno("cannot write the description");
    return 0;
}
