#include "timing/scheduler.h"

#include "util/clock.h"
#include "util/macros.h"

#include <math.h>

// The kernel's commit worker must wake and program the hardware; on a Pi 4 it also calls the
// firmware. The margin grows by at least the step when it proves too short.
static const int64_t MIN_COMMIT_MARGIN_NS = 1500 * NS_PER_US, MARGIN_STEP_NS = 500 * NS_PER_US;
enum { MARGIN_HOLD_FRAMES = 1 << 20 }; // 4.9 hours at 60 Hz

// How long after the last input PACING_AUTO keeps drawing late.
static const int64_t INPUT_TIMEOUT_NS = 5 * NS_PER_S;

// Pipelining starts above the first render time and ends below the second, in frame periods.
// Drawing early, it starts where a frame at a third of the CPU clock would miss.
struct hysteresis {
    double start_load, end_load;
};
static const struct hysteresis LATE_PIPELINING = {0.97, 0.85}, EARLY_PIPELINING = {0.28, 0.22};
enum { PIPELINE_HOLD_FRAMES = 300 };

// So that --fps 60 is the full rate of a 60.32 Hz mode.
static const double FPS_TOLERANCE = 0.01;

enum { MEDIAN_WINDOW = 5 };

static const int64_t INITIAL_JITTER_NS = 300 * NS_PER_US;
enum { PERMILLE = 1000 };

// A frame that overruns its budget by this much was probably preempted. The next preemption can
// cost a whole scheduler tick (at CONFIG_HZ=250), even if this one did not.
static const int64_t MIN_SPIKE_NS = 500 * NS_PER_US, PREEMPTION_NS = 4 * NS_PER_MS;
// The content's own variation grows with its render time, so a spike must exceed this part of it.
enum { MIN_SPIKE_DIVISOR = 5 };
// Background load hits only a few frames, so a spike that has cost a vblank is held for 17 s.
// A stall of a whole period is not, because covering it would double the latency.
enum { MISSED_SPIKE_HOLD_FRAMES = 1024 };

enum { PEAK_HOLD_GROWTH = 16, PEAK_DECAY_DIVISOR = 16, PEAK_MEMORY_FRAMES = 600 };

static void peak_filter_update(struct peak_filter *filter, int64_t sample) {
    // Ignore a `sample` below `level / 2`, so that it does not restart the hold period.
    if (sample < filter->level / 2)
        return;
    // The next few frames may belong to the same event.
    bool is_new_event = filter->frames_since_peak > RENDER_SAMPLE_COUNT;
    bool is_recurring = filter->frames_since_peak < filter->hold_frames + PEAK_MEMORY_FRAMES;
    if (filter->hold_frames == 0 || !is_recurring)
        filter->hold_frames = filter->min_hold_frames;
    else if (is_new_event)
        filter->hold_frames = MIN(filter->hold_frames * PEAK_HOLD_GROWTH, filter->max_hold_frames);
    filter->level = MAX(filter->level, sample);
    filter->frames_since_peak = 0;
}

// Once per frame.
static void peak_filter_tick(struct peak_filter *filter) {
    if (++filter->frames_since_peak > filter->hold_frames)
        filter->level -= (filter->level + PEAK_DECAY_DIVISOR - 1) / PEAK_DECAY_DIVISOR;
}

void scheduler_init(struct scheduler *scheduler, struct scheduler_config config) {
    double refresh_hz = NS_PER_S / (double)config.period_ns;
    int swap_interval =
        config.max_fps > 0 ? (int)ceil(refresh_hz / config.max_fps / (1 + FPS_TOLERANCE)) : 1;
    *scheduler = (struct scheduler){
        .pacing = config.pacing,
        .has_vblank = config.has_vblank,
        // Without vblanks, the scheduler's own phase simply has the longer period.
        .swap_interval = config.has_vblank ? swap_interval : 1,
        .period_ns = config.period_ns * (config.has_vblank ? 1 : swap_interval),
        .jitter_ns = {256, 4096, .level = INITIAL_JITTER_NS, .hold_frames = 256},
        .spike_ns = {.min_hold_frames = 64, .max_hold_frames = 4096},
        .commit_margin_ns = {MARGIN_HOLD_FRAMES, MARGIN_HOLD_FRAMES, .level = 0},
        .slowdown_permille = {RENDER_SAMPLE_COUNT, RENDER_SAMPLE_COUNT, .level = 0},
    };
}

