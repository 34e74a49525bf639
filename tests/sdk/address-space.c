/* Prints how many MiB malloc gives in blocks of each size in turn, freeing them in between. */
#include <stdio.h>
#include <stdlib.h>

struct block {
    struct block *older;
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t size = strtoul(argv[i], NULL, 0);
        unsigned long long total = 0;
        struct block *volatile newest = NULL;
        for (struct block *block; (block = malloc(size)); total += size) {
            block->older = newest;
            newest = block;
        }
        while (newest) {
            struct block *block = newest;
            newest = block->older;
            free(block);
        }
        printf("%llu\n", total >> 20);
    }
}
