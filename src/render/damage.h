// Decides how much of a reused buffer must be drawn again. Pure logic.
#pragma once

#include "util/geometry.h"

#include <stdint.h>

enum { MAX_BUFFER_AGE = 4 }; // the most buffers that a GBM surface has

// All zero means that every buffer's content is unknown.
struct damage_history {
    struct rect bounds[MAX_BUFFER_AGE]; // by frame index, modulo the length
    uint64_t frame_count;
};

// Records that the next frame draws within `bounds`, into a buffer last drawn `buffer_age` frames
// ago (0 if unknown). Returns the accumulated damage, or an empty rectangle for a full redraw: if
// the buffer's content is unknown, or the damage exceeds `full_redraw_threshold` of the surface.
struct rect damage_add_frame(struct damage_history *history, struct rect bounds, int buffer_age,
                             struct size surface, double full_redraw_threshold);
