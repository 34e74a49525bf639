#include "abi/coding/declarations.h"

#include "abi/limits.h"
#include "support/base/containers.h"

/* Delta encoding of the used import numbers; 0 terminates the list. */
static void code_imports(struct coder *coder, bool used[IMPORT_NUMBERS])
{
    for (uint32_t start = 0;;) {
        uint32_t id = start;
        while (id < IMPORT_NUMBERS && !used[id])
            id++;
        uint32_t delta = id < IMPORT_NUMBERS ? id - start + 1 : 0;
        delta = code_bounded(coder, STREAM_DECLARATIONS, delta, IMPORT_NUMBERS - start,
                             "the delta to the next import");
        if (!delta)
            return;
        start += delta;
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): code_bounded limits `delta`.
        used[start - 1] = true;
    }
}

static bool check_imports_known(struct coder *coder, const struct module *module)
{
    for (uint32_t id = 0; id < IMPORT_NUMBERS; id++) {
        bool is_syscall = module->uses_syscall[id] && !find_syscall(id);
        if (is_syscall || (module->uses_primitive[id] && !find_primitive(id)))
            return reject(coder->error, "module.newer",
                          "it uses %s %u, and needs a newer translator",
                          is_syscall ? "system call" : "primitive", id);
    }
    return true;
}

static void count_parameters(struct coder *coder, size_t *total, size_t count, const char *owners)
{
    *total += count;
    if (*total > MAX_OPERANDS)
        reject(coder->error, "stream.limit", "the %s have more than %d parameters in total", owners,
               MAX_OPERANDS);
}

static void code_signatures(struct coder *coder, struct module *module)
{
    uint32_t count = code_bounded(coder, STREAM_DECLARATIONS, arrlenu(module->signatures),
                                  MAX_SIGNATURES, "the number of signatures");
    size_t parameter_total = 0;
    for (uint32_t i = 0; i < count && !has_failed(coder); i++) {
        struct signature *signature = CODED_ELEMENT(coder, module->signatures, i);
        signature->result = code_type(coder, STREAM_DECLARATIONS, signature->result);
        uint32_t parameter_count =
            code_bounded(coder, STREAM_DECLARATIONS, arrlenu(signature->parameters), MAX_PARAMETERS,
                         "the number of parameters");
        count_parameters(coder, &parameter_total, parameter_count, "signatures");
        for (uint32_t j = 0; j < parameter_count && !has_failed(coder); j++) {
            struct type *parameter = CODED_ELEMENT(coder, signature->parameters, j);
            *parameter = code_type(coder, STREAM_DECLARATIONS, *parameter);
        }
    }
}

static void code_function(struct coder *coder, struct module *module, struct function *function)
{
    function->signature = code_uint32(coder, STREAM_DECLARATIONS, function->signature);
    if (function->signature >= arrlenu(module->signatures)) {
        reject(coder->error, "function.signature", "signature %u does not exist",
               function->signature);
        return;
    }
    function->flags = code_bounded(coder, STREAM_DECLARATIONS, function->flags, ALL_FUNCTION_FLAGS,
                                   "a function's flags");
    if (function->flags & FUNCTION_ADDRESS_TAKEN) {
        module->address_taken_flags |= function->flags;
        function->alignment_log2 =
            (uint8_t)code_bounded(coder, STREAM_DECLARATIONS, function->alignment_log2,
                                  MAX_ALIGNMENT_LOG2, "a function's alignment");
    }
    if (function->flags & FUNCTION_USES_LABELS)
        function->label_count = code_bounded(coder, STREAM_DECLARATIONS, function->label_count,
                                             MAX_BLOCKS, "the number of labels");
    const struct type *parameters = get_signature(module, function)->parameters;
    for (size_t i = 0; i < arrlenu(parameters) && !has_failed(coder); i++) {
        enum parameter_hint *hint = CODED_ELEMENT(coder, function->parameter_hints, i);
        if (parameters[i].scalar == SCALAR_PTR)
            *hint = code_bounded(coder, STREAM_DECLARATIONS, *hint, ALL_PARAMETER_HINTS,
                                 "a parameter's hints");
    }
}

static void code_functions(struct coder *coder, struct module *module)
{
    uint32_t group_count = code_bounded(coder, STREAM_DECLARATIONS, arrlenu(module->groups),
                                        MAX_GROUPS, "the number of groups");
    uint32_t count = 0;
    for (uint32_t i = 0; i < group_count && !has_failed(coder); i++) {
        struct group *group = CODED_ELEMENT(coder, module->groups, i);
        group->first_function = count;
        group->function_count = code_bounded(coder, STREAM_DECLARATIONS, group->function_count,
                                             MAX_FUNCTIONS - count, "a group's function count");
        count += group->function_count;
    }
    size_t parameter_total = 0;
    for (uint32_t i = 0; i < count && !has_failed(coder); i++) {
        struct function *function = CODED_ELEMENT(coder, module->functions, i);
        code_function(coder, module, function);
        count_parameters(coder, &parameter_total, arrlenu(function->parameter_hints), "functions");
    }
}

