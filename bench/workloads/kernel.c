/* Loops that a compiler can vectorise: a matrix product and an image blur. An argument divides
 * the work. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ORDER = 384, PRODUCTS = 40, WIDTH = 1920, HEIGHT = 1080, BLURS = 150 };

static float left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];
static uint8_t images[2][HEIGHT][WIDTH];

static uint32_t next_random(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 24;
}

static void multiply(void)
{
    for (int row = 0; row < ORDER; row++)
        for (int step = 0; step < ORDER; step++)
            for (int column = 0; column < ORDER; column++)
                product[row][column] += left[row][step] * right[step][column];
}

static void blur(uint8_t (*to)[WIDTH], uint8_t (*from)[WIDTH])
{
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 1; x < WIDTH - 1; x++)
            to[y][x] = (uint8_t)((from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]
                                  + 4 * from[y][x] + 4)
                                 >> 3);
}

int main(int argc, char **argv)
{
    long divisor = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    for (int row = 0; row < ORDER; row++)
        for (int column = 0; column < ORDER; column++) {
            left[row][column] = (float)next_random() / 256;
            right[row][column] = (float)next_random() / 256;
        }
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            images[0][y][x] = (uint8_t)next_random();

    for (int i = 0; i < PRODUCTS / divisor; i++)
        multiply();
    for (int i = 0; i < BLURS / divisor; i++)
        blur(images[~i & 1], images[i & 1]);

    double trace = 0;
    uint32_t hash = 0;
    for (int i = 0; i < ORDER; i++)
        trace += product[i][i];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            hash = hash * 31 + images[0][y][x];
    printf("%.3f %08x\n", trace, (unsigned)hash);
    return 0;
}
