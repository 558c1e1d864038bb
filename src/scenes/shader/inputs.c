#include "scenes/shader/inputs.h"

#include "scenes/shader/glsl/translation.h"
#include "util/alloc.h"

#include <string.h>
#include <time.h>

static const struct {
    const char *name;
    enum shader_input input;
} uniform_names[] = {
    {"u_resolution", INPUT_RESOLUTION},
    {"uResolution", INPUT_RESOLUTION},
    {"iResolution", INPUT_RESOLUTION},
    {"u_time", INPUT_TIME},
    {"uTime", INPUT_TIME},
    {"iTime", INPUT_TIME},
    {"iGlobalTime", INPUT_TIME},
    {"u_mouse", INPUT_MOUSE_PIXELS},
    {"uMouse", INPUT_MOUSE_PIXELS},
    {"iMouse", INPUT_MOUSE_DRAG},
    {"iTimeDelta", INPUT_TIME_DELTA},
    {"iFrame", INPUT_FRAME},
    {"iFrameRate", INPUT_FRAME_RATE},
    {"iDate", INPUT_DATE},
    {"iSampleRate", INPUT_SAMPLE_RATE},
    {"u_delta", INPUT_TIME_DELTA},
    {"u_date", INPUT_DATE},
    {"u_frame", INPUT_FRAME},
    {"u_pixelDensity", INPUT_PIXEL_DENSITY},
    {"time", INPUT_TIME},
    {"resolution", INPUT_RESOLUTION},
    {"mouse", INPUT_MOUSE_UNIT},
    {"surfaceSize", INPUT_SURFACE_SIZE},
    {"kmstri_surface_size", INPUT_SURFACE_SIZE},
    {ROTATION_UNIFORM, INPUT_ROTATION},
};

enum shader_input shader_input_find(const char *name, bool has_vertex_shader) {
    for (size_t i = 0; i < ARRAY_LENGTH(uniform_names); i++)
        if (strcmp(uniform_names[i].name, name) == 0)
            return has_vertex_shader && uniform_names[i].input == INPUT_MOUSE_PIXELS
                       ? INPUT_MOUSE_CLIP
                       : uniform_names[i].input;
    return INPUT_NONE;
}

bool shader_input_is_scalar(enum shader_input input) {
    return input >= INPUT_SAMPLE_RATE && input <= INPUT_FRAME_RATE;
}

bool shader_input_is_animated(enum shader_input input) {
    return input >= INPUT_TIME;
}

bool shader_input_is_pointer(enum shader_input input) {
    return input >= INPUT_MOUSE_CLIP;
}

void drag_update(struct drag *drag, const struct scene_input *scene_input) {
    bool was_pressed = drag->state == DRAG_PRESSED || drag->state == DRAG_HELD;
    if (scene_input->is_pressed) {
        drag->state = was_pressed ? DRAG_HELD : DRAG_PRESSED;
        drag->start = was_pressed ? drag->start : scene_input->pointer;
        drag->end = scene_input->pointer;
    } else if (was_pressed) {
        drag->state = DRAG_RELEASED;
    } else if (drag->state == DRAG_INITIAL) {
        // An initial position other than the center, as set by --mouse, counts as a click.
        bool is_centered = scene_input->pointer.x == 0 && scene_input->pointer.y == 0;
        *drag = (struct drag){is_centered ? DRAG_NONE : DRAG_RELEASED, scene_input->pointer,
                              scene_input->pointer};
    }
}

static struct vec2 convert_to_pixels(struct vec2 point, struct size size) {
    return (struct vec2){(point.x + 1) * size.width / 2, (point.y + 1) * size.height / 2};
}

// z is positive while the button is pressed, and w only in the frame of the press.
static struct input_value get_drag_value(const struct drag *drag, struct size size) {
    if (drag->state == DRAG_INITIAL || drag->state == DRAG_NONE)
        return (struct input_value){};
    struct vec2 end = convert_to_pixels(drag->end, size),
                start = convert_to_pixels(drag->start, size);
    return (struct input_value){{end.x, end.y, drag->state == DRAG_RELEASED ? -start.x : start.x,
                                 drag->state == DRAG_PRESSED ? start.y : -start.y}};
}

// As in JavaScript's Date, months start at 0 and days at 1.
static struct input_value get_date_value(double wall_clock_s) {
    time_t timestamp = (time_t)wall_clock_s;
    struct tm date = {};
    localtime_r(&timestamp, &date);
    int seconds_since_midnight = (date.tm_hour * 60 + date.tm_min) * 60 + date.tm_sec;
    return (struct input_value){{date.tm_year + 1900, date.tm_mon, date.tm_mday,
                                 seconds_since_midnight + fmod(wall_clock_s, 1)}};
}

struct input_value shader_input_get_value(enum shader_input input, const struct scene_frame *frame,
                                          const struct drag *drag) {
    const struct scene_input *scene_input = &frame->input;
    switch (input) {
    case INPUT_RESOLUTION:
        return (struct input_value){{frame->size.width, frame->size.height, 1}};
    case INPUT_ROTATION: {
        struct vec2 x = vec2_rotate((struct vec2){1, 0}, frame->rotation);
        struct vec2 y = vec2_rotate((struct vec2){0, 1}, frame->rotation);
        return (struct input_value){{x.x, x.y, y.x, y.y}};
    }
    case INPUT_SURFACE_SIZE:
        return (struct input_value){{(double)frame->size.width / frame->size.height, 1}};
    case INPUT_SAMPLE_RATE:
        return (struct input_value){{44100}};
    case INPUT_PIXEL_DENSITY:
        return (struct input_value){{1}};
    case INPUT_TIME:
        return (struct input_value){{fmod(scene_input->time_s, SHADER_TIME_WRAP_S)}};
    case INPUT_TIME_DELTA:
        return (struct input_value){{scene_input->delta_s}};
    case INPUT_FRAME:
        return (struct input_value){{(double)(scene_input->frame_index & INT32_MAX)}};
    case INPUT_FRAME_RATE:
        return (struct input_value){{scene_input->delta_s > 0 ? 1 / scene_input->delta_s : 60}};
    case INPUT_DATE:
        return get_date_value(scene_input->wall_clock_s);
    case INPUT_MOUSE_CLIP:
        return (struct input_value){{scene_input->pointer.x, scene_input->pointer.y}};
    case INPUT_MOUSE_PIXELS: {
        struct vec2 position = convert_to_pixels(scene_input->pointer, frame->size);
        return (struct input_value){{position.x, position.y}};
    }
    case INPUT_MOUSE_UNIT:
        return (struct input_value){
            {(scene_input->pointer.x + 1) / 2, (scene_input->pointer.y + 1) / 2}};
    case INPUT_MOUSE_DRAG:
        return get_drag_value(drag, frame->size);
    case INPUT_NONE:
        break;
    }
    return (struct input_value){};
}
