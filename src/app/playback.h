// What is shown: the item, its clock, the pointer, the keys and whether the HUD is on. It holds no
// GL objects, so it outlives every device.
#pragma once

#include "app/item.h"
#include "input/pointer.h"

// A reloaded scene draws at least so many frames, so that its render time can be measured.
enum { RELOAD_FRAME_COUNT = 8 };

// A device's copy of the item.
struct scene_instance {
    struct scene *scene;    // nullptr before the first device_set_scene
    unsigned generation;    // of the item that `scene` was created from
    double time_s, delta_s; // of the last update
    uint64_t frame_count;
};

struct playback {
    struct item *item;          // the last that loaded; nullptr before the first
    unsigned generation;        // counts the loads that succeeded
    struct error content_error; // why the last request failed, if it did
    uint64_t min_frame_count;   // even of a static scene

    bool shows_hud;
    unsigned
        change_count; // of anything but time and input; an output redraws fully when it differs
    struct pointer pointer;
    struct key_state keys;
    bool is_clock_running;
    int64_t origin_ns;      // when the scene time was at its start
    int64_t wall_origin_ns; // the same, since 1970
};

void playback_init(struct playback *playback, const struct config *config);
void playback_finish(struct playback *playback);

// Takes ownership of `item`, and destroys the previous one.
void playback_set_item(struct playback *playback, struct item *item);

// Takes effect at the next backend_reconcile.
void playback_toggle_hud(struct playback *playback);

// Makes the next frame the scene's first.
void playback_reset_clock(struct playback *playback);

// Samples the pointer for a frame of `scene` that output `screen_index` presents at `time_ns`.
// Returns the timestamp of the oldest pointer motion that is new to this frame, or 0.
int64_t playback_sample_input(struct playback *playback, const struct scene *scene,
                              int screen_index, int64_t time_ns, struct scene_input *input);

// Call once per frame of the device's fastest output. Sets the frame index and the time step.
bool playback_advance_instance(struct scene_instance *instance, struct scene_input *input,
                               int64_t period_ns, struct error *error);
