// The table of scenes.
#include "scenes/scene.h"

#include "scenes/image.h"
#include "scenes/panel.h"
#include "scenes/shader/shader.h"
#include "scenes/triangle.h"
#include "scenes/workload/workload.h"
#if KMSTRI_TEXT
#include "scenes/text/text.h"
#endif

#if !KMSTRI_TEXT
static struct scene *text_scene_create(const struct scene_options *, struct error *error) {
    error_fail(error, "this kmstri was built without the text scene; build it with TEXT=1");
    return nullptr;
}
#endif

static const struct scene_type {
    const char *name;
    struct scene *(*create)(const struct scene_options *options, struct error *error);
    struct color placeholder_color;
} scenes[] = {
    {"triangle", triangle_scene_create, SCENE_DEFAULT_BACKGROUND},
    [SCENE_TEXT] = {"text", text_scene_create, SCENE_DEFAULT_BACKGROUND},
    {"white", white_scene_create, {}},
    {"rgb", rgb_scene_create, {}},
    {"pink", pink_scene_create, {}},
    [SCENE_TESTCARD] = {"testcard", testcard_scene_create, {}},
    {"solid", solid_scene_create, {}},
};

int scene_get_count(void) {
    return ARRAY_LENGTH(scenes);
}

// By -1 - index.
static const struct scene_type user_scenes[] = {
    {"shader", shader_scene_create, {}},
    {"workload", workload_scene_create, {}},
    {"image", image_scene_create, {}},
};

static const struct scene_type *get_type(int index) {
    return index < 0 ? &user_scenes[-1 - index] : &scenes[index];
}

struct color scene_get_placeholder_color(int index) {
    return get_type(index)->placeholder_color;
}

const char *scene_get_name(int index) {
    return index < scene_get_count() ? get_type(index)->name : nullptr;
}

static bool add_layer(struct scene *scene, struct scene *layer) {
    struct scene **end = &scene->next_layer;
    while (*end)
        end = &(*end)->next_layer;
    *end = layer;
    scene->is_animated |= layer && layer->is_animated;
    return layer != nullptr;
}

struct scene *scene_create(int index, const struct scene_options *options, struct error *error) {
    struct scene_options base_options = *options;
    base_options.has_text_layer = false;
    struct scene *scene = get_type(index)->create(&base_options, error);
    if (scene &&
        (!options->has_text_layer || index == SCENE_TEXT ||
         add_layer(scene, text_scene_create(options, error))) &&
        (!options->logo || add_layer(scene, logo_scene_create(options, error))))
        return scene;
    scene_destroy(scene);
    return nullptr;
}

void scene_destroy(struct scene *scene) {
    for (struct scene *next; scene; scene = next) {
        next = scene->next_layer;
        scene->destroy(scene);
    }
}
