#include "scenes/panel.h"

#include "util/alloc.h"

// The renderer's clear is the whole image.
static void draw_scene(const struct scene *, const struct scene_frame *,
                       const struct scene_frame *) {
}

static void destroy_scene(struct scene *scene) {
    free(scene);
}

struct scene *solid_scene_create(const struct scene_options *options, struct error *) {
    struct scene *scene = xcalloc(1, sizeof *scene);
    *scene =
        (struct scene){.draw = draw_scene,
                       .destroy = destroy_scene,
                       .background = color_get_or(options->background, (struct color){1, 1, 1}),
                       .is_per_output = true};
    return scene;
}
