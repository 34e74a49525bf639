#include "translate/common/worker_pool.h"

#include <pthread.h>

#include "support/base/containers.h"
#include "support/os/crashes.h"
#include "support/os/progress.h"

/* How far a streamed back end may run ahead of the consumer. */
enum { PENDING_UNITS_PER_THREAD = 4 };

struct job {
    struct unit unit;
    size_t code_size;
    bool is_compiled;
    struct compiled_unit output;
};

struct pool {
    const struct backend *backend;
    const struct translation *translation;
    unit_consumer *consume;
    void *context;
    struct job *jobs, **schedule;

    pthread_mutex_t lock; /* It guards the rest, and each job's `is_compiled`. */
    pthread_cond_t has_advanced;
    size_t started_count, consumed_count;
    unsigned worker_count;
    /* Of the rejected jobs, the first in the schedule: all before it have started by then, so the
     * choice does not depend on the number of threads. */
    size_t rejected_index;
    struct validation_error *error;
};

static size_t get_code_size(const struct module_reader *reader, const struct unit *unit)
{
    size_t size = 0;
    for (size_t i = 0; i < arrlenu(unit->groups); i++) {
        struct span forms = reader->groups[unit->groups[i]].streams[STREAM_FORM];
        size += (size_t)(forms.end - forms.at);
    }
    return size;
}

static int compare_by_falling_size(const void *first, const void *second)
{
    const struct job *a = *(struct job *const *)first, *b = *(struct job *const *)second;
    if (a->code_size != b->code_size)
        return a->code_size < b->code_size ? 1 : -1;
    return (a > b) - (a < b);
}

static void free_output(struct compiled_unit *output)
{
    for (size_t i = 0; i < arrlenu(output->functions); i++)
        free_machine_code(&output->functions[i]);
    arrfree(output->functions);
    free(output->object.data);
    *output = (struct compiled_unit){};
}

static void consume_compiled_jobs(struct pool *pool)
{
    while (pool->consumed_count < arrlenu(pool->jobs)
           && pool->jobs[pool->consumed_count].is_compiled) {
        struct job *job = &pool->jobs[pool->consumed_count++];
        pool->consume(pool->context, &job->output);
        free_output(&job->output);
    }
}

/* Is called with the lock held, and releases it while the back end runs. */
static void run_next_job(struct pool *pool, unsigned thread_index)
{
    size_t index = pool->started_count++;
    struct job *job = pool->schedule[index];
    pthread_mutex_unlock(&pool->lock);
    show_progress("unit %zu of %zu", index + 1, arrlenu(pool->jobs));
    struct validation_error error = {};
    bool is_compiled = pool->backend->compile_unit(pool->translation, &job->unit, thread_index,
                                                   &job->output, &error);
    pthread_mutex_lock(&pool->lock);
    job->is_compiled = is_compiled;
    if (!is_compiled && index < pool->rejected_index) {
        pool->rejected_index = index;
        *pool->error = error;
    }
    if (pool->backend->is_streamed)
        consume_compiled_jobs(pool);
    pthread_cond_broadcast(&pool->has_advanced);
}

static void *run_worker(void *shared)
{
    struct pool *pool = shared;
    install_crash_stack();
    size_t max_pending_count = pool->backend->is_streamed
        ? (size_t)PENDING_UNITS_PER_THREAD * pool->translation->thread_count
        : SIZE_MAX;
    pthread_mutex_lock(&pool->lock);
    unsigned thread_index = pool->worker_count++;
    while (pool->rejected_index == SIZE_MAX && pool->started_count < arrlenu(pool->jobs)) {
        if (pool->started_count - pool->consumed_count < max_pending_count)
            run_next_job(pool, thread_index);
        else
            pthread_cond_wait(&pool->has_advanced, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

static void run_workers(struct pool *pool)
{
    pthread_t *threads = nullptr;
    while (arrlenu(threads) + 1 < pool->translation->thread_count
           && arrlenu(threads) + 1 < arrlenu(pool->jobs)) {
        pthread_t thread;
        if (pthread_create(&thread, nullptr, run_worker, pool) != 0)
            break; /* The threads that did start take all jobs. */
        arrput(threads, thread);
    }
    run_worker(pool);
    for (size_t i = 0; i < arrlenu(threads); i++)
        pthread_join(threads[i], nullptr);
    arrfree(threads);
}

static void schedule_jobs(struct pool *pool)
{
    struct unit *units = pool->backend->plan_units(pool->translation);
    for (size_t i = 0; i < arrlenu(units); i++)
        arrput(pool->jobs,
               ((struct job){.unit = units[i],
                             .code_size = get_code_size(pool->translation->reader, &units[i])}));
    arrfree(units);
    for (size_t i = 0; i < arrlenu(pool->jobs); i++)
        arrput(pool->schedule, &pool->jobs[i]);
    if (pool->schedule && !pool->backend->is_streamed)
        qsort(pool->schedule, arrlenu(pool->jobs), sizeof(struct job *), compare_by_falling_size);
}

bool compile_module(const struct backend *backend, const struct translation *translation,
                    unit_consumer *consume, void *context, struct validation_error *error)
{
    struct pool pool = {.backend = backend,
                        .translation = translation,
                        .consume = consume,
                        .context = context,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_advanced = PTHREAD_COND_INITIALIZER,
                        .rejected_index = SIZE_MAX,
                        .error = error};
    schedule_jobs(&pool);
    run_workers(&pool);
    hide_progress();
    bool is_valid = pool.rejected_index == SIZE_MAX;
    if (is_valid)
        consume_compiled_jobs(&pool);

    for (size_t i = 0; i < arrlenu(pool.jobs); i++) {
        free_output(&pool.jobs[i].output);
        arrfree(pool.jobs[i].unit.groups);
        arrfree(pool.jobs[i].unit.variables);
    }
    arrfree(pool.jobs);
    arrfree(pool.schedule);
    return is_valid;
}