int64_t scheduler_get_frame_period_ns(const struct scheduler *scheduler) {
    return scheduler->swap_interval * scheduler->period_ns;
}

// A longer window would need more buffers than the queue has.
static int64_t get_max_repaint_window_ns(const struct scheduler *scheduler) {
    return 2 * scheduler_get_frame_period_ns(scheduler);
}

// `age` is less than both RENDER_SAMPLE_COUNT and sample_count.
static int64_t get_sample_ns(const struct scheduler *scheduler, uint64_t age) {
    return scheduler->render_times_ns[(scheduler->sample_count - 1 - age) % RENDER_SAMPLE_COUNT];
}

static int64_t get_median_render_ns(const struct scheduler *scheduler) {
    uint64_t count = MIN(scheduler->sample_count, MEDIAN_WINDOW);
    int64_t median_ns = 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t rank = 0;
        for (uint64_t other = 0; other < count; other++)
            rank += get_sample_ns(scheduler, other) < get_sample_ns(scheduler, i);
        if (rank <= count / 2)
            median_ns = MAX(median_ns, get_sample_ns(scheduler, i));
    }
    return median_ns;
}

static int64_t get_max_render_ns(const struct scheduler *scheduler) {
    int64_t max_ns = scheduler->sample_count ? 0 : scheduler->period_ns / 2;
    for (uint64_t age = 0; age < MIN(scheduler->sample_count, RENDER_SAMPLE_COUNT); age++)
        max_ns = MAX(max_ns, get_sample_ns(scheduler, age));
    return max_ns;
}

int64_t scheduler_get_commit_margin_ns(const struct scheduler *scheduler) {
    int64_t margin_ns = MAX(MIN_COMMIT_MARGIN_NS, scheduler->event_lead_ns + MARGIN_STEP_NS);
    return MAX(margin_ns, scheduler->commit_margin_ns.level);
}

static int64_t get_repaint_window_ns(const struct scheduler *scheduler) {
    int64_t budget_ns = (get_max_render_ns(scheduler) + scheduler->jitter_ns.level) *
                        MAX(scheduler->slowdown_permille.level, PERMILLE) / PERMILLE;
    return MIN(MAX(budget_ns, scheduler->spike_ns.level) + scheduler->contention.render_ns +
                   scheduler_get_commit_margin_ns(scheduler),
               get_max_repaint_window_ns(scheduler));
}

static bool draws_late(const struct scheduler *scheduler, int64_t now_ns) {
    if (scheduler->contention.is_joint)
        return false;
    return scheduler->pacing == PACING_LATE ||
           (scheduler->pacing == PACING_AUTO && scheduler->input_ns &&
            now_ns - scheduler->input_ns < INPUT_TIMEOUT_NS);
}

bool scheduler_waits_for_flip(const struct scheduler *scheduler, int64_t now_ns) {
    if (scheduler->pacing == PACING_UNCAPPED ||
        (scheduler->contention.is_joint && scheduler->vblank_ns))
        return false;
    // The first flip gives the vblank phase.
    return scheduler->pacing == PACING_EAGER || !scheduler->vblank_ns ||
           (!draws_late(scheduler, now_ns) && !scheduler->early_pipelining_frames);
}

// The first vblank after both `time_ns` and the newest flip.
static int64_t get_next_vblank_ns(const struct scheduler *scheduler, int64_t time_ns) {
    int64_t elapsed_periods = MAX(time_ns - scheduler->vblank_ns, 0) / scheduler->period_ns;
    return scheduler->vblank_ns + (elapsed_periods + 1) * scheduler->period_ns;
}

