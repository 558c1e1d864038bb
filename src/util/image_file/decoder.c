#include "util/image_file/decoder.h"

#include "util/alloc.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

static struct size orient_size(const struct decoder *decoder, struct size size) {
    return size_rotate(size, decoder->orientation > 4 ? ROTATE_90 : ROTATE_0);
}

void decoder_read_exif(struct decoder *decoder, const uint8_t *data, size_t size) {
    ExifData *exif = exif_data_new_from_data(data, size);
    const ExifEntry *entry =
        exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    int orientation =
        entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif)) : 0;
    if (!decoder->orientation && orientation <= 8)
        decoder->orientation = orientation;
    exif_data_unref(exif);
}

bool decoder_choose_size(struct decoder *decoder, struct size file_size) {
    const struct image_request *request = decoder->request;
    if (MAX(file_size.width, file_size.height) > MAX_IMAGE_DIMENSION ||
        (double)file_size.width * file_size.height > MAX_IMAGE_MEGAPIXELS * 1e6)
        return error_fail(decoder->error,
                          "%s is %dx%d, over the limit of %d megapixels or %d pixels per side",
                          request->name, file_size.width, file_size.height, MAX_IMAGE_MEGAPIXELS,
                          MAX_IMAGE_DIMENSION);
    struct size size =
        orient_size(decoder, request->get_size(request->data, orient_size(decoder, file_size)));
    decoder->size = (struct size){CLAMP(size.width, 1, file_size.width),
                                  CLAMP(size.height, 1, file_size.height)};
    return true;
}

void decoder_begin_rows(struct decoder *decoder, struct size source_size, int row_count) {
    decoder->source_size = source_size;
    *decoder->image = image_create(orient_size(decoder, decoder->size));
    decoder->rows = xcalloc((size_t)source_size.width * row_count, 4);
    for (int i = 0; i < 2; i++)
        decoder->sums[i] = xcalloc(4 * ((size_t)decoder->size.width + 1), sizeof(float));
}

static void store_row(const struct decoder *decoder, int y, const uint8_t *row) {
    int orientation = decoder->orientation, width = decoder->size.width;
    struct size size = decoder->image->size;
    bool is_transposed = orientation > 4;
    bool flips_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    bool flips_y = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    ptrdiff_t x_step = flips_x ? -1 : 1, y_step = flips_y ? -size.width : size.width;
    ptrdiff_t index = (flips_x ? size.width - 1 : 0) +
                      (flips_y ? (ptrdiff_t)(size.height - 1) * size.width : 0) +
                      y * (is_transposed ? x_step : y_step);
    for (int x = 0; x < width; x++, index += is_transposed ? y_step : x_step)
        memcpy(decoder->image->pixels + 4 * index, row + 4 * x, 4);
}

// Each source pixel is split between the one or two destination pixels that it overlaps.
static void accumulate_row(const struct decoder *decoder, const uint8_t *row, float *sums,
                           float row_weight) {
    int width = decoder->size.width, source_width = decoder->source_size.width;
    float unit = row_weight / (float)source_width;
    for (int x = 0, remaining = source_width; x < source_width; x++, row += 4) {
        int overlap = MIN(width, remaining);
        for (int channel = 0; channel < 4; channel++)
            sums[channel] += (float)row[channel] * ((float)overlap * unit);
        remaining -= overlap;
        if (remaining > 0)
            continue;
        sums += 4;
        for (int channel = 0; channel < 4; channel++)
            sums[channel] += (float)row[channel] * ((float)(width - overlap) * unit);
        remaining = source_width - (width - overlap);
    }
}

void decoder_add_row(struct decoder *decoder, uint8_t *row) {
    int source_width = decoder->source_size.width, source_y = decoder->source_y++;
    for (uint8_t *pixel = row;
         decoder->request->premultiplies_alpha && pixel < row + 4 * source_width; pixel += 4)
        for (int channel = 0; channel < 3 && pixel[3] < 255; channel++)
            pixel[channel] = (pixel[channel] * pixel[3] + 127) / 255;
    if (size_equal(decoder->size, decoder->source_size)) {
        store_row(decoder, source_y, row);
        return;
    }
    int64_t height = decoder->size.height, source_height = decoder->source_size.height;
    int y = (int)(source_y * height / source_height);
    int64_t remaining = (y + 1) * source_height - source_y * height;
    float *sums = decoder->sums[y % 2];
    accumulate_row(decoder, row, sums, (float)MIN(height, remaining) / (float)source_height);
    if (remaining > height)
        return;
    if (remaining < height)
        accumulate_row(decoder, row, decoder->sums[1 - y % 2],
                       (float)(height - remaining) / (float)source_height);
    for (int i = 0; i < 4 * decoder->size.width; i++) {
        row[i] = (uint8_t)MIN(sums[i] + 0.5f, 255);
        sums[i] = 0;
    }
    store_row(decoder, y, row);
}

static bool has_signature(const struct image_request *request, const char *signature) {
    return request->byte_count >= strlen(signature) &&
           memcmp(request->bytes, signature, strlen(signature)) == 0;
}

bool image_decode(struct image *image, const struct image_request *request, struct error *error) {
    *image = (struct image){};
    struct decoder decoder = {.request = request, .error = error, .image = image};
    bool is_decoded =
        has_signature(request, "\x89PNG") ? decoder_read_png(&decoder)
        : has_signature(request, "\xff\xd8")
            ? decoder_read_jpeg(&decoder)
            : error_fail(error, "%s is not a PNG or JPEG image; convert it", request->name);
    free(decoder.rows);
    free(decoder.sums[0]);
    free(decoder.sums[1]);
    if (!is_decoded) {
        free(image->pixels);
        *image = (struct image){};
    }
    return is_decoded;
}
