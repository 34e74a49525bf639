/* Installing a program's data files in the directory EXECUTABLE.pexe-data. */
#pragma once

#include "abi/package_metadata.h"
#include "support/os/file.h"

/* Commits `executable`, and replaces the data files of its previous translation with `files`, an
 * stb_ds array. Any other file in the directory is kept. If one is in the way, or a write fails,
 * this exits with an error before anything is modified. */
void commit_program(struct output *executable, const struct data_file *files);
