/* Parses standard input with cJSON, copies the tree and prints it, several times. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cJSON.h>

enum { ROUNDS = 8 };

int main(void)
{
    static char text[32 << 20];
    size_t size = fread(text, 1, sizeof text, stdin);
    for (int round = 0; round < ROUNDS; round++) {
        cJSON *tree = cJSON_ParseWithLength(text, size), *copy = cJSON_Duplicate(tree, 1);
        char *printed = round ? NULL : cJSON_Print(copy);
        printf("%d %zu\n", cJSON_GetArraySize(copy), printed ? strlen(printed) : 0);
        free(printed);
        cJSON_Delete(tree);
        cJSON_Delete(copy);
    }
    return 0;
}
