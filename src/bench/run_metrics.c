#include "bench/run_metrics.h"

#include "util/clock.h"

#include <math.h>

enum { MAX_BIN_COUNT = 6 };

static const struct {
    const char *key, *description;
} cause_specs[MISS_CAUSE_COUNT] = {
    [MISS_SLOW_RENDER] = {"slow_render", "render time exceeded the refresh period"},
    [MISS_RENDER_SPIKE] = {"render_spike", "render time spiked above its mean"},
    [MISS_LATE_START] = {"late_start", "rendering started late"},
    [MISS_LATE_COMMIT] = {"late_commit", "the atomic commit was late"},
    [MISS_LATE_FLIP] = {"late_flip", "the page flip completed late"},
    [MISS_DISCARDED_FRAME] = {"overtaking", "a frame was discarded for a late one"},
};

static json_t *create_ms_value(double duration_ns) {
    return report_create_number(duration_ns / NS_PER_MS);
}

static void set_distribution(json_t *report, enum field field, const struct histogram *histogram) {
    if (histogram->sample_count == 0)
        return;
    json_t *distribution = json_pack("{sI}", "samples", (json_int_t)histogram->sample_count);
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
        double time_ns =
            statistic == STATISTIC_MEAN
                ? histogram_get_mean_ns(histogram)
                : histogram_get_percentile_ns(histogram, statistic_specs[statistic].permille);
        json_object_set_new(distribution, statistic_specs[statistic].key, create_ms_value(time_ns));
    }
    report_set_value(report, field, distribution);
}

// With a hardware vblank, frame times are multiples of the refresh period, and each has a bin.
// Otherwise the bins span min to p99, so that one outlier does not put every frame in the first.
static json_t *create_bins(const struct statistics *statistics) {
    const struct histogram *distribution = &statistics->frame_time;
    double min_ns = (double)distribution->min_ns, max_ns = (double)distribution->max_ns;
    double origin_ns = min_ns;
    double step_ns =
        (histogram_get_percentile_ns(distribution, 990) - min_ns) / (MAX_BIN_COUNT - 1);
    step_ns = fmax(step_ns, fmax(NS_PER_US, 8 * HISTOGRAM_RELATIVE_ERROR * min_ns));
    if (statistics->output.has_hardware_vblank) {
        step_ns = (double)statistics->output.period_ns;
        origin_ns = (round(min_ns / step_ns) - 0.5) * step_ns;
    }
    json_t *bins = json_array();
    double from_ns = min_ns;
    for (int bin = 1; from_ns <= max_ns; bin++) {
        double to_ns = bin == MAX_BIN_COUNT ? INFINITY : origin_ns + bin * step_ns;
        json_int_t frame_count = (json_int_t)histogram_count_range(distribution, from_ns, to_ns);
        json_array_append_new(bins, json_pack("{sososI}", "from_ms", create_ms_value(from_ns),
                                              "to_ms", create_ms_value(fmin(to_ns, max_ns)),
                                              "frames", frame_count));
        from_ns = to_ns;
    }
    return bins;
}

static bool has_missed_vblank_count(const struct statistics *statistics) {
    return statistics->frame_time.sample_count && statistics->output.has_hardware_vblank;
}

void run_metrics_set_fields(json_t *report, const struct statistics *statistics,
                            int64_t duration_ns, int64_t cpu_ns) {
    double frame_count = (double)statistics->frame_count;
    report_set_number(report, FIELD_FRAME_COUNT, frame_count);
    report_set_number(report, FIELD_DURATION, ns_to_s(duration_ns));
    report_set_number(report, FIELD_FPS, statistics_get_fps(statistics));
    report_set_number(report, FIELD_DRAWN_FPS, statistics_get_drawn_fps(statistics));
    report_set_number(report, FIELD_LOW_FPS, statistics_get_low_fps(statistics));
    if (has_missed_vblank_count(statistics))
        report_set_number(report, FIELD_MISSED_VBLANKS, (double)statistics->missed_vblanks);
    report_set_number(report, FIELD_HEADROOM, statistics_get_headroom_percent(statistics));
    set_distribution(report, FIELD_FRAME_TIME, &statistics->frame_time);
    set_distribution(report, FIELD_RENDER_TIME, &statistics->render_time);
    set_distribution(report, FIELD_INPUT_LATENCY, &statistics->input_latency);
    report_set_number(report, FIELD_CPU, 100 * ns_to_s(cpu_ns) / ns_to_s(duration_ns));
    report_set_number(report, FIELD_CPU_PER_FRAME, ns_to_ms(cpu_ns) / frame_count);
}

static json_t *list_worst_frames(const struct statistics *statistics) {
    json_t *frames = json_array();
    for (int i = 0; i < WORST_FRAME_COUNT && statistics->worst_frames[i].interval_ns; i++) {
        const struct slow_frame *frame = &statistics->worst_frames[i];
        json_array_append_new(frames,
                              json_pack("{so so so ss}", "time_s",
                                        report_create_number(ns_to_s(frame->offset_ns)), "frame_ms",
                                        create_ms_value((double)frame->interval_ns), "render_ms",
                                        create_ms_value((double)frame->render_ns), "cause",
                                        cause_specs[frame->cause].key));
    }
    return frames;
}

void run_metrics_set_details(json_t *report, const struct statistics *statistics) {
    if (statistics->frame_time.sample_count)
        report_set_value(report, FIELD_HISTOGRAM, create_bins(statistics));
    report_set_value(report, FIELD_WORST_FRAMES, list_worst_frames(statistics));
    if (!has_missed_vblank_count(statistics))
        return;
    json_t *causes = json_object();
    for (enum miss_cause cause = 0; cause < MISS_CAUSE_COUNT; cause++)
        json_object_set_new(causes, cause_specs[cause].key,
                            json_integer((json_int_t)statistics->missed_by_cause[cause]));
    report_set_value(report, FIELD_MISSED_BY_CAUSE, causes);
}

const char *miss_cause_get_description(enum miss_cause cause) {
    return cause_specs[cause].description;
}
