#include "bench/summary.h"

#include "bench/metric.h"
#include "bench/run_metrics.h"
#include "config/conditions.h"
#include "scenes/workload/workload.h"
#include "util/clock.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/utsname.h>

// An x86 CPU's reported clock always varies a little.
static const double CPU_CLOCK_TOLERANCE = 1.05;

static void set_system_info(json_t *report, const struct sensors *sensors) {
    struct utsname system;
    char text[2 * sizeof system.release];
    uname(&system);
    snprintf(text, sizeof text, "%s %s", system.release, system.machine);
    report_set_string(report, FIELD_KERNEL, text);
    time_t now = time(nullptr);
    strftime(text, sizeof text, "%FT%TZ", gmtime(&now));
    report_set_string(report, FIELD_DATE, text);
    report_set_string(report, FIELD_VERSION, KMSTRI_VERSION);
    report_set_string(report, FIELD_BOARD, sensors->board);
    report_set_string(report, FIELD_GOVERNOR, sensors->governor);
    report_set_number(report, FIELD_START_TEMPERATURE, sensors->start_c);
    report_set_number(report, FIELD_PEAK_TEMPERATURE, sensors->peak_c);
    if (!isnan(sensors->peak_c))
        report_set_boolean(report, FIELD_THERMAL_LIMIT, sensors_has_reached_thermal_limit(sensors));
    report_set_number(report, FIELD_MIN_CPU_CLOCK, sensors->min_cpu_mhz);
    report_set_number(report, FIELD_MAX_CPU_CLOCK, sensors->max_cpu_mhz);
    report_set_number(report, FIELD_GPU_BUSY, sensors_get_gpu_busy_percent(sensors));
    if (sensors->throttle_flags != THROTTLE_UNKNOWN)
        report_set_boolean(report, FIELD_THROTTLED, sensors->throttle_flags != 0);
    if (sensors->voltage != VOLTAGE_UNKNOWN)
        report_set_boolean(report, FIELD_UNDER_VOLTAGE, sensors->voltage == VOLTAGE_LOW);
}

static void set_output_info(json_t *report, const struct output_info *output) {
    report_set_string(report, FIELD_RUN_KIND, report_get_run_name(output->kind));
    report_set_string(report, FIELD_RENDERER, output->renderer);
    report_set_string(report, FIELD_GL_VERSION, output->gl_version);
    report_set_boolean(report, FIELD_SOFTWARE_RENDERER, output->is_software_renderer);
    report_set_string(report, FIELD_DEVICE, output->device);
    report_set_string(report, FIELD_DRIVER, output->driver);
    report_set_string(report, FIELD_CONNECTOR, output->connector);
    report_set_number(report, FIELD_WIDTH, output->size.width);
    report_set_number(report, FIELD_HEIGHT, output->size.height);
    if (output->period_ns)
        report_set_number(report, FIELD_REFRESH_RATE, 1 / ns_to_s(output->period_ns));
    report_set_boolean(report, FIELD_OVERLAP, output->overlaps_cpu_and_gpu);
    report_set_boolean(report, FIELD_PLANE_SCALING, output->uses_plane_scaling);
    report_set_boolean(report, FIELD_HARDWARE_VBLANK, output->has_hardware_vblank);
}

static void set_inputs(json_t *report, const struct benchmark *benchmark,
                       const char *connector_name) {
    struct config config = config_get_for_connector(benchmark->config, connector_name);
    report_set_value(report, FIELD_OPTIONS, conditions_create(&config));
    report_set_string(report, FIELD_CONTENT_HASH, benchmark->content_hash);
    if (benchmark->duration_ns)
        report_set_number(report, FIELD_REQUESTED_DURATION, ns_to_s(benchmark->duration_ns));
    if (benchmark->config->frame_count)
        report_set_number(report, FIELD_REQUESTED_FRAMES, (double)benchmark->config->frame_count);
}

static json_t *describe_misses(const struct statistics *statistics) {
    const uint64_t *by_cause = statistics->missed_by_cause;
    enum miss_cause main_cause = 0;
    for (enum miss_cause cause = 1; cause < MISS_CAUSE_COUNT; cause++)
        if (by_cause[cause] > by_cause[main_cause])
            main_cause = cause;
    uint64_t miss_count = statistics->missed_vblanks;
    const char *qualifier = by_cause[main_cause] > miss_count / 2 ? "mostly " : "partly ";
    return json_sprintf("Missed %" PRIu64 " vblank%s, %sbecause %s.", miss_count,
                        miss_count == 1 ? "" : "s",
                        by_cause[main_cause] == miss_count ? "" : qualifier,
                        miss_cause_get_description(main_cause));
}

