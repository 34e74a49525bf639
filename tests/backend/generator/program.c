/* The variables and functions of one program. */
#include "tests/backend/generator/generator.h"

struct generator generator;

uint32_t add_variable(uint32_t size)
{
    arrput(generator.module->variables,
           ((struct variable){.size = size, .alignment_log2 = WINDOW_ALIGNMENT_LOG2}));
    return (uint32_t)arrlenu(generator.module->variables) - 1;
}

static void create_variables(void)
{
    generator.results = add_variable(0);
    generator.data = add_variable(DATA_SIZE);
    generator.inputs = add_variable(0);
    generator.addresses = add_variable(0);
    uint8_t **bytes = &generator.module->variables[generator.data].bytes;
    while (arrlenu(*bytes) < DATA_SIZE) {
        uint64_t bits = draw_chance(50) ? draw_bits()
                                        : draw_constant_bits(draw_between(SCALAR_I32, SCALAR_F64));
        for (unsigned shift = 0; shift < 64; shift += 8)
            arrput(*bytes, (uint8_t)(bits >> shift));
    }
}

static void begin_function(uint32_t signature, enum function_flag flags,
                           uint32_t ignored_parameter_count)
{
    const struct type *parameters = generator.module->signatures[signature].parameters;
    generator.function = (struct callee){.index = (uint32_t)arrlenu(generator.module->functions),
                                         .signature = signature,
                                         .ignored_parameter_count = ignored_parameter_count,
                                         .may_unwind = flags & FUNCTION_MAY_UNWIND};
    add_function(generator.module, signature, flags);
    generator.builder.parameter_count = (uint32_t)arrlenu(parameters);
    generator.block = create_block();
    generator.repeat_count = 1;
    for (uint32_t i = 0; i < arrlenu(parameters); i++) {
        arrput(generator.builder.is_used, false);
        if (i + ignored_parameter_count < arrlenu(parameters))
            add_to_pool((struct typed_operand){.operand = value(i),
                                               .type = parameters[i],
                                               .opcode = OP_call,
                                               .has_unspecified_nan = is_float(parameters[i])
                                                   && !generator.passes_exact_floats});
    }
}

static void end_function(void)
{
    finish_function(&generator.builder, &generator.module->functions[generator.function.index]);
    arrfree(generator.pool);
}

static void generate_longjmp_function(void)
{
    const struct type parameters[] = {pointer_type, i32_type};
    begin_function(add_signature(generator.module, void_type, parameters, 2), FUNCTION_NO_RETURN,
                   0);
    emit_primitive(PRIMITIVE_longjmp, generator.pool);
    emit_nullary(SHAPE(unreachable, .flags = 0));
    end_function();
    generator.longjmp_function = generator.function.index;
}

static uint32_t draw_signature(uint32_t max_parameter_count)
{
    const struct callee *previous =
        arrlenu(generator.callees) ? &arrlast(generator.callees) : nullptr;
    if (previous && draw_chance(30))
        return previous->signature;
    struct type result = draw_chance(12) ? void_type : draw_type(VALUES), *parameters = nullptr;
    if (previous && draw_chance(25))
        result = generator.module->signatures[previous->signature].result;
    struct type frequent = draw_type(VALUES);
    unsigned frequent_percent = DRAW_FROM(unsigned, 0, 0, 50, 85);
    for (uint32_t left = draw_between(0, max_parameter_count); left; left--)
        arrput(parameters, draw_chance(frequent_percent) ? frequent : draw_type(VALUES));
    uint32_t signature = add_signature(generator.module, result, parameters, arrlenu(parameters));
    arrfree(parameters);
    return signature;
}

static void begin_random_function(uint32_t max_parameter_count)
{
    uint32_t signature = draw_signature(max_parameter_count);
    size_t parameter_count = arrlenu(generator.module->signatures[signature].parameters);
    enum function_flag flags = DRAW_FROM(enum function_flag, 0, 0, 0, 0, 0, 0, 0, FUNCTION_COLD,
                                         FUNCTION_SMALL, FUNCTION_REACHES_NULL);
    begin_function(signature, flags | (draw_chance(35) ? FUNCTION_MAY_UNWIND : 0),
                   draw_chance(12) ? draw_below(parameter_count + 1) : 0);
}

