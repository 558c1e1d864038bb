#include "scenes/shader/texture.h"

#include "scenes/shader/stock.h"
#include "util/image_file/image_file.h"

#include <endian.h>
#include <string.h>

static int get_max_dimension(GLenum limit) {
    GLint dimension = 0;
    glGetIntegerv(limit, &dimension);
    return MIN(dimension, MAX_TEXTURE_DIMENSION);
}

// An image above the limit is reduced, because texture coordinates do not depend on the size.
static struct size limit_size(void *data, struct size size) {
    return size_scale(size, MIN(1, *(const int *)data / (double)MAX(size.width, size.height)));
}

static bool decode_file(struct image *image, const struct content_file *file, int max_dimension,
                        struct error *error) {
    return image_decode(image,
                        &(struct image_request){file->path, file->data, file->size, limit_size,
                                                &max_dimension, false},
                        error);
}

static void upload_image(GLenum target, struct size size, const uint8_t *pixels) {
    glTexImage2D(target, 0, GL_RGBA, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static bool load_image(struct texture *texture, const struct channel *channel,
                       struct error *error) {
    struct image image;
    if (channel->kind == CHANNEL_STOCK)
        image = stock_create_image(channel->index);
    else if (!decode_file(&image, channel->files[0], get_max_dimension(GL_MAX_TEXTURE_SIZE), error))
        return false;
    if (channel->flips)
        image_flip_y(&image);
    for (int i = 0; channel->is_red_only && i < image.size.width * image.size.height; i++)
        memcpy(image.pixels + 4 * i + 1, (uint8_t[]){0, 0, 255}, 3);
    upload_image(GL_TEXTURE_2D, texture->size = image.size, image.pixels);
    free(image.pixels);
    return true;
}

static bool load_cube_map(struct texture *texture, const struct channel *channel,
                          struct error *error) {
    int faces_per_file = channel->files[1] ? 1 : 6;
    int max_dimension = get_max_dimension(GL_MAX_CUBE_MAP_TEXTURE_SIZE);
    for (int face = 0; face < 6;) {
        const struct content_file *file = channel->files[face];
        struct image image;
        if (!decode_file(&image, file, faces_per_file * max_dimension, error))
            return false;
        int length = face ? texture->size.width : image.size.width;
        texture->size = (struct size){length, length};
        bool has_faces = size_equal(image.size, (struct size){length, faces_per_file * length});
        for (int i = 0; has_faces && i < faces_per_file; i++, face++) {
            // With vflip, Shadertoy flips each face and exchanges the top and the bottom.
            bool flips = faces_per_file == 1 && channel->flips;
            if (flips)
                image_flip_y(&image);
            upload_image(GL_TEXTURE_CUBE_MAP_POSITIVE_X +
                             (flips && face / 2 == 1 ? face ^ 1 : face),
                         texture->size, image.pixels + (size_t)4 * i * length * length);
        }
        free(image.pixels);
        if (!has_faces)
            return error_fail(error, "%s is %dx%d, but this cube map needs %dx%d", file->path,
                              image.size.width, image.size.height, length, faces_per_file * length);
    }
    return true;
}

static bool load_volume(struct texture *texture, const struct content_file *file,
                        struct error *error) {
    struct {
        char signature[4];
        uint32_t lengths[3];
        uint8_t channel_count, layout;
        uint16_t format; // 0 for bytes
    } header = {};
    memcpy(&header, file->data, MIN(file->size, sizeof header));
    bool is_valid = memcmp(header.signature, "BIN", 4) == 0 && header.format == 0 &&
                    header.channel_count >= 1 && header.channel_count <= 4;
    uint64_t size = header.channel_count;
    for (int i = 0; i < 3; i++) {
        header.lengths[i] = le32toh(header.lengths[i]);
        is_valid &= header.lengths[i] - 1 < (uint32_t)get_max_dimension(GL_MAX_3D_TEXTURE_SIZE);
        size *= header.lengths[i];
    }
    if (!is_valid || file->size < sizeof header + size)
        return error_fail(error, "%s is not a volume of bytes in Shadertoy's .bin format",
                          file->path);
    static const GLenum formats[][2] = {
        {GL_R8, GL_RED}, {GL_RG8, GL_RG}, {GL_RGB8, GL_RGB}, {GL_RGBA8, GL_RGBA}};
    const GLenum *format = formats[header.channel_count - 1];
    texture->size = (struct size){(int)header.lengths[0], (int)header.lengths[1]};
    texture->depth = (int)header.lengths[2];
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage3D(GL_TEXTURE_3D, 0, format[0], texture->size.width, texture->size.height,
                 texture->depth, 0, format[1], GL_UNSIGNED_BYTE, file->data + sizeof header);
    return true;
}

bool texture_load_channel(struct texture *texture, const struct channel *channel, GLenum target,
                          struct error *error) {
    *texture = (struct texture){.depth = 1};
    glGenTextures(1, &texture->id);
    glBindTexture(target, texture->id);
    bool is_loaded = target == GL_TEXTURE_2D || channel->kind == CHANNEL_STOCK
                         ? load_image(texture, channel, error)
                     : target == GL_TEXTURE_3D ? load_volume(texture, channel->files[0], error)
                                               : load_cube_map(texture, channel, error);
    if (is_loaded && channel->sampling.filter == FILTER_MIPMAP)
        glGenerateMipmap(target);
    return is_loaded && (glGetError() != GL_OUT_OF_MEMORY ||
                         error_fail(error, "the GPU has no memory for the %dx%d texture of %s",
                                    texture->size.width, texture->size.height, channel->name));
}