static int64_t get_available_vblank_ns(const struct scheduler *scheduler, int queued_count,
                                       int64_t now_ns) {
    int64_t frame_period_ns = scheduler_get_frame_period_ns(scheduler);
    return MAX(get_next_vblank_ns(scheduler, now_ns), scheduler->vblank_ns + frame_period_ns) +
           queued_count * frame_period_ns;
}

int64_t scheduler_get_earliest_commit_ns(const struct scheduler *scheduler) {
    if (scheduler->swap_interval == 1 || !scheduler->vblank_ns)
        return 0;
    return scheduler->vblank_ns + (scheduler->swap_interval - 1) * scheduler->period_ns +
           MARGIN_STEP_NS;
}

int64_t scheduler_get_start_ns(const struct scheduler *scheduler, int queued_count,
                               int64_t now_ns) {
    if (scheduler->pacing == PACING_UNCAPPED)
        return now_ns;
    if (scheduler_waits_for_flip(scheduler, now_ns))
        return scheduler->has_vblank ? now_ns : MAX(now_ns, scheduler->vblank_ns);
    int64_t window_ns = draws_late(scheduler, now_ns) && !scheduler->late_pipelining_frames
                            ? get_repaint_window_ns(scheduler)
                            : get_max_repaint_window_ns(scheduler);
    return MAX(get_available_vblank_ns(scheduler, queued_count, now_ns) - window_ns, now_ns);
}

int64_t scheduler_get_target_ns(const struct scheduler *scheduler, int queued_count,
                                int64_t now_ns) {
    if (!scheduler->vblank_ns)
        return now_ns;
    int64_t earliest_ns =
        get_next_vblank_ns(scheduler, now_ns + get_median_render_ns(scheduler) +
                                          scheduler_get_commit_margin_ns(scheduler));
    if (scheduler->pacing == PACING_UNCAPPED)
        return earliest_ns;
    return MAX(earliest_ns, get_available_vblank_ns(scheduler, queued_count, now_ns));
}

bool scheduler_has_time_for_frame(const struct scheduler *scheduler, int64_t now_ns) {
    return now_ns + get_repaint_window_ns(scheduler) < get_next_vblank_ns(scheduler, now_ns);
}

static void update_jitter_allowance(struct scheduler *scheduler, int64_t render_ns) {
    peak_filter_tick(&scheduler->spike_ns);
    peak_filter_tick(&scheduler->jitter_ns);
    int64_t overrun_ns = render_ns - get_max_render_ns(scheduler);
    int64_t min_spike_ns = MAX(MIN_SPIKE_NS, get_max_render_ns(scheduler) / MIN_SPIKE_DIVISOR);
    if (overrun_ns < scheduler->jitter_ns.level + min_spike_ns) {
        peak_filter_update(&scheduler->jitter_ns, overrun_ns);
        return;
    }
    // No window covers a long stall, so allowing for another would only add latency.
    if (render_ns > 2 * get_max_repaint_window_ns(scheduler))
        return;
    int64_t spike_ns =
        MAX(render_ns + render_ns / 16, get_median_render_ns(scheduler) + PREEMPTION_NS);
    peak_filter_update(&scheduler->spike_ns, MIN(spike_ns, get_max_repaint_window_ns(scheduler)));
}

static void update_pipelining(int *remaining_frames, struct hysteresis limits, double load) {
    if (load > (*remaining_frames ? limits.end_load : limits.start_load))
        *remaining_frames = PIPELINE_HOLD_FRAMES;
    else if (*remaining_frames)
        --*remaining_frames;
}

void scheduler_record_input(struct scheduler *scheduler, int64_t now_ns) {
    scheduler->input_ns = now_ns;
}

// The factor is held until the samples are those of the slower clock.
void scheduler_record_max_slowdown(struct scheduler *scheduler, double factor) {
    peak_filter_tick(&scheduler->slowdown_permille);
    if (factor > 1)
        peak_filter_update(&scheduler->slowdown_permille, llround(factor * PERMILLE));
}

