#include "bench/benchmark.h"

#include "app/device.h"
#include "bench/run_metrics.h"
#include "scenes/workload/check.h"
#include "util/clock.h"

#include <string.h>

static const int64_t DEFAULT_DURATION_NS = 10 * NS_PER_S;

// The warm-up ends at whichever limit is reached first.
enum { WARM_UP_FRAME_COUNT = 60 };
static const int64_t WARM_UP_NS = NS_PER_S;
// Raspberry Pi OS's ondemand governor holds the full clock for 5 s after the load of starting.
static const int64_t GOVERNOR_WARM_UP_NS = 6 * NS_PER_S;

// A trial of the suite needs several frames.
enum { MIN_SUITE_FPS = 10 };

struct run {
    struct measurement *measurements;
    int output_count;
    struct output_run {
        struct output *output;
        struct statistics *statistics;
        struct recorder *recorder;
        int64_t first_frame_ns;
        uint64_t frame_count;
        bool is_warm;
    } outputs[MAX_LIST_LENGTH];
    struct recorder_options options; // its frame_count limits the first output
};

static bool check_workload_options(const struct config *config, struct error *error) {
    if (config->suite && config->connectors.count > 1)
        return error_fail(error, "--suite measures one output; give one --connector");
    if (config->suite && config->fps && config->fps < MIN_SUITE_FPS)
        return error_fail(error, "--suite needs --fps %d or more", MIN_SUITE_FPS);
    if (config->scene != SCENE_WORKLOAD)
        return true;
    if (config->offscreen && MIN(config->size.width, config->size.height) < PATCH_SIZE)
        return error_fail(error, "a workload needs --size %dx%d or more", PATCH_SIZE, PATCH_SIZE);
    const struct workload_spec *spec = &workload_specs[MAX(config->workload, 0)];
    return config->load <= spec->max_layers * spec->load_per_layer ||
           error_fail(error, "--load %g exceeds the %s workload's limit of %g", config->load,
                      spec->name, spec->max_layers * spec->load_per_layer);
}

bool benchmark_init(struct benchmark *benchmark, const struct config *config, struct error *error) {
    *benchmark = (struct benchmark){.config = config,
                                    .duration_ns = (int64_t)(config->duration_s * NS_PER_S),
                                    .budget_count = config->budgets.count};
    if (!config->frame_count && !benchmark->duration_ns && !config->suite)
        benchmark->duration_ns = DEFAULT_DURATION_NS;
    for (int i = 0; i < benchmark->budget_count; i++)
        if (!budget_parse(&benchmark->budgets[i], config->budgets.items[i],
                          output_info_get_run_kind(config), error))
            return false;
    benchmark->start_ns = get_time_ns();
    return check_workload_options(config, error);
}

int benchmark_count_outputs(const struct benchmark *benchmark) {
    return MAX(benchmark->config->connectors.count, 1);
}

static bool on_warm_up_frame(void *data, struct output *output, const struct frame_record *record) {
    struct run *run = data;
    struct measurement *measurement = &run->measurements[output->index];
    struct output_run *output_run = &run->outputs[output->index];
    output_run->output = output;
    output_run->first_frame_ns = output_run->first_frame_ns ?: record->flip_ns ?: record->gpu_done_ns;
    measurement->first_frame_ns = measurement->first_frame_ns ?: output_run->first_frame_ns;
    int64_t elapsed_ns = record->gpu_done_ns - output_run->first_frame_ns;
    bool awaits_governor = strcmp(measurement->recording.sensors.governor, "ondemand") == 0 &&
                           cpufreq_get_max_slowdown(&output->cpufreq) > 1 &&
                           elapsed_ns < GOVERNOR_WARM_UP_NS;
    output_run->is_warm =
        !awaits_governor &&
        (elapsed_ns >= WARM_UP_NS || output->counters.totals.interval_count >= WARM_UP_FRAME_COUNT);
    for (int i = 0; i < run->output_count; i++)
        if (!run->outputs[i].is_warm)
            return true;
    return false;
}

static bool on_measured_frame(void *data, struct output *output,
                              const struct frame_record *record) {
    struct run *run = data;
    run->measurements[output->index].auto_scale = output->scaling.controller.scale;
    run->measurements[output->index].commit_margin_ns =
        scheduler_get_commit_margin_ns(&output->queue.scheduler);
    recorder_add_frame(run->outputs[output->index].recorder, record);
    return ++run->outputs[output->index].frame_count != run->options.frame_count ||
           output->index > 0;
}

