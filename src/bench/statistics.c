#include "bench/statistics.h"

#include "util/alloc.h"
#include "util/clock.h"

#include <math.h>
#include <stdlib.h>

struct statistics *statistics_create(void) {
    struct statistics *statistics = xcalloc(1, sizeof *statistics);
    histogram_init(&statistics->frame_time);
    histogram_init(&statistics->render_time);
    histogram_init(&statistics->input_latency);
    return statistics;
}

void statistics_destroy(struct statistics *statistics) {
    histogram_finish(&statistics->frame_time);
    histogram_finish(&statistics->render_time);
    histogram_finish(&statistics->input_latency);
    free(statistics);
}

// Returns the cause with the largest delay.
static enum miss_cause classify_miss(const struct statistics *statistics,
                                     const struct frame_record *record) {
    int64_t period_ns = statistics->output.frame_period_ns;
    int64_t previous_flip_ns = record->flip_ns - record->interval_ns;
    int64_t mean_render_ns = (int64_t)histogram_get_mean_ns(&statistics->render_time);
    // planned_ns is itself late if the process was preempted before it scheduled the frame.
    int64_t start_deadline_ns = MIN(record->planned_ns, previous_flip_ns + period_ns);
    int64_t delay_ns[MISS_CAUSE_COUNT] = {
        [MISS_SLOW_RENDER] = record->render_ns > period_ns ? record->render_ns : INT64_MIN,
        [MISS_RENDER_SPIKE] = record->render_ns - mean_render_ns,
        [MISS_LATE_START] = record->cpu_start_ns - start_deadline_ns,
        [MISS_LATE_COMMIT] = record->commit_ns - MAX(record->gpu_done_ns, previous_flip_ns),
        [MISS_LATE_FLIP] = record->flip_ns - statistics->output.period_ns - record->commit_ns,
        // Frames are rendered back to back: if no delay is significant, one was ready in time.
        [MISS_DISCARDED_FRAME] =
            statistics->output.kind == RUN_UNCAPPED ? period_ns / 16 : INT64_MIN,
    };
    enum miss_cause main_cause = 0;
    for (enum miss_cause cause = 1; cause < MISS_CAUSE_COUNT; cause++)
        if (delay_ns[cause] > delay_ns[main_cause])
            main_cause = cause;
    return main_cause;
}

// Without vblanks to miss, a frame is late if it takes twice the mean.
static void track_worst_frames(struct statistics *statistics, const struct frame_record *record,
                               int64_t offset_ns) {
    struct slow_frame frame = {offset_ns, record->interval_ns, record->render_ns,
                               2 * record->render_ns > record->interval_ns ? MISS_RENDER_SPIKE
                                                                           : MISS_LATE_START};
    if (record->missed_vblanks)
        frame.cause = classify_miss(statistics, record);
    else if (statistics->output.has_hardware_vblank ||
             !((double)record->interval_ns > 2 * histogram_get_mean_ns(&statistics->frame_time)))
        return;
    for (int i = 0; i < WORST_FRAME_COUNT; i++) {
        struct slow_frame other = statistics->worst_frames[i];
        if (frame.interval_ns > other.interval_ns) {
            statistics->worst_frames[i] = frame;
            frame = other;
        }
    }
}

void statistics_add_frame(struct statistics *statistics, const struct frame_record *record) {
    // A discarded frame is reported before an older frame whose page flip is pending.
    int64_t done_ns = record->gpu_done_ns;
    statistics->first_done_ns =
        statistics->frame_count ? MIN(statistics->first_done_ns, done_ns) : done_ns;
    statistics->last_done_ns = MAX(statistics->last_done_ns, done_ns);
    statistics->frame_count++;

    int64_t offset_ns = (record->flip_ns ?: done_ns) - statistics->start_ns;
    histogram_add_sample(&statistics->render_time, record->render_ns);
    timeline_add_sample(&statistics->render_timeline, offset_ns, record->render_ns);
    if (record->interval_ns) {
        track_worst_frames(statistics, record, offset_ns);
        histogram_add_sample(&statistics->frame_time, record->interval_ns);
        timeline_add_sample(&statistics->frame_timeline, offset_ns, record->interval_ns);
    }
    if (record->input_ns && record->flip_ns) {
        int64_t latency_ns = record->flip_ns - record->input_ns;
        histogram_add_sample(&statistics->input_latency, latency_ns);
        timeline_add_sample(&statistics->latency_timeline, offset_ns, latency_ns);
    }
    if (record->missed_vblanks) {
        statistics->missed_vblanks += record->missed_vblanks;
        statistics->missed_by_cause[classify_miss(statistics, record)] += record->missed_vblanks;
    }
}

double statistics_get_fps(const struct statistics *statistics) {
    return NS_PER_S / histogram_get_mean_ns(&statistics->frame_time);
}

double statistics_get_drawn_fps(const struct statistics *statistics) {
    if (statistics->output.kind != RUN_UNCAPPED)
        return statistics_get_fps(statistics);
    int64_t span_ns = statistics->last_done_ns - statistics->first_done_ns;
    return span_ns > 0 ? (double)(statistics->frame_count - 1) / ns_to_s(span_ns) : NAN;
}

double statistics_get_low_fps(const struct statistics *statistics) {
    return NS_PER_S / histogram_get_tail_mean_ns(&statistics->frame_time, 10);
}

double statistics_get_headroom_percent(const struct statistics *statistics) {
    double period_ns = (double)statistics->output.frame_period_ns;
    double render_ns = histogram_get_percentile_ns(&statistics->render_time, 990);
    return period_ns > 0 ? 100 * (1 - render_ns / period_ns) : NAN;
}
