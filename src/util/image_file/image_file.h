// Decodes PNG and JPEG files as cameras and phones save them.
#pragma once

#include "util/image.h"

enum { MAX_IMAGE_FILE_MIB = 128, MAX_IMAGE_MEGAPIXELS = 256, MAX_IMAGE_DIMENSION = 65000 };
// An interlaced PNG or a progressive JPEG cannot be decoded row by row.
enum { MAX_DECODER_MIB = 128 };

// Returns the size to reduce an image of `size` to. Both have the EXIF orientation applied.
typedef struct size image_size_function(void *data, struct size size);

struct image_request {
    const char *name; // for messages
    const void *bytes;
    size_t byte_count;
    image_size_function *get_size; // a result above the image's own size is ignored
    void *data;
    bool premultiplies_alpha;
};

// The result has its top row first. Memory use depends on the result's size, not on the file's.
bool image_decode(struct image *image, const struct image_request *request, struct error *error);
