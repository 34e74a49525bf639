/* Keeping the cache within its size limit, by evicting the least recently used entries. */
#pragma once

#include <stdint.h>

/* In bytes, from $PEXE_CACHE_MIB. */
uintmax_t get_cache_limit(void);
void record_entry_use(const char *entry_directory);
/* Never evicts `kept_key` or an entry whose program is running. Also removes the staging
 * directories of killed translations. */
void trim_cache(const char *kept_key, uintmax_t limit);
