#include "bench/compare/comparison.h"

#include "bench/compare/conditions.h"
#include "util/alloc.h"
#include "util/json_string.h"

#include <math.h>
#include <stdlib.h>

static const double SIGNIFICANCE_LEVEL = 0.05;

static double get_value(const json_t *report, struct metric metric) {
    // An off-screen run presents nothing; FIELD_DRAWN_FPS has the same value.
    if (metric.field == FIELD_FPS && report_has_run_kind(report, RUN_OFFSCREEN))
        return NAN;
    return metric_has_enough_frames(report, metric) ? metric_get_value(report, metric) : NAN;
}

static void add_row(struct comparison *comparison, struct metric metric) {
    struct comparison_row *row = &comparison->rows[comparison->row_count];
    row->metric = metric;
    bool is_measured = false;
    for (int i = 0; i < comparison->report_count; i++) {
        double value = get_value(comparison->reports[i].report, metric);
        double baseline = row->differences[0].value;
        bool has_ratio =
            i > 0 && baseline > 0 && field_specs[metric.field].role != ROLE_ABSOLUTE_METRIC;
        row->differences[i] =
            (struct difference){value, has_ratio ? value / baseline : NAN, NAN, 0};
        is_measured |= !isnan(value);
    }
    comparison->row_count += is_measured;
}

// Start-up time and peak memory belong to the process, so they have one sample in any report.
static bool is_testable(const struct comparison_row *row, int index) {
    enum field field = row->metric.field;
    return !isnan(row->differences[0].value) && !isnan(row->differences[index].value) &&
           field_specs[field].role != ROLE_ABSOLUTE_METRIC && field != FIELD_FIRST_FRAME &&
           field != FIELD_MEMORY && field != FIELD_AUTO_SCALE;
}

// The primary metrics are corrected apart from the others, which mostly repeat them and would only
// cost --fail-if-worse its power.
static void test_family(struct comparison *comparison, bool is_primary) {
    enum { CAPACITY = MAX_METRIC_COUNT * MAX_REPORT_COUNT };
    struct difference *differences[CAPACITY];
    double p_values[CAPACITY], min_p_values[CAPACITY];
    int count = 0;
    for (int row_index = 0; row_index < comparison->row_count; row_index++) {
        struct comparison_row *row = &comparison->rows[row_index];
        for (int i = 1; i < comparison->report_count; i++) {
            if (metric_is_primary(row->metric) != is_primary || !is_testable(row, i))
                continue;
            struct samples baseline, samples;
            metric_get_samples(comparison->reports[0].report, row->metric, &baseline);
            metric_get_samples(comparison->reports[i].report, row->metric, &samples);
            p_values[count] = samples_test_difference(&baseline, &samples);
            min_p_values[count] = samples_get_min_p_value(baseline.count, samples.count);
            differences[count++] = &row->differences[i];
        }
    }
    correct_p_values(p_values, count);
    for (int i = 0; i < count; i++) {
        differences[i]->p_value = p_values[i];
        differences[i]->significance = p_values[i] <= SIGNIFICANCE_LEVEL ? SIGNIFICANCE_SIGNIFICANT
                                       : min_p_values[i] * count > SIGNIFICANCE_LEVEL
                                           ? SIGNIFICANCE_TOO_FEW_RUNS
                                           : SIGNIFICANCE_NOISE;
    }
}

struct comparison *comparison_create(const struct named_report *reports, int report_count) {
    struct comparison *comparison = xcalloc(1, sizeof *comparison);
    comparison->reports = reports;
    comparison->report_count = report_count;
    struct metric metrics[MAX_METRIC_COUNT];
    for (int i = 0, count = metric_list_all(metrics); i < count; i++) {
        enum statistic statistic = metrics[i].statistic;
        if (statistic != STATISTIC_MIN && statistic != STATISTIC_P95 &&
            statistic != STATISTIC_P99_9)
            add_row(comparison, metrics[i]);
    }
    test_family(comparison, true);
    test_family(comparison, false);
    return comparison;
}

