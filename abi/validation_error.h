/* Why a file is not a valid pexe. Nothing in abi/ exits on bad input. */
#pragma once

struct validation_error {
    const char *rule; /* Its name in docs/format.md; null if there is no error. */
    char message[256];
};

/* Records the error, unless there already is one. Returns false, for the caller to return. */
[[gnu::cold, gnu::format(printf, 3, 4)]] bool reject(struct validation_error *error,
                                                     const char *rule, const char *format, ...);
/* Prepends "LOCATION: " to the message. Returns false. */
[[gnu::cold, gnu::format(printf, 2, 3)]] bool prefix_error_location(struct validation_error *error,
                                                                    const char *format, ...);
