/* qsort as a merge sort. It takes a fraction of the time of musl's smoothsort, and keeps equal
 * elements in order, as glibc does and as many programs expect without knowing it. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef int simple_comparison(const void *left, const void *right);
typedef int comparison(const void *left, const void *right, void *context);

enum { STACK_SCRATCH_SIZE = 1024 };

struct sort {
    size_t size;
    simple_comparison *compare_without_context; /* If null, the next two are used. */
    comparison *compare;
    void *context;
    char *scratch; /* As large as the array, or null if there is no memory. */
};

static int compare_elements(const void *left, const void *right, const struct sort *sort)
{
    return sort->compare_without_context ? sort->compare_without_context(left, right)
                                         : sort->compare(left, right, sort->context);
}

static void copy_element(char *to, const char *from, size_t size)
{
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, size);
}

[[gnu::noinline, clang::minsize]] static void reverse_bytes(char *start, char *end)
{
    for (; start + 1 < end; start++) {
        char byte = *start;
        *start = *--end;
        *end = byte;
    }
}

/* Merges the sorted ranges on each side of `middle` without scratch memory. A rotation puts the
 * left range's median in its final position, which leaves two smaller merges. */
[[clang::minsize]] static void merge_in_place(const struct sort *sort, char *start, char *middle,
                                              char *end)
{
    size_t size = sort->size;
    if (start == middle || middle == end)
        return;
    char *median = start + (middle - start) / size / 2 * size;
    char *boundary = middle;
    while (boundary < end && compare_elements(median, boundary, sort) > 0)
        boundary += size;
    reverse_bytes(median, middle);
    reverse_bytes(middle, boundary);
    reverse_bytes(median, boundary);
    char *moved_median = median + (boundary - middle);
    merge_in_place(sort, start, median, moved_median);
    merge_in_place(sort, moved_median + size, boundary, end);
}

/* The comparison sees only elements of the array itself, as C requires. */
static void merge_sort(struct sort *sort, char *base, size_t count)
{
    size_t size = sort->size;
    char *middle = base + count / 2 * size;
    char *end = base + count * size;
    if (count > 3)
        merge_sort(sort, base, count / 2);
    if (count > 2)
        merge_sort(sort, middle, count - count / 2);
    if (!sort->scratch) {
        merge_in_place(sort, base, middle, end);
        return;
    }

    char *left = base;
    char *right = middle;
    char *merged = sort->scratch;
    do {
        /* No branch: it would be mispredicted half of the time. */
        size_t right_step = -(size_t)(compare_elements(left, right, sort) > 0) & size;
        copy_element(merged, __builtin_unpredictable(right_step) ? right : left, size);
        merged += size;
        right += right_step;
        left += size - right_step;
    } while (left < middle && right < end);
    memmove(end - (middle - left), left, middle - left);
    memcpy(base, sort->scratch, merged - sort->scratch);
}

static void free_scratch(char **block)
{
    __libc_free(*block);
}

static void sort_array(void *base, size_t count, struct sort sort)
{
    if (count < 2 || sort.size == 0)
        return;
    char on_stack[STACK_SCRATCH_SIZE];
    size_t total = count * sort.size;
    __attribute__((cleanup(free_scratch))) char *on_heap =
        total > sizeof on_stack ? __libc_malloc(total) : NULL;
    sort.scratch = total > sizeof on_stack ? on_heap : on_stack;
    merge_sort(&sort, base, count);
}

weak void qsort(void *base, size_t count, size_t size, simple_comparison *compare)
{
    sort_array(base, count, (struct sort){.size = size, .compare_without_context = compare});
}

weak void qsort_r(void *base, size_t count, size_t size, comparison *compare, void *context)
{
    sort_array(base, count, (struct sort){.size = size, .compare = compare, .context = context});
}
