#include "abi/coding/form.h"

#include "abi/limits.h"
#include "support/base/containers.h"

/* A common form has a one-byte code. Every other lead byte selects a range of rare forms. */
enum { MAX_LEAD_BYTE = 255, FORMS_PER_LEAD = 64, MAX_COMMON_FORMS = 224 };

static bool has_own_type(const struct instruction_kind *kind)
{
    return kind->types && kind->types != RESULTS;
}

struct form make_form(const struct instruction_descriptor *descriptor)
{
    const struct instruction_kind *kind = &instruction_kinds[descriptor->opcode];
    return (struct form){{
        [FORM_OPCODE] = descriptor->opcode,
        [FORM_TYPE] = has_own_type(kind) ? encode_type(descriptor->type) : 0,
        [FORM_SECOND_TYPE] = kind->seconds ? encode_type(descriptor->second) : 0,
        [FORM_VARIANT] = kind->variants ? descriptor->variant : 0,
        [FORM_ALIGNMENT] = kind->is_aligned ? descriptor->alignment_log2 : 0,
        [FORM_FLAGS] = descriptor->flags,
    }};
}

static struct instruction_descriptor get_form_descriptor(const struct form *form)
{
    return (struct instruction_descriptor){
        .opcode = (enum opcode)form->fields[FORM_OPCODE],
        .type = decode_type(form->fields[FORM_TYPE]),
        .second = decode_type(form->fields[FORM_SECOND_TYPE]),
        .variant = (uint8_t)form->fields[FORM_VARIANT],
        .alignment_log2 = (uint8_t)form->fields[FORM_ALIGNMENT],
        .flags = form->fields[FORM_FLAGS],
    };
}

static struct form_use *get_form_use(struct form_table *table, const struct form *form)
{
    struct form_use *use = hmgetp_null(table->uses, *form);
    if (use)
        return use;
    hmputs(table->uses, (struct form_use){.key = *form});
    return hmgetp(table->uses, *form);
}

static inline uint32_t code_form_index(struct coder *coder, uint32_t common_count, uint32_t code)
{
    uint32_t lead =
        code < common_count ? code : common_count + (code - common_count) / FORMS_PER_LEAD;
    lead = code_byte(coder, STREAM_FORM, (uint8_t)(lead < MAX_LEAD_BYTE ? lead : MAX_LEAD_BYTE));
    if (lead < common_count)
        return lead;
    uint32_t base = common_count + (lead - common_count) * FORMS_PER_LEAD;
    return base + code_bounded(coder, STREAM_RARE_FORM, code - base, MAX_FORMS, "a form's code");
}

uint32_t read_form_code(struct coder *coder, const struct form_table *table)
{
    uint32_t code = code_form_index(coder, table->common_count, 0);
    if (code >= arrlenu(table->forms))
        reject(coder->error, "form.known", "form %u is not in the table", code);
    return code;
}

void write_form(struct coder *coder, struct form_table *table, const struct form *form)
{
    struct form_use *use = get_form_use(table, form);
    use->count++;
    code_form_index(coder, table->common_count, use->code);
}

/* Returns the last field if the forms are equal. */
static enum form_field find_first_difference(const struct form *first, const struct form *second)
{
    enum form_field field = 0;
    while (field + 1 < FORM_FIELDS && first->fields[field] == second->fields[field])
        field++;
    return field;
}

static int compare_contents(const void *first, const void *second)
{
    const struct form *a = first, *b = second;
    enum form_field field = find_first_difference(a, b);
    return (a->fields[field] > b->fields[field]) - (a->fields[field] < b->fields[field]);
}

static int compare_counts(const void *first, const void *second)
{
    const struct form_use *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return compare_contents(first, second);
}

void assign_form_codes(struct form_table *table)
{
    size_t count = hmlenu(table->uses),
           common = count < MAX_COMMON_FORMS ? count : MAX_COMMON_FORMS;
    struct form_use *sorted = allocate(count, sizeof *sorted);
    memcpy(sorted, table->uses, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_counts);
    qsort(sorted, common, sizeof *sorted, compare_contents);
    qsort(sorted + common, count - common, sizeof *sorted, compare_contents);
    for (size_t code = 0; code < count; code++) {
        get_form_use(table, &sorted[code].key)->code = (uint32_t)code;
        arrput(table->forms, sorted[code].key);
    }
    table->common_count = (uint32_t)common;
    free(sorted);
}

/* Returns 0 if `kind` does not have `field`. */
static uint32_t get_max_field_value(const struct instruction_kind *kind, enum form_field field)
{
    switch (field) {
    case FORM_OPCODE: return OPCODE_COUNT - 1;
    case FORM_TYPE: return has_own_type(kind) ? MAX_TYPE_CODE : 0;
    case FORM_SECOND_TYPE: return kind->seconds ? MAX_TYPE_CODE : 0;
    case FORM_VARIANT: return kind->variants ? MAX_VARIANTS - 1 : 0;
    case FORM_ALIGNMENT: return kind->is_aligned ? MAX_ALIGNMENT_LOG2 : 0;
    case FORM_FLAGS: return UINT32_MAX;
    case FORM_IMMEDIATE: return kind->immediate ? UINT32_MAX : 0;
    case FORM_IS_USED: return kind->result != 'v';
    case FORM_NEXT_BLOCK: return kind->terminator ? NEXT_IS_END : 0;
    default:
        if (field < FORM_SUCCESSOR)
            return field < FORM_OPERAND + get_fixed_operand_count(kind) ? AS_RANKED_VALUE + 1 : 0;
        return field < FORM_SUCCESSOR + get_fixed_successor_count(kind) ? TO_EARLIER_BLOCK : 0;
    }
}

/* The forms are sorted, so each omits the leading fields that it shares with `previous`. */
static void code_next_form(struct coder *coder, const struct form *previous, struct form *form)
{
    enum form_field first =
        code_bounded(coder, STREAM_FORM_TABLE, find_first_difference(previous, form),
                     FORM_FIELDS - 1, "the number of shared fields");
    for (enum form_field field = 0; field < FORM_FIELDS; field++) {
        uint32_t base = field <= first ? previous->fields[field] : 0, delta = 0;
        uint32_t max_value =
            get_max_field_value(&instruction_kinds[form->fields[FORM_OPCODE]], field);
        if (field >= first && max_value)
            delta = code_bounded(coder, STREAM_FORM_TABLE, form->fields[field] - base,
                                 max_value - base, "a form's field");
        form->fields[field] = base + delta;
    }
    check_type_code(coder, form->fields[FORM_TYPE]);
    check_type_code(coder, form->fields[FORM_SECOND_TYPE]);
    if (coder->is_reading && form->fields[FORM_OPCODE] == OP_phi)
        reject(coder->error, "phi.first", "a form has the opcode phi");
}

void code_form_table(struct coder *coder, struct form_table *table)
{
    uint32_t count = code_bounded(coder, STREAM_FORM_TABLE, arrlenu(table->forms), MAX_FORMS,
                                  "the number of forms");
    table->common_count = code_byte(coder, STREAM_FORM_TABLE, (uint8_t)table->common_count);
    for (uint32_t i = 0; i < count && !has_failed(coder); i++) {
        struct form *form = CODED_ELEMENT(coder, table->forms, i);
        bool starts_list = i == 0 || i == table->common_count;
        code_next_form(coder, starts_list ? &(struct form){0} : form - 1, form);
        if (coder->is_reading)
            arrput(table->descriptors, get_form_descriptor(form));
    }
}

void free_form_table(struct form_table *table)
{
    arrfree(table->forms);
    arrfree(table->descriptors);
    hmfree(table->uses);
}
