// The differences between several reports, each tested against the first.
#pragma once

#include "bench/metric.h"
#include "util/error.h"

enum { MAX_REPORT_COUNT = 64 };

struct named_report {
    const char *name;
    json_t *report;
};

enum significance {
    SIGNIFICANCE_UNTESTED,     // the metric is missing from one report, or has no samples
    SIGNIFICANCE_TOO_FEW_RUNS, // no result could have been significant
    SIGNIFICANCE_NOISE,
    SIGNIFICANCE_SIGNIFICANT,
};

struct difference {
    double value;   // NAN if it was not measured
    double ratio;   // to the first report's; NAN if there is none
    double p_value; // corrected; NAN if untested
    enum significance significance;
};

struct comparison_row {
    struct metric metric;
    struct difference differences[MAX_REPORT_COUNT]; // the first has only a value
};

struct comparison {
    const struct named_report *reports;
    int report_count;
    struct comparison_row rows[MAX_METRIC_COUNT]; // the metrics that some report measured
    int row_count;
};

// `reports` must outlive the result. Free it with free().
struct comparison *comparison_create(const struct named_report *reports, int report_count);

enum verdict { VERDICT_PASSED, VERDICT_UNDECIDED, VERDICT_REGRESSED };

// Whether a primary metric is significantly worse by more than `max_percent`. Adds a line to
// `error` for each regression, or else for why there is no verdict.
enum verdict comparison_find_regressions(const struct comparison *comparison, double max_percent,
                                         struct error *error);

// docs/compare.md lists the keys.
json_t *comparison_export_json(const struct comparison *comparison);
