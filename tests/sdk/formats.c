/* Prints every mix of printf's flags, widths and precisions, for comparing with another libc. */
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static void convert(const char *options)
{
    static const int numbers[] = {0, 7, -4321};
    char format[32];
    for (const char *letter = "dxosbB"; *letter; letter++) {
        if (strpbrk(options, *letter == 's' ? "#0+ " : *letter == 'd' ? "#" : "+ "))
            continue;
        snprintf(format, sizeof format, "<%%%s%c%%%%", options, *letter);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            printf("%d ",
                   *letter == 's' ? printf(format, "text" + 2 * i) : printf(format, numbers[i]));
    }
    puts(options);
}

int main(void)
{
    static const char *const flags[] = {"", "-", "0", "#", "+", " ", "-+", "0#", "0+"};
    static const char *const sizes[] = {"", "1", "6", ".2", "6.", "6.5", "3.5", "299"};
    for (size_t i = 0; i < COUNT_OF(flags) * COUNT_OF(sizes); i++) {
        char options[16];
        snprintf(options, sizeof options, "%s%s", flags[i % COUNT_OF(flags)],
                 sizes[i / COUNT_OF(flags)]);
        convert(options);
    }
    printf("%2$s %1$5d %3$-*1$s|\n", 7, "a", "b");
    printf("$%d\n", 9);
    wchar_t wide_string[80];
    swprintf(wide_string, COUNT_OF(wide_string), L"%#b %llB", 5, -1ULL);
    printf("%ls %llb %hhb\n", wide_string, -1ULL, 0x1ff);
}
