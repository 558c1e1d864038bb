#include "util/image.h"

#include "util/alloc.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct image image_create(struct size size) {
    return (struct image){size, xcalloc((size_t)size.width * size.height, 4)};
}

static uint8_t *get_pixel(const struct image *image, int x, int y) {
    return image->pixels + 4 * ((size_t)y * image->size.width + x);
}

void image_flip_y(struct image *image) {
    size_t row_size = (size_t)4 * image->size.width;
    uint8_t *row = xcalloc(row_size, 1);
    for (int y = 0, other = image->size.height - 1; y < other; y++, other--) {
        memcpy(row, get_pixel(image, 0, y), row_size);
        memcpy(get_pixel(image, 0, y), get_pixel(image, 0, other), row_size);
        memcpy(get_pixel(image, 0, other), row, row_size);
    }
    free(row);
}

// The two source pixels around the center of a destination pixel, along one axis.
struct filter_tap {
    int first, second;
    float second_weight;
};

static struct filter_tap get_filter_tap(int offset, int destination_length, int source_start,
                                        int source_length) {
    double position =
        CLAMP((offset + 0.5) * source_length / destination_length - 0.5, 0, source_length - 1);
    int first = (int)position;
    return (struct filter_tap){source_start + first,
                               source_start + MIN(first + 1, source_length - 1),
                               (float)(position - first)};
}

static float interpolate(float a, float b, float weight) {
    return a + (b - a) * weight;
}

void image_copy_scaled(struct image *image, struct rect destination_rect,
                       const struct image *source, struct rect source_rect) {
    source_rect = rect_intersection(source_rect, rect_from_size(source->size));
    struct rect visible = rect_intersection(destination_rect, rect_from_size(image->size));
    for (int y = visible.y; y < visible.y + visible.height && !rect_is_empty(source_rect); y++) {
        struct filter_tap row = get_filter_tap(y - destination_rect.y, destination_rect.height,
                                               source_rect.y, source_rect.height);
        const uint8_t *first_row = get_pixel(source, 0, row.first),
                      *second_row = get_pixel(source, 0, row.second);
        for (int x = visible.x; x < visible.x + visible.width; x++) {
            struct filter_tap column = get_filter_tap(
                x - destination_rect.x, destination_rect.width, source_rect.x, source_rect.width);
            for (int channel = 0; channel < 4; channel++) {
                int left = 4 * column.first + channel, right = 4 * column.second + channel;
                float value = interpolate(
                    interpolate(first_row[left], first_row[right], column.second_weight),
                    interpolate(second_row[left], second_row[right], column.second_weight),
                    row.second_weight);
                get_pixel(image, x, y)[channel] = (uint8_t)lrintf(value);
            }
        }
    }
}

// After a write error, the commit reports errno.
static void on_png_error(png_struct *png, const char *) {
    png_longjmp(png, 1);
}

// One filter and run-length matching take under half the time of the defaults.
static bool write_png(png_struct *png, png_info *info, const struct image *image, FILE *stream) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    png_set_IHDR(png, info, image->size.width, image->size.height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = image->size.height - 1; y >= 0; y--)
        png_write_row(png, get_pixel(image, 0, y));
    png_write_end(png, nullptr);
    return true;
}

bool image_save(const struct image *image, struct atomic_file *file, struct error *error) {
    png_struct *png = check_allocation(
        png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, on_png_error, nullptr));
    png_info *info = check_allocation(png_create_info_struct(png));
    bool is_encoded = write_png(png, info, image, file->stream);
    png_destroy_write_struct(&png, &info);
    if (is_encoded || ferror(file->stream))
        return atomic_file_commit(file, error);
    atomic_file_discard(file);
    return error_fail(error, "cannot encode %s as a %dx%d PNG", file->path, image->size.width,
                      image->size.height);
}
