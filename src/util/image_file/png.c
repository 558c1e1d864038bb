#include "util/image_file/decoder.h"

#include "util/alloc.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

struct png_source {
    const uint8_t *next, *end;
};

static void read_bytes(png_struct *png, png_byte *bytes, size_t size) {
    struct png_source *source = png_get_io_ptr(png);
    if (size > (size_t)(source->end - source->next))
        png_error(png, "the file is truncated");
    memcpy(bytes, source->next, size);
    source->next += size;
}

static void on_error(png_struct *png, const char *message) {
    const struct decoder *decoder = png_get_error_ptr(png);
    error_fail(decoder->error, "cannot decode %s: %s", decoder->request->name, message);
    png_longjmp(png, 1);
}

// They are about ancillary chunks, such as a color profile.
static void ignore_warning(png_struct *, const char *) {
}

static void read_exif_chunk(struct decoder *decoder, png_struct *png, png_info *info) {
    static const char signature[6] = "Exif\0"; // libexif expects it, and PNG omits it
    png_uint_32 size;
    png_byte *data;
    if (!png_get_eXIf_1(png, info, &size, &data))
        return;
    uint8_t *exif = xcalloc(sizeof signature + size, 1);
    memcpy(mempcpy(exif, signature, sizeof signature), data, size);
    decoder_read_exif(decoder, exif, sizeof signature + size);
    free(exif);
}

static bool read_image(struct decoder *decoder, png_struct *png, png_info *info) {
    png_read_info(png, info);
    read_exif_chunk(decoder, png, info);
    struct size size = {(int)png_get_image_width(png, info), (int)png_get_image_height(png, info)};
    if (!decoder_choose_size(decoder, size))
        return false;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_size = (size_t)4 * size.width;
    if (pass_count > 1 && (double)row_size * size.height > MAX_DECODER_MIB << 20)
        return error_fail(decoder->error,
                          "%s is interlaced, and decoding it would take over %d MiB; save it "
                          "without interlacing",
                          decoder->request->name, MAX_DECODER_MIB);
    decoder_begin_rows(decoder, size, pass_count > 1 ? size.height : 1);
    for (int pass = 1; pass <= pass_count; pass++)
        for (int y = 0; y < size.height; y++) {
            uint8_t *row = decoder->rows + (pass_count > 1 ? y * row_size : 0);
            png_read_row(png, row, nullptr);
            if (pass == pass_count)
                decoder_add_row(decoder, row);
        }
    return true;
}

static bool catch_errors(struct decoder *decoder, png_struct *png, png_info *info) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_image(decoder, png, info);
}

bool decoder_read_png(struct decoder *decoder) {
    const uint8_t *bytes = decoder->request->bytes;
    struct png_source source = {bytes, bytes + decoder->request->byte_count};
    png_struct *png = check_allocation(
        png_create_read_struct(PNG_LIBPNG_VER_STRING, decoder, on_error, ignore_warning));
    png_info *info = check_allocation(png_create_info_struct(png));
    png_set_read_fn(png, &source, read_bytes);
    bool is_read = catch_errors(decoder, png, info);
    png_destroy_read_struct(&png, &info, nullptr);
    return is_read;
}
