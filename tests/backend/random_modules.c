/* random-modules: compares translations of generated programs with the reference interpreter. */
#include <inttypes.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/base/options.h"
#include "support/os/temporary.h"
#include "tests/backend/generator/batch.h"
#include "tests/backend/native_run.h"
#include "tests/tools/forge.h"

struct configuration {
    const char *text;
    uint32_t failure_count;
};

struct settings {
    struct batch_options programs;
    uint32_t batch_size, max_failure_count;
    const char *output;
    struct configuration *configurations;
};

static const char *const generator_names[] = {"modules", "calls", "instructions"};

enum option_key {
    GENERATOR = 'g',
    SEED = 's',
    COUNT = 'n',
    OUTPUT = 'o',
    SIZE = 256,
    BATCH,
    MAX_FAILURES
};

static const struct argp_option options[] = {
    {"generator", GENERATOR, "NAME", 0, "modules (the default), calls or instructions", 0},
    {"seed", SEED, "N", 0, "The first seed (default: 0)", 0},
    {"count", COUNT, "N", 0,
     "The number of seeds (default: 1, or one for each form of each instruction)", 0},
    {"size", SIZE, "N", 0, "Statements in each program of `modules` (default: 40)", 0},
    {"batch", BATCH, "N", 0, "Programs in each executable (default: 500)", 0},
    {"max-failures", MAX_FAILURES, "N", 0, "Drop a configuration after N failures (default: 5)", 0},
    {"output", OUTPUT, "FILE", 0, "Write the programs as one pexe", 0},
    {},
};