void code_declarations(struct coder *coder, struct module *module)
{
    uint64_t features = code_unsigned(coder, STREAM_DECLARATIONS, module->features);
    if (features > ALL_FEATURES)
        reject(coder->error, "module.newer", "it uses feature %d, and needs a newer translator",
               63 - __builtin_clzll(features));
    module->features = features & ALL_FEATURES;
    code_imports(coder, module->uses_syscall);
    code_imports(coder, module->uses_primitive);
    if (coder->is_reading && !check_imports_known(coder, module))
        return;
    code_signatures(coder, module);
    code_functions(coder, module);
}

/* Most variables are string literals, which need no size. */
static bool is_string_literal(const struct variable *variable)
{
    size_t length = arrlenu(variable->bytes);
    return variable->is_constant && !variable->relocations && variable->size == length + 1
        && (!length || !memchr(variable->bytes, 0, length));
}

static void code_string_literal(struct coder *coder, struct variable *variable)
{
    size_t length = arrlenu(variable->bytes);
    if (coder->is_reading) {
        struct span input = coder->input[STREAM_TEXT];
        length = strnlen((const char *)input.at, (size_t)(input.end - input.at));
    }
    variable->bytes = code_bytes(coder, STREAM_TEXT, variable->bytes, length);
    code_byte(coder, STREAM_TEXT, 0);
    variable->size = (uint32_t)length + 1;
}

static void code_relocations(struct coder *coder, struct variable *variable, size_t *budget)
{
    enum { ADDRESS_KINDS = OPERAND_LABEL - OPERAND_VARIABLE + 1 };
    uint32_t count = code_bounded(coder, STREAM_VARIABLES, arrlenu(variable->relocations), *budget,
                                  "the number of relocations");
    *budget -= count;
    for (uint32_t i = 0, end = 0; i < count && !has_failed(coder); i++) {
        struct relocation *relocation = CODED_ELEMENT(coder, variable->relocations, i);
        struct operand *target = &relocation->target;
        relocation->offset = end + code_uint32(coder, STREAM_VARIABLES, relocation->offset - end);
        end = relocation->offset + 4;
        uint32_t form = (target->kind - OPERAND_VARIABLE) * 2 + (target->addend != 0);
        form = code_bounded(coder, STREAM_VARIABLES, form, ADDRESS_KINDS * 2 - 1,
                            "a relocation's form");
        target->kind = OPERAND_VARIABLE + form / 2;
        *target = code_address(coder, STREAM_VARIABLES, *target, form % 2);
    }
}

void code_variables(struct coder *coder, struct module *module)
{
    enum storage { WRITABLE, CONSTANT, STRING, STORAGE_COUNT };
    uint32_t count = code_bounded(coder, STREAM_VARIABLES, arrlenu(module->variables),
                                  MAX_VARIABLES, "the number of variables");
    size_t relocation_budget = MAX_RELOCATIONS;
    for (uint32_t i = 0; i < count && !has_failed(coder); i++) {
        struct variable *variable = CODED_ELEMENT(coder, module->variables, i);
        enum storage storage = is_string_literal(variable) ? STRING
            : variable->is_constant                        ? CONSTANT
                                                           : WRITABLE;
        uint32_t alignment_code = code_bounded(
            coder, STREAM_VARIABLES, variable->alignment_log2 * STORAGE_COUNT + storage,
            MAX_ALIGNMENT_LOG2 * STORAGE_COUNT + STRING, "a variable's alignment code");
        variable->alignment_log2 = (uint8_t)(alignment_code / STORAGE_COUNT);
        variable->is_constant = alignment_code % STORAGE_COUNT != WRITABLE;
        if (alignment_code % STORAGE_COUNT == STRING) {
            code_string_literal(coder, variable);
            continue;
        }
        variable->size = code_bounded(coder, STREAM_VARIABLES, variable->size, MAX_STATIC_DATA,
                                      "a variable's size");
        uint32_t stored_size = code_bounded(coder, STREAM_VARIABLES, arrlenu(variable->bytes),
                                            variable->size, "a variable's stored size");
        variable->bytes = code_bytes(coder, STREAM_DATA, variable->bytes, stored_size);
        code_relocations(coder, variable, &relocation_budget);
    }
}
