/* telldir gives a long, but under a 64-bit kernel a position in a directory may need 63 bits. So a
 * large one is kept with its DIR, and the program gets its index in that list. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>

#include "directory_stream.h"
#include "lock.h"

enum { FIRST_LISTED = 1 << 30 };

static long list_position(DIR *directory)
{
    size_t count = directory->position_count;
    if (count && directory->positions[directory->latest_position] == directory->tell)
        return FIRST_LISTED + directory->latest_position;
    if ((count & (count - 1)) == 0) {
        off_t *longer = reallocarray(directory->positions, count ? 2 * count : 1, sizeof *longer);
        if (!longer)
            return -1;
        directory->positions = longer;
    }
    directory->latest_position = directory->position_count++;
    directory->positions[count] = directory->tell;
    return FIRST_LISTED + count;
}

weak long telldir(DIR *directory)
{
    LOCK(directory->lock);
    long position = directory->tell < FIRST_LISTED ? directory->tell : list_position(directory);
    UNLOCK(directory->lock);
    return position;
}

weak void seekdir(DIR *directory, long position)
{
    LOCK(directory->lock);
    off_t offset = position;
    if (position >= FIRST_LISTED && position - FIRST_LISTED < directory->position_count) {
        directory->latest_position = position - FIRST_LISTED;
        offset = directory->positions[directory->latest_position];
    }
    directory->tell = lseek(directory->fd, offset, SEEK_SET);
    directory->buf_pos = directory->buf_end = 0;
    UNLOCK(directory->lock);
}

weak int closedir(DIR *directory)
{
    int result = close(directory->fd);
    free(directory->positions);
    free(directory);
    return result;
}
