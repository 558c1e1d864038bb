// Fades an output's last frame of the previous item out over the new one. That frame's buffer is
// kept and read as a texture, so the previous scene is not drawn again, and nothing is copied.
#pragma once

#include "gl/swapchain.h"
#include "render/renderer.h"

struct output;

// All zero while there is no fade.
struct crossfade {
    struct buffer *buffer;
    struct faded_frame frame;
    int64_t start_ns, duration_ns;
};

// With the new scene's context current. If the buffer cannot be imported, the change is a cut.
void crossfade_start(struct output *output, int64_t duration_ns);
void crossfade_finish(struct crossfade *fade);

// Call before each frame. Returns whether that frame is faded.
bool crossfade_update(struct crossfade *fade, int64_t frame_time_ns);
