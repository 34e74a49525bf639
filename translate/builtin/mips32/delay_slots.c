/* The instruction after a branch or jump runs before it takes effect. That delay slot gets the
 * latest instruction of the scheduling region on which nothing after it depends. The region starts
 * at `emitter->previous.raw_offset`, and has no label, branch or call frame operation inside. */
#include <elf.h>
#include <endian.h>

#include "support/base/containers.h"
#include "translate/builtin/mips32/emit.h"

enum { MAX_SEARCH_SIZE = 8 * 4 };

constexpr uint32_t NO_REGION = UINT32_MAX;
constexpr size_t NO_RELOCATION = SIZE_MAX;

/* Resources beside the registers. Every access counts as a write of MEMORY, to keep their order. */
constexpr register_mask HI_LO = UINT64_C(1) << MIPS_REGISTER_COUNT;
constexpr register_mask FLOAT_CONDITION = HI_LO << 1;
constexpr register_mask MEMORY = HI_LO << 2;

enum major_opcode : uint8_t {
    MAJOR_SPECIAL = 0x00,
    MAJOR_COP1 = 0x11,
    MAJOR_SPECIAL2 = 0x1C,
    MAJOR_SPECIAL3 = 0x1F,
    MAJOR_FIRST_LOAD = 0x20,
    MAJOR_STORE_BIT = 0x08,
    MAJOR_FLOAT_BIT = 0x10,
};

/* A destination that is also read need not be in `reads`. */
struct dependencies {
    register_mask reads, writes;
};

struct delay_slot {
    uint32_t word;
    size_t relocation;
};

static register_mask get_integer_field(uint32_t word, unsigned position)
{
    return get_register_bit(word >> position & 31) & ~get_register_bit(ZERO);
}

static register_mask get_float_field(uint32_t word, unsigned position)
{
    return get_register_bit(F0 + (word >> position & 31) / 2);
}

static bool has_function(uint32_t word, enum mips_opcode first, enum mips_opcode last)
{
    return (word & 63) >= (get_mips_encoding(first)->bits & 63)
        && (word & 63) <= (get_mips_encoding(last)->bits & 63);
}

static struct dependencies get_float_dependencies(uint32_t word)
{
    enum { IS_ARITHMETIC = 1 << 25, MOVES_TO_FPU = 1 << 23 };
    register_mask rt = get_integer_field(word, 16), fs = get_float_field(word, 11);
    register_mask ft = get_float_field(word, 16), fd = get_float_field(word, 6);
    if (!(word & IS_ARITHMETIC))
        return word & MOVES_TO_FPU ? (struct dependencies){rt, fs} : (struct dependencies){fs, rt};
    if (has_function(word, MIPS_C_UN_S, MIPS_C_ULE_S))
        return (struct dependencies){fs | ft, FLOAT_CONDITION};
    if (has_function(word, MIPS_MOVT_S, MIPS_MOVN_S))
        return (struct dependencies){fs | rt | FLOAT_CONDITION, fd};
    return (struct dependencies){fs | ft, fd};
}

/* For any instruction in a region. The sets may be too large. */
static struct dependencies get_dependencies(uint32_t word)
{
    register_mask rs = get_integer_field(word, 21), rt = get_integer_field(word, 16);
    register_mask rd = get_integer_field(word, 11);
    unsigned major = word >> 26;
    switch (major) {
    case MAJOR_SPECIAL:
        return (struct dependencies){
            rs | rt | (has_function(word, MIPS_MOVF, MIPS_MOVT) ? FLOAT_CONDITION : 0),
            rd | (has_function(word, MIPS_MFHI, MIPS_DIVU) ? HI_LO : 0)};
    case MAJOR_SPECIAL2: return (struct dependencies){rs | rt, rd | HI_LO};
    case MAJOR_SPECIAL3:
        return has_function(word, MIPS_EXT, MIPS_INS) ? (struct dependencies){rs, rt}
                                                      : (struct dependencies){rt, rd};
    case MAJOR_COP1: return get_float_dependencies(word);
    default: break;
    }
    if (major < MAJOR_FIRST_LOAD)
        return (struct dependencies){rs, rt};
    register_mask data = major & MAJOR_FLOAT_BIT ? get_float_field(word, 16) : rt;
    return major & MAJOR_STORE_BIT ? (struct dependencies){rs | data, MEMORY}
                                   : (struct dependencies){rs, data | MEMORY};
}

void end_scheduling_region(struct emitter *emitter)
{
    emitter->previous.raw_offset = NO_REGION;
}

