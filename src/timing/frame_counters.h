// Running totals over frames, for the HUD, the service's status and the summary at exit.
#pragma once

#include "timing/frame_record.h"

enum { FRAME_HISTORY_LENGTH = 180 };

struct frame_totals {
    uint64_t frame_count, interval_count;
    uint64_t missed_vblanks; // in those intervals
    bool has_vblank;         // otherwise missed vblanks are unknown
    int64_t interval_ns, render_ns;
};

struct frame_counters {
    struct frame_totals totals;
    struct frame_record history[FRAME_HISTORY_LENGTH]; // by frame index, modulo the length
};

void frame_counters_add(struct frame_counters *counters, const struct frame_record *record);

// The record `age` frames before the newest; nullptr if it is not in the history.
const struct frame_record *frame_counters_get_record(const struct frame_counters *counters,
                                                     unsigned age);

// The totals over about the last second.
struct frame_totals frame_counters_sum_last_second(const struct frame_counters *counters);

void frame_totals_add(struct frame_totals *totals, const struct frame_record *record);
// Both return 0 if there are no samples.
double frame_totals_get_fps(struct frame_totals totals);
double frame_totals_get_render_ms(struct frame_totals totals);
