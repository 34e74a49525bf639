/* The module's variables. */
#include "support/base/containers.h"
#include "translate/link/image.h"

static enum region get_region(const struct variable *variable)
{
    if (variable->is_constant)
        return REGION_RODATA;
    return arrlenu(variable->bytes) || arrlenu(variable->relocations) ? REGION_DATA : REGION_BSS;
}

/* A vectorized loop over a large array is much slower if its accesses straddle cache lines. */
static uint64_t get_alignment(const struct variable *variable)
{
    enum { CACHE_LINE_SIZE = 64, MIN_ALIGNED_SIZE = 4096 };
    uint64_t alignment = UINT64_C(1) << variable->alignment_log2;
    return variable->size >= MIN_ALIGNED_SIZE && alignment < CACHE_LINE_SIZE ? CACHE_LINE_SIZE
                                                                             : alignment;
}

static struct reference resolve_address(struct linker *linker, struct operand address)
{
    if (address.kind == OPERAND_VARIABLE)
        return (struct reference){get_variable_symbol(linker, address.index),
                                  (int32_t)address.addend};
    enum symbol_kind kind = address.kind == OPERAND_LABEL ? SYMBOL_LABEL : SYMBOL_FUNCTION;
    return resolve_code_symbol(linker,
                               (struct code_symbol){kind, address.index, (uint32_t)address.addend});
}

void append_variables(struct linker *linker)
{
    for (uint32_t i = 0; i < arrlenu(linker->module->variables); i++) {
        const struct variable *variable = &linker->module->variables[i];
        symbol_id symbol = get_variable_symbol(linker, i);
        if (get_region(variable) != linker->region || linker->addresses[symbol] != ADDRESS_UNKNOWN)
            continue;
        /* An empty variable takes a byte, so that its address is its own. */
        uint32_t address =
            append_to_region(linker, (struct bytes){variable->bytes, arrlenu(variable->bytes)},
                             variable->size ? variable->size : 1, get_alignment(variable));
        linker->addresses[symbol] = address;
        for (size_t j = 0; j < arrlenu(variable->relocations); j++) {
            const struct relocation *relocation = &variable->relocations[j];
            add_image_relocation(
                linker,
                (struct link_relocation){address + relocation->offset, linker->target->address_type,
                                         resolve_address(linker, relocation->target)});
        }
    }
}
