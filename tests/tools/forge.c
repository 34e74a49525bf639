#include "tests/tools/forge.h"

#include "abi/archive_writer.h"
#include "abi/disassemble.h"
#include "support/base/containers.h"
#include "support/base/diagnostic.h"

struct operand value(uint32_t index)
{
    return (struct operand){.kind = OPERAND_VALUE, .index = index};
}

struct operand constant(int64_t number)
{
    return (struct operand){.kind = OPERAND_CONSTANT, .addend = number};
}

uint32_t add_signature(struct module *module, struct type result, const struct type *parameters,
                       size_t count)
{
    struct signature signature = {.result = result};
    for (size_t i = 0; i < count; i++)
        arrput(signature.parameters, parameters[i]);
    arrput(module->signatures, signature);
    return (uint32_t)arrlenu(module->signatures) - 1;
}

struct function *add_function(struct module *module, uint32_t signature, enum function_flag flags)
{
    enum { GROUP_SIZE = 500 };
    struct function function = {.signature = signature, .flags = flags};
    while (arrlenu(function.parameter_hints) < arrlenu(module->signatures[signature].parameters))
        arrput(function.parameter_hints, 0);
    uint32_t index = (uint32_t)arrlenu(module->functions);
    if (index % GROUP_SIZE == 0)
        arrput(module->groups, ((struct group){.first_function = index}));
    arrlast(module->groups).function_count++;
    arrput(module->functions, function);
    return &arrlast(module->functions);
}

void add_instruction(struct body *body, struct instruction_descriptor descriptor,
                     uint32_t immediate, const struct operand *operands, size_t count)
{
    struct instruction instruction = {descriptor,
                                      immediate,
                                      (uint32_t)arrlenu(body->operands),
                                      (uint32_t)count,
                                      (uint32_t)arrlenu(body->successors),
                                      0};
    arrput(body->instructions, instruction);
    for (size_t i = 0; i < count; i++)
        arrput(body->operands, operands[i]);
    body->block_count += get_instruction_kind(&instruction)->terminator != TERMINATOR_NONE;
}

void add_successor(struct body *body, uint32_t block)
{
    arrput(body->successors, ((struct successor){.block = block}));
    arrlast(body->instructions).successor_count++;
}

bool read_bodies(struct module_reader *reader)
{
    bool is_valid = true;
    for (uint32_t i = 0; is_valid && i < arrlenu(reader->module.groups); i++)
        is_valid = read_group(reader, i, &(struct validation_error){0});
    return is_valid;
}

bool read_whole(struct module_reader *reader, struct bytes module)
{
    struct span bytes = {module.data, module.data + module.size};
    return read_module(reader, bytes, &(struct validation_error){0}) && read_bodies(reader);
}

void load_whole_pexe(struct loaded_pexe *pexe, const char *path)
{
    load_any_pexe(pexe, path);
    struct validation_error error = {0};
    for (uint32_t i = 0; i < arrlenu(pexe->reader.module.groups); i++)
        if (!read_group(&pexe->reader, i, &error))
            fail_validation(path, &error);
}

struct bytes bytes_of(const struct encoded_module *encoded)
{
    return (struct bytes){encoded->bytes, arrlenu(encoded->bytes)};
}

static char *listing_of(const struct module *module)
{
    char *text;
    size_t size;
    FILE *listing = open_memstream(&text, &size);
    for (uint32_t i = 0; i < arrlenu(module->functions); i++)
        print_function(listing, module, i);
    for (uint32_t i = 0; i < arrlenu(module->variables); i++)
        print_variable(listing, module, i);
    fclose(listing);
    return text;
}

void check_round_trip(struct module *module)
{
    char *before = listing_of(module);
    struct encoded_module encoded;
    struct module_reader reader;
    struct validation_error error = {0};
    if (!write_module(module, &encoded, &error) || !read_whole(&reader, bytes_of(&encoded)))
        bug("a valid module was refused once written again");
    char *after = listing_of(&reader.module);
    if (strcmp(before, after) != 0)
        bug("a module changed on being written and read");
    free(before);
    free(after);
    free_module_reader(&reader);
    arrfree(encoded.bytes);
}

void save_module(struct module *module, const char *path)
{
    struct encoded_module encoded;
    struct validation_error error = {0};
    struct bytes file;
    if (!write_module(module, &encoded, &error)
        || !pack_archive(&encoded, &(struct package_metadata){0}, COMPRESSION_FASTEST, &file,
                         &error))
        fail_validation(path, &error);
    write_output(path, file, OUTPUT_EXECUTABLE);
    free(file.data);
    arrfree(encoded.bytes);
}
