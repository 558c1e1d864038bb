// --scale: whether the plane or a GL pass enlarges the scene, and at which scale it is drawn.
#pragma once

#include "kms/state.h"
#include "render/renderer.h"
#include "timing/scale_controller.h"

struct item;
struct output;

struct scaling {
    struct scale_controller controller; // only for --scale auto
    unsigned generation;                // of the content that the controller is tracking
    struct size tested_size;            // the last source size that was tested on the plane
    bool is_plane_usable;               // the result of that test
};

// Returns the surface for the output's next frame, without its buffer age. The plane scales if
// `size` is smaller than the mode.
struct render_surface scaling_get_surface(struct output *output);

// The same for an item that is yet to be shown.
struct render_surface scaling_predict_surface(struct output *output, const struct item *item);

void scaling_record_frame(struct output *output, const struct frame_record *record);

// Shows the bottom-left `source_size` of a framebuffer of `buffer_size` on the whole CRTC.
struct kms_state scaling_create_state(const struct output *output, uint32_t framebuffer_id,
                                      struct size buffer_size, struct size source_size);
