/* How the driver and its plugin in clang talk: through the environment and the exit status. */
#pragma once

/* The plugin writes the module, as bitcode or as text, to the file that one of these names. With
 * neither, it writes nothing and explains what is not portable. */
#define BITCODE_VARIABLE "PEXE_PLUGIN_BITCODE"
#define TEXT_VARIABLE "PEXE_PLUGIN_TEXT"

enum plugin_status {
    EXIT_UNPORTABLE = 40,
    EXIT_MODULE_ASSEMBLY = 41, /* The module does not say where in the source that is. */
};
