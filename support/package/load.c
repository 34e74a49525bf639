#include "support/package/load.h"

#include "support/base/containers.h"

void unpack_pexe(struct loaded_pexe *pexe, const char *name, const struct container *container)
{
    struct validation_error error = {};
    pexe->name = name;
    if (!unpack_archive(container->frame, &pexe->members, &error))
        fail_validation(name, &error);
    struct bytes module = pexe->members.module;
    if (!read_module(&pexe->reader, (struct span){module.data, module.data + module.size}, &error))
        fail_validation(name, &error);
}

static void consume_container(struct loaded_pexe *pexe, const char *name,
                              struct container container)
{
    unpack_pexe(pexe, name, &container);
    free(container.file.data);
}

void load_pexe(struct loaded_pexe *pexe, const char *path)
{
    consume_container(pexe, path, read_trusted_container(path));
}

void load_any_pexe(struct loaded_pexe *pexe, const char *path)
{
    consume_container(pexe, path, read_container(path));
}

bool verify_all_groups(struct module_reader *reader, struct validation_error *error)
{
    bool is_valid = true;
    for (uint32_t i = 0; is_valid && i < arrlenu(reader->module.groups); i++) {
        is_valid = read_group(reader, i, error);
        release_group(reader, i);
    }
    return is_valid;
}

void unload_pexe(struct loaded_pexe *pexe)
{
    free_module_reader(&pexe->reader);
    free_members(&pexe->members);
}
