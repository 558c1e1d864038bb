// The one pointer that every mouse, touchpad, tablet and touchscreen moves. The input thread and
// the main thread share it, so every function but pointer_init locks it.
#pragma once

#include "util/geometry.h"

#include <pthread.h>
#include <stdint.h>

enum { MAX_SCREENS = 16, SCREEN_NAME_CAPACITY = 32 };

// An area to which an absolute device maps.
struct pointer_screen {
    struct size size;     // in framebuffer pixels
    struct rect viewport; // what clip space covers; it extends past one screen of a span
    enum rotation rotation;
    bool is_built_in;
    char name[SCREEN_NAME_CAPACITY];
};

struct pointer_geometry {
    struct pointer_screen screens[MAX_SCREENS]; // one per output
    int screen_count;
    struct pointer_screen span; // all of them together; zero if they are mirrored
};

// Which screen an absolute device maps to.
struct pointer_mapping {
    char screen_name[SCREEN_NAME_CAPACITY]; // empty for the default
    bool is_touchscreen; // by default a built-in panel or the first screen; other devices, the span
};

struct pointer {
    pthread_mutex_t mutex;
    struct pointer_geometry geometry;
    struct vec2 position;     // in clip space, in the logical orientation
    int pressed_device_count; // devices with a button or a contact down
    // Outputs sample at their own rates, so each screen has its own unreported events.
    struct pointer_events {
        int edge_count;    // presses and releases
        int64_t motion_ns; // as in pointer_sample
    } pending[MAX_SCREENS];
};

struct pointer_sample {
    struct vec2 position;
    bool is_pressed;
    int64_t motion_ns; // of the oldest motion since the previous sample; 0 if there was none
};

void pointer_init(struct pointer *pointer, struct vec2 position);

// Call once per frame of each screen. A sample reports at most one press or release and the next
// ones report the rest, so a tap between two frames is not lost.
struct pointer_sample pointer_take_sample(struct pointer *pointer, int screen_index);

void pointer_set_geometry(struct pointer *pointer, const struct pointer_geometry *geometry);

// In pixels, y down, in the logical orientation: a mouse does not rotate with the panel.
void pointer_move_by(struct pointer *pointer, double dx, double dy, int64_t time_ns);
// From 0 to 1, y down, in the framebuffer's orientation: a touchscreen rotates with the panel.
void pointer_move_to(struct pointer *pointer, const struct pointer_mapping *mapping, double x,
                     double y, int64_t time_ns);

// Each device must alternate between pressed and released, starting with pressed.
void pointer_update_button(struct pointer *pointer, bool is_pressed);
