// The HUD: metrics for the last second, above a graph with a column for each recent frame.
#pragma once

#include "timing/frame_counters.h"
#include "util/image.h"

// Drawn by the CPU, so that it costs the GPU one small copy. The caller frees the pixels.
struct image hud_draw_image(const struct frame_counters *counters, int64_t period_ns,
                            const char *label);
