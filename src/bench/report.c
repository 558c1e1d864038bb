#include "bench/report.h"

#include "config/conditions.h"
#include "util/alloc.h"
#include "util/json_string.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct field_spec field_specs[FIELD_COUNT] = {
    // clang-format off
    [FIELD_FORMAT]             = {"format", TYPE_STRING, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_FORMAT_VERSION]     = {"format_version", TYPE_COUNT, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_DATE]               = {"date", TYPE_STRING, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_SUMMARY]            = {"verdict", TYPE_STRING, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_WARNINGS]           = {"warnings", TYPE_ARRAY, ROLE_OTHER, nullptr, nullptr, 0},

    [FIELD_FRAME_COUNT]        = {"frames", TYPE_COUNT, ROLE_ABSOLUTE_METRIC, "Frames", nullptr, 0},
    [FIELD_DURATION]           = {"duration_s", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Duration", "s", 2},
    [FIELD_FPS]                = {"fps", TYPE_NUMBER, ROLE_METRIC, "Presented", "fps", 2},
    [FIELD_DRAWN_FPS]          = {"drawn_fps", TYPE_NUMBER, ROLE_METRIC, "Drawn", "fps", 2},
    [FIELD_LOW_FPS]            = {"low_1_percent_fps", TYPE_NUMBER, ROLE_METRIC, "1% low", "fps", 2},
    [FIELD_MISSED_VBLANKS]     = {"missed_vblanks", TYPE_COUNT, ROLE_ABSOLUTE_METRIC, "Missed vblanks", nullptr, 0},
    [FIELD_MISSED_BY_CAUSE]    = {"missed_by_cause", TYPE_OBJECT, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_HEADROOM]           = {"headroom_percent", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Headroom", "%", 0},
    [FIELD_FRAME_TIME]         = {"frame_time_ms", TYPE_OBJECT, ROLE_DISTRIBUTION, "Frame time", "ms", 3},
    [FIELD_RENDER_TIME]        = {"render_time_ms", TYPE_OBJECT, ROLE_DISTRIBUTION, "Render time", "ms", 3},
    [FIELD_INPUT_LATENCY]      = {"input_latency_ms", TYPE_OBJECT, ROLE_DISTRIBUTION, "Input to flip", "ms", 3},
    [FIELD_FIRST_FRAME]        = {"first_frame_ms", TYPE_NUMBER, ROLE_METRIC, "First frame", "ms", 0},
    [FIELD_CPU]                = {"cpu_percent", TYPE_NUMBER, ROLE_METRIC, "CPU", "%", 1},
    [FIELD_CPU_PER_FRAME]      = {"cpu_ms_per_frame", TYPE_NUMBER, ROLE_METRIC, "CPU per frame", "ms", 3},
    [FIELD_MEMORY]             = {"peak_memory_mib", TYPE_NUMBER, ROLE_METRIC, "Peak memory", "MiB", 1},
    [FIELD_START_TEMPERATURE]  = {"start_temperature_c", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Start temperature", "C", 1},
    [FIELD_PEAK_TEMPERATURE]   = {"peak_temperature_c", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Peak temperature", "C", 1},
    [FIELD_AUTO_SCALE]         = {"auto_scale", TYPE_NUMBER, ROLE_METRIC, "Auto scale", nullptr, 2},
    [FIELD_COMMIT_MARGIN]      = {"commit_margin_ms", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Commit margin", "ms", 2},
    [FIELD_MIN_CPU_CLOCK]      = {"min_cpu_mhz", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Lowest CPU clock", "MHz", 0},
    [FIELD_MAX_CPU_CLOCK]      = {"max_cpu_mhz", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "Highest CPU clock", "MHz", 0},
    [FIELD_GPU_BUSY]           = {"gpu_busy_percent", TYPE_NUMBER, ROLE_ABSOLUTE_METRIC, "GPU busy", "%", 1},
    [FIELD_FILL_CAPACITY]      = {"fill_capacity", TYPE_NUMBER, ROLE_METRIC, "Fill", "layers", 3},
    [FIELD_TEXTURE_CAPACITY]   = {"texture_capacity", TYPE_NUMBER, ROLE_METRIC, "Texture", "samples/pixel", 3},
    [FIELD_ARITHMETIC_CAPACITY] = {"arithmetic_capacity", TYPE_NUMBER, ROLE_METRIC, "Arithmetic", "FLOP/pixel", 1},
    [FIELD_GEOMETRY_CAPACITY]  = {"geometry_capacity", TYPE_NUMBER, ROLE_METRIC, "Geometry", "triangles", 0},
    [FIELD_DRAWS_CAPACITY]     = {"draws_capacity", TYPE_NUMBER, ROLE_METRIC, "Draws", "calls", 0},
    [FIELD_UPLOAD_CAPACITY]    = {"upload_capacity", TYPE_NUMBER, ROLE_METRIC, "Upload", "MiB", 2},

    [FIELD_RUN_KIND]           = {"run", TYPE_STRING, ROLE_CONDITION, "Run", nullptr, 0},
    [FIELD_INTERRUPTED]        = {"interrupted", TYPE_BOOLEAN, ROLE_CONDITION, "Interrupted", nullptr, 0},
    [FIELD_REQUESTED_DURATION] = {"requested_duration_s", TYPE_NUMBER, ROLE_CONDITION, "--duration", "s", AUTO_DECIMALS},
    [FIELD_REQUESTED_FRAMES]   = {"requested_frames", TYPE_COUNT, ROLE_CONDITION, "--count", nullptr, 0},
    [FIELD_CONTENT_HASH]       = {"content_hash", TYPE_STRING, ROLE_CONDITION, "Content hash", nullptr, 0},
    [FIELD_SUITE_VERSION]      = {"suite_version", TYPE_COUNT, ROLE_CONDITION, "Suite version", nullptr, 0},
    [FIELD_VERSION]            = {"kmstri_version", TYPE_STRING, ROLE_CONDITION, "kmstri", nullptr, 0},
    [FIELD_BOARD]              = {"board", TYPE_STRING, ROLE_CONDITION, "Board", nullptr, 0},
    [FIELD_KERNEL]             = {"kernel", TYPE_STRING, ROLE_CONDITION, "Kernel", nullptr, 0},
    [FIELD_GOVERNOR]           = {"governor", TYPE_STRING, ROLE_CONDITION, "Governor", nullptr, 0},
    [FIELD_THERMAL_LIMIT]      = {"too_hot", TYPE_BOOLEAN, ROLE_CONDITION, "Thermal limit", nullptr, 0},
    [FIELD_UNDER_VOLTAGE]      = {"under_voltage", TYPE_BOOLEAN, ROLE_CONDITION, "Under-voltage", nullptr, 0},
    [FIELD_THROTTLED]          = {"throttled", TYPE_BOOLEAN, ROLE_CONDITION, "Firmware throttling", nullptr, 0},
    [FIELD_RENDERER]           = {"renderer", TYPE_STRING, ROLE_CONDITION, "Renderer", nullptr, 0},
    [FIELD_GL_VERSION]         = {"gl_version", TYPE_STRING, ROLE_CONDITION, "GL version", nullptr, 0},
    [FIELD_SOFTWARE_RENDERER]  = {"software_renderer", TYPE_BOOLEAN, ROLE_CONDITION, "Software renderer", nullptr, 0},
    [FIELD_DEVICE]             = {"device", TYPE_STRING, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_DRIVER]             = {"driver", TYPE_STRING, ROLE_CONDITION, "Driver", nullptr, 0},
    [FIELD_CONNECTOR]          = {"connector", TYPE_STRING, ROLE_CONDITION, "Connector", nullptr, 0},
    [FIELD_WIDTH]              = {"width", TYPE_COUNT, ROLE_CONDITION, "Width", nullptr, 0},
    [FIELD_HEIGHT]             = {"height", TYPE_COUNT, ROLE_CONDITION, "Height", nullptr, 0},
    [FIELD_REFRESH_RATE]       = {"refresh_hz", TYPE_NUMBER, ROLE_CONDITION, "Refresh rate", "Hz", 2},
    [FIELD_HARDWARE_VBLANK]    = {"hardware_vblank", TYPE_BOOLEAN, ROLE_CONDITION, "Hardware vblank", nullptr, 0},
    [FIELD_OVERLAP]            = {"cpu_gpu_overlap", TYPE_BOOLEAN, ROLE_CONDITION, "CPU/GPU overlap", nullptr, 0},
    [FIELD_PLANE_SCALING]      = {"plane_scaling", TYPE_BOOLEAN, ROLE_CONDITION, "Plane scaling", nullptr, 0},

    [FIELD_OPTIONS]            = {"options", TYPE_OBJECT, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_HISTOGRAM]          = {"histogram", TYPE_ARRAY, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_WORST_FRAMES]       = {"worst_frames", TYPE_ARRAY, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_BUDGETS]            = {"budgets", TYPE_ARRAY, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_INTERVALS]          = {"intervals", TYPE_OBJECT, ROLE_OTHER, nullptr, nullptr, 0},
    [FIELD_RUNS]               = {"runs", TYPE_ARRAY, ROLE_OTHER, nullptr, nullptr, 0},
    // clang-format on
};

const struct statistic_spec statistic_specs[STATISTIC_COUNT] = {
    [STATISTIC_MEAN] = {"mean", "mean", 0}, [STATISTIC_MIN] = {"min", "min", 0},
    [STATISTIC_P50] = {"p50", "p50", 500},  [STATISTIC_P95] = {"p95", "p95", 950},
    [STATISTIC_P99] = {"p99", "p99", 990},  [STATISTIC_P99_9] = {"p99_9", "p99.9", 999},
    [STATISTIC_MAX] = {"max", "max", 1000},
};

json_t *report_create(void) {
    json_t *report = check_allocation(json_object());
    for (enum field field = 0; field < FIELD_COUNT; field++)
        report_set_value(report, field, json_null());
    report_set_string(report, FIELD_FORMAT, REPORT_FORMAT);
    report_set_number(report, FIELD_FORMAT_VERSION, REPORT_FORMAT_VERSION);
    return report;
}

void report_set_value(json_t *report, enum field field, json_t *value) {
    json_object_set_new(report, field_specs[field].key, check_allocation(value));
}

// For milliseconds, 6 decimals are the resolution of the clock.
json_t *report_create_number(double number) {
    return isfinite(number) ? json_real(round(number * 1e6) / 1e6) : json_null();
}

void report_set_number(json_t *report, enum field field, double number) {
    bool is_count = field_specs[field].type == TYPE_COUNT && isfinite(number);
    report_set_value(report, field,
                     is_count ? json_integer((json_int_t)number) : report_create_number(number));
}

void report_set_string(json_t *report, enum field field, const char *text) {
    if (text && *text)
        report_set_value(report, field, json_create_sanitized_string(text));
}

void report_set_boolean(json_t *report, enum field field, bool value) {
    report_set_value(report, field, json_boolean(value));
}

json_t *report_get_value(const json_t *report, enum field field) {
    json_t *value = json_object_get(report, field_specs[field].key);
    return json_is_null(value) ? nullptr : value;
}

const char *report_get_string(const json_t *report, enum field field) {
    return json_string_value(report_get_value(report, field));
}

static double get_number_or_nan(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double report_get_number(const json_t *report, enum field field) {
    return get_number_or_nan(report_get_value(report, field));
}

double report_get_time_ms(const json_t *report, enum field field, enum statistic statistic) {
    return get_number_or_nan(
        json_object_get(report_get_value(report, field), statistic_specs[statistic].key));
}

const char *report_get_run_name(enum run_kind kind) {
    static const char *const names[] = {
        [RUN_PACED] = "paced", [RUN_UNCAPPED] = "uncapped", [RUN_OFFSCREEN] = "offscreen"};
    return names[kind];
}

bool report_has_run_kind(const json_t *report, enum run_kind kind) {
    return strcmp(report_get_string(report, FIELD_RUN_KIND) ?: "", report_get_run_name(kind)) == 0;
}

struct number_text report_format_number(double number, int decimals) {
    struct number_text result = {"-"};
    if (isnan(number))
        return result;
    if (decimals == AUTO_DECIMALS || fabs(number) >= 1e15)
        snprintf(result.text, sizeof result.text, "%.12g", number);
    else
        snprintf(result.text, sizeof result.text, "%.*f", decimals, number);
    return result;
}

const char *report_format_value(const json_t *value, const struct field_spec *spec,
                                struct number_text *buffer) {
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    *buffer = report_format_number(get_number_or_nan(value), spec ? spec->decimals : AUTO_DECIMALS);
    if (json_is_number(value) && spec && spec->unit)
        string_append(buffer->text, sizeof buffer->text, " %s", spec->unit);
    return buffer->text;
}

const char *report_format_field(const json_t *report, enum field field,
                                struct number_text *buffer) {
    return report_format_value(report_get_value(report, field), &field_specs[field], buffer);
}

const char *report_get_label(const json_t *report, enum field field) {
    const json_t *is_synthetic = conditions_get_value(report_get_value(report, FIELD_OPTIONS),
                                                      option_find_spec("synthetic-input"));
    return field == FIELD_INPUT_LATENCY && json_is_true(is_synthetic) ? "Synthetic input"
                                                                      : field_specs[field].label;
}
