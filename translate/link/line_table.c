/* See section 6.2 of the DWARF 4 standard. */
#include "translate/link/line_table.h"

#include "support/base/containers.h"
#include "support/base/cursor.h"
#include "support/base/diagnostic.h"

enum { EXTENDED_OPERATION = 0, LAST_SPECIAL_OPERATION = 255 };

enum {
    DW_LNS_copy = 1,
    DW_LNS_advance_pc = 2,
    DW_LNS_advance_line = 3,
    DW_LNS_const_add_pc = 8,
    DW_LNS_fixed_advance_pc = 9,
    DW_LNE_end_sequence = 1,
    DW_LNE_set_address = 2,
};

enum line_event { NO_EVENT, NEW_ROW, END_OF_SEQUENCE };

struct line_program {
    unsigned instruction_size, line_range, first_special;
    int line_base;
    struct bytes argument_counts;
    struct cursor code;
};

static struct line_program read_program(struct cursor *section)
{
    struct line_program program = {.code =
                                       make_cursor(read_bytes(section, read_fixed(section, 4)), 0)};
    read_fixed(&program.code, 2); /* The version. */
    struct cursor header = make_cursor(read_bytes(&program.code, read_fixed(&program.code, 4)), 0);
    program.instruction_size = (unsigned)read_fixed(&header, 1);
    read_fixed(&header, 2); /* Operations in an instruction; whether rows start statements. */
    program.line_base = (int)read_fixed(&header, 1);
    program.line_base -= program.line_base > INT8_MAX ? UINT8_MAX + 1 : 0;
    program.line_range = (unsigned)read_fixed(&header, 1);
    program.first_special = (unsigned)read_fixed(&header, 1);
    program.argument_counts = read_bytes(&header, program.first_special - 1);
    if (header.has_failed || !program.line_range)
        bug("cannot read LLVM's line table");
    return program;
}

static uint32_t get_address_step(const struct line_program *program, unsigned special)
{
    return (special - program->first_special) / program->line_range * program->instruction_size;
}

static enum line_event run_operation(struct line_program *program, struct code_location *row)
{
    struct cursor *code = &program->code;
    unsigned operation = (unsigned)read_fixed(code, 1);
    if (operation >= program->first_special) {
        row->offset += get_address_step(program, operation);
        row->instruction += (uint32_t)program->line_base
            + (operation - program->first_special) % program->line_range;
        return NEW_ROW;
    }
    switch (operation) {
    case EXTENDED_OPERATION: {
        struct cursor extended = make_cursor(read_bytes(code, read_uleb128(code)), 0);
        uint64_t kind = read_fixed(&extended, 1);
        if (kind == DW_LNE_set_address)
            row->offset = (uint32_t)read_fixed(&extended, sizeof row->offset);
        return kind == DW_LNE_end_sequence ? END_OF_SEQUENCE : NO_EVENT;
    }
    case DW_LNS_copy: return NEW_ROW;
    case DW_LNS_advance_pc:
        row->offset += (uint32_t)read_uleb128(code) * program->instruction_size;
        break;
    case DW_LNS_advance_line: row->instruction += (uint32_t)read_sleb128(code); break;
    case DW_LNS_const_add_pc:
        row->offset += get_address_step(program, LAST_SPECIAL_OPERATION);
        break;
    case DW_LNS_fixed_advance_pc: row->offset += (uint32_t)read_fixed(code, 2); break;
    default:
        for (unsigned i = 0; i < program->argument_counts.data[operation - 1]; i++)
            read_uleb128(code);
    }
    return NO_EVENT;
}

static int compare_first_addresses(const void *first, const void *second)
{
    const struct code_location *a = *(struct code_location *const *)first,
                               *b = *(struct code_location *const *)second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Each section of an object has a sequence of rows, which are in order. */
static struct code_location **read_sequences(struct bytes section)
{
    struct code_location **sequences = nullptr, *rows = nullptr;
    for (struct cursor cursor = make_cursor(section, 0); cursor.at < cursor.end;) {
        struct line_program program = read_program(&cursor);
        for (struct code_location row = {.instruction = 1}; program.code.at < program.code.end;) {
            enum line_event event = run_operation(&program, &row);
            if (event == NEW_ROW && rows && arrlast(rows).offset == row.offset)
                arrlast(rows) = row;
            else if (event == NEW_ROW)
                arrput(rows, row);
            if (event != END_OF_SEQUENCE)
                continue;
            if (rows)
                arrput(sequences, rows);
            rows = nullptr;
            row = (struct code_location){.instruction = 1};
        }
    }
    return sequences;
}

struct code_location *read_line_tables(struct bytes section)
{
    struct code_location **sequences = read_sequences(section), *rows = nullptr;
    if (sequences)
        qsort(sequences, arrlenu(sequences), sizeof(struct code_location *),
              compare_first_addresses);
    for (size_t i = 0; i < arrlenu(sequences); i++) {
        size_t count = arrlenu(sequences[i]);
        memcpy(arraddnptr(rows, count), sequences[i], count * sizeof *rows);
        arrfree(sequences[i]);
    }
    arrfree(sequences);
    return rows;
}
