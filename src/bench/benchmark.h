// Runs measurements on an app: a warm-up, then the recorded frames.
#pragma once

#include "app/app.h"
#include "bench/budget.h"
#include "bench/recorder.h"
#include "scenes/content.h"

// The parameters that every measurement shares.
struct benchmark {
    const struct config *config;
    int64_t start_ns;                     // the origin of the first-frame time
    int64_t duration_ns;                  // of one measurement; 0 if only --count limits it
    char content_hash[CONTENT_HASH_SIZE]; // set by the caller
    struct budget budgets[MAX_LIST_LENGTH];
    int budget_count;
};

struct measurement {
    struct recording recording; // of all runs together
    json_t *runs;               // an object of metrics for each
    int64_t commit_margin_ns;   // at the last frame
    const char *connector_name; // as given; "" with no --connector
    int64_t first_frame_ns; // when the first warm-up frame was presented, or finished if headless
    double auto_scale;      // at the last frame, with --scale auto
    struct error workload_error; // the suite's workloads that drew wrong pixels
    bool has_search_timed_out;
    bool is_interrupted; // by a key or a signal
};

// Fails if a --budget is invalid. Call it before app_create, which the first-frame time includes.
bool benchmark_init(struct benchmark *benchmark, const struct config *config, struct error *error);

// One per --connector, or 1.
int benchmark_count_outputs(const struct benchmark *benchmark);

// Measures each output at once, --repeat times. `csv` and `progress`, of the first output,
// may be nullptr. Finish each measurement even if this fails. After APP_FAILED, which the app logs,
// `error` is not set.
bool benchmark_run_measurement(const struct benchmark *benchmark, struct app *app, FILE *csv,
                               FILE *progress, struct measurement measurements[],
                               struct error *error);
// `connector_name` may be nullptr.
void measurement_init(struct measurement *measurement, const char *connector_name);
void measurement_finish(struct measurement *measurement);
