/* stb_ds advances a global seed whenever it creates a hash table, which worker threads do. The two
 * functions that create tables are compiled under other names, and wrapped with a mutex. */
#include <pthread.h>

#define STB_DS_IMPLEMENTATION
#define stbds_hmput_key put_key_unlocked
#define stbds_shmode_func create_string_map_unlocked
#include "support/base/containers.h"
#undef stbds_hmput_key
#undef stbds_shmode_func

typeof(put_key_unlocked) stbds_hmput_key;
typeof(create_string_map_unlocked) stbds_shmode_func;

static pthread_mutex_t seed_mutex = PTHREAD_MUTEX_INITIALIZER;

void *stbds_hmput_key(void *map, size_t element_size, void *key, size_t key_size, int mode)
{
    if (map && stbds_hash_table(STBDS_HASH_TO_ARR(map, element_size)))
        return put_key_unlocked(map, element_size, key, key_size, mode);
    pthread_mutex_lock(&seed_mutex);
    map = put_key_unlocked(map, element_size, key, key_size, mode);
    pthread_mutex_unlock(&seed_mutex);
    return map;
}

void *stbds_shmode_func(size_t element_size, int mode)
{
    pthread_mutex_lock(&seed_mutex);
    void *map = create_string_map_unlocked(element_size, mode);
    pthread_mutex_unlock(&seed_mutex);
    return map;
}