static void begin_root_function(void)
{
    begin_function(add_signature(generator.module, void_type, nullptr, 0), 0, 0);
}

static void generate_conditional_unwind(void)
{
    uint32_t unwinding = create_block(), rest = create_block();
    emit_branch(choose_operand(i1_type), unwinding, rest);
    generator.block = unwinding;
    emit_nullary(SHAPE(unwind, .flags = 0));
    generator.block = rest;
}

static void observe_parameters(size_t count, unsigned parity)
{
    for (size_t i = parity; i < count; i += 2)
        observe_value(generator.pool[i]);
}

/* It calls the function before it, whose index has the other parity. */
static void generate_body(uint32_t budget, bool observes_parameters)
{
    const struct callee *previous =
        arrlenu(generator.callees) ? &arrlast(generator.callees) : nullptr;
    size_t observed_count = observes_parameters ? arrlenu(generator.pool) : 0;
    bool prefers_tail_call =
        previous && draw_chance(previous->signature == generator.function.signature ? 75 : 30);
    uint32_t share = draw_between(0, budget);
    observe_parameters(observed_count, 0);
    generate_statements(share);
    if (previous && !prefers_tail_call)
        generate_call(previous);
    generate_statements(budget - share);
    observe_parameters(observed_count, 1);
    observe_pool(0, 98);
    if (generator.function.may_unwind && !prefers_tail_call && draw_chance(60))
        generate_conditional_unwind();
    if (!prefers_tail_call || !try_tail_call(previous)) {
        size_t scope = arrlenu(generator.pool);
        if (prefers_tail_call)
            generate_call(previous);
        observe_pool(scope, 100);
        generate_function_exit();
    }
    end_function();
    arrput(generator.callees, generator.function);
}

static void generate_random_functions(uint32_t size)
{
    uint32_t count = size < 4 ? 1 : draw_between(1, size < 20 ? 2 : 4);
    if (draw_chance(10))
        generate_longjmp_function();
    for (uint32_t i = 1; i < count; i++) {
        begin_random_function(draw_chance(80) ? 5 : 14);
        generate_body(size / count, false);
    }
    begin_root_function();
    generate_body(size / count, false);
}

static void generate_call_chain(void)
{
    generator.passes_exact_floats = true;
    for (uint32_t left = draw_between(2, 4); left; left--) {
        begin_random_function(DRAW_FROM(uint32_t, 4, 10, 10, 20, 36));
        generate_body(draw_below(2), true);
    }
    begin_root_function();
    generate_body(0, false);
}

static void generate_single_form(struct instruction_form form)
{
    begin_root_function();
    for (unsigned i = 0; i < 2; i++) {
        generate_form(form);
        for (size_t j = 0; j < arrlenu(generator.pool); j++)
            if (!generator.builder.is_used[generator.pool[j].operand.index])
                observe_value(generator.pool[j]);
        arrfree(generator.pool);
    }
    generate_function_exit();
    end_function();
}

uint32_t generate_program(enum generator_kind kind, uint64_t seed, uint32_t size)
{
    seed_random(seed);
    generator.first_function = (uint32_t)arrlenu(generator.module->functions);
    generator.longjmp_function = 0;
    generator.passes_exact_floats = false;
    generator.vector_percent = DRAW_FROM(unsigned, 0, 0, 0, 10, 25, 70);
    generator.float_percent = DRAW_FROM(unsigned, 3, 15, 30, 60);
    generator.flag_percent = DRAW_FROM(unsigned, 0, 30, 90);
    generator.unusual_lane_count = draw_chance(55) ? 0
        : draw_chance(88) ? DRAW_FROM(uint16_t, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 16, 17)
                          : DRAW_FROM(uint16_t, 32, 33, 64, 65, 72, 128);
    if (generator.unusual_lane_count > 16 && generator.vector_percent)
        generator.vector_percent = 10;
    draw_statement_weights();
    create_variables();
    switch (kind) {
    case GENERATOR_MODULES: generate_random_functions(size); break;
    case GENERATOR_CALLS: generate_call_chain(); break;
    case GENERATOR_INSTRUCTIONS: generate_single_form(get_instruction_form(seed)); break;
    }
    arrfree(generator.callees);
    return generator.function.index;
}
