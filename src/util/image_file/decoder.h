// What the PNG and JPEG decoders share: the size checks, and a box filter that takes one row at a
// time and applies the orientation.
#pragma once

#include "util/image_file/image_file.h"

struct decoder {
    const struct image_request *request;
    struct error *error;
    struct image *image;
    int orientation; // EXIF's, from 1 to 8; 0 for none

    // In the file's orientation.
    struct size source_size, size;
    int source_y;
    uint8_t *rows;  // RGBA; scratch memory for the format's decoder
    float *sums[2]; // of the row being finished and of the next
};

// Checks the file's size against the limits, and sets `size`.
bool decoder_choose_size(struct decoder *decoder, struct size file_size);

// Rows of `source_size` follow, which is at least `size`. `rows` gets `row_count` of them.
void decoder_begin_rows(struct decoder *decoder, struct size source_size, int row_count);
void decoder_add_row(struct decoder *decoder, uint8_t *row);

// Sets `orientation` if the data has one. Call before decoder_choose_size.
void decoder_read_exif(struct decoder *decoder, const uint8_t *data, size_t size);

bool decoder_read_png(struct decoder *decoder);
bool decoder_read_jpeg(struct decoder *decoder);
