#include "abi/limits.h"
#include "abi/verify.h"
#include "support/base/containers.h"

bool verify_features(const struct module *module, enum feature used, struct validation_error *error)
{
    return !(used & ~module->features)
        || reject(error, "module.features", "feature %d is used but not declared",
                  __builtin_ctz(used & ~module->features));
}

bool verify_address(const struct module *module, struct operand address,
                    struct validation_error *error)
{
    if (address.kind == OPERAND_VARIABLE)
        return (address.index < arrlenu(module->variables)
                && address.addend == (int32_t)address.addend)
            || reject(error, "address.variable", "there is no address v%u%+lld", address.index,
                      (long long)address.addend);
    if (address.index >= arrlenu(module->functions))
        return reject(error, "address.function", "function %u does not exist", address.index);
    const struct function *function = &module->functions[address.index];
    if (address.kind == OPERAND_LABEL)
        return (address.addend >= 0 && address.addend < function->label_count)
            || reject(error, "address.label", "function %u has no label %lld", address.index,
                      (long long)address.addend);
    return (function->flags & FUNCTION_ADDRESS_TAKEN && !address.addend)
        || reject(error, "address.function",
                  "function %u is not address-taken, or its address has an addend", address.index);
}

static bool verify_signature(const struct module *module, const struct signature *signature,
                             struct validation_error *error)
{
    bool has_vector = signature->result.lanes, is_valid = type_is_in(signature->result, RESULTS);
    for (size_t i = 0; i < arrlenu(signature->parameters); i++) {
        has_vector |= signature->parameters[i].lanes != 0;
        is_valid &= type_is_in(signature->parameters[i], VALUES);
    }
    if (!is_valid)
        return reject(error, "function.types", "a parameter or the result has an invalid type");
    return verify_features(module, has_vector ? FEATURE_VECTORS : 0, error);
}

static bool verify_entry(const struct module *module, struct validation_error *error)
{
    const struct signature *entry =
        arrlenu(module->functions) ? get_signature(module, &module->functions[0]) : nullptr;
    return (entry && !entry->result.scalar && arrlenu(entry->parameters) == 1
            && entry->parameters[0].scalar == SCALAR_PTR)
        || reject(error, "module.entry", "function 0 must take a pointer and return nothing");
}

static bool verify_relocations(const struct module *module, const struct variable *variable,
                               struct validation_error *error)
{
    uint64_t end = 0;
    for (size_t i = 0; i < arrlenu(variable->relocations); i++) {
        const struct relocation *relocation = &variable->relocations[i];
        bool overlaps = relocation->offset < end;
        end = (uint64_t)relocation->offset + 4;
        if (overlaps || end > variable->size)
            return reject(error, "variable.relocation",
                          "the relocation at %u overlaps another or is out of bounds",
                          relocation->offset);
        if (!verify_address(module, relocation->target, error))
            return false;
    }
    return true;
}

bool verify_declarations(const struct module *module, struct validation_error *error)
{
    for (size_t i = 0; i < arrlenu(module->signatures); i++)
        if (!verify_signature(module, &module->signatures[i], error))
            return prefix_error_location(error, "signature %zu", i);
    for (size_t i = 0; i < arrlenu(module->functions); i++) {
        enum function_flag flags = module->functions[i].flags;
        enum feature used = (flags & FUNCTION_MAY_UNWIND ? FEATURE_UNWINDING : 0)
            | (flags & FUNCTION_USES_LABELS ? FEATURE_LABELS : 0);
        if (!verify_features(module, used, error))
            return prefix_error_location(error, "function %zu", i);
    }
    uint64_t data_size = 0;
    for (size_t i = 0; i < arrlenu(module->variables); i++) {
        const struct variable *variable = &module->variables[i];
        if (!verify_relocations(module, variable, error))
            return prefix_error_location(error, "variable %zu", i);
        data_size += variable->size + (UINT64_C(1) << variable->alignment_log2) - 1;
    }
    if (data_size > MAX_STATIC_DATA)
        return reject(error, "variable.total", "the variables total %llu bytes; the limit is %d",
                      (unsigned long long)data_size, MAX_STATIC_DATA);
    return verify_entry(module, error);
}
