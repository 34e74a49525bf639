/* Functions that the kernel maps into every process. */
#pragma once

/* Returns nullptr if the kernel has no such function. */
void *find_in_vdso(const char *name);
