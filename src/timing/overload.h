// Detects a scene that is steadily too slow for the refresh rate. Pure logic.
#pragma once

#include "timing/frame_record.h"

// All zero is the initial state.
struct overload_detector {
    int frame_count, slow_frame_count; // in the current window
    int64_t window_start_ns;
    int64_t slow_render_ns; // the sum over the slow frames
};

// Returns the mean render time of the slow frames when a window ends in which most frames took
// longer than `period_ns`, and otherwise 0. Warm-up frames are ignored.
int64_t overload_add_frame(struct overload_detector *detector, const struct frame_record *record,
                           int64_t period_ns);

// The --scale at which a frame that takes `render_ns` at `scale` should fit `period_ns`.
double overload_suggest_scale(double scale, int64_t render_ns, int64_t period_ns);
