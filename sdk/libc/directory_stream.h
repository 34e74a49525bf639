/* In place of musl's DIR, one with room for the positions that telldir has handed out. */
#pragma once

#include <dirent.h>
#include <stddef.h>

struct __dirstream {
    off_t tell;
    int fd, buf_pos, buf_end;
    volatile int lock[1];
    off_t *positions;
    size_t position_count, latest_position;
    _Alignas(off_t) char buf[2048];
};

#define __dirstream __unused_dirstream