void emit_mips(struct emitter *emitter, struct mips_instruction instruction)
{
    if (emitter->previous.raw_offset == NO_REGION)
        emitter->previous.raw_offset = get_raw_offset(emitter->buffer);
    append_word(emitter->buffer, encode_mips(instruction));
    /* Where the kernel emulates rdhwr, it is much slower in a delay slot. */
    if (instruction.opcode == MIPS_SYNC || instruction.opcode == MIPS_SC
        || instruction.opcode == MIPS_LL || instruction.opcode == MIPS_RDHWR)
        end_scheduling_region(emitter);
}

void emit_relocated(struct emitter *emitter, struct mips_instruction instruction,
                    struct code_relocation relocation)
{
    relocation.offset = get_raw_offset(emitter->buffer);
    add_relocation(emitter->buffer, relocation);
    emit_mips(emitter, instruction);
}

/* A fault in a delay slot has the address of the branch, so after an access has moved, the branch
 * keeps the access's location. A call's location then starts at the delay slot. */
static void shift_locations(struct machine_code *output, uint32_t offset, uint32_t end)
{
    for (size_t i = arrlenu(output->locations); i-- > 0 && output->locations[i].offset > offset;) {
        if (output->locations[i].offset < end)
            output->locations[i].offset -= 4;
        if (i && output->locations[i].offset == offset && output->locations[i - 1].offset == offset)
            arrdel(output->locations, i - 1);
    }
}

/* Returns the index of the instruction's relocation. */
static size_t remove_instruction(struct code_buffer *buffer, uint32_t offset, bool is_access)
{
    struct code_relocation *relocations = buffer->output->relocations;
    size_t own_relocation = NO_RELOCATION;
    for (size_t i = arrlenu(relocations); i-- > 0 && relocations[i].offset >= offset;)
        if (relocations[i].offset == offset)
            own_relocation = i;
        else
            relocations[i].offset -= 4;
    shift_locations(buffer->output, offset, get_raw_offset(buffer) + !is_access);
    arrdeln(buffer->bytes, offset, 4);
    return own_relocation;
}

static struct delay_slot take_delay_slot(struct emitter *emitter, struct mips_instruction branch)
{
    struct code_buffer *buffer = emitter->buffer;
    bool reads_condition = branch.opcode == MIPS_BC1T || branch.opcode == MIPS_BC1F;
    struct dependencies later = {get_register_bit(branch.registers[0])
                                     | get_register_bit(branch.registers[1])
                                     | (reads_condition ? FLOAT_CONDITION : 0),
                                 0};
    uint32_t end = get_raw_offset(buffer);
    for (uint32_t offset = end;
         offset > emitter->previous.raw_offset && end - offset < MAX_SEARCH_SIZE;) {
        offset -= 4;
        uint32_t word;
        memcpy(&word, buffer->bytes + offset, sizeof word);
        word = le32toh(word);
        struct dependencies own = get_dependencies(word);
        bool is_access = own.writes & MEMORY;
        /* A signal handler may overwrite whatever is below the stack pointer. */
        if (own.writes & get_register_bit(SP))
            own.writes |= MEMORY;
        if (!(own.writes & (later.reads | later.writes)) && !(own.reads & later.writes))
            return (struct delay_slot){word, remove_instruction(buffer, offset, is_access)};
        later.reads |= own.reads;
        later.writes |= own.writes;
    }
    return (struct delay_slot){MIPS_NOP, NO_RELOCATION};
}

static void append_delay_slot(struct emitter *emitter, struct delay_slot slot)
{
    struct code_buffer *buffer = emitter->buffer;
    if (slot.relocation != NO_RELOCATION)
        buffer->output->relocations[slot.relocation].offset = get_raw_offset(buffer);
    append_word(buffer, slot.word);
    end_scheduling_region(emitter);
}

void emit_mips_branch(struct emitter *emitter, struct mips_instruction branch, code_label label)
{
    struct delay_slot slot = take_delay_slot(emitter, branch);
    append_branch(emitter->buffer, make_mips_branch(branch, label));
    append_delay_slot(emitter, slot);
}

void emit_mips_jump(struct emitter *emitter, struct mips_instruction jump, node_id callee)
{
    struct delay_slot slot = take_delay_slot(emitter, jump);
    if (callee)
        emit_relocated(emitter, jump,
                       (struct code_relocation){.type = R_MIPS_26,
                                                .symbol = get_node(emitter->ir, callee)->symbol});
    else
        emit_mips(emitter, jump);
    append_delay_slot(emitter, slot);
}
