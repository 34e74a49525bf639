/* Simplifications of one function. The result need not be valid or defined. */
#pragma once

#include "abi/module.h"

enum edit_kind {
    EDIT_REMOVE_EFFECTS, /* Removes the stores, calls and other effects whose results are unused. */
    EDIT_KEEP_SUCCESSOR, /* Turns a terminator into a jump to successor `choice`. */
    EDIT_FORWARD_OPERAND, /* Replaces a result with operand `choice`. */
    EDIT_USE_CONSTANT,    /* Replaces a result with the constant `choice`. */
    EDIT_CLEAR_FLAGS,
    EDIT_KIND_COUNT,
};

struct edit {
    enum edit_kind kind;
    uint32_t first, count; /* Instructions. The count is 1 for all kinds but the first. */
    uint32_t choice;
};

/* Makes a new body, without what becomes dead or unreachable. Returns false and makes none if the
 * edit does not apply. */
bool apply_edit(const struct module *module, const struct function *function, struct edit edit,
                struct body *edited);
