// Draws the same frames on two GBM surfaces, one by damage and one in full, while the pointer
// jumps, and counts the pixels that differ. Delaying the release of buffers gives every buffer age.
//
// usage: compare_redraw LOGO
#include "gl/render_target.h"
#include "gl/swapchain.h"
#include "render/renderer.h"
#include "scenes/content.h"
#include "util/log.h"

#include <drm_fourcc.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

enum { FRAME_COUNT = 40, MAX_HELD_BUFFERS = 3 };
static const struct size SIZE = {323, 241};

static struct error error;

struct render_path {
    struct swapchain *swapchain;
    struct renderer *renderer;
    struct render_surface surface;
    struct buffer *held_buffers[MAX_HELD_BUFFERS + 1];
};

static void check_success(bool has_succeeded) {
    if (!has_succeeded)
        log_fatal("%s", error.message);
}

static struct render_path create_path(struct gl_context *gl, struct render_surface surface,
                                      struct renderer_options options) {
    struct buffer_layout layout = {SIZE, surface.format, DRM_FORMAT_MOD_INVALID};
    struct swapchain *swapchain =
        swapchain_create(gl, layout, (struct surface_requirements){}, &error);
    check_success(swapchain);
    return (struct render_path){swapchain, renderer_create(gl, options), surface, {}};
}

static struct image draw_frame(struct render_path *path, const struct scene *scene,
                               const struct scene_input *input, int held_count) {
    struct buffer **slot = &path->held_buffers[input->frame_index % (held_count + 1)];
    buffer_release(*slot);
    struct rect bounds;
    check_success(
        swapchain_acquire_buffer(path->swapchain, &path->surface.buffer_age, &error) &&
        renderer_draw_frame(path->renderer, scene, input, path->surface, nullptr, &bounds, &error));
    struct image image = gl_read_image(SIZE);
    *slot = swapchain_swap_buffers(path->swapchain, &error);
    return image;
}

static void destroy_path(struct render_path *path) {
    for (int i = 0; i <= MAX_HELD_BUFFERS; i++)
        buffer_release(path->held_buffers[i]);
    swapchain_destroy(path->swapchain);
    renderer_destroy(path->renderer);
}

static void compare_paths(struct gl_context *gl, const struct scene *scene, uint32_t format,
                          int held_count, enum rotation rotation) {
    struct render_surface surface = {
        .buffer_size = SIZE, .size = SIZE, .rotation = rotation, .format = format, .scale = 1};
    struct renderer_options options = {.keeps_aspect = rotation != ROTATE_0};
    struct render_path damage = create_path(gl, surface, options);
    options.redraws_fully = true;
    struct render_path full = create_path(gl, surface, options);
    struct scene_input input = {};
    int mismatch_count = 0, bright_count = 0;
    for (; input.frame_index < FRAME_COUNT; input.frame_index++) {
        input.time_s += drand48() < 0.2 ? 3 * drand48() : NOMINAL_FRAME_S;
        if (drand48() < 0.5)
            input.pointer = (struct vec2){(float)(2 * drand48() - 1), (float)(2 * drand48() - 1)};
        struct image a = draw_frame(&damage, scene, &input, held_count);
        struct image b = draw_frame(&full, scene, &input, held_count);
        for (int i = 0; i < SIZE.width * SIZE.height; i++) {
            mismatch_count += memcmp(a.pixels + 4 * i, b.pixels + 4 * i, 3) != 0;
            bright_count += a.pixels[4 * i] > 128;
        }
        free(a.pixels);
        free(b.pixels);
    }
    printf("age %d: %d wrong%s\n", damage.surface.buffer_age, mismatch_count,
           bright_count ? "" : ", but blank");
    destroy_path(&damage);
    destroy_path(&full);
}

int main(int, char **argv) {
    struct gl_context *gl = gl_context_create(open("/dev/dri/card0", O_RDWR), &error);
    check_success(gl);
    struct content content;
    struct scene_options options = {
        .background = COLOR_UNSET, .logo_path = argv[1], .output_size = SIZE};
    check_success(content_init(&content, SCENE_TRIANGLE, &options, &error));
    struct scene *scene = content_create_scene(&content, &error);
    check_success(scene);
    for (int held_count = 0; held_count <= MAX_HELD_BUFFERS; held_count++) {
        compare_paths(gl, scene, DRM_FORMAT_XRGB8888, held_count, ROTATE_0);
        compare_paths(gl, scene, DRM_FORMAT_XRGB8888, held_count, ROTATE_90);
        compare_paths(gl, scene, DRM_FORMAT_RGB565, held_count, ROTATE_0);
    }
    scene_destroy(scene);
    content_finish(&content);
    gl_context_destroy(gl);
    return EXIT_SUCCESS;
}
