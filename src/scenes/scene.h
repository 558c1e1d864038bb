// The interface of every scene. A scene is created, used and destroyed with its GL context current.
#pragma once

#include "gl/context.h"
#include "input/key_state.h"
#include "util/geometry.h"
#include "util/text.h"

#include <stdint.h>

#define SCENE_DEFAULT_BACKGROUND {0.06f, 0.07f, 0.09f}

// The time step where no display sets one.
#define NOMINAL_FRAME_S (1 / 60.0)

// From the command line; nullptr where an option was not given.
struct scene_options {
    struct color background, text_color; // may be COLOR_UNSET
    // The largest of each dimension over the outputs, in logical orientation: with and without the
    // span.
    struct size canvas_size, output_size;
    double glitch;
    bool has_text_layer;
    const char *image_path, *logo_path;
    int fit;      // an enum fit
    int workload; // an enum workload
    double load;
    const char *text, *font;
    const char *fragment_path, *vertex_path;
    struct string_list textures, uniforms, include_directories;
    const char *media_directory;

    // Set by content_init.
    struct shader_project *project;
    const struct content_file *image, *logo;
};

// The time and the user's input for one frame.
struct scene_input {
    double time_s;        // starts at --time with the instance; wrap it before it becomes a float
    double delta_s;       // since the previous frame
    uint64_t frame_index; // starts at 0 with the instance
    double wall_clock_s;  // since 1970
    struct vec2 pointer;  // in clip space, in logical orientation
    bool is_pressed;      // a button or a finger is down
    const struct key_state *keys; // nullptr if no key counts
    struct size largest_size;     // of the scene on any output of the device

    const char *output_label;    // the connector and mode, or the off-screen size
    uint64_t output_frame_index; // counts only the frames of that output
};

// What one output draws.
struct scene_frame {
    struct scene_input input;
    struct size size;        // of the viewport, in pixels, in logical orientation
    enum rotation rotation;  // the scene applies this last to its clip-space positions
    struct color background; // the scene's own, quantized to the surface's format
};

struct scene {
    // Once per frame, before any draw; frame 0 resets the state. nullptr if the scene has none.
    bool (*update)(struct scene *scene, const struct scene_input *input, struct error *error);
    // Once per output. The viewport is set and the buffer is cleared, unless `previous_frame` is
    // given: then the buffer still holds that frame, which the scene must erase by drawing. GL has
    // its default enables, no bound buffers and no enabled vertex arrays, before and after.
    void (*draw)(const struct scene *scene, const struct scene_frame *frame,
                 const struct scene_frame *previous_frame);
    // The pixels of the viewport that draw touches. If nullptr, `previous_frame` is never given.
    struct rect (*get_bounds)(const struct scene *scene, const struct scene_frame *frame);
    void (*destroy)(struct scene *scene);

    struct scene *next_layer; // drawn over this one at full resolution, and destroyed with it
    struct surface_requirements requirements;
    struct color background;
    bool is_animated;               // depends on time or input; a static scene is drawn once
    bool uses_pointer;              // so input latency is visible
    bool uses_keyboard;             // so the keys that select a scene go to it instead
    bool has_feedback;              // a frame depends on the one before
    bool is_per_output;             // fills each output, whatever the layout and --keep-aspect
    bool covers_viewport;           // draw writes every pixel
    bool needs_logical_orientation; // reads gl_FragCoord or cannot rotate, so `rotation` is 0
};

// A scene's index is its row in the table in scene.c. The number keys select the first nine.
enum { SCENE_TRIANGLE = 0, SCENE_TEXT = 1, SCENE_TESTCARD = 5 };
enum { SCENE_USER_SHADER = -1, SCENE_WORKLOAD = -2, SCENE_IMAGE = -3 };

// nullptr for the index after the last built-in scene.
const char *scene_get_name(int index);
int scene_get_count(void);
// What is shown while the scene loads. It needs no GL context.
struct color scene_get_placeholder_color(int index);

// With its layers: the text, and then the logo.
struct scene *scene_create(int index, const struct scene_options *options, struct error *error);
void scene_destroy(struct scene *scene);
