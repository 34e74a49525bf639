#include "translate/builtin/ir/dump.h"

#include <inttypes.h>

#include "support/base/containers.h"

static const char *const type_names[IR_TYPE_COUNT] = {
    "", ".i32", ".i64", ".f32", ".f64", ".i8x16", ".i16x8", ".i32x4", ".i64x2", ".f32x4", ".f64x2"};

static void print_value(FILE *stream, const struct ir_function *function, node_id id)
{
    static const char *const symbol_prefixes[] = {"f",       "v",         "labels of f",
                                                  "syscall", "primitive", "routine"};
    const struct ir_node *node = get_node(function, id);
    switch (node->opcode) {
    case IR_CONSTANT:
        if (!is_vector_type(node->type))
            fprintf(stream, "%" PRId64, node->constant);
        for (unsigned i = 0; is_vector_type(node->type) && i < VECTOR_SIZE; i++)
            fprintf(stream, "%s%02x", i ? "" : "bytes:", node->bytes[i]);
        break;
    case IR_SYMBOL:
        fprintf(stream, "%s%u%+d", symbol_prefixes[node->symbol.kind], node->symbol.index,
                node->offset);
        break;
    case IR_FRAME_ADDRESS: fprintf(stream, "frame%u%+d", node->object, node->offset); break;
    case IR_STACK_PARAMETER: fprintf(stream, "parameter%+d", node->offset); break;
    case IR_PAIR:
        print_value(stream, function, node->operands[0]);
        fputc(':', stream);
        print_value(stream, function, node->operands[1]);
        break;
    default: fprintf(stream, "%%%u", id);
    }
}

static void print_block_header(FILE *stream, const struct ir_function *function, block_id block,
                               bool is_analyzed)
{
    fprintf(stream, "b%u:", block);
    if (is_analyzed)
        fprintf(stream, " loop %u, frequency %u;", function->blocks[block].loop,
                function->blocks[block].frequency);
    FOR_EACH_SUCCESSOR (edge, function, block)
        fprintf(stream, " -> b%u", edge->block);
    fputc('\n', stream);
}

static void print_node(FILE *stream, const struct ir_function *function, node_id id)
{
    const struct ir_node *node = get_node(function, id);
    fputs("    ", stream);
    if (node->type)
        fprintf(stream, "%%%u = ", id);
    fprintf(stream, "%s%s", opcode_descriptors[node->opcode].name,
            type_names[node->operation_type ? node->operation_type : node->type]);
    if (node->variant)
        fprintf(stream, " variant=%u", node->variant);
    for (unsigned i = 0; i < opcode_descriptors[node->opcode].operand_count && node->operands[i];
         i++) {
        fputc(' ', stream);
        print_value(stream, function, node->operands[i]);
    }
    for (uint32_t i = 0; has_property(node, HAS_ARGUMENTS) && i < node->argument_count; i++) {
        fputc(' ', stream);
        print_value(stream, function, function->arguments[node->first_argument + i].value);
    }
    if (has_property(node, IS_ACCESS))
        fprintf(stream, " offset=%d", node->offset);
    fputc('\n', stream);
}

void dump_ir(FILE *stream, const struct ir_function *function, bool is_analyzed)
{
    size_t count = is_analyzed ? function->reachable_count : arrlenu(function->blocks);
    for (block_id i = 0; i < count; i++) {
        block_id index = is_analyzed ? function->order[i] : i;
        const struct ir_block *block = &function->blocks[index];
        print_block_header(stream, function, index, is_analyzed);
        for (uint32_t j = 0; j < block->phi_count; j++)
            print_node(stream, function, function->phis[block->first_phi + j]);
        for (node_id id = block->first_node; id < block->end_node; id++) {
            const struct ir_node *node = get_node(function, id);
            if (!has_property(node, IS_FLOATING)
                && (!is_analyzed || node->use_count || has_effect(node)))
                print_node(stream, function, id);
        }
    }
}

static void print_location(FILE *stream, const struct ir_function *function,
                           struct value_location location)
{
    if (location.kind == LOCATION_REGISTER)
        fputs(function->target->registers.names[location.index], stream);
    else if (location.kind == LOCATION_SLOT)
        fprintf(stream, "[frame%u]", (unsigned)location.index);
    else
        print_value(stream, function, location.index);
}

static void print_instruction(FILE *stream, const struct machine_function *function, uint32_t index,
                              bool is_allocated)
{
    static const char *const shared_names[FIRST_TARGET_OPCODE] = {
        "LABEL",     "COPY",   "ENTRY", "GET_STACK", "SET_STACK",     "CALL",
        "TAIL_CALL", "RETURN", "TRAP",  "JUMP",      "JUMP_INDIRECT", "BRANCH"};
    static const char *const role_marks[] = {"", "late:", "out:", "scratch:"};
    const struct ir_function *ir = function->ir;
    const struct machine_instruction *instruction = &function->instructions[index];
    fprintf(stream, "%6u  %s%s", index,
            instruction->opcode < FIRST_TARGET_OPCODE
                ? shared_names[instruction->opcode]
                : ir->target->hooks->get_opcode_name(instruction->opcode),
            type_names[instruction->type]);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const struct machine_operand *operand = &get_machine_operands(function, instruction)[i];
        fprintf(stream, " %s", role_marks[operand->role]);
        print_value(stream, ir, operand->value);
        if (operand->reg != NO_REGISTER || (is_allocated && instruction->opcode != MACHINE_COPY)) {
            fputc('@', stream);
            print_location(stream, ir, get_operand_location(function, operand));
        }
    }
    if (instruction->immediate)
        fprintf(stream, " immediate=%d", instruction->immediate);
    if (instruction->condition)
        fprintf(stream, " condition=%u", instruction->condition);
    if (instruction->address.is_present)
        fprintf(stream, " offset=%d", instruction->address.offset);
    const node_id constants[] = {instruction->address.anchor, instruction->symbol};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (constants[i]) {
            fputc(' ', stream);
            print_value(stream, ir, constants[i]);
        }
    fputc('\n', stream);
}

void dump_machine_ir(FILE *stream, const struct machine_function *function, bool is_allocated)
{
    const struct ir_function *ir = function->ir;
    for (uint32_t i = 0; i < ir->reachable_count; i++) {
        const struct ir_block *block = &ir->blocks[ir->order[i]];
        print_block_header(stream, ir, ir->order[i], true);
        for (uint32_t j = block->first_instruction + 1; j < block->end_instruction; j++) {
            for (uint32_t k = is_allocated ? function->first_moves[j] : 0;
                 is_allocated && k < function->first_moves[j + 1]; k++) {
                fputs("        ", stream);
                print_location(stream, ir, function->moves[k].destination);
                fputs(" <- ", stream);
                print_location(stream, ir, function->moves[k].source);
                fputc('\n', stream);
            }
            print_instruction(stream, function, j, is_allocated);
        }
    }
}

void dump_machine_code(FILE *stream, const struct machine_code *code)
{
    enum { BYTES_PER_LINE = 16 };
    size_t size = arrlenu(code->bytes);
    for (size_t i = 0; i < size; i++)
        fprintf(stream, "0x%02x%c", code->bytes[i],
                (i + 1) % BYTES_PER_LINE && i + 1 < size ? ' ' : '\n');
}
