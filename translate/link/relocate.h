/* What the linker knows of each target. As in the psABIs, S is the symbol's address, A the addend,
 * and P the address of the relocated field. */
#pragma once

#include "support/elf/records.h"
#include "support/os/file.h"
#include "translate/target/machine.h"

enum { RELOCATION_NONE = 0, MAX_FIELD_SIZE = 8 };

struct relocation_site {
    uint32_t type;
    uint8_t *field;
    int64_t place, value; /* P, and S + A. */
    /* Set when the relocation fails: `operand` is not a multiple of `alignment` within the range.
     */
    int64_t operand, min, max;
    unsigned alignment;
};

/* Code that branches to the 32-bit address which follows it. */
struct veneer {
    uint32_t instructions[2];
    uint8_t instruction_count;
    uint8_t pc_bias;  /* A branch's destination is S + A + this. */
    uint8_t mode_bit; /* It is added to the veneer's address, as for a Thumb function. */
};

/* The fields after `apply` may be null or zero. */
struct link_target {
    uint32_t address_type; /* The relocation for a 32-bit absolute address. */
    /* Returns false, leaving the field as it is, if the result does not fit. */
    bool (*apply)(struct relocation_site *site);
    /* For SHT_REL: reads the addend of relocations[index] from the section's `content`. */
    int64_t (*read_addend)(const Elf64_Rela *relocations, size_t index, struct bytes content);

    /* Returns null unless `type` is a branch that may go through a veneer. */
    const struct veneer *(*find_veneer)(uint32_t type);
    uint32_t island_spacing; /* Half of the shortest range of those branches. */
    /* Whether an erratum forbids the relocated instruction at `place`. It then moves to an island,
     * with `jump_instruction` branching there and back. */
    bool (*must_move)(const struct machine *machine, uint32_t type, uint32_t place);
    uint32_t jump_instruction, jump_type;

    /* A section that describes the ABI, which is copied from the runtime, and the type of its
     * segment if it is loaded. */
    const char *abi_section;
    uint32_t abi_segment_type;
    uint32_t (*get_extra_elf_flags)(const struct machine *machine);
};

#define TARGET(name) extern const struct link_target link_target_##name;
#include "translate/target/targets.def"
#undef TARGET

uint32_t load_word(const uint8_t *field);
/* Replaces the bits of the 32-bit field that `mask` selects. Returns true. */
bool store_bits(struct relocation_site *site, uint32_t mask, uint64_t bits);
bool store_doubleword(struct relocation_site *site, int64_t value);
/* Sign-extends the low `bit_count` bits. */
int64_t extend_field(uint64_t value, unsigned bit_count);

bool check_range(struct relocation_site *site, int64_t operand, int64_t min, int64_t max,
                 unsigned alignment);
bool check_signed(struct relocation_site *site, int64_t operand, unsigned bit_count,
                  unsigned alignment);
/* S + A as a 32-bit address, which wraps if it is negative. */
bool check_address(struct relocation_site *site);

[[noreturn]] void fail_unknown_relocation(uint32_t type);
