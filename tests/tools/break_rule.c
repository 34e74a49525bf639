/* Usage: break-rule RULE OUT.pexe [--almost]
 * Writes a small program that exits with 42, changed so as to break that rule of docs/format.md, or
 * with --almost so as to stay just within it. For the rule "none" it stays as it is,
 * and "growth" is a valid change that no finalizer would write. */
#include "abi/limits.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "tests/tools/forge.h"

enum { SYSCALL_EXIT = 93, SYSCALL_EXIT_GROUP = 94 };

/* The entry's instructions, in order. */
enum place {
    SLOT,
    BEGIN,
    LOAD,
    COMPARE,
    BRANCH,
    SUM,
    LANES,
    SHUFFLE,
    CALL,
    ON_UNWIND,
    PHI,
    SWITCH,
    INDIRECT,
    EXIT,
    END,
};

static const struct type word = {SCALAR_I32, 0}, pair = {SCALAR_I32, 2}, pointer = {SCALAR_PTR, 0};

static void add_entry(struct module *module)
{
    uint32_t signature = add_signature(module, make_scalar_type(SCALAR_VOID), &pointer, 1);
    struct function *entry = add_function(module, signature, FUNCTION_USES_LABELS);
    struct body *body = &entry->body;
    entry->label_count = 1;
    arrput(body->labels, 4);
    add_instruction(body, SHAPE(slot, .alignment_log2 = 2), 4, nullptr, 0);
    ADD(body, SHAPE(slot_begin, .flags = 0), 0, value(1));
    ADD(body, SHAPE(load, .type = word), 0, {.kind = OPERAND_VARIABLE});
    ADD(body, SHAPE(compare, .type = word, .variant = IF_EQUAL), 0, value(2), constant(40));
    ADD(body, SHAPE(branch, .flags = 0), 0, value(3));
    add_successor(body, 1);
    add_successor(body, 2);

    ADD(body, SHAPE(add, .type = word), 0, value(2), constant(2));
    ADD(body, SHAPE(vector, .type = pair), 0, value(4), value(2));
    ADD(body, SHAPE(shuffle, .type = pair, .second = pair), 0, value(5), value(5), constant(3),
        constant(0));
    ADD(body, SHAPE(call, .type = word), 1, value(4));
    add_instruction(body, SHAPE(on_unwind, .flags = 0), 0, nullptr, 0);
    add_successor(body, 2);
    add_successor(body, 2);

    ADD(body, SHAPE(phi, .type = word), 0, constant(1), value(7));
    ADD(body, SHAPE(switch, .type = word), 0, value(8), constant(1), constant(42));
    add_successor(body, 4);
    add_successor(body, 4);
    add_successor(body, 3);

    ADD(body, SHAPE(jump_indirect, .flags = 0), 0, {.kind = OPERAND_LABEL});
    add_successor(body, 4);

    ADD(body, SHAPE(syscall, .flags = 0), SYSCALL_EXIT_GROUP, value(8));
    add_instruction(body, SHAPE(unreachable, .flags = 0), 0, nullptr, 0);
}

static void add_callees(struct module *module)
{
    uint32_t signature = add_signature(module, word, &word, 1);
    struct body *body = &add_function(module, signature, FUNCTION_ADDRESS_TAKEN)->body;
    ADD(body, SHAPE(call, .type = word, .flags = FLAG_MUST_TAIL), 2, value(0));
    ADD(body, SHAPE(return, .type = word), 0, value(1));
    ADD(&add_function(module, signature, 0)->body, SHAPE(return, .type = word), 0, value(0));
    body = &add_function(module, signature, FUNCTION_MAY_UNWIND)->body;
    add_instruction(body, SHAPE(unwind, .flags = 0), 0, nullptr, 0);
}

static struct module sample(void)
{
    struct module module = {.features = ALL_FEATURES, .uses_syscall[SYSCALL_EXIT_GROUP] = true};
    struct variable variable = {.size = 8, .alignment_log2 = 2};
    arrput(variable.bytes, 40);
    arrput(variable.relocations, ((struct relocation){4, {OPERAND_FUNCTION, 1, 0}}));
    arrput(module.variables, variable);
    add_entry(&module);
    add_callees(&module);
    return module;
}

/* Nothing calls these. */
static void add_tail_call(struct module *module, struct type result)
{
    uint32_t own = (uint32_t)arrlenu(module->functions);
    struct body *body = &add_function(module, add_signature(module, result, &pair, 1), 0)->body;
    ADD(body, SHAPE(call, .type = result, .flags = FLAG_MUST_TAIL), own, value(0));
    ADD(body, SHAPE(return, .type = result), 0, value(1));
}