// One sentence of at most 80 columns.
static json_t *describe_result(const json_t *report, const struct statistics *statistics) {
    const struct output_info *output = &statistics->output;
    double headroom_percent = report_get_number(report, FIELD_HEADROOM);
    double drawn_fps = report_get_number(report, FIELD_DRAWN_FPS);
    if (statistics->frame_time.sample_count == 0)
        return json_string("The run was too short to measure a frame time.");
    if (output->kind == RUN_OFFSCREEN)
        return json_sprintf("Rendered %.0f fps off screen; no frame was presented.", drawn_fps);
    if (statistics->missed_vblanks)
        return describe_misses(statistics);
    if (output->kind == RUN_UNCAPPED && statistics->frame_count > 1)
        return json_sprintf("Rendered %.0f fps, %.1f frames per refresh period%s.", drawn_fps,
                            drawn_fps * ns_to_s(output->period_ns),
                            output->has_hardware_vblank ? ", with no missed vblanks" : "");
    if (!output->has_hardware_vblank)
        return json_sprintf("Missed vblanks are unknown; p99 render time %s the refresh period.",
                            headroom_percent > 0 ? "is within" : "exceeds");
    if (headroom_percent < 1)
        return json_string("No missed vblanks, but no headroom.");
    return json_sprintf("No missed vblanks, with %.0f%% headroom.", headroom_percent);
}

static json_t *describe_suite(const struct config *config, const struct output_info *output) {
    double fps = output->frame_period_ns ? 1 / ns_to_s(output->frame_period_ns)
                                         : config->fps ?: DEFAULT_FPS;
    return json_sprintf("Each capacity is the largest load per frame that holds %.4g fps.", fps);
}

static void append_sensor_warnings(json_t *warnings, const struct sensors *sensors) {
    if (sensors_has_reached_thermal_limit(sensors))
        json_array_append_new(
            warnings, json_sprintf("thermal limit reached: peak %.1f C; a Pi throttles at %.0f C",
                                   sensors->peak_c, sensors->throttle_c));
    if (sensors->voltage == VOLTAGE_LOW)
        json_array_append_new(
            warnings, json_string("under-voltage: the board is throttled; check the power supply"));
    if (sensors->throttle_flags > 0)
        json_array_append_new(warnings, json_sprintf("firmware throttling: get_throttled was 0x%x",
                                                     sensors->throttle_flags));
    if (sensors->max_cpu_mhz > CPU_CLOCK_TOLERANCE * sensors->min_cpu_mhz)
        json_array_append_new(
            warnings,
            json_string("the CPU clock changed during the run; use the performance governor"));
}

static json_t *list_warnings(const struct measurement *measurement) {
    const struct output_info *output = &measurement->recording.statistics->output;
    json_t *warnings = json_array();
    if (measurement->is_interrupted)
        json_array_append_new(warnings, json_string("the run was interrupted"));
    if (output->is_software_renderer)
        json_array_append_new(warnings,
                              json_string("software rendering: this measures the CPU, not a GPU"));
    if (output->kind != RUN_OFFSCREEN && !output->has_hardware_vblank)
        json_array_append_new(
            warnings,
            json_string("no hardware vblank: frame times come from a timer, not from a display"));
    if (measurement->has_search_timed_out)
        json_array_append_new(
            warnings, json_string("a capacity search timed out: its result is only a lower bound"));
    append_sensor_warnings(warnings, &measurement->recording.sensors);
    for (const char *line = measurement->workload_error.message, *end; *line;
         line = *end ? end + 1 : end) {
        end = strchrnul(line, '\n');
        json_array_append_new(warnings, json_stringn(line, end - line));
    }
    if (measurement->recording.ring_was_full)
        json_array_append_new(warnings,
                              json_sprintf("the record ring (%d entries) filled and blocked the "
                                           "frame loop; write --csv to faster storage",
                                           RECORDER_RING_CAPACITY));
    return warnings;
}

json_t *summary_build_report(const struct benchmark *benchmark,
                             const struct measurement *measurement) {
    const struct recording *recording = &measurement->recording;
    json_t *report = report_create();
    const struct statistics *statistics = recording->statistics;
    if (!benchmark->config->suite) {
        run_metrics_set_fields(report, statistics, recording->duration_ns, recording->cpu_ns);
        run_metrics_set_details(report, statistics);
        report_set_number(report, FIELD_MEMORY, recording->peak_memory_mib);
    }
    metric_summarize_runs(report, measurement->runs);
    if (benchmark->config->suite)
        report_set_number(report, FIELD_SUITE_VERSION, SUITE_VERSION);
    else if (statistics->output.has_hardware_vblank)
        report_set_number(report, FIELD_COMMIT_MARGIN, ns_to_ms(measurement->commit_margin_ns));
    set_system_info(report, &recording->sensors);
    set_output_info(report, &statistics->output);
    set_inputs(report, benchmark, measurement->connector_name);
    report_set_number(report, FIELD_FIRST_FRAME,
                      ns_to_ms(measurement->first_frame_ns - benchmark->start_ns));
    if (benchmark->config->scale == NUMBER_AUTO)
        report_set_number(report, FIELD_AUTO_SCALE, measurement->auto_scale);
    report_set_boolean(report, FIELD_INTERRUPTED, measurement->is_interrupted);
    report_set_value(report, FIELD_SUMMARY,
                     benchmark->config->suite
                         ? describe_suite(benchmark->config, &statistics->output)
                         : describe_result(report, statistics));
    report_set_value(report, FIELD_WARNINGS, list_warnings(measurement));
    budgets_evaluate(report, benchmark->budgets, benchmark->budget_count);
    return report;
}
