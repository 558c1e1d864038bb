// Decides when to start drawing, and for which vblank. Pure logic: the caller supplies the times.
//
//      flip                 start                                            flip
//        |....... idle .......|--- render time ---|- jitter -|- commit margin -|
//                             |<--------------- repaint window -------------->|
//
// Input latency is half a refresh period plus the repaint window, so the window is kept short:
//  - the render time is the longest of the last few frames;
//  - the jitter allowance covers how far recent frames exceeded it, and any recent spike;
//  - the commit margin is how early this driver needs a commit. It shows in page-flip events that
//    arrive before their own timestamps, and in commits that seemed early enough but missed.
//
// While latency is not visible, a short window only risks missed vblanks, so a frame starts right
// after the previous flip. When frames are too slow for either, the scheduler pipelines: it starts
// each frame two periods ahead, while the previous one is on the GPU or waits for its flip.
#pragma once

#include "timing/frame_record.h"

// The first three are the choices of --pacing, in order.
enum pacing {
    PACING_AUTO, // late while input latency is visible; otherwise as early as is useful
    PACING_LATE,
    PACING_EAGER,    // start as soon as the previous frame is presented, as kmscube does
    PACING_UNCAPPED, // never wait for a vblank
};

// A level that rises at once, holds, and then decays. If peaks recur, it holds
// for longer, so a lasting cause misses ever fewer vblanks and a single outlier is soon forgotten.
struct peak_filter {
    int64_t min_hold_frames, max_hold_frames; // constant
    int64_t level;
    int64_t hold_frames, frames_since_peak;
};

struct scheduler_config {
    enum pacing pacing;
    int64_t period_ns; // the mode's refresh period; if headless, the time step
    bool has_vblank;   // if not, flips complete at once and the scheduler keeps its own phase
    double max_fps;    // 0 for no limit
};

// The effect of the other outputs on this one.
struct scheduler_contention {
    int64_t render_ns; // their frames can delay this one by so long
    bool is_joint;     // one commit takes the frames of all, so each is drawn ahead
};

enum { RENDER_SAMPLE_COUNT = 8 };

struct scheduler {
    enum pacing pacing;
    bool has_vblank;
    int swap_interval; // vblanks per frame
    int64_t period_ns; // starts as the mode's, then follows the page-flip timestamps
    int64_t vblank_ns; // when the newest frame was presented; 0 before the first

    int64_t render_times_ns[RENDER_SAMPLE_COUNT]; // by sample index, modulo the length
    uint64_t sample_count;
    struct peak_filter jitter_ns, spike_ns, commit_margin_ns, slowdown_permille;
    int64_t event_lead_ns; // how long before its timestamp a page-flip event arrives
    int64_t input_ns;      // of the last frame with visible input; 0 if there was none
    struct scheduler_contention contention; // set by the caller before each frame
    // Frames until pipelining ends, when drawing late and when drawing early.
    int late_pipelining_frames, early_pipelining_frames;
};

void scheduler_init(struct scheduler *scheduler, struct scheduler_config config);

// The time from one frame to the next at the full rate.
int64_t scheduler_get_frame_period_ns(const struct scheduler *scheduler);
int64_t scheduler_get_commit_margin_ns(const struct scheduler *scheduler);

// Whether the next frame waits until the previous one has been presented.
bool scheduler_waits_for_flip(const struct scheduler *scheduler, int64_t now_ns);

// A commit before this time would exceed --fps.
int64_t scheduler_get_earliest_commit_ns(const struct scheduler *scheduler);

// `queued_count` earlier frames each take one vblank before the next frame's.

// When the next frame should start: `now_ns` or later.
int64_t scheduler_get_start_ns(const struct scheduler *scheduler, int queued_count, int64_t now_ns);
// The vblank at which a frame that starts now will be presented.
int64_t scheduler_get_target_ns(const struct scheduler *scheduler, int queued_count,
                                int64_t now_ns);

// Whether a frame that starts now would still make the next vblank.
bool scheduler_has_time_for_frame(const struct scheduler *scheduler, int64_t now_ns);

// Whether a frame missed its vblank although its commit was in time for any driver that is idle.
bool scheduler_is_flip_late(const struct scheduler *scheduler, const struct frame_record *record);

// Other work may delay the next frames, so those that are drawn early get one more period.
void scheduler_expect_stall(struct scheduler *scheduler);

// A frame that starts at `now_ns` shows new input.
void scheduler_record_input(struct scheduler *scheduler, int64_t now_ns);
// Once per frame: by what factor a frequency governor could slow the next one.
void scheduler_record_max_slowdown(struct scheduler *scheduler, double factor);
void scheduler_record_commit(struct scheduler *scheduler, const struct frame_record *record);
// `now_ns` is when the page-flip event arrived.
void scheduler_record_presentation(struct scheduler *scheduler, const struct frame_record *record,
                                   int64_t now_ns);
