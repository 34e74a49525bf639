/* The portable machine has no registers to show; <sys/procfs.h> needs the names. */
typedef unsigned long elf_greg_t, elf_gregset_t[32], elf_fpregset_t[32];
