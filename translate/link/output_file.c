#include "translate/link/output_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/base/diagnostic.h"
#include "support/base/memory.h"

enum { BLOCK_SIZE = 4096, BUFFER_SIZE = 2 * MAX_ACCESS_SIZE };

struct output_file open_output_file(const struct output *output)
{
    int descriptor = open(output->temporary_path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        fail_with_errno("cannot write %s", output->path);
    return (struct output_file){
        .name = output->path, .descriptor = descriptor, .buffer = allocate(BUFFER_SIZE, 1)};
}

/* How much of the buffer is within the file. */
static size_t get_buffered_size(const struct output_file *file)
{
    size_t size = file->size > file->buffer_offset ? file->size - file->buffer_offset : 0;
    return size < BUFFER_SIZE ? size : BUFFER_SIZE;
}

static void flush_buffer(struct output_file *file)
{
    size_t size = file->is_dirty ? get_buffered_size(file) : 0;
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->descriptor, file->buffer + done, size - done,
                               (off_t)(file->buffer_offset + done));
        if (count < 0)
            fail_with_errno("cannot write %s", file->name);
        done += (size_t)count;
    }
    file->is_dirty = false;
}

void close_output_file(struct output_file *file)
{
    flush_buffer(file);
    if (close(file->descriptor) != 0)
        fail_with_errno("cannot write %s", file->name);
    free(file->buffer);
}

static uint8_t *load_range(struct output_file *file, size_t offset, size_t size)
{
    if (offset < file->buffer_offset || offset + size > file->buffer_offset + BUFFER_SIZE) {
        flush_buffer(file);
        file->buffer_offset = offset - offset % BLOCK_SIZE;
        size_t stored_size = get_buffered_size(file);
        if (stored_size
            && pread(file->descriptor, file->buffer, stored_size, (off_t)file->buffer_offset)
                != (ssize_t)stored_size)
            fail_with_errno("cannot read back %s", file->name);
        memset(file->buffer + stored_size, 0, BUFFER_SIZE - stored_size);
    }
    return file->buffer + (offset - file->buffer_offset);
}

const uint8_t *read_output_range(struct output_file *file, size_t offset, size_t size)
{
    return load_range(file, offset, size);
}

uint8_t *modify_output_range(struct output_file *file, size_t offset, size_t size)
{
    uint8_t *range = load_range(file, offset, size);
    file->is_dirty = true;
    if (offset + size > file->size)
        file->size = offset + size;
    return range;
}

void write_output_range(struct output_file *file, size_t offset, struct bytes content)
{
    for (size_t done = 0, size; done < content.size; done += size) {
        size = content.size - done < MAX_ACCESS_SIZE ? content.size - done : MAX_ACCESS_SIZE;
        memcpy(modify_output_range(file, offset + done, size), content.data + done, size);
    }
}
