// Aggregates of a run's frame records, in constant memory.
#pragma once

#include "bench/histogram.h"
#include "bench/output_info.h"
#include "bench/timeline.h"
#include "timing/frame_record.h"

// Why a frame missed its vblank.
enum miss_cause {
    MISS_SLOW_RENDER,     // the render time exceeded the refresh period
    MISS_RENDER_SPIKE,    // it was within the refresh period, but above the mean
    MISS_LATE_START,      // rendering started after the scheduled time
    MISS_LATE_COMMIT,     // the commit was delayed after the fence signaled
    MISS_LATE_FLIP,       // a vblank passed between the commit and the page flip
    MISS_DISCARDED_FRAME, // --uncapped discarded an older frame that was ready in time
    MISS_CAUSE_COUNT,
};

enum { WORST_FRAME_COUNT = 5 };

struct slow_frame {
    int64_t offset_ns, interval_ns, render_ns;
    enum miss_cause cause;
};

struct statistics {
    struct output_info output;
    int64_t start_ns;

    uint64_t frame_count, missed_vblanks;
    uint64_t missed_by_cause[MISS_CAUSE_COUNT];
    int64_t first_done_ns, last_done_ns; // the range of gpu_done_ns
    struct histogram frame_time, render_time, input_latency;
    struct timeline frame_timeline, render_timeline, latency_timeline;
    struct slow_frame worst_frames[WORST_FRAME_COUNT]; // longest first; an unused one is zero
};

// The caller sets `output` and `start_ns` before the first record.
struct statistics *statistics_create(void);
void statistics_destroy(struct statistics *statistics);

void statistics_add_frame(struct statistics *statistics, const struct frame_record *record);

// Each returns NAN if there are too few frames.
double statistics_get_fps(const struct statistics *statistics);
double statistics_get_drawn_fps(const struct statistics *statistics);
double statistics_get_low_fps(const struct statistics *statistics); // of the slowest 1%

// The refresh period minus the p99 render time, as a percentage of the period. NAN if headless.
double statistics_get_headroom_percent(const struct statistics *statistics);
