#include "bench/metric.h"

#include "util/text.h"

#include <math.h>

static bool is_distribution(struct metric metric) {
    return field_specs[metric.field].role == ROLE_DISTRIBUTION;
}

int metric_list_all(struct metric metrics[MAX_METRIC_COUNT]) {
    int count = 0;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        enum field_role role = field_specs[field].role;
        int statistic_count = role == ROLE_DISTRIBUTION
                                  ? STATISTIC_COUNT
                                  : role == ROLE_METRIC || role == ROLE_ABSOLUTE_METRIC;
        for (int statistic = 0; statistic < statistic_count; statistic++)
            metrics[count++] = (struct metric){field, statistic};
    }
    return count;
}

double metric_get_value(const json_t *report, struct metric metric) {
    return is_distribution(metric) ? report_get_time_ms(report, metric.field, metric.statistic)
                                   : report_get_number(report, metric.field);
}

static void collect_samples(const json_t *runs, struct metric metric, struct samples *samples) {
    samples->count = 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        samples_insert_value(samples, metric_get_value(json_array_get(runs, i), metric));
}

void metric_get_samples(const json_t *report, struct metric metric, struct samples *samples) {
    collect_samples(report_get_value(report, FIELD_RUNS), metric, samples);
    if (samples->count == 0)
        samples_insert_value(samples, metric_get_value(report, metric));
}

bool metric_has_enough_frames(const json_t *report, struct metric metric) {
    if (metric.field == FIELD_LOW_FPS)
        metric = (struct metric){FIELD_FRAME_TIME, STATISTIC_P99};
    int tail_permille = 1000 - statistic_specs[metric.statistic].permille;
    if (!is_distribution(metric) || tail_permille == 0 || tail_permille >= 500)
        return true;
    const json_t *run = json_array_get(report_get_value(report, FIELD_RUNS), 0) ?: report;
    const json_t *count = json_object_get(report_get_value(run, metric.field), "samples");
    return json_number_value(count) * tail_permille >= 1000;
}

bool metric_is_capacity(struct metric metric) {
    return metric.field >= FIELD_FILL_CAPACITY && metric.field <= FIELD_UPLOAD_CAPACITY;
}

bool metric_is_primary(struct metric metric) {
    return (is_distribution(metric) && metric.statistic == STATISTIC_MEAN) ||
           metric.field == FIELD_CPU_PER_FRAME || metric_is_capacity(metric);
}

struct metric_name metric_get_key(struct metric metric) {
    struct metric_name key = {};
    string_append(key.text, sizeof key.text, "%s", field_specs[metric.field].key);
    if (is_distribution(metric))
        string_append(key.text, sizeof key.text, ".%s", statistic_specs[metric.statistic].key);
    return key;
}

struct metric_name metric_get_label(const json_t *report, struct metric metric) {
    const struct field_spec *spec = &field_specs[metric.field];
    struct metric_name label = {};
    string_append(label.text, sizeof label.text, "%s", report_get_label(report, metric.field));
    if (is_distribution(metric))
        string_append(label.text, sizeof label.text, " %s",
                      statistic_specs[metric.statistic].label);
    if (spec->unit)
        string_append(label.text, sizeof label.text, ", %s", spec->unit);
    return label;
}

static bool is_total_or_extreme(struct metric metric) {
    return metric.statistic == STATISTIC_MIN || metric.statistic == STATISTIC_MAX ||
           (field_specs[metric.field].role == ROLE_ABSOLUTE_METRIC &&
            metric.field != FIELD_HEADROOM);
}

void metric_summarize_runs(json_t *report, json_t *runs) {
    json_t *intervals = json_object();
    struct metric metrics[MAX_METRIC_COUNT];
    for (int i = 0, count = metric_list_all(metrics); i < count; i++) {
        struct metric metric = metrics[i];
        struct samples samples;
        collect_samples(runs, metric, &samples);
        if (samples.count == 0 || is_total_or_extreme(metric))
            continue;
        double median = samples_get_median(&samples), low, high;
        if (is_distribution(metric))
            json_object_set_new(report_get_value(report, metric.field),
                                statistic_specs[metric.statistic].key,
                                report_create_number(median));
        else
            report_set_number(report, metric.field, median);
        if (samples_get_interval(&samples, &low, &high))
            json_object_set_new(intervals, metric_get_key(metric).text,
                                json_pack("[ff]", low, high));
    }
    if (json_array_size(runs) > 1) {
        report_set_value(report, FIELD_RUNS, json_incref(runs));
        report_set_value(report, FIELD_INTERVALS, json_incref(intervals));
    }
    json_decref(intervals);
}
