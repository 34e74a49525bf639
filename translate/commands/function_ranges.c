#include "translate/commands/function_ranges.h"

#include <ctype.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"

static void select_ranges(bool *is_selected, size_t count, const char *ranges)
{
    char *rest = (char *)ranges;
    for (bool has_more = true; has_more; has_more = *rest++ == ',') {
        bool has_start = isdigit((unsigned char)*rest);
        unsigned long long first = strtoull(rest, &rest, 10), last = first;
        if (*rest == '-')
            last = isdigit((unsigned char)*++rest) ? strtoull(rest, &rest, 10) : UINT64_MAX;
        if (!has_start || first > last || (*rest && *rest != ','))
            fail("--builtin-functions takes even, odd or indices such as 3,10-19,50-, not '%s'",
                 ranges);
        for (unsigned long long i = first; i <= last && i < count; i++)
            is_selected[i] = true;
    }
}

bool *select_functions(const struct module *module, const char *ranges)
{
    size_t count = arrlenu(module->functions);
    bool *is_selected = allocate(count, sizeof *is_selected), is_odd = strcmp(ranges, "odd") == 0;
    if (is_odd || strcmp(ranges, "even") == 0)
        for (size_t i = is_odd; i < count; i += 2)
            is_selected[i] = true;
    else
        select_ranges(is_selected, count, ranges);

    const bool *first_with_labels = nullptr;
    for (size_t i = 0; i < count; i++)
        if (module->functions[i].flags & FUNCTION_USES_LABELS) {
            first_with_labels = first_with_labels ? first_with_labels : &is_selected[i];
            is_selected[i] = *first_with_labels;
        }
    return is_selected;
}
