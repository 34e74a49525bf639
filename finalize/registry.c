#include "finalize/registry.h"

#include <dlfcn.h>
#include <string.h>

#include "support/base/containers.h"
#include "support/base/diagnostic.h"

struct known_pass *find_pass(struct known_pass *registry, const char *name)
{
    for (size_t i = 0; i < arrlenu(registry); i++)
        if (strcmp(registry[i].pass->name, name) == 0)
            return &registry[i];
    return nullptr;
}

struct known_pass *list_built_in_passes(void)
{
    static const struct pexe_pass *const passes[] = {
#define PASS(stage, name) &name##_pass,
#include "finalize/pass_list.def"
#undef PASS
    };
    struct known_pass *registry = nullptr;
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        if (!find_pass(registry, passes[i]->name))
            arrput(registry, ((struct known_pass){.pass = passes[i]}));
    return registry;
}

void load_plugin(struct known_pass **registry, const char *path)
{
    /* Without a slash, dlopen would search the system's libraries. */
    char *file = format_string("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    free(file);
    if (!library)
        fail("cannot load the plugin %s: %s", path, dlerror());
    const struct pexe_plugin *plugin = dlsym(library, "pexe_plugin");
    if (!plugin)
        fail("%s: not a plugin: it does not define pexe_plugin", path);
    if (plugin->version != PEXE_PLUGIN_VERSION)
        fail("%s: the plugin is for version %u of the interface, and this is version %d", path,
             plugin->version, PEXE_PLUGIN_VERSION);

    for (const struct pexe_pass *const *each = plugin->passes; each && *each; each++) {
        const char *name = (*each)->name;
        if (!name || !*name || strchr(name, ','))
            fail("%s: a pass needs a name, with no comma in it", path);
        if (find_pass(*registry, name))
            fail("%s: there is already a pass named '%s'", path, name);
        arrput(*registry, ((struct known_pass){.pass = *each, .plugin = path}));
    }
}
