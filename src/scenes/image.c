#include "scenes/image.h"

#include "gl/program.h"
#include "gl/render_target.h"
#include "scenes/file_set.h"
#include "util/image_file/image_file.h"

#include <math.h>

static const char vertex_source[] = {
#include "shaders/blit.vert.inc"
};
static const char fragment_source[] = {
#include "shaders/image.frag.inc"
};

// Of the output's smaller dimension. A logo is never enlarged.
static const double LOGO_MAX_WIDTH = 0.36, LOGO_MAX_HEIGHT = 0.18, LOGO_MARGIN = 0.03;

struct image_scene {
    struct scene scene;
    enum fit fit;
    bool is_logo, is_opaque;
    struct size display_size, size; // the second is the file's, whatever the texture's
    int max_dimension;
    GLuint program, texture;
};

static struct size fit_size(const struct image_scene *self, struct size size, struct size area) {
    double x_scale = (double)area.width / size.width, y_scale = (double)area.height / size.height;
    int length = MIN(area.width, area.height);
    if (self->is_logo)
        return size_scale(size, MIN(1, MIN(LOGO_MAX_WIDTH * length / size.width,
                                           LOGO_MAX_HEIGHT * length / size.height)));
    if (self->fit == FIT_STRETCH)
        return area;
    return size_scale(size, self->fit == FIT_COVER ? MAX(x_scale, y_scale) : MIN(x_scale, y_scale));
}

// The texture gets the size at which it is shown, so that drawing it filters nothing away.
static struct size choose_texture_size(void *data, struct size size) {
    struct image_scene *self = data;
    self->size = size;
    size = fit_size(self, size, self->display_size);
    return (struct size){MIN(size.width, self->max_dimension),
                         MIN(size.height, self->max_dimension)};
}

static struct rect get_rect(const struct image_scene *self, struct size area) {
    struct size size = fit_size(self, self->size, area);
    int margin = (int)lround(LOGO_MARGIN * MIN(area.width, area.height));
    return self->is_logo
               ? (struct rect){area.width - size.width - margin, area.height - size.height - margin,
                               size.width, size.height}
               : (struct rect){(area.width - size.width) / 2, (area.height - size.height) / 2,
                               size.width, size.height};
}

static struct rect get_logo_bounds(const struct scene *scene, const struct scene_frame *frame) {
    return rect_rotate(get_rect((const struct image_scene *)scene, frame->size), frame->size,
                       frame->rotation);
}

static void draw_scene(const struct scene *scene, const struct scene_frame *frame,
                       const struct scene_frame *) {
    const struct image_scene *self = (const struct image_scene *)scene;
    struct rect rect = get_rect(self, frame->size);
    struct vec2 vertices[4][2]; // the position and the texture coordinate
    for (int i = 0; i < 4; i++) {
        bool is_right = i % 2, is_top = i / 2;
        struct vec2 pixel = {(float)(rect.x + is_right * rect.width),
                             (float)(rect.y + is_top * rect.height)};
        vertices[i][0] =
            vec2_rotate(vec2_to_clip_space(pixel, rect_from_size(frame->size)), frame->rotation);
        vertices[i][1] = (struct vec2){is_right, !is_top};
    }
    if (!self->is_opaque)
        glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glUseProgram(self->program);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, vertices);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisableVertexAttribArray(0);
    glDisable(GL_BLEND);
}

static void destroy_scene(struct scene *scene) {
    struct image_scene *self = (struct image_scene *)scene;
    glDeleteProgram(self->program);
    glDeleteTextures(1, &self->texture);
    free(self);
}

static bool load_texture(struct image_scene *self, const struct content_file *file,
                         struct error *error) {
    struct image image;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &self->max_dimension);
    if (!image_decode(&image,
                      &(struct image_request){file->path, file->data, file->size,
                                              choose_texture_size, self, true},
                      error))
        return false;
    self->is_opaque = true;
    for (size_t i = 0; i < (size_t)image.size.width * image.size.height; i++)
        self->is_opaque &= image.pixels[4 * i + 3] == 255;
    self->texture = texture_create(GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, image.size.width, image.size.height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image.pixels);
    free(image.pixels);
    return glGetError() != GL_OUT_OF_MEMORY ||
           error_fail(error, "the GPU has no memory for %s at %dx%d", file->path, image.size.width,
                      image.size.height);
}

static struct scene *create_scene(const struct scene_options *options, bool is_logo,
                                  struct error *error) {
    struct image_scene *self = xcalloc(1, sizeof *self);
    *self = (struct image_scene){
        .scene = {.draw = draw_scene,
                  .get_bounds = is_logo ? get_logo_bounds : nullptr,
                  .destroy = destroy_scene,
                  .background = color_get_or(options->background, (struct color){}),
                  .is_per_output = is_logo},
        .fit = options->fit,
        .is_logo = is_logo,
        .display_size = is_logo ? options->output_size : options->canvas_size,
        .program = program_create("image", vertex_source, fragment_source,
                                  (const char *const[]){"a_vertex", nullptr}, error)};
    if (self->program && load_texture(self, is_logo ? options->logo : options->image, error))
        return &self->scene;
    destroy_scene(&self->scene);
    return nullptr;
}

struct scene *image_scene_create(const struct scene_options *options, struct error *error) {
    return create_scene(options, false, error);
}

struct scene *logo_scene_create(const struct scene_options *options, struct error *error) {
    return create_scene(options, true, error);
}