static bool check_reports_are_comparable(const struct comparison *comparison, struct error *error) {
    const json_t *baseline = comparison->reports[0].report;
    for (int i = 0; i < comparison->report_count; i++) {
        struct named_report named = comparison->reports[i];
        if (json_is_true(report_get_value(named.report, FIELD_INTERRUPTED)))
            return error_fail(error, "no verdict: %s was interrupted; run it again", named.name);
        if (json_number_value(report_get_value(named.report, FIELD_SUITE_VERSION)) !=
            json_number_value(report_get_value(baseline, FIELD_SUITE_VERSION)))
            return error_fail(error, "no verdict: %s and %s differ in --suite or its version",
                              comparison->reports[0].name, named.name);
    }
    return true;
}

enum verdict comparison_find_regressions(const struct comparison *comparison, double max_percent,
                                         struct error *error) {
    if (!check_reports_are_comparable(comparison, error))
        return VERDICT_UNDECIDED;
    struct error undecided = {};
    int checked_count = 0;
    for (int row_index = 0; row_index < comparison->row_count; row_index++) {
        const struct comparison_row *row = &comparison->rows[row_index];
        if (!metric_is_primary(row->metric) || isnan(row->differences[0].value))
            continue;
        checked_count++;
        struct metric_name key = metric_get_key(row->metric);
        for (int i = 1; i < comparison->report_count; i++) {
            struct difference difference = row->differences[i];
            const char *name = comparison->reports[i].name;
            double percent =
                100 * (difference.ratio - 1) * (metric_is_capacity(row->metric) ? -1 : 1);
            if (difference.significance == SIGNIFICANCE_UNTESTED)
                error_fail(&undecided, "no verdict: %s did not measure %s", name, key.text);
            else if (difference.significance == SIGNIFICANCE_TOO_FEW_RUNS)
                error_fail(&undecided, "no verdict: too few runs to tell a difference from noise; "
                                       "record each report with --repeat 10");
            else if (difference.significance == SIGNIFICANCE_SIGNIFICANT && percent > max_percent)
                error_add_line(error, "regression in %s: %s is %.1f%% worse (p = %.2g)", name,
                               key.text, percent, difference.p_value);
        }
    }
    if (error->code)
        return VERDICT_REGRESSED;
    if (checked_count == 0)
        error_fail(&undecided, "no verdict: %s has no metric to check",
                   comparison->reports[0].name);
    *error = undecided;
    return error->code ? VERDICT_UNDECIDED : VERDICT_PASSED;
}

static json_t *export_difference(const json_t *report, struct metric metric,
                                 struct difference difference) {
    static const char *const names[] = {nullptr, "too_few_runs", "noise", "significant"};
    json_t *interval =
        json_object_get(report_get_value(report, FIELD_INTERVALS), metric_get_key(metric).text);
    return json_pack("{so sO? so so? ss?}", "value", report_create_number(difference.value),
                     "interval", interval, "ratio", report_create_number(difference.ratio),
                     "p_value", isnan(difference.p_value) ? nullptr : json_real(difference.p_value),
                     "significance", names[difference.significance]);
}

json_t *comparison_export_json(const struct comparison *comparison) {
    json_t *names = json_array(), *metrics = json_object();
    for (int i = 0; i < comparison->report_count; i++)
        json_array_append_new(names, json_create_sanitized_string(comparison->reports[i].name));
    for (int row_index = 0; row_index < comparison->row_count; row_index++) {
        const struct comparison_row *row = &comparison->rows[row_index];
        json_t *cells = json_array();
        for (int i = 0; i < comparison->report_count; i++)
            json_array_append_new(cells, export_difference(comparison->reports[i].report,
                                                           row->metric, row->differences[i]));
        json_object_set_new(metrics, metric_get_key(row->metric).text, cells);
    }
    return json_pack("{ss si so so so}", "format", "kmstri-compare", "format_version", 1, "reports",
                     names, "metrics", metrics, "different_conditions",
                     comparison_list_different_conditions(comparison));
}
