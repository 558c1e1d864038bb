#include "bench/text.h"

#include "bench/metric.h"
#include "config/conditions.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { BAR_WIDTH = 40, PRINTED_WORST_FRAME_COUNT = 3 };

void text_print_value(FILE *stream, const json_t *value, const struct field_spec *spec) {
    struct number_text buffer;
    if (!json_is_array(value))
        print_escaped(stream, report_format_value(value, spec, &buffer));
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? ", " : "", stream);
        print_escaped(stream, report_format_value(json_array_get(value, i), spec, &buffer));
    }
}

void text_print_field(FILE *stream, const json_t *report, enum field field) {
    text_print_value(stream, report_get_value(report, field), &field_specs[field]);
}

// Prints nothing if the field is null.
static void print_optional_field(FILE *stream, const json_t *report, const char *prefix,
                                 enum field field) {
    if (!report_get_value(report, field))
        return;
    fputs(prefix, stream);
    text_print_field(stream, report, field);
}

void text_print_run(FILE *stream, const json_t *report) {
    if (report_has_run_kind(report, RUN_OFFSCREEN))
        fputs("off-screen", stream);
    else
        text_print_field(stream, report, FIELD_RUN_KIND);
    print_optional_field(stream, report, ", ", FIELD_WIDTH);
    print_optional_field(stream, report, "x", FIELD_HEIGHT);
    print_optional_field(stream, report, " at ", FIELD_REFRESH_RATE);
    print_optional_field(stream, report, " on ", FIELD_CONNECTOR);
    print_optional_field(stream, report, ", driver ", FIELD_DRIVER);
}

void text_print_options(FILE *stream, const json_t *report) {
    const json_t *options = report_get_value(report, FIELD_OPTIONS);
    const char *separator = "";
    for (int i = 0; i < OPTION_SPEC_COUNT; i++) {
        const struct option_spec *spec = &option_specs[i];
        if (conditions_is_implied(options, spec))
            continue;
        fprintf(stream, "%s--%s", separator, spec->name);
        separator = " ";
        if (spec->type != OPTION_FLAG) {
            fputc(' ', stream);
            text_print_value(stream, conditions_get_value(options, spec), nullptr);
        }
    }
}

// Prints the label before the first of its fields that is known, and nothing if none is.
static void print_sensors(FILE *stream, const json_t *report) {
    static const struct {
        const char *prefix;
        enum field field;
    } sensors[] = {{"governor ", FIELD_GOVERNOR},
                   {"CPU ", FIELD_MIN_CPU_CLOCK},
                   {"start ", FIELD_START_TEMPERATURE},
                   {"peak ", FIELD_PEAK_TEMPERATURE}};
    const char *separator = "\nSensors   ";
    for (size_t i = 0; i < ARRAY_LENGTH(sensors); i++) {
        if (!report_get_value(report, sensors[i].field))
            continue;
        fputs(separator, stream);
        separator = ", ";
        print_optional_field(stream, report, sensors[i].prefix, sensors[i].field);
        if (sensors[i].field == FIELD_MIN_CPU_CLOCK &&
            report_get_number(report, FIELD_MAX_CPU_CLOCK) >
                report_get_number(report, FIELD_MIN_CPU_CLOCK))
            print_optional_field(stream, report, " to ", FIELD_MAX_CPU_CLOCK);
    }
}

static void print_conditions(FILE *stream, const json_t *report) {
    fputs("Run       ", stream);
    text_print_run(stream, report);
    fputs("\nOptions   ", stream);
    text_print_options(stream, report);
    print_optional_field(stream, report, "\nSystem    kmstri ", FIELD_VERSION);
    print_optional_field(stream, report, ", Linux ", FIELD_KERNEL);
    print_optional_field(stream, report, ", ", FIELD_BOARD);
    print_optional_field(stream, report, "\nRenderer  ", FIELD_RENDERER);
    print_optional_field(stream, report, ", ", FIELD_GL_VERSION);
    print_sensors(stream, report);
    fputs("\n\n", stream);
}

static bool is_informative(const json_t *report, struct metric metric) {
    return !isnan(metric_get_value(report, metric)) && metric_has_enough_frames(report, metric) &&
           (metric.field != FIELD_DRAWN_FPS || report_has_run_kind(report, RUN_UNCAPPED));
}

static void print_metrics(FILE *stream, const json_t *report) {
    static const enum field fields[] = {
        FIELD_FPS,      FIELD_DRAWN_FPS,   FIELD_LOW_FPS, FIELD_MISSED_VBLANKS,
        FIELD_HEADROOM, FIELD_AUTO_SCALE,  FIELD_CPU,     FIELD_CPU_PER_FRAME,
        FIELD_GPU_BUSY, FIELD_FIRST_FRAME, FIELD_MEMORY};
    enum { COLUMN_COUNT = 3, COLUMN_WIDTH = 24 };
    int cell_count = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
        if (!is_informative(report, (struct metric){fields[i], 0}))
            continue;
        bool is_offscreen_fps =
            fields[i] == FIELD_FPS && report_has_run_kind(report, RUN_OFFSCREEN);
        const char *label = is_offscreen_fps ? "Off-screen" : field_specs[fields[i]].label;
        if (cell_count++ > 0)
            fputs(cell_count % COLUMN_COUNT == 1 ? "\n" : "   ", stream);
        struct number_text buffer;
        fprintf(stream, "%s %*s", label, COLUMN_WIDTH - (int)strlen(label) - 1,
                report_format_field(report, fields[i], &buffer));
    }
    fputs("\n\n", stream);
}

