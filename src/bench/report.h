// The report's JSON document, and the table that defines each key, label and unit. The text, the
// plot's captions, the budgets and the comparison all read this document.
#pragma once

#include "bench/output_info.h"

#include <jansson.h>

// Incremented only when a field changes its meaning. Every older version must remain readable.
enum { REPORT_FORMAT_VERSION = 1 };
#define REPORT_FORMAT "kmstri-bench"

// In the order of the document.
enum field {
    FIELD_FORMAT,
    FIELD_FORMAT_VERSION,
    FIELD_DATE,
    FIELD_SUMMARY,
    FIELD_WARNINGS,

    FIELD_FRAME_COUNT,
    FIELD_DURATION,
    FIELD_FPS,
    FIELD_DRAWN_FPS,
    FIELD_LOW_FPS,
    FIELD_MISSED_VBLANKS,
    FIELD_MISSED_BY_CAUSE,
    FIELD_HEADROOM,
    FIELD_FRAME_TIME,
    FIELD_RENDER_TIME,
    FIELD_INPUT_LATENCY,
    FIELD_FIRST_FRAME,
    FIELD_CPU,
    FIELD_CPU_PER_FRAME,
    FIELD_MEMORY,
    FIELD_START_TEMPERATURE,
    FIELD_PEAK_TEMPERATURE,
    FIELD_AUTO_SCALE,
    FIELD_COMMIT_MARGIN,
    FIELD_MIN_CPU_CLOCK,
    FIELD_MAX_CPU_CLOCK,
    FIELD_GPU_BUSY,

    // In the order of enum workload.
    FIELD_FILL_CAPACITY,
    FIELD_TEXTURE_CAPACITY,
    FIELD_ARITHMETIC_CAPACITY,
    FIELD_GEOMETRY_CAPACITY,
    FIELD_DRAWS_CAPACITY,
    FIELD_UPLOAD_CAPACITY,

    FIELD_RUN_KIND,
    FIELD_INTERRUPTED,
    FIELD_REQUESTED_DURATION,
    FIELD_REQUESTED_FRAMES,
    FIELD_CONTENT_HASH,
    FIELD_SUITE_VERSION,
    FIELD_VERSION,
    FIELD_BOARD,
    FIELD_KERNEL,
    FIELD_GOVERNOR,
    FIELD_THERMAL_LIMIT,
    FIELD_UNDER_VOLTAGE,
    FIELD_THROTTLED,
    FIELD_RENDERER,
    FIELD_GL_VERSION,
    FIELD_SOFTWARE_RENDERER,
    FIELD_DEVICE,
    FIELD_DRIVER,
    FIELD_CONNECTOR,
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_REFRESH_RATE,
    FIELD_HARDWARE_VBLANK,
    FIELD_OVERLAP,
    FIELD_PLANE_SCALING,

    FIELD_OPTIONS, // generated from the option table
    FIELD_HISTOGRAM,
    FIELD_WORST_FRAMES,
    FIELD_BUDGETS,
    FIELD_INTERVALS,
    FIELD_RUNS,
    FIELD_COUNT,
};

enum field_type { TYPE_STRING, TYPE_BOOLEAN, TYPE_COUNT, TYPE_NUMBER, TYPE_OBJECT, TYPE_ARRAY };

enum field_role {
    ROLE_OTHER,
    ROLE_ABSOLUTE_METRIC, // compared without a ratio
    ROLE_METRIC,
    ROLE_DISTRIBUTION, // an object with one key per statistic, in milliseconds
    ROLE_CONDITION,    // expected to be equal in reports that are compared
};

struct field_spec {
    const char *key;
    enum field_type type;
    enum field_role role;
    const char *label, *unit;
    int decimals; // in text output; AUTO_DECIMALS for up to 12 significant digits
};
enum { AUTO_DECIMALS = -1 };
extern const struct field_spec field_specs[FIELD_COUNT];

// The statistics of a distribution.
enum statistic {
    STATISTIC_MEAN,
    STATISTIC_MIN,
    STATISTIC_P50,
    STATISTIC_P95,
    STATISTIC_P99,
    STATISTIC_P99_9,
    STATISTIC_MAX,
    STATISTIC_COUNT,
};

struct statistic_spec {
    const char *key, *label;
    int permille; // of a percentile
};
extern const struct statistic_spec statistic_specs[STATISTIC_COUNT];

// Every field starts as null, which means that it was not measured. Free with json_decref.
json_t *report_create(void);

// Steals the reference to `value`.
void report_set_value(json_t *report, enum field field, json_t *value);
// NAN, nullptr and "" leave the field null. Bytes that are not UTF-8 become U+FFFD.
void report_set_number(json_t *report, enum field field, double number);
void report_set_string(json_t *report, enum field field, const char *text);
void report_set_boolean(json_t *report, enum field field, bool value);

// Rounds to 6 decimals. Returns JSON null for NAN.
json_t *report_create_number(double number);

// nullptr or NAN if the field is null or absent.
json_t *report_get_value(const json_t *report, enum field field);
const char *report_get_string(const json_t *report, enum field field);
double report_get_number(const json_t *report, enum field field);
double report_get_time_ms(const json_t *report, enum field field, enum statistic statistic);

const char *report_get_run_name(enum run_kind kind);
bool report_has_run_kind(const json_t *report, enum run_kind kind);

struct number_text {
    char text[48];
};
// Returns "-" for NAN.
struct number_text report_format_number(double number, int decimals);

// Both return unescaped text that may point into `buffer`; "-" if the value is null or absent.
// `spec` supplies a number's precision and unit, and is nullptr for an option's value.
const char *report_format_value(const json_t *value, const struct field_spec *spec,
                                struct number_text *buffer);
const char *report_format_field(const json_t *report, enum field field, struct number_text *buffer);

// The field's label, which for the latency says so if the input was synthetic.
const char *report_get_label(const json_t *report, enum field field);
