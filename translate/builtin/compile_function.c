/* The passes, in order:
 *
 *   lower      module -> generic IR, legalizing each operation as it is built
 *   analyze    block order, loops, frequencies, uses
 *   select     generic IR -> machine IR
 *   allocate   registers, spill slots and moves
 *   emit       frame, block order, bytes, branch sizes */
#include "support/base/containers.h"
#include "translate/builtin/analysis/analysis.h"
#include "translate/builtin/builtin.h"
#include "translate/builtin/emit/emit.h"
#include "translate/builtin/ir/dump.h"
#include "translate/builtin/lower/lower.h"
#include "translate/builtin/regalloc/regalloc.h"
#include "translate/builtin/select/select.h"

struct builtin_compiler {
    const struct module *module;
    struct builtin_options options;
    struct builtin_target target;
    struct ir_function ir;
    struct machine_function function;
    struct code_buffer buffer;
};

static void (*const target_describers[TARGET_COUNT])(struct builtin_target *) = {
    [TARGET_x86_64] = describe_x86_64,
    [TARGET_aarch64] = describe_aarch64,
    [TARGET_mipsel] = describe_mips32,
    [TARGET_armv7] = describe_armv7,
};

bool has_builtin_target(const struct target *target)
{
    return target_describers[target->id];
}

struct builtin_compiler *create_builtin_compiler(const struct module *module,
                                                 const struct machine *machine,
                                                 struct builtin_options options)
{
    struct builtin_compiler *compiler = allocate(1, sizeof *compiler);
    compiler->module = module;
    compiler->options = options;
    compiler->target.machine = machine;
    compiler->target.word_size = machine->target->word_size;
    target_describers[machine->target->id](&compiler->target);
    compiler->ir.module = module;
    compiler->ir.target = &compiler->target;
    compiler->function.ir = &compiler->ir;
    return compiler;
}

void free_builtin_compiler(struct builtin_compiler *compiler)
{
    free_function(&compiler->ir);
    arrfree(compiler->function.instructions);
    arrfree(compiler->function.operands);
    arrfree(compiler->function.moves);
    free_code_buffer(&compiler->buffer);
    free(compiler);
}

static bool begin_dump(FILE *stream, uint32_t function, const char *pass)
{
    return stream && fprintf(stream, "; f%u after %s\n", function, pass) > 0;
}

bool compile_function(struct builtin_compiler *compiler, uint32_t index, struct machine_code *code,
                      struct validation_error *error)
{
    struct ir_function *ir = &compiler->ir;
    struct machine_function *function = &compiler->function;
    FILE *dump = compiler->options.dump;

    reset_function(ir);
    if (!lower_function(ir, compiler->module, index))
        return reject(error, "stream.limit",
                      "function %u expands to more than %u operations, this translator's limit",
                      index, MAX_NODES);
    if (begin_dump(dump, index, "lower"))
        dump_ir(dump, ir, false);

    analyze_control_flow(ir);
    estimate_frequencies(ir);
    count_node_uses(ir);
    if (begin_dump(dump, index, "analyze"))
        dump_ir(dump, ir, true);

    select_instructions(function);
    if (begin_dump(dump, index, "select"))
        dump_machine_ir(dump, function, false);

    allocate_registers(function, compiler->options.register_limit);
    if (begin_dump(dump, index, "allocate"))
        dump_machine_ir(dump, function, true);
    if (compiler->options.check_allocation)
        check_allocation(function, index);

    if (!emit_function(function, &compiler->buffer, code))
        return reject(error, "slot.total",
                      "the frame of function %u, with its spills, exceeds 2 GiB", index);
    uint32_t max_size = compiler->target.max_function_size;
    if (max_size && arrlenu(code->bytes) > max_size)
        return reject(error, "stream.limit",
                      "function %u has more than %u bytes of code, the range of a jump", index,
                      max_size);
    if (begin_dump(dump, index, "emit"))
        dump_machine_code(dump, code);

    const struct function *source = &compiler->module->functions[index];
    code->function = index;
    while (source->flags & FUNCTION_ADDRESS_TAKEN
           && (code->alignment_log2 < source->alignment_log2
               || 1U << code->alignment_log2 < MIN_FUNCTION_ALIGNMENT))
        code->alignment_log2++;
    return true;
}
