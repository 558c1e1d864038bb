#include "scenes/shader/stock.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

enum pattern { PATTERN_WHITE, PATTERN_SHIFTED, PATTERN_BLUE, PATTERN_BAYER, PATTERN_NONE };

// A file's name is 64 hexadecimal digits, of which these are the first.
static const struct stock_file {
    const char *prefix;
    int size;
    enum pattern pattern;
    bool is_red_only;
} stock_files[] = {
    {"f735bee5", 256, PATTERN_SHIFTED, false}, {"3083c722", 64, PATTERN_WHITE, false},
    {"0c7bf5fe", 256, PATTERN_WHITE, true},    {"0a405623", 64, PATTERN_WHITE, true},
    {"cb49c003", 1024, PATTERN_BLUE, false},   {"85a6d686", 8, PATTERN_BAYER, true},
    {"ad56fba9", 512, PATTERN_NONE, true},
};

enum { TILE_SIZE = 256, TILE_AREA = TILE_SIZE * TILE_SIZE, BLUE_ITERATIONS = 4 };

static const struct stock_file *find_file(const char *name) {
    for (size_t i = 0; i < ARRAY_LENGTH(stock_files); i++)
        if (strncmp(name, stock_files[i].prefix, strlen(stock_files[i].prefix)) == 0)
            return &stock_files[i];
    return nullptr;
}

int stock_find_texture(const char *file_name) {
    const struct stock_file *file = find_file(file_name);
    return file && file->pattern != PATTERN_NONE ? (int)(file - stock_files) : -1;
}

bool stock_is_red_only(const char *file_name) {
    const struct stock_file *file = find_file(file_name);
    return file && file->is_red_only;
}

static int get_tile_index(int x, int y) {
    return (y & (TILE_SIZE - 1)) * TILE_SIZE + (x & (TILE_SIZE - 1));
}

// Subtracts a blurred copy, and makes the histogram uniform again.
static void remove_low_frequencies(uint8_t tile[TILE_AREA]) {
    enum { OFFSET = 16 * 255, LEVEL_COUNT = 2 * OFFSET + 1 };
    int *levels = xcalloc(TILE_AREA, sizeof *levels),
        *ranks = xcalloc(LEVEL_COUNT + 1, sizeof *ranks);
    for (int i = 0; i < TILE_AREA; i++) {
        levels[i] = OFFSET + 16 * tile[i];
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                levels[i] -= (2 - abs(dx)) * (2 - abs(dy)) *
                             tile[get_tile_index(i % TILE_SIZE + dx, i / TILE_SIZE + dy)];
        ranks[levels[i] + 1]++;
    }
    for (int level = 1; level < LEVEL_COUNT; level++)
        ranks[level] += ranks[level - 1];
    for (int i = 0; i < TILE_AREA; i++)
        tile[i] = ranks[levels[i]]++ * 256 / TILE_AREA;
    free(levels);
    free(ranks);
}

static int get_bayer_value(int x, int y) {
    int rank = 0;
    for (int bit = 0; bit < 3; bit++)
        rank = 4 * rank + 2 * ((x ^ y) >> bit & 1) + (y >> bit & 1);
    return (rank * 255 + 31) / 63;
}

struct image stock_create_image(int index) {
    const struct stock_file *file = &stock_files[index];
    struct image image = image_create((struct size){file->size, file->size});
    uint8_t *tile = xcalloc(TILE_AREA, 1);
    unsigned short seed[3] = {1, 2, index};
    for (int channel = 0; channel < 4; channel++) {
        // 3D noise functions get two slices from one sample, because green and alpha repeat red and
        // blue at an offset.
        bool is_shifted = file->pattern == PATTERN_SHIFTED && channel % 2;
        for (int i = 0; i < TILE_AREA && !is_shifted; i++)
            tile[i] = (uint8_t)(nrand48(seed) >> 23);
        for (int i = 0; i < BLUE_ITERATIONS && file->pattern == PATTERN_BLUE; i++)
            remove_low_frequencies(tile);
        for (int y = 0; y < file->size; y++)
            for (int x = 0; x < file->size; x++)
                image.pixels[4 * (y * file->size + x) + channel] =
                    file->pattern == PATTERN_BAYER
                        ? get_bayer_value(x, y)
                        : tile[get_tile_index(x - 37 * is_shifted, y - 17 * is_shifted)];
    }
    free(tile);
    return image;
}
