#include "abi/instruction.h"

static const struct variants integer_conditions = {{
    [IF_EQUAL] = "eq",
    [IF_LESS | IF_GREATER] = "ne",
    [IF_LESS] = "ult",
    [IF_LESS | IF_EQUAL] = "ule",
    [IF_GREATER] = "ugt",
    [IF_GREATER | IF_EQUAL] = "uge",
    [AS_SIGNED | IF_LESS] = "slt",
    [AS_SIGNED | IF_LESS | IF_EQUAL] = "sle",
    [AS_SIGNED | IF_GREATER] = "sgt",
    [AS_SIGNED | IF_GREATER | IF_EQUAL] = "sge",
}};

static const struct variants float_conditions = {{"never", "eq", "gt", "ge", "lt", "le", "lt_gt",
                                                  "ordered", "unordered", "not_lt_gt", "not_le",
                                                  "not_lt", "not_ge", "not_gt", "ne", "always"}};

static const struct variants prefetch_purposes = {{"read", "write"}};

static const struct variants update_orders = {
    {"relaxed", "acquire", "release", "acquire_release", "sequential"}};
static const struct variants fence_orders = {
    {[ORDER_ACQUIRE] = "acquire", "release", "acquire_release", "sequential"}};
static const struct variants load_orders = {
    {"relaxed", "acquire", [ORDER_SEQUENTIAL] = "sequential"}};
static const struct variants store_orders = {
    {"relaxed", [ORDER_RELEASE] = "release", [ORDER_SEQUENTIAL] = "sequential"}};

/* The padding makes the last character of an empty string a space. */
#define LAST_LETTER(letters) (" " letters)[sizeof(letters) - 1]
#define COUNT_FIXED_OPERANDS(letters)                                                              \
    (sizeof(letters) - 1 - (LAST_LETTER(letters) == 'A') - 2 * (LAST_LETTER(letters) == '*'))

const struct instruction_kind instruction_kinds[OPCODE_COUNT] = {
#define INSTRUCTION(mnemonic, result_letter, operand_letters, ...)                                 \
    {.name = #mnemonic,                                                                            \
     .result = (result_letter),                                                                    \
     .operands = (operand_letters),                                                                \
     .fixed_operand_count = COUNT_FIXED_OPERANDS(operand_letters),                                 \
     __VA_ARGS__},
#include "abi/instructions.def"
#undef INSTRUCTION
};