// There are at least as many render times as other samples, so they decide the columns.
static void print_distributions(FILE *stream, const json_t *report) {
    enum statistic columns[STATISTIC_COUNT];
    int column_count = 0;
    fprintf(stream, "%-15s", field_specs[FIELD_FRAME_TIME].unit);
    for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        if (is_informative(report, (struct metric){FIELD_RENDER_TIME, statistic})) {
            columns[column_count++] = statistic;
            fprintf(stream, " %8s", statistic_specs[statistic].label);
        }
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (field_specs[field].role != ROLE_DISTRIBUTION || !report_get_value(report, field))
            continue;
        fprintf(stream, "\n%-15s", report_get_label(report, field));
        for (int i = 0; i < column_count; i++) {
            struct metric metric = {field, columns[i]};
            double time_ms =
                is_informative(report, metric) ? metric_get_value(report, metric) : NAN;
            int decimals = time_ms < 9999 ? field_specs[field].decimals : 0;
            fprintf(stream, " %8s", report_format_number(time_ms, decimals).text);
        }
    }
    fputs("\n\n", stream);
}

// The capacities of a suite, or the medians of a repeated run.
static void print_primary_metrics(FILE *stream, const json_t *report) {
    size_t run_count = json_array_size(report_get_value(report, FIELD_RUNS));
    if (run_count == 0)
        fputs("Capacity per frame\n", stream);
    else if (run_count < MIN_INTERVAL_RUN_COUNT)
        fprintf(stream, "Median of %zu runs; an interval needs %d\n", run_count,
                MIN_INTERVAL_RUN_COUNT);
    else
        fprintf(stream, "Median of %zu runs, and its 95%% interval\n", run_count);
    struct metric metrics[MAX_METRIC_COUNT];
    for (int i = 0, count = metric_list_all(metrics); i < count; i++) {
        if (!metric_is_primary(metrics[i]) || !is_informative(report, metrics[i]))
            continue;
        int decimals = field_specs[metrics[i].field].decimals;
        fprintf(stream, "%-24s %12.*f", metric_get_label(report, metrics[i]).text, decimals,
                metric_get_value(report, metrics[i]));
        double low, high;
        if (json_unpack(report_get_value(report, FIELD_INTERVALS), "{s[FF]}",
                        metric_get_key(metrics[i]).text, &low, &high) == 0)
            fprintf(stream, "   %.*f to %.*f", decimals, low, decimals, high);
        fputc('\n', stream);
    }
    fputc('\n', stream);
}

static void print_worst_frames(FILE *stream, const json_t *report) {
    const json_t *frames = report_get_value(report, FIELD_WORST_FRAMES);
    for (size_t i = 0; i < MIN(json_array_size(frames), PRINTED_WORST_FRAME_COUNT); i++) {
        double time_s = 0, frame_ms = 0;
        const char *cause = "";
        json_unpack(json_array_get(frames, i), "{sFsFss}", "time_s", &time_s, "frame_ms", &frame_ms,
                    "cause", &cause);
        fprintf(stream, "%-12s %9.3f ms at %.2f s: %s\n", i ? "" : "Worst frames", frame_ms, time_s,
                cause);
    }
}

static void print_histogram(FILE *stream, const json_t *report) {
    const json_t *bins = report_get_value(report, FIELD_HISTOGRAM);
    if (json_array_size(bins) < 2 ||
        !is_informative(report, (struct metric){FIELD_FRAME_TIME, STATISTIC_P95}))
        bins = nullptr;
    double sample_count =
        json_number_value(json_object_get(report_get_value(report, FIELD_FRAME_TIME), "samples"));
    struct number_text frames, duration;
    fprintf(stream, "%s frames in %s%s\n", report_format_field(report, FIELD_FRAME_COUNT, &frames),
            report_format_field(report, FIELD_DURATION, &duration), bins ? ", by frame time:" : "");
    for (size_t i = 0; i < json_array_size(bins); i++) {
        double from_ms = 0, to_ms = 0, frame_count = 0;
        json_unpack(json_array_get(bins, i), "{sFsFsF}", "from_ms", &from_ms, "to_ms", &to_ms,
                    "frames", &frame_count);
        if (frame_count == 0)
            continue;
        fprintf(stream, "%9.3f to %8.3f ms %10.0f ", from_ms, to_ms, frame_count);
        // Round up, so that a bin with a single frame is visible.
        for (int length = (int)ceil(BAR_WIDTH * frame_count / sample_count); length > 0; length--)
            fputc('#', stream);
        fputc('\n', stream);
    }
}

static void print_warnings(FILE *stream, const json_t *report) {
    const json_t *warnings = report_get_value(report, FIELD_WARNINGS);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        fputs("Warning: ", stream);
        print_escaped(stream, json_string_value(json_array_get(warnings, i)) ?: "?");
        fputc('\n', stream);
    }
}

void text_print_report(FILE *stream, const json_t *report) {
    print_conditions(stream, report);
    if (report_get_value(report, FIELD_SUITE_VERSION)) {
        print_primary_metrics(stream, report);
    } else {
        print_metrics(stream, report);
        print_distributions(stream, report);
        if (report_get_value(report, FIELD_RUNS))
            print_primary_metrics(stream, report);
        print_histogram(stream, report);
        print_worst_frames(stream, report);
    }
    print_warnings(stream, report);
    text_print_field(stream, report, FIELD_SUMMARY);
    fputc('\n', stream);
}
