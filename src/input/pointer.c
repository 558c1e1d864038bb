#include "input/pointer.h"

#include "util/macros.h"

#include <strings.h>

// A double click. More would be replayed long after the event if no frames are being drawn.
enum { MAX_PENDING_EDGES = 4 };

void pointer_init(struct pointer *pointer, struct vec2 position) {
    *pointer = (struct pointer){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .geometry = {.screens = {{.size = {1280, 720}, .viewport = {0, 0, 1280, 720}}},
                     .screen_count = 1},
        .position = position};
}

struct pointer_sample pointer_take_sample(struct pointer *pointer, int screen_index) {
    pthread_mutex_lock(&pointer->mutex);
    struct pointer_events *pending = &pointer->pending[screen_index];
    pending->edge_count = MAX(0, pending->edge_count - 1);
    // The current state, with the edges that are still pending undone.
    bool is_pressed = (pointer->pressed_device_count > 0) != (pending->edge_count % 2 == 1);
    struct pointer_sample sample = {pointer->position, is_pressed, pending->motion_ns};
    pending->motion_ns = 0;
    pthread_mutex_unlock(&pointer->mutex);
    return sample;
}

void pointer_set_geometry(struct pointer *pointer, const struct pointer_geometry *geometry) {
    pthread_mutex_lock(&pointer->mutex);
    for (int i = pointer->geometry.screen_count; i < geometry->screen_count; i++)
        pointer->pending[i] = (struct pointer_events){};
    pointer->geometry = *geometry;
    pthread_mutex_unlock(&pointer->mutex);
}

static void set_position(struct pointer *pointer, struct vec2 position, int64_t time_ns) {
    pointer->position = (struct vec2){CLAMP(position.x, -1, 1), CLAMP(position.y, -1, 1)};
    for (int i = 0; i < pointer->geometry.screen_count; i++)
        pointer->pending[i].motion_ns = pointer->pending[i].motion_ns ?: time_ns;
}

void pointer_move_by(struct pointer *pointer, double dx, double dy, int64_t time_ns) {
    pthread_mutex_lock(&pointer->mutex);
    const struct pointer_screen *screen = &pointer->geometry.screens[0];
    struct size logical_size = size_rotate(rect_get_size(screen->viewport), screen->rotation);
    set_position(pointer,
                 (struct vec2){(float)(pointer->position.x + 2 * dx / logical_size.width),
                               (float)(pointer->position.y - 2 * dy / logical_size.height)},
                 time_ns);
    pthread_mutex_unlock(&pointer->mutex);
}

static const struct pointer_screen *find_screen(const struct pointer_geometry *geometry,
                                                const struct pointer_mapping *mapping) {
    for (int i = 0; *mapping->screen_name && i < geometry->screen_count; i++)
        if (strcasecmp(geometry->screens[i].name, mapping->screen_name) == 0)
            return &geometry->screens[i];
    if (!mapping->is_touchscreen && geometry->span.size.width)
        return &geometry->span;
    for (int i = 0; i < geometry->screen_count; i++)
        if (geometry->screens[i].is_built_in)
            return &geometry->screens[i];
    return &geometry->screens[0];
}

void pointer_move_to(struct pointer *pointer, const struct pointer_mapping *mapping, double x,
                     double y, int64_t time_ns) {
    pthread_mutex_lock(&pointer->mutex);
    const struct pointer_screen *screen = find_screen(&pointer->geometry, mapping);
    struct vec2 pixel = {(float)(x * screen->size.width), (float)((1 - y) * screen->size.height)};
    set_position(pointer,
                 vec2_rotate_inverse(vec2_to_clip_space(pixel, screen->viewport), screen->rotation),
                 time_ns);
    pthread_mutex_unlock(&pointer->mutex);
}

void pointer_update_button(struct pointer *pointer, bool is_pressed) {
    pthread_mutex_lock(&pointer->mutex);
    bool was_pressed = pointer->pressed_device_count > 0;
    pointer->pressed_device_count += is_pressed ? 1 : -1;
    for (int i = 0; i < pointer->geometry.screen_count; i++) {
        int *edge_count = &pointer->pending[i].edge_count;
        *edge_count += was_pressed != (pointer->pressed_device_count > 0);
        if (*edge_count > MAX_PENDING_EDGES)
            *edge_count -= 2;
    }
    pthread_mutex_unlock(&pointer->mutex);
}
