// An image in memory, and saving it as a PNG.
#pragma once

#include "util/atomic_file.h"
#include "util/geometry.h"

#include <stdint.h>

// Four bytes per pixel (red, green, blue, alpha), bottom row first, as GL reads them back.
struct image {
    struct size size;
    uint8_t *pixels; // the owner frees it
};

// Black.
struct image image_create(struct size size);
void image_flip_y(struct image *image);

// Copies a rectangle of `source` to a rectangle of `image`, with bilinear filtering. Both
// rectangles count rows in memory order, and are clipped to their images.
void image_copy_scaled(struct image *image, struct rect destination_rect,
                       const struct image *source, struct rect source_rect);

// Writes an opaque PNG and commits the file.
bool image_save(const struct image *image, struct atomic_file *file, struct error *error);