void scheduler_record_commit(struct scheduler *scheduler, const struct frame_record *record) {
    if (record->is_warm_up)
        return;
    int64_t wake_delay_ns = record->cpu_start_ns - record->planned_ns;
    // Waiting for the previous flip is not part of this frame's render time.
    int64_t ready_ns = MAX(record->gpu_done_ns, scheduler->has_vblank ? scheduler->vblank_ns : 0);
    ready_ns = MAX(ready_ns, scheduler_get_earliest_commit_ns(scheduler));
    int64_t render_ns = wake_delay_ns + record->render_ns + MAX(record->commit_ns - ready_ns, 0);

    if (scheduler->sample_count >= MEDIAN_WINDOW)
        update_jitter_allowance(scheduler, render_ns);
    scheduler->render_times_ns[scheduler->sample_count++ % RENDER_SAMPLE_COUNT] = render_ns;

    if (scheduler->sample_count < MEDIAN_WINDOW)
        return;
    double load =
        (double)get_median_render_ns(scheduler) / scheduler_get_frame_period_ns(scheduler);
    update_pipelining(&scheduler->late_pipelining_frames, LATE_PIPELINING, load);
    update_pipelining(&scheduler->early_pipelining_frames, EARLY_PIPELINING, load);
    if (scheduler->contention.render_ns)
        scheduler_expect_stall(scheduler);
}

void scheduler_expect_stall(struct scheduler *scheduler) {
    scheduler->early_pipelining_frames = PIPELINE_HOLD_FRAMES;
}

// By how long the commit preceded the vblank that it missed.
static int64_t get_failed_margin_ns(const struct scheduler *scheduler,
                                    const struct frame_record *record) {
    return record->flip_ns - scheduler->period_ns - record->commit_ns;
}

bool scheduler_is_flip_late(const struct scheduler *scheduler, const struct frame_record *record) {
    return record->missed_vblanks > 0 &&
           get_failed_margin_ns(scheduler, record) >= MIN_COMMIT_MARGIN_NS;
}

static void update_commit_margin(struct scheduler *scheduler, const struct frame_record *record,
                                 int64_t now_ns) {
    int64_t decayed_ns = scheduler->event_lead_ns - scheduler->event_lead_ns / 256;
    scheduler->event_lead_ns =
        CLAMP(record->flip_ns - now_ns, decayed_ns, scheduler->period_ns / 2);

    peak_filter_tick(&scheduler->commit_margin_ns);
    int64_t failed_margin_ns = get_failed_margin_ns(scheduler, record);
    if (record->missed_vblanks > 0 && !scheduler->contention.is_joint &&
        failed_margin_ns >= scheduler_get_commit_margin_ns(scheduler))
        peak_filter_update(&scheduler->commit_margin_ns,
                           MIN(failed_margin_ns + MARGIN_STEP_NS, scheduler->period_ns * 3 / 4));
}

void scheduler_record_presentation(struct scheduler *scheduler, const struct frame_record *record,
                                   int64_t now_ns) {
    if (!scheduler->has_vblank) {
        scheduler->vblank_ns =
            scheduler->vblank_ns ? get_next_vblank_ns(scheduler, record->flip_ns) : record->flip_ns;
        return;
    }
    // The pixel clock and CLOCK_MONOTONIC drift apart.
    int64_t error_ns =
        record->interval_ns / ((int64_t)record->missed_vblanks + scheduler->swap_interval) -
        scheduler->period_ns;
    if (llabs(error_ns) < scheduler->period_ns / 4)
        scheduler->period_ns += error_ns / 16;
    update_commit_margin(scheduler, record, now_ns);
    struct peak_filter *spike = &scheduler->spike_ns;
    if (record->missed_vblanks > 0 && spike->frames_since_peak == 0 &&
        spike->level < scheduler->period_ns)
        spike->hold_frames = MAX(spike->hold_frames, MISSED_SPIKE_HOLD_FRAMES);
    scheduler->vblank_ns = record->flip_ns;
}
