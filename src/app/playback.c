#include "app/playback.h"

#include "util/clock.h"

#include <math.h>

void playback_init(struct playback *playback, const struct config *config) {
    *playback = (struct playback){.shows_hud = config->hud};
    // A kiosk's pointer can move before there is an output.
    pointer_init(&playback->pointer, config->mouse);
}

void playback_finish(struct playback *playback) {
    item_destroy(playback->item);
}

void playback_set_item(struct playback *playback, struct item *item) {
    item_destroy(playback->item);
    playback->item = item;
    playback->generation++;
    playback->change_count++;
    content_set_guarded(&item->content);
    playback_reset_clock(playback);
}

void playback_toggle_hud(struct playback *playback) {
    playback->shows_hud = !playback->shows_hud;
    playback->change_count++;
}

void playback_reset_clock(struct playback *playback) {
    playback->is_clock_running = false;
}

// So that a frame falls on --time exactly, render starts feedback less than a frame after 0.
static double get_start_time_s(const struct config *config, const struct scene *scene) {
    double fps = config->fps ?: DEFAULT_FPS;
    return config->command == COMMAND_RENDER && scene->has_feedback
               ? MAX(config->time_s - floor(config->time_s * fps + 1e-6) / fps, 0)
               : config->time_s;
}

int64_t playback_sample_input(struct playback *playback, const struct scene *scene,
                              int screen_index, int64_t time_ns, struct scene_input *input) {
    int64_t wall_clock_ns = get_clock_ns(CLOCK_REALTIME);
    if (!playback->is_clock_running) {
        playback->origin_ns = time_ns;
        playback->wall_origin_ns = wall_clock_ns;
    }
    playback->is_clock_running = true;
    struct pointer_sample pointer = pointer_take_sample(&playback->pointer, screen_index);
    const struct config *config = &playback->item->config;
    int64_t elapsed_ns = MAX(time_ns - playback->origin_ns, 0);
    input->time_s = get_start_time_s(config, scene) + ns_to_s(elapsed_ns);
    // A clock in a rendered sequence must run at the sequence's frame rate.
    input->wall_clock_s = ns_to_s(
        config->command == COMMAND_RENDER ? playback->wall_origin_ns + elapsed_ns : wall_clock_ns);
    input->keys = &playback->keys;
    input->pointer = pointer.position;
    input->is_pressed = pointer.is_pressed;
    return pointer.motion_ns;
}

bool playback_advance_instance(struct scene_instance *instance, struct scene_input *input,
                               int64_t period_ns, struct error *error) {
    instance->delta_s = input->delta_s =
        instance->frame_count ? MAX(input->time_s - instance->time_s, 0) : ns_to_s(period_ns);
    instance->time_s = input->time_s;
    input->frame_index = instance->frame_count++;
    return !instance->scene->update || instance->scene->update(instance->scene, input, error);
}
