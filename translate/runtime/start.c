/* From the kernel's initial stack to the program's entry point. */
#include "translate/runtime/start.h"

#include "translate/runtime/memory/address_space.h"
#include "translate/runtime/primitives.h"

enum { RANDOM_SIZE = 16, STACK_ALIGNMENT = 16 };

size_t page_size;
const void *vdso_image;

struct auxiliary_entry {
    unsigned long type, value;
};

static void *as_pointer(unsigned long value)
{
    return (void *)value;
}

static unsigned long find_auxiliary(const struct auxiliary_entry *entry, unsigned long type)
{
    while (entry->type != AT_NULL && entry->type != type)
        entry++;
    return entry->type == AT_NULL ? 0 : entry->value;
}

/* The rest describe the CPU or the native executable. */
static bool is_portable_auxiliary(unsigned long type)
{
    return type == AT_PAGESZ || type == AT_RANDOM || type == AT_EXECFN || type == AT_CLKTCK
        || type == AT_SECURE || (type >= AT_UID && type <= AT_EGID);
}

/* The bytes that a value points at and that must move to where the program can reach them. */
static size_t get_string_size(unsigned long string)
{
    if (!IS_64_BIT || !string)
        return 0;
    size_t size = 1;
    for (const char *next = as_pointer(string); *next; next++)
        size++;
    return size;
}

static size_t get_auxiliary_size(const struct auxiliary_entry *entry)
{
    if (IS_64_BIT && entry->type == AT_RANDOM)
        return RANDOM_SIZE;
    return entry->type == AT_EXECFN ? get_string_size(entry->value) : 0;
}

static word copy_to_low_memory(unsigned long value, size_t size, char **next_byte)
{
    if (!size)
        return (word)value;
    char *copy = *next_byte;
    copy_bytes(copy, as_pointer(value), size);
    *next_byte += size;
    return to_address(copy);
}

[[noreturn]] void pexe_start(unsigned long *kernel_stack)
{
    unsigned long *strings = kernel_stack + 1, *arguments_end = strings + kernel_stack[0];
    unsigned long *strings_end = arguments_end + 1;
    while (*strings_end++)
        continue;
    const struct auxiliary_entry *auxiliary = (const void *)strings_end, *entry;
    page_size = find_auxiliary(auxiliary, AT_PAGESZ);
    vdso_image = as_pointer(find_auxiliary(auxiliary, AT_SYSINFO_EHDR));

    size_t data_size = 0;
    for (unsigned long *string = strings; string < strings_end; string++)
        data_size += get_string_size(*string);
    for (entry = auxiliary; entry->type != AT_NULL; entry++)
        data_size += get_auxiliary_size(entry);
    size_t word_count = (const unsigned long *)(entry + 1) - kernel_stack;
    size_t size = round_up(word_count * sizeof(word) + data_size, STACK_ALIGNMENT);

    /* A 32-bit kernel's block is rewritten where it is; the new one is never longer. */
#if IS_64_BIT
    word *info = create_main_stack(size, as_pointer(find_auxiliary(auxiliary, AT_RANDOM)));
#else
    word *info = (word *)kernel_stack;
    (void)size;
#endif
    word *next = info;
    char *next_byte = (char *)(info + word_count);
    *next++ = (word)kernel_stack[0];
    struct process_strings copies = {.arguments = to_address(next_byte)};
    for (unsigned long *string = strings; string < strings_end; string++) {
        size_t string_size = get_string_size(*string);
        if (string == arguments_end)
            copies.environment = to_address(next_byte);
        *next++ = copy_to_low_memory(*string, string_size, &next_byte);
        /* The program cannot reach the originals to erase a secret. A kernel that goes on reading
         * them reports only the program's name. */
        if (string_size && string != strings)
            __builtin_memset(as_pointer(*string), 0, string_size);
    }
    copies.end = to_address(next_byte);
    if (IS_64_BIT)
        redirect_process_strings(&copies, to_address(info));
    for (entry = auxiliary; entry->type != AT_NULL; entry++) {
        struct auxiliary_entry copy = *entry;
        if (is_portable_auxiliary(copy.type)) {
            *next++ = (word)copy.type;
            *next++ = copy_to_low_memory(copy.value, get_auxiliary_size(&copy), &next_byte);
        }
    }
    next[0] = next[1] = AT_NULL;
    catch_address_errors();
    pexe_call_on_stack(info, pexe_entry, info);
}
