#include "abi/validation_error.h"

#include <stdarg.h>
#include <stdio.h>

bool reject(struct validation_error *error, const char *rule, const char *format, ...)
{
    if (error->rule)
        return false;
    error->rule = rule;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool prefix_error_location(struct validation_error *error, const char *format, ...)
{
    struct validation_error located = {0};
    char location[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(location, sizeof location, format, arguments);
    va_end(arguments);
    reject(&located, error->rule, "%s: %s", location, error->message);
    *error = located;
    return false;
}
