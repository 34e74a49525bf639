#include <stdio.h>

int main(void)
{
    printf("Hello from a %zu-bit portable executable\n", 8 * sizeof(void *));
    return 0;
}