static uint32_t parse_number(const char *argument, struct argp_state *state)
{
    char *end;
    unsigned long long number = strtoull(argument, &end, 10);
    if (end == argument || *end || number > UINT32_MAX)
        argp_error(state, "expected a number below 2^32, found '%s'", argument);
    return (uint32_t)number;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case GENERATOR:
        for (settings->programs.kind = 0;
             strcmp(generator_names[settings->programs.kind], argument) != 0;)
            if (++settings->programs.kind == COUNT_OF(generator_names))
                fail("there is no generator '%s'", argument);
        break;
    case SEED: settings->programs.first_seed = parse_number(argument, state); break;
    case COUNT: settings->programs.count = parse_number(argument, state); break;
    case SIZE: settings->programs.size = parse_number(argument, state); break;
    case BATCH: settings->batch_size = parse_number(argument, state); break;
    case MAX_FAILURES: settings->max_failure_count = parse_number(argument, state); break;
    case OUTPUT: settings->output = argument; break;
    case ARGP_KEY_ARG:
        arrput(settings->configurations, ((struct configuration){argument, 0}));
        break;
    case ARGP_KEY_END:
        if (!settings->output == !settings->configurations)
            argp_error(state, "give either --output or configurations");
        if (!settings->batch_size || !settings->max_failure_count)
            argp_error(state, "--batch and --max-failures must be positive");
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void begin_report(struct configuration *configuration, struct batch_options programs,
                         uint32_t index)
{
    configuration->failure_count++;
    printf("FAIL '%s' -g %s -s %" PRIu64 " --size %u: ", configuration->text,
           generator_names[programs.kind], programs.first_seed + index, programs.size);
}

/* As a little-endian number. */
static void print_bytes(const char *title, const uint8_t *bytes, size_t size)
{
    printf("%s 0x", title);
    while (size--)
        printf("%02x", bytes[size]);
}

static void print_mismatch(const struct program_output *program, const uint8_t *expected,
                           const uint8_t *found)
{
    uint32_t offset = 0, size = 1;
    while (expected[offset] == found[offset])
        offset++;
    if (offset < program->results_size && program->observations) {
        const struct observation *observation = &arrlast(program->observations);
        while (observation->offset > offset)
            observation--;
        offset = observation->offset;
        size = observation->size;
        printf("%s.%s", instruction_kinds[observation->opcode].name,
               get_scalar_name(observation->type.scalar));
        if (observation->type.lanes)
            printf("x%u", observation->type.lanes);
        printf(" in f%u, stored to v1 at offset=%u", observation->function, offset);
    } else {
        printf("byte %u of v2", offset - program->results_size);
    }
    print_bytes(": expected", expected + offset, size);
    print_bytes(", found", found + offset, size);
    putchar('\n');
}

/* Returns the number of programs that have a verdict, which is less than all after a crash. */
static uint32_t compare_output(const struct settings *settings, struct configuration *configuration,
                               const struct batch *batch, struct batch_options programs,
                               struct native_run run)
{
    size_t offset = 0;
    for (uint32_t i = 0;
         i < programs.count && configuration->failure_count < settings->max_failure_count; i++) {
        const struct program_output *program = &batch->programs[i];
        size_t end = offset + program->total_size;
        if (end > run.output.size
            || (i + 1 == programs.count && (run.status || end != run.output.size))) {
            begin_report(configuration, programs, i);
            printf("exit status %d after %zu of %u bytes of output\n", run.status,
                   run.output.size - offset, program->total_size);
            return i + 1;
        }
        if (memcmp(run.output.data + offset, batch->expected_output + offset, program->total_size)
            != 0) {
            begin_report(configuration, programs, i);
            print_mismatch(program, batch->expected_output + offset, run.output.data + offset);
        }
        offset = end;
    }
    return programs.count;
}

static struct batch_options select_programs(struct batch_options programs, uint32_t start,
                                            uint32_t end)
{
    programs.first_seed += start;
    programs.count = end - start;
    return programs;
}

/* A batch that fails to translate is halved until the seed is found. */
static void check_batch(const struct settings *settings, struct configuration *configurations,
                        size_t configuration_count, struct batch_options programs)
{
    if (!programs.count
        || (configuration_count == 1
            && configurations->failure_count >= settings->max_failure_count))
        return;
    struct batch batch;
    generate_batch(&batch, programs);
    const char *path = make_temporary_name(".pexe");
    save_module(&batch.module, path);
    for (struct configuration *configuration = configurations;
         configuration < configurations + configuration_count; configuration++) {
        uint32_t earlier_failure_count = configuration->failure_count;
        if (earlier_failure_count >= settings->max_failure_count)
            continue;
        struct native_run run = run_natively(path, configuration->text, programs.count > 1);
        uint32_t done = run.is_translated
            ? compare_output(settings, configuration, &batch, programs, run)
            : programs.count / 2;
        free(run.output.data);
        if (!run.is_translated)
            check_batch(settings, configuration, 1, select_programs(programs, 0, done));
        if (programs.count > 1)
            check_batch(settings, configuration, 1,
                        select_programs(programs, done, programs.count));
        if (!run.is_translated && configuration->failure_count == earlier_failure_count) {
            begin_report(configuration, programs, 0);
            printf("with -n %u, pexe-translate ends with status %d\n", programs.count, run.status);
        }
        fflush(stdout);
    }
    remove(path);
    free_batch(&batch);
}

static bool check_programs(const struct settings *settings)
{
    struct batch_options programs = settings->programs;
    size_t configuration_count = arrlenu(settings->configurations), dropped_count = 0;
    for (uint32_t start = 0, end; start < programs.count && dropped_count < configuration_count;
         start = end) {
        end = programs.count - start > settings->batch_size ? start + settings->batch_size
                                                            : programs.count;
        check_batch(settings, settings->configurations, configuration_count,
                    select_programs(programs, start, end));
        dropped_count = 0;
        for (size_t i = 0; i < configuration_count; i++)
            dropped_count +=
                settings->configurations[i].failure_count >= settings->max_failure_count;
    }
    bool have_all_passed = true;
    for (size_t i = 0; i < configuration_count; i++) {
        if (settings->configurations[i].failure_count)
            have_all_passed = false;
        else
            printf("ok '%s': %u programs\n", settings->configurations[i].text, programs.count);
    }
    return have_all_passed;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "-- CONFIGURATION...\n-o FILE",
        .doc = "Compare translations of generated programs with the reference interpreter.\v"
               "A configuration is 'OPTIONS' or 'OPTIONS : EMULATOR': the options of "
               "pexe-translate, and the command that runs its output.",
    };
    struct settings settings = {.programs.size = 40, .batch_size = 500, .max_failure_count = 5};
    parse_options(&parser, argc, argv, &settings);
    if (!settings.programs.count)
        settings.programs.count =
            settings.programs.kind == GENERATOR_INSTRUCTIONS && !settings.output
            ? count_instruction_forms()
            : 1;
    if (!settings.output) {
        bool have_all_passed = check_programs(&settings);
        arrfree(settings.configurations);
        return have_all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    struct batch batch;
    generate_batch(&batch, settings.programs);
    save_module(&batch.module, settings.output);
    free_batch(&batch);
    return EXIT_SUCCESS;
}
