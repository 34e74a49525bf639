#include "abi/encoding.h"

#include "abi/coding/body.h"
#include "abi/coding/declarations.h"
#include "abi/limits.h"
#include "abi/verify.h"
#include "support/base/containers.h"

/* An entry of the group index, which lets a reader start at any group. */
struct group_extent {
    uint32_t sizes[GROUP_STREAMS];
    struct frontier advance;
};

static void code_group_extent(struct coder *coder, struct group_extent *extent)
{
    for (enum stream stream = 0; stream < GROUP_STREAMS; stream++)
        extent->sizes[stream] = code_uint32(coder, STREAM_DECLARATIONS, extent->sizes[stream]);
    extent->advance.function = code_uint32(coder, STREAM_DECLARATIONS, extent->advance.function);
    extent->advance.variable = code_uint32(coder, STREAM_DECLARATIONS, extent->advance.variable);
}

static const struct frontier initial_frontier = {.function = 1};

static void write_streams(struct coder *coder, struct form_table *forms, struct module *module)
{
    coder->frontier = initial_frontier;
    code_declarations(coder, module);
    code_form_table(coder, forms);
    for (size_t i = 0; i < arrlenu(module->groups); i++) {
        struct coder previous = *coder;
        size_t starts[GROUP_STREAMS];
        for (enum stream stream = 0; stream < GROUP_STREAMS; stream++)
            starts[stream] = arrlenu(coder->output[stream]);
        code_group(coder, forms, module, module->groups[i]);

        struct group_extent extent = {
            .advance = {coder->frontier.function - previous.frontier.function,
                        coder->frontier.variable - previous.frontier.variable}};
        for (enum stream stream = 0; stream < GROUP_STREAMS; stream++)
            extent.sizes[stream] = (uint32_t)(arrlenu(coder->output[stream]) - starts[stream]);
        code_group_extent(coder, &extent);
    }
    code_variables(coder, module);
}

static void free_outputs(struct coder *coder)
{
    for (enum stream stream = 0; stream < STREAMS; stream++)
        arrfree(coder->output[stream]);
}

bool write_module(struct module *module, struct encoded_module *encoded,
                  struct validation_error *error)
{
    struct coder coder = {.error = error};
    struct form_table forms = {0};
    write_streams(&coder, &forms, module); /* A first pass, to count the forms. */
    free_outputs(&coder);
    if (!has_failed(&coder))
        assign_form_codes(&forms);
    write_streams(&coder, &forms, module);
    free_form_table(&forms);

    struct coder module_coder = {.error = error};
    for (enum stream stream = 0; stream < STREAMS; stream++)
        code_unsigned(&module_coder, 0, arrlenu(coder.output[stream]));
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        code_bytes(&module_coder, 0, coder.output[stream], arrlenu(coder.output[stream]));
        encoded->stream_ends[stream] = arrlenu(module_coder.output[0]);
    }
    free_outputs(&coder);
    encoded->bytes = module_coder.output[0];
    return !has_failed(&coder);
}

static struct span split_span(struct coder *coder, struct span *from, size_t size)
{
    if (size > (size_t)(from->end - from->at))
        size = reject(coder->error, "stream.end", "a stream extends past the end of its container");
    from->at += size;
    return (struct span){from->at - size, from->at};
}

static bool check_all_read(struct coder *coder, const struct span *spans, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (spans[i].at != spans[i].end)
            reject(coder->error, "stream.unread", "a stream has trailing bytes");
    return !has_failed(coder);
}

static void locate_groups(struct module_reader *reader, struct coder *coder)
{
    coder->frontier = initial_frontier;
    for (size_t i = 0; i < arrlenu(reader->module.groups) && !has_failed(coder); i++) {
        struct group_extent extent = {0};
        code_group_extent(coder, &extent);
        struct group_input group = {.frontier = coder->frontier};
        for (enum stream stream = 0; stream < GROUP_STREAMS; stream++)
            group.streams[stream] = split_span(coder, &coder->input[stream], extent.sizes[stream]);
        arrput(reader->groups, group);
        coder->frontier.function += extent.advance.function;
        coder->frontier.variable += extent.advance.variable;
    }
}

bool read_module(struct module_reader *reader, struct span bytes, struct validation_error *error)
{
    *reader = (struct module_reader){0};
    struct coder module_coder = {.is_reading = true, .input = {bytes}, .error = error};
    struct coder coder = {.is_reading = true, .error = error};
    for (enum stream stream = 0; stream < STREAMS; stream++)
        reader->stream_sizes[stream] = code_uint32(&module_coder, 0, 0);
    for (enum stream stream = 0; stream < STREAMS; stream++)
        coder.input[stream] =
            split_span(&module_coder, module_coder.input, reader->stream_sizes[stream]);

    code_declarations(&coder, &reader->module);
    /* Every instruction uses at least one byte of one of these two streams. */
    if ((uint64_t)reader->stream_sizes[STREAM_FORM] + reader->stream_sizes[STREAM_PHI_TYPE]
        > MAX_TOTAL_INSTRUCTIONS)
        reject(error, "stream.limit", "there are more than %d instructions",
               MAX_TOTAL_INSTRUCTIONS);
    code_form_table(&coder, &reader->forms);
    locate_groups(reader, &coder);
    code_variables(&coder, &reader->module);
    return check_all_read(&module_coder, module_coder.input, 1)
        && check_all_read(&coder, coder.input, STREAMS)
        && verify_declarations(&reader->module, error);
}

bool read_group(struct module_reader *reader, uint32_t group, struct validation_error *error)
{
    const struct group_input *input = &reader->groups[group];
    struct coder coder = {.is_reading = true, .frontier = input->frontier, .error = error};
    memcpy(coder.input, input->streams, sizeof input->streams);
    struct group range = reader->module.groups[group];
    code_group(&coder, &reader->forms, &reader->module, range);
    bool is_valid = check_all_read(&coder, coder.input, GROUP_STREAMS);
    for (uint32_t i = 0; is_valid && i < range.function_count; i++)
        is_valid = verify_body(&reader->module, range.first_function + i, error);
    return is_valid;
}

void release_group(struct module_reader *reader, uint32_t group)
{
    struct group range = reader->module.groups[group];
    for (uint32_t i = 0; i < range.function_count; i++)
        free_body(&reader->module.functions[range.first_function + i].body);
}

void free_module_reader(struct module_reader *reader)
{
    free_module(&reader->module);
    free_form_table(&reader->forms);
    arrfree(reader->groups);
}
