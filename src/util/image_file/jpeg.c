#include "util/image_file/decoder.h"

#include <setjmp.h>
#include <stdio.h>

// jpeglib.h needs stdio.h first.
#include <jerror.h>
#include <jpeglib.h>

enum { SCALE_DENOMINATOR = 8 };

struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf error_jump;
    struct decoder *decoder;
};

static void on_error(j_common_ptr jpeg) {
    struct jpeg_reader *reader = (struct jpeg_reader *)jpeg;
    const char *name = reader->decoder->request->name;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    if (jpeg->err->msg_code == JERR_NO_BACKING_STORE)
        error_fail(reader->decoder->error,
                   "%s is progressive, and decoding it would take over %d MiB; save it smaller or "
                   "as a baseline JPEG",
                   name, MAX_DECODER_MIB);
    else
        error_fail(reader->decoder->error, "cannot decode %s: %s", name, message);
    longjmp(reader->error_jump, 1);
}

// libjpeg only warns of missing data, and fills the rest of the image with gray.
static void on_message(j_common_ptr jpeg, int level) {
    if (level < 0 &&
        (jpeg->err->msg_code == JWRN_JPEG_EOF || jpeg->err->msg_code == JWRN_HIT_MARKER))
        on_error(jpeg);
}

// Adobe's programs store each ink inverted.
static void convert_cmyk_row(uint8_t *row, int width, bool is_inverted) {
    int mask = is_inverted ? 0 : 255;
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = ((pixel[channel] ^ mask) * (pixel[3] ^ mask) + 127) / 255;
        pixel[3] = 255;
    }
}

static bool read_image(struct decoder *decoder, struct jpeg_decompress_struct *jpeg) {
    jpeg_create_decompress(jpeg);
    jpeg->mem->max_memory_to_use = (long)MAX_DECODER_MIB << 20;
    jpeg_mem_src(jpeg, decoder->request->bytes, decoder->request->byte_count);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        decoder_read_exif(decoder, marker->data, marker->data_length);
    struct size size = {(int)jpeg->image_width, (int)jpeg->image_height};
    if (!decoder_choose_size(decoder, size))
        return false;
    // The inverse DCT does most of the reduction, for less than a full decode costs.
    jpeg->scale_denom = SCALE_DENOMINATOR;
    for (jpeg->scale_num = 1;
         (int)jpeg->scale_num * size.width < SCALE_DENOMINATOR * decoder->size.width ||
         (int)jpeg->scale_num * size.height < SCALE_DENOMINATOR * decoder->size.height;)
        jpeg->scale_num *= 2;
    bool is_cmyk = jpeg->num_components == 4;
    jpeg->out_color_space = is_cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    decoder_begin_rows(decoder, (struct size){(int)jpeg->output_width, (int)jpeg->output_height},
                       1);
    while (jpeg->output_scanline < jpeg->output_height) {
        jpeg_read_scanlines(jpeg, &decoder->rows, 1);
        if (is_cmyk)
            convert_cmyk_row(decoder->rows, (int)jpeg->output_width, jpeg->saw_Adobe_marker);
        decoder_add_row(decoder, decoder->rows);
    }
    return true;
}

static bool catch_errors(struct jpeg_reader *reader) {
    if (setjmp(reader->error_jump))
        return false;
    return read_image(reader->decoder, &reader->jpeg);
}

bool decoder_read_jpeg(struct decoder *decoder) {
    struct jpeg_reader reader = {.decoder = decoder};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool is_read = catch_errors(&reader);
    jpeg_destroy_decompress(&reader.jpeg);
    return is_read;
}
