#include <inttypes.h>

#include "abi/verify.h"
#include "support/base/diagnostic.h"
#include "tests/backend/generator/generator.h"
#include "tests/backend/interpreter/interpreter.h"

enum { SYSCALL_WRITE = 64, SYSCALL_EXIT_GROUP = 94, MAX_STEPS_PER_STATEMENT = 100'000 };

static struct operand get_variable_address(uint32_t variable)
{
    return (struct operand){OPERAND_VARIABLE, variable, 0};
}

static void add_write(struct body *entry, uint32_t variable)
{
    ADD(entry, SHAPE(syscall, .flags = 0), SYSCALL_WRITE, constant(0), constant(1),
        get_variable_address(variable), constant(generator.module->variables[variable].size));
}

static void add_program(struct batch *batch, struct body *entry, struct batch_options options,
                        uint64_t seed)
{
    struct module *module = &batch->module;
    if (arrlenu(module->functions) % 2)
        add_instruction(&add_function(module, 0, 0)->body, SHAPE(return, .flags = 0), 0, nullptr,
                        0);
    arrput(batch->programs, (struct program_output){});
    generator.output = &arrlast(batch->programs);
    add_instruction(entry, SHAPE(call, .flags = 0),
                    generate_program(options.kind, seed, options.size), nullptr, 0);
    add_write(entry, generator.results);
    add_write(entry, generator.data);
    generator.output->results_size = module->variables[generator.results].size;
    generator.output->total_size = generator.output->results_size + DATA_SIZE;
}

void generate_batch(struct batch *batch, struct batch_options options)
{
    *batch = (struct batch){.module.features = ALL_FEATURES};
    struct module *module = generator.module = &batch->module;
    module->uses_syscall[SYSCALL_WRITE] = module->uses_syscall[SYSCALL_EXIT_GROUP] = true;
    module->uses_primitive[PRIMITIVE_set_thread_pointer] = true;
    add_function(module, add_signature(module, void_type, &pointer_type, 1), 0);
    generator.thread_area = add_variable(THREAD_AREA_SIZE);
    struct operand thread_area = get_variable_address(generator.thread_area);
    arrput(module->variables[generator.thread_area].relocations,
           ((struct relocation){0, thread_area}));

    struct body entry = {};
    ADD(&entry, SHAPE(primitive, .type = i32_type), PRIMITIVE_set_thread_pointer, thread_area);
    for (uint32_t i = 0; i < options.count; i++)
        add_program(batch, &entry, options, options.first_seed + i);
    ADD(&entry, SHAPE(syscall, .flags = 0), SYSCALL_EXIT_GROUP, constant(0));
    add_instruction(&entry, SHAPE(unreachable, .flags = 0), 0, nullptr, 0);
    module->functions[0].body = entry;

    struct validation_error error = {};
    if (!verify_module(module, &error))
        bug("the %u programs from seed %" PRIu64 " are invalid: %s", options.count,
            options.first_seed, error.message);
    struct run_result result =
        interpret_module(module,
                         (struct run_options){.max_steps = (uint64_t)MAX_STEPS_PER_STATEMENT
                                                  * (options.size + 10) * options.count,
                                              .clears_broken_flags = true});
    if (result.outcome != RUN_EXITED)
        bug("the %u programs from seed %" PRIu64 " are not defined: %s", options.count,
            options.first_seed, result.message);
    batch->expected_output = result.output;
}

void free_batch(struct batch *batch)
{
    for (size_t i = 0; i < arrlenu(batch->programs); i++)
        arrfree(batch->programs[i].observations);
    arrfree(batch->programs);
    arrfree(batch->expected_output);
    free_module(&batch->module);
}
