/* The two kinds of assembly file that are portable. */
#pragma once

/* Whether the file is what -S writes. */
bool contains_ir_text(const char *path);
/* Reports the first line of preprocessed assembly that makes code or data, if there is one. */
bool check_assembly_is_empty(const char *path);
