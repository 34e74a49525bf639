/* Usage: mutate IN.pexe SEED TRIES [FOLDER]
 * Damages a few bytes of the module, behind the checksum and the compression, again and again.
 * Each result must be refused, or else survive being written and read again unchanged. Prints the
 * number accepted, and saves them in the folder for a translator to try. */
#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "support/package/load.h"
#include "support/package/save.h"
#include "tests/tools/forge.h"
#include "tests/tools/mutation.h"

/* Chooses a stream first, so that the small ones get their share. */
static void damage(uint8_t *bytes, size_t size, const size_t stream_sizes[STREAMS])
{
    size_t start = size, length = 0, chosen = below(STREAM_DATA);
    for (size_t stream = STREAMS; stream > chosen; start -= length)
        length = stream_sizes[--stream];
    uint8_t *byte = bytes + (length ? start + below(length) : below(size));
    *byte = (uint8_t)(random() % 2 ? random() : *byte + random() % 5 - 2);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        fail("usage: mutate IN.pexe SEED TRIES [FOLDER]");
    struct loaded_pexe pexe;
    load_any_pexe(&pexe, argv[1]);
    srandom((unsigned)strtoul(argv[2], nullptr, 10));
    struct encoded_module mutant = {0};
    memcpy(arraddnptr(mutant.bytes, pexe.members.module.size), pexe.members.module.data,
           pexe.members.module.size);

    unsigned accepted = 0;
    for (unsigned long left = strtoul(argv[3], nullptr, 10); left > 0; left--) {
        for (long changes = 1 + random() % 3; changes > 0; changes--)
            damage(mutant.bytes, pexe.members.module.size, pexe.reader.stream_sizes);
        struct module_reader reader;
        if (read_whole(&reader, bytes_of(&mutant))) {
            check_round_trip(&reader.module);
            char *path = format_string("%s/%u.pexe", argv[argc - 1], accepted++);
            if (argc > 4)
                save_pexe(&mutant, &(struct package_metadata){0}, path);
            free(path);
        }
        free_module_reader(&reader);
        memcpy(mutant.bytes, pexe.members.module.data, pexe.members.module.size);
    }
    printf("%u\n", accepted);
    arrfree(mutant.bytes);
    unload_pexe(&pexe);
    return 0;
}