static void add_largest_growth(struct module *module)
{
    struct body *body = &add_function(module, add_signature(module, pointer, nullptr, 0), 0)->body;
    add_instruction(body, SHAPE(slot, .alignment_log2 = 2), 4, nullptr, 0);
    ADD(body, SHAPE(grow_stack, .flags = 0), 0, constant(-1));
    ADD(body, SHAPE(store, .type = pointer, .flags = FLAG_VOLATILE), 0, value(0), value(1));
    ADD(body, SHAPE(call, .type = word), 2, constant(0));
    ADD(body, SHAPE(return, .type = pointer), 0, value(0));
}

#define BREAK(name, change)                                                                        \
    if (strcmp(rule, name) == 0)                                                                   \
    return (void)(change), true

/* Takes `is_almost` from its place. */
#define EITHER(within, beyond) (is_almost ? (within) : (beyond))

static bool break_declaration(struct module *module, const char *rule, bool is_almost)
{
    enum { LAST_SYSCALL = IMPORT_NUMBERS - 1 };
    struct variable *variable = module->variables;
    struct function *functions = module->functions;
    BREAK("module.newer", module->uses_syscall[EITHER(SYSCALL_EXIT, LAST_SYSCALL)] = true);
    BREAK("module.features", module->features &= ~EITHER(FEATURE_ATOMICS, FEATURE_VECTORS));
    BREAK("module.entry", module->signatures[0].parameters[0] = EITHER(pointer, word));
    BREAK("function.types",
          add_signature(module, (struct type){EITHER(SCALAR_I1, SCALAR_PTR), 2}, nullptr, 0));
    BREAK("variable.relocation", variable->relocations->offset = EITHER(4, 5));
    BREAK("variable.total", variable->size = MAX_STATIC_DATA - EITHER(3, 2));
    BREAK("address.function", functions[EITHER(2, 1)].flags ^= FUNCTION_ADDRESS_TAKEN);
    BREAK("unwind.declared", functions[EITHER(2, 3)].flags ^= FUNCTION_MAY_UNWIND);
    BREAK("call.tail", functions[1].body.operands[EITHER(0, 1)] = constant(42));
    BREAK("call.vector", add_tail_call(module, EITHER(word, pair)));
    BREAK("growth", add_largest_growth(module));
    return false;
}

static bool break_code(struct body *body, const char *rule, bool is_almost)
{
#define OPERAND(place, position) get_operands(body, &body->instructions[place])[position]
    struct instruction *code = body->instructions;
    struct successor *ways = get_successors(body, &code[SWITCH]);
    BREAK("address.variable", OPERAND(LOAD, 0).addend = (int64_t)INT32_MAX + EITHER(0, 1));
    BREAK("address.label", OPERAND(INDIRECT, 0).addend = EITHER(0, 1));
    BREAK("block.exists", ways[0].block = EITHER(3, 0));
    BREAK("block.reachable", ways[EITHER(1, 2)].block = EITHER(3, 4));
    BREAK("instruction.type", code[SUM].descriptor.opcode = EITHER(OP_smax, OP_fadd));
    BREAK("instruction.flags", code[SUM].descriptor.flags = EITHER(WRAP_FLAGS, FLAG_EXACT));
    BREAK("instruction.variant",
          code[COMPARE].descriptor.variant = AS_SIGNED | EITHER(IF_LESS, IF_EQUAL));
    BREAK("instruction.immediate", code[EXIT].immediate = EITHER(SYSCALL_EXIT_GROUP, SYSCALL_EXIT));
    BREAK("operand.constant", OPERAND(SUM, 1).addend = (int64_t)INT32_MAX + EITHER(0, 1));
    BREAK("operand.type", OPERAND(SUM, 0) = value(EITHER(2, 1)));
    BREAK("value.defined", OPERAND(LANES, 1) = value(EITHER(4, 5)));
    BREAK("value.dominates", OPERAND(EXIT, 0) = value(EITHER(2, 4)));
    BREAK("slot.entry", (code[EITHER(SLOT, SUM)] = code[SLOT]));
    BREAK("slot.total", code[SLOT].immediate = MAX_FRAME_SIZE - EITHER(4, 3));
    BREAK("slot.named",
          (code[BEGIN].descriptor.opcode = OP_slot_end, OPERAND(BEGIN, 0) = value(EITHER(1, 0))));
    BREAK("switch.cases", OPERAND(SWITCH, 2).addend = EITHER(2, 1));
    BREAK("shuffle.lanes", OPERAND(SHUFFLE, 3).addend = EITHER(3, 4));
    BREAK("jump.labels",
          (body->labels[0] = 3, get_successors(body, &code[INDIRECT])->block = EITHER(3, 4)));
    BREAK("unwind.call", code[CALL].descriptor.opcode = EITHER(OP_call, OP_freeze));
    return false;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fail("usage: break-rule RULE OUT.pexe [--almost]");
    struct module module = sample();
    if (strcmp(argv[1], "none") != 0 && !break_declaration(&module, argv[1], argc > 3)
        && !break_code(&module.functions[0].body, argv[1], argc > 3))
        fail("no way to break %s", argv[1]);
    save_module(&module, argv[2]);
    free_module(&module);
    return 0;
}
