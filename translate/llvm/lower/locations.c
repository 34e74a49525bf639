/* The address map comes from a line table in which each line is an instruction of the pexe. */
#include "translate/llvm/lower/lowering.h"

enum { LINE_TABLE_VERSION = 4 };

void begin_address_map(struct lowering *unit)
{
    set_dwarf_version(unit->output, LINE_TABLE_VERSION);
    unit->address_map_file = LLVMDIBuilderCreateFile(unit->debug_builder, "-", 1, "", 0);
    make_compile_unit(unit->debug_builder, unit->address_map_file, LLVMDWARFEmissionLineTablesOnly);
}

/* LLVM spends as long on tracking variables through a function that has none as on all the rest of
 * the line table. It gives up on one that has more records than a limit, which here is 0. */
static void add_dummy_record(const struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    LLVMDIBuilderRef builder = unit->debug_builder;
    LLVMMetadataRef variable =
        LLVMDIBuilderCreateAutoVariable(builder, state->subprogram, "", 0, unit->address_map_file,
                                        0, nullptr, false, LLVMDIFlagZero, 0);
    LLVMDIBuilderInsertDbgValueRecordAtEnd(
        builder, LLVMGetPoison(unit->scalars[SCALAR_I32]), variable,
        LLVMDIBuilderCreateExpression(builder, nullptr, 0),
        LLVMDIBuilderCreateDebugLocation(unit->context, 0, 0, state->subprogram, nullptr),
        state->blocks[0]);
}

void begin_function_address_map(struct function_lowering *state)
{
    state->subprogram =
        make_subprogram(state->unit->debug_builder, state->unit->address_map_file, "");
    LLVMSetSubprogram(state->output, state->subprogram);
    add_dummy_record(state);
}

/* Whether a crash report can name the instruction: it may fault, or call. */
static bool can_crash(const struct instruction *instruction)
{
    switch (instruction->descriptor.opcode) {
    case OP_udiv:
    case OP_sdiv:
    case OP_urem:
    case OP_srem:
    case OP_load:
    case OP_store:
    case OP_copy:
    case OP_move:
    case OP_fill:
    case OP_grow_stack:
    case OP_atomic_load:
    case OP_atomic_store:
    case OP_atomic_update:
    case OP_compare_swap:
    case OP_call:
    case OP_call_indirect:
    case OP_syscall:
    case OP_primitive:
    case OP_jump_indirect: return true;
    default: return false;
    }
}

/* The code generator may fold a load into its user, which then is the faulting instruction. */
static LLVMMetadataRef get_loaded_operand_location(const struct function_lowering *state)
{
    for (uint32_t i = state->instruction->operand_count; i-- > 0;) {
        struct operand operand = get_operands(state->body, state->instruction)[i];
        LLVMValueRef load =
            operand.kind == OPERAND_VALUE ? LLVMIsALoadInst(state->values[operand.index]) : nullptr;
        if (load && LLVMGetInstructionParent(load) == LLVMGetInsertBlock(state->unit->builder))
            return LLVMInstructionGetDebugLoc(load);
    }
    return nullptr;
}

/* Other instructions share the location of a nearby one, which keeps the table short. */
void set_instruction_location(struct function_lowering *state)
{
    const struct lowering *unit = state->unit;
    const struct instruction *instruction = state->instruction;
    unsigned index = (unsigned)(instruction - state->body->instructions);
    if (instruction->descriptor.opcode == OP_phi)
        return;
    bool starts_block = !index || get_instruction_kind(instruction - 1)->terminator
        || instruction[-1].descriptor.opcode == OP_phi;
    LLVMMetadataRef location = starts_block || can_crash(instruction)
        ? LLVMDIBuilderCreateDebugLocation(unit->context, index + 1, 0, state->subprogram, nullptr)
        : get_loaded_operand_location(state);
    if (location)
        LLVMSetCurrentDebugLocation2(unit->builder, location);
}