static enum app_result record_frames(struct run *run, struct app *app) {
    enum app_result result = app_run(app, 0, on_warm_up_frame, run);
    if (result != APP_STOPPED)
        return result;
    // The warm-up's length varies, and every run must draw the same scene times.
    app_restart_clock(app);
    for (int i = 0; i < run->output_count; i++) {
        struct output_info info = output_info_query(run->outputs[i].output);
        recorder_start_timing(run->outputs[i].recorder, &info);
    }
    result = app_run(app, run->options.duration_ns, on_measured_frame, run);
    for (int i = 0; i < run->output_count; i++)
        recorder_stop_timing(run->outputs[i].recorder);
    return result;
}

static void finish_output_run(struct output_run *output_run, struct measurement *measurement) {
    if (output_run->recorder)
        recorder_destroy(output_run->recorder);
    if (output_run->frame_count > 0) {
        json_t *metrics = json_object();
        run_metrics_set_fields(metrics, output_run->statistics,
                               measurement->recording.run_duration_ns,
                               measurement->recording.run_cpu_ns);
        json_array_append_new(measurement->runs, metrics);
    }
    statistics_destroy(output_run->statistics);
}

static enum app_result measure_run(struct run *run, struct app *app, struct error *error) {
    bool has_recorders = true;
    for (int i = 0; i < run->output_count; i++) {
        struct recorder_options options = i ? (struct recorder_options){} : run->options;
        run->outputs[i] = (struct output_run){.statistics = statistics_create()};
        run->outputs[i].recorder = recorder_create(&run->measurements[i].recording,
                                                   run->outputs[i].statistics, options, error);
        has_recorders &= run->outputs[i].recorder != nullptr;
    }
    enum app_result result = has_recorders ? record_frames(run, app) : APP_FAILED;
    for (int i = 0; i < run->output_count; i++) {
        finish_output_run(&run->outputs[i], &run->measurements[i]);
        run->measurements[i].is_interrupted = result == APP_INTERRUPTED;
    }
    return result;
}

bool benchmark_run_measurement(const struct benchmark *benchmark, struct app *app, FILE *csv,
                               FILE *progress, struct measurement measurements[],
                               struct error *error) {
    const struct config *config = benchmark->config;
    struct run run = {.measurements = measurements,
                      .output_count = benchmark_count_outputs(benchmark),
                      .options = {csv, progress, config->frame_count, benchmark->duration_ns, 0,
                                  (int)config->repeat_count}};
    for (int i = 0; i < run.output_count; i++)
        measurement_init(&measurements[i], config->connectors.items[i]);
    enum app_result result = measure_run(&run, app, error);
    // Off screen, scene time advances per frame, so equal scene times take equal frame counts.
    if (config->offscreen && run.outputs[0].frame_count > 0) {
        run.options.frame_count = run.outputs[0].frame_count;
        run.options.duration_ns = 0;
    }
    while (result == APP_STOPPED && ++run.options.run_index < run.options.run_count) {
        app_restart_devices(app);
        result = measure_run(&run, app, error);
    }
    if (result == APP_FAILED)
        return false;
    for (int i = 0; i < run.output_count; i++)
        if (json_array_size(measurements[i].runs) == 0)
            return error_fail(error, "no frame was measured: %s",
                              result == APP_INTERRUPTED
                                  ? "the run was interrupted too early"
                                  : "--duration is shorter than one frame; increase it");
    const struct output *output = run.outputs[0].output;
    if (config->scene != SCENE_WORKLOAD || result != APP_STOPPED)
        return true;
    gl_context_make_current(output->device->gl);
    return workload_check_pixels(output->instance->scene, config->workload, config->load,
                                 output->buffer_layout.size, error);
}

void measurement_init(struct measurement *measurement, const char *connector_name) {
    *measurement = (struct measurement){.recording.statistics = statistics_create(),
                                        .runs = json_array(),
                                        .connector_name = connector_name ?: ""};
    sensors_init(&measurement->recording.sensors, "");
}

void measurement_finish(struct measurement *measurement) {
    statistics_destroy(measurement->recording.statistics);
    json_decref(measurement->runs);
}
