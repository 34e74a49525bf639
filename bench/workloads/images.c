/* Paints a picture, then encodes and decodes it with the stb libraries. An argument divides the
 * picture's height. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STBI_NO_SIMD
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 1280, HEIGHT = 720, CHANNELS = 3, SIZE = WIDTH * HEIGHT * CHANNELS };

static uint8_t picture[SIZE], encoded[2 * SIZE];
static int row_count, encoded_size;

static void collect(void *context, void *bytes, int count)
{
    (void)context;
    memcpy(encoded + encoded_size, bytes, count);
    encoded_size += count;
}

static void decode(const char *format, int times)
{
    uint32_t hash = 0;
    while (times--) {
        int width, height;
        uint8_t *pixels =
            stbi_load_from_memory(encoded, encoded_size, &width, &height, NULL, CHANNELS);
        for (int i = 0; i < row_count * WIDTH * CHANNELS; i += 7)
            hash = hash * 31 + pixels[i];
        stbi_image_free(pixels);
    }
    printf("%s: %d bytes, %08x\n", format, encoded_size, (unsigned)hash);
    encoded_size = 0;
}

int main(int argc, char **argv)
{
    row_count = HEIGHT / (argc > 1 ? strtol(argv[1], NULL, 10) : 1);
    uint32_t noise = 1;
    for (int i = 0; i < row_count * WIDTH * CHANNELS; i++) {
        int x = i / CHANNELS % WIDTH, y = i / CHANNELS / WIDTH;
        noise = noise * 1664525 + 1013904223;
        picture[i] = (uint8_t)((x * x + y * y * (i % CHANNELS + 1)) / 900 + (noise >> 29));
    }
    for (int quality = 50; quality < 100; quality += 15) {
        stbi_write_jpg_to_func(collect, NULL, WIDTH, row_count, CHANNELS, picture, quality);
        decode("JPEG", 3);
    }
    stbi_write_png_to_func(collect, NULL, WIDTH, row_count, CHANNELS, picture, 0);
    decode("PNG", 4);
    return 0;
}
