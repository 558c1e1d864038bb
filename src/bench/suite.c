#include "bench/suite.h"

#include "app/device.h"
#include "bench/capacity_search.h"
#include "scenes/workload/check.h"
#include "util/clock.h"

#include <math.h>

// Six workloads stay under two minutes, with time left to start and to check the pixels.
static const int64_t WORKLOAD_TIMEOUT_NS = 17 * NS_PER_S;
// In frame periods, which count as at most the given time.
enum { SETTLE_PERIODS = 15, TRIAL_PERIODS = 48 };
static const int64_t MAX_PERIOD_NS = 17 * NS_PER_MS;
// A trial ends early if its time is below or above these fractions of the period.
static const double EARLY_PASS_RATIO = 0.4, EARLY_FAIL_RATIO = 1.5;
enum { MIN_TRIAL_FRAMES = 6 };

struct suite {
    struct app *app;
    struct measurement *measurement;
    FILE *progress;
    struct output *output; // of the last frame
    bool has_failed[WORKLOAD_COUNT];
    enum app_result result;

    // Of the current trial.
    int64_t start_ns; // when its first frame finished; 0 before
    struct frame_totals totals;
};

static struct trial_result get_trial_result(const struct suite *suite) {
    double period_ms = ns_to_ms(scheduler_get_frame_period_ns(&suite->output->queue.scheduler));
    return (struct trial_result){1000 / frame_totals_get_fps(suite->totals) / period_ms,
                                 frame_totals_get_render_ms(suite->totals) / period_ms};
}

// The frames of the previous load come first, and the scheduler needs a few to adapt.
static bool on_frame(void *data, struct output *output, const struct frame_record *record) {
    struct suite *suite = data;
    suite->output = output;
    if (record->is_warm_up && !suite->start_ns)
        suite->start_ns = record->gpu_done_ns;
    int64_t period_ns = MIN(scheduler_get_frame_period_ns(&output->queue.scheduler), MAX_PERIOD_NS);
    if (!suite->start_ns || record->cpu_start_ns < suite->start_ns + SETTLE_PERIODS * period_ns)
        return true;
    frame_totals_add(&suite->totals, record);
    struct trial_result result = get_trial_result(suite);
    bool is_conclusive = suite->totals.frame_count >= MIN_TRIAL_FRAMES &&
                         (result.render_time < EARLY_PASS_RATIO ||
                          (result.render_time > 1 && result.frame_time > EARLY_FAIL_RATIO));
    return !is_conclusive && suite->totals.interval_ns < TRIAL_PERIODS * period_ns;
}

static bool run_trial(struct suite *suite, enum workload workload, double load) {
    if (suite->progress) {
        const struct field_spec *spec = &field_specs[FIELD_FILL_CAPACITY + workload];
        fprintf(suite->progress, "Workload %d of %d: %s at %s %s\033[K\r", workload + 1,
                WORKLOAD_COUNT, workload_specs[workload].name,
                report_format_number(load, spec->decimals).text, spec->unit);
        fflush(suite->progress);
    }
    suite->start_ns = 0;
    suite->totals = (struct frame_totals){};
    app_select_workload(suite->app, workload, load);
    suite->result = app_run(suite->app, 0, on_frame, suite);
    sensors_read_sample(&suite->measurement->recording.sensors);
    sensors_read_load(&suite->measurement->recording.sensors, true);
    return suite->result == APP_STOPPED;
}

// Returns NAN if the run ended, or if a trial drew wrong pixels.
static double find_capacity(struct suite *suite, enum workload workload, int64_t deadline_ns) {
    const struct workload_spec *spec = &workload_specs[workload];
    struct capacity_search search;
    capacity_search_init(&search, spec->max_layers);
    do {
        double load = search.load * spec->load_per_layer;
        if (!run_trial(suite, workload, load))
            return NAN;
        capacity_search_add_trial(&search, get_trial_result(suite));
        struct error error = {};
        if (!workload_check_pixels(suite->output->instance->scene, workload, load,
                                   suite->output->buffer_layout.size, &error)) {
            error_add_line(&suite->measurement->workload_error, "%s", error.message);
            suite->has_failed[workload] = true;
            return NAN;
        }
    } while (!search.is_finished && get_time_ns() < deadline_ns);
    suite->measurement->has_search_timed_out |= !search.is_finished;
    return capacity_search_get_result(&search) * spec->load_per_layer;
}

static bool on_first_frame(void *data, struct output *output, const struct frame_record *record) {
    struct measurement *measurement = data;
    measurement->first_frame_ns = record->flip_ns ?: record->gpu_done_ns;
    measurement->recording.statistics->output = output_info_query(output);
    return false;
}

static void run_workloads(struct suite *suite) {
    json_t *run = json_object();
    json_array_append_new(suite->measurement->runs, run);
    int64_t deadline_ns = get_time_ns();
    for (int i = 0; i < WORKLOAD_COUNT && suite->result == APP_STOPPED; i++) {
        deadline_ns += WORKLOAD_TIMEOUT_NS;
        if (!suite->has_failed[i])
            report_set_number(run, FIELD_FILL_CAPACITY + i, find_capacity(suite, i, deadline_ns));
    }
}

bool suite_run_measurement(const struct benchmark *benchmark, struct app *app, FILE *progress,
                           struct measurement *measurement, struct error *error) {
    measurement_init(measurement, benchmark->config->connectors.items[0]);
    struct suite suite = {.app = app, .measurement = measurement, .progress = progress};
    suite.result = app_run(app, 0, on_first_frame, measurement);
    if (suite.result == APP_INTERRUPTED)
        return error_fail(error, "no frame was measured: the run was interrupted too early");
    for (uint64_t i = 0; i < benchmark->config->repeat_count && suite.result == APP_STOPPED; i++) {
        if (i > 0)
            app_restart_devices(app);
        run_workloads(&suite);
    }
    if (progress)
        fputs("\033[K", progress);
    // One wrong frame invalidates the workload's other runs too.
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        for (size_t run = 0; suite.has_failed[i] && run < json_array_size(measurement->runs); run++)
            report_set_number(json_array_get(measurement->runs, run), FIELD_FILL_CAPACITY + i, NAN);
    measurement->is_interrupted = suite.result == APP_INTERRUPTED;
    return suite.result != APP_FAILED;
}
