#pragma once

/* Writes a rule for make, which says that the target is made from the files, an stb_ds array. */
void write_dependency_file(const char *path, const char *target, const char *const *files);
