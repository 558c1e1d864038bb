// The values of the uniforms that kmstri supplies. Makes no GL calls.
#pragma once

#include "scenes/scene.h"

#include <math.h>

// Time wraps after about 3.5 hours, while float resolution is still below 1 ms. sin(k t) is
// continuous at the wrap if k has at most two decimals.
#define SHADER_TIME_WRAP_S (20 * 200 * M_PI)
// The same for a 16-bit float, whose step exceeds 1/64 s above 32 s.
#define SHADER_HALF_TIME_WRAP_S (10 * M_PI)

enum shader_input {
    INPUT_RESOLUTION,
    INPUT_ROTATION,
    INPUT_SURFACE_SIZE,
    INPUT_SAMPLE_RATE,
    INPUT_PIXEL_DENSITY,
    // The remaining inputs can change in every frame.
    INPUT_TIME,
    INPUT_TIME_DELTA,
    INPUT_FRAME,
    INPUT_FRAME_RATE,
    INPUT_DATE,
    // From here on, they depend on the pointer.
    INPUT_MOUSE_CLIP,
    INPUT_MOUSE_PIXELS,
    INPUT_MOUSE_UNIT,
    INPUT_MOUSE_DRAG,
    INPUT_NONE,
};

// The state behind Shadertoy's iMouse. Zero-initialize it.
struct drag {
    enum { DRAG_INITIAL, DRAG_NONE, DRAG_PRESSED, DRAG_HELD, DRAG_RELEASED } state;
    struct vec2 start, end; // in clip space, so that they remain valid after a modeset
};

// Call once per frame.
void drag_update(struct drag *drag, const struct scene_input *scene_input);

struct input_value {
    double components[4];
};

enum shader_input shader_input_find(const char *name, bool has_vertex_shader);
bool shader_input_is_scalar(enum shader_input input);
bool shader_input_is_animated(enum shader_input input);
bool shader_input_is_pointer(enum shader_input input);
struct input_value shader_input_get_value(enum shader_input input, const struct scene_frame *frame,
                                          const struct drag *drag);
