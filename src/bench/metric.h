// One number of a report, and its samples over the report's runs.
#pragma once

#include "bench/report.h"
#include "bench/significance.h"

struct metric {
    enum field field;
    enum statistic statistic; // STATISTIC_MEAN unless the field is a distribution
};

enum { MAX_METRIC_COUNT = FIELD_COUNT + 3 * STATISTIC_COUNT };

// Returns the count.
int metric_list_all(struct metric metrics[MAX_METRIC_COUNT]);

// `report` may be one of its runs. NAN if the metric was not measured.
double metric_get_value(const json_t *report, struct metric metric);

// A report with no runs is its own only sample.
void metric_get_samples(const json_t *report, struct metric metric, struct samples *samples);

// False for a percentile with so few frames that it only repeats the maximum.
bool metric_has_enough_frames(const json_t *report, struct metric metric);

// The metrics that --fail-if-worse checks.
bool metric_is_primary(struct metric metric);
bool metric_is_capacity(struct metric metric);

struct metric_name {
    char text[64];
};

// Such as "render_time_ms.mean", and "Render time mean, ms".
struct metric_name metric_get_key(struct metric metric);
struct metric_name metric_get_label(const json_t *report, struct metric metric);

// Replaces each metric of `report` with its median over `runs`, except for totals and extremes, and
// stores the runs and the intervals if there are several.
void metric_summarize_runs(json_t *report, json_t *runs);
