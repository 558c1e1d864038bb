// Both panels share a logarithmic y axis, so a 1 ms render time stays legible beside a 1 s stall.
#include "bench/plot.h"

#include "bench/text.h"
#include "bench/xml.h"
#include "util/clock.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 1000,
    HEIGHT = 560,
    TOP = 130,
    BOTTOM = 502,
    LEFT = 70, // the time series
    RIGHT = 770,
    BARS_LEFT = 800, // the distribution
    BARS_RIGHT = 975,
    ROW_HEIGHT = 6, // one bar per series
    MAX_CAPTION_LENGTH = 125,
};

#define REFRESH_STYLE "stroke='#222' stroke-dasharray='6 5'"

struct series {
    enum field field;
    const struct histogram *histogram;
    const struct timeline *timeline;
    const char *color, *tint;
};

struct plot {
    FILE *stream;
    const struct statistics *statistics;
    struct series series[3];
    int series_count;
    double min_ns, max_ns; // at BOTTOM and TOP
    double span_ns;        // from LEFT to RIGHT
    int decade_count;      // of frames, from BARS_LEFT to BARS_RIGHT
};

static double map_offset_to_x(const struct plot *plot, double offset_ns) {
    return LEFT + (RIGHT - LEFT) * fmin(offset_ns / plot->span_ns, 1);
}

static double map_duration_to_y(const struct plot *plot, double duration_ns) {
    double fraction = log(fmax(duration_ns / plot->min_ns, 1)) / log(plot->max_ns / plot->min_ns);
    return BOTTOM - (BOTTOM - TOP) * fraction;
}

static double map_y_to_duration_ns(const struct plot *plot, double y) {
    return plot->min_ns * pow(plot->max_ns / plot->min_ns, (BOTTOM - y) / (BOTTOM - TOP));
}

// The half-decade offset gives a count of 1 a nonzero length.
static double get_bar_length(const struct plot *plot, double frame_count) {
    return (BARS_RIGHT - BARS_LEFT) * (log10(frame_count) + 0.5) / (plot->decade_count + 0.5);
}

// The sequence 1, 2, 5, 10, 20, ...
static double get_tick_value(int index) {
    static const double digits[] = {1, 2, 5};
    int decade = index / 3;
    return digits[(unsigned)index % 3] * pow(10, decade);
}

static int find_tick_index(double number) {
    int index = 0;
    while (get_tick_value(index) < number)
        index++;
    return index;
}

static struct plot compute_layout(FILE *stream, const struct statistics *statistics) {
    int64_t min_ns = statistics->render_time.min_ns, max_ns = statistics->render_time.max_ns;
    if (statistics->frame_time.sample_count)
        min_ns = MIN(min_ns, statistics->frame_time.min_ns);
    min_ns = MIN(min_ns, statistics->output.period_ns ?: min_ns);
    max_ns = MAX(max_ns, MAX(statistics->frame_time.max_ns, statistics->output.period_ns));
    max_ns = MAX(max_ns, statistics->input_latency.max_ns);
    int last_index = TIMELINE_COLUMN_COUNT - 1;
    while (last_index > 0 && statistics->render_timeline.columns[last_index].sample_count == 0)
        last_index--;
    int min_tick_index = find_tick_index(fmax(0.95 * (double)min_ns, NS_PER_US)) - 1;
    return (struct plot){
        .stream = stream,
        .statistics = statistics,
        .series = {{FIELD_FRAME_TIME, &statistics->frame_time, &statistics->frame_timeline,
                    PLOT_BLUE, "#7fb8d8"},
                   {FIELD_RENDER_TIME, &statistics->render_time, &statistics->render_timeline,
                    PLOT_ORANGE, "#f2cf7f"},
                   {FIELD_INPUT_LATENCY, &statistics->input_latency, &statistics->latency_timeline,
                    PLOT_GREEN, "#7fceb9"}},
        .series_count = statistics->input_latency.sample_count ? 3 : 2,
        .min_ns = get_tick_value(min_tick_index),
        .max_ns = get_tick_value(MAX(find_tick_index(1.1 * (double)max_ns), min_tick_index + 2)),
        .span_ns =
            (double)timeline_get_column_center_ns(&statistics->render_timeline, last_index + 1) + 1,
        .decade_count = (int)ceil(log10((double)statistics->frame_count + 1)),
    };
}

static void draw_number(const struct plot *plot, double x, double y, const char *anchor,
                        double number) {
    fprintf(plot->stream, "<text x='%.1f' y='%.1f' text-anchor='%s'>%.8g</text>\n", x, y, anchor,
            number);
}

static void draw_label(const struct plot *plot, int x, int y, const char *text) {
    fprintf(plot->stream, "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n", x, y, text);
}

static void draw_duration_axis(const struct plot *plot) {
    int last_index = find_tick_index(plot->max_ns);
    for (int index = find_tick_index(plot->min_ns); index <= last_index; index++) {
        double y = map_duration_to_y(plot, get_tick_value(index));
        svg_write_line(plot->stream, LEFT, y, RIGHT, y, PLOT_GRID_STYLE);
        svg_write_line(plot->stream, BARS_LEFT, y, BARS_RIGHT, y, PLOT_GRID_STYLE);
        draw_number(plot, LEFT - 8, y + 4, "end", get_tick_value(index) / NS_PER_MS);
    }
    fputs("<g transform='rotate(-90)'>", plot->stream);
    draw_label(plot, -(TOP + BOTTOM) / 2, 22, "milliseconds (log scale)");
    fputs("</g>\n", plot->stream);
}

static void draw_time_axis(const struct plot *plot) {
    static const struct {
        double seconds;
        const char *label;
    } units[] = {{1, "elapsed time (s)"}, {60, "elapsed time (min)"}, {3600, "elapsed time (h)"}};
    size_t unit = 0;
    while (unit + 1 < ARRAY_LENGTH(units) && plot->span_ns > 5 * units[unit + 1].seconds * NS_PER_S)
        unit++;
    double scale = units[unit].seconds;
    double step_ns = scale * get_tick_value(find_tick_index(plot->span_ns / scale / 11));
    for (int tick = 0; tick * step_ns <= plot->span_ns; tick++) {
        double x = map_offset_to_x(plot, tick * step_ns);
        svg_write_line(plot->stream, x, TOP, x, BOTTOM, PLOT_GRID_STYLE);
        draw_number(plot, x, BOTTOM + 18, "middle", tick * step_ns / NS_PER_S / scale);
    }
    draw_label(plot, (LEFT + RIGHT) / 2, BOTTOM + 40, units[unit].label);
}

static void draw_count_axis(const struct plot *plot) {
    static const char *const si_prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    for (int decade = 0; decade <= plot->decade_count; decade += 1 + plot->decade_count / 6) {
        double x = BARS_LEFT + get_bar_length(plot, pow(10, decade));
        char text[16];
        snprintf(text, sizeof text, "%.*s%s", 1 + decade % 3, "100", si_prefixes[decade / 3]);
        svg_write_line(plot->stream, x, TOP, x, BOTTOM, PLOT_GRID_STYLE);
        draw_label(plot, (int)x, BOTTOM + 18, text);
    }
    draw_label(plot, (BARS_LEFT + BARS_RIGHT) / 2, BOTTOM + 40, "frames (log scale)");
}

// Draws each column's range as a vertical stroke, then a polyline through the means.
static void draw_timeline(const struct plot *plot, const struct timeline *timeline,
                          const char *color, const char *tint) {
    const struct timeline_column *columns = timeline->columns;
    fprintf(plot->stream, "<g stroke='%s' fill='none' stroke-linecap='round'>\n", color);
    fprintf(plot->stream, "<path stroke='%s' stroke-width='2' d='", tint);
    for (int i = 0; i < TIMELINE_COLUMN_COUNT; i++)
        if (columns[i].sample_count)
            fprintf(plot->stream, "M%.1f %.1fV%.1f",
                    map_offset_to_x(plot, (double)timeline_get_column_center_ns(timeline, i)),
                    map_duration_to_y(plot, (double)columns[i].min_ns),
                    map_duration_to_y(plot, (double)columns[i].max_ns));
    fputs("'/>\n<polyline stroke-width='1.3' stroke-linejoin='round' points='", plot->stream);
    for (int i = 0; i < TIMELINE_COLUMN_COUNT; i++)
        if (columns[i].sample_count)
            fprintf(plot->stream, "%.1f,%.1f ",
                    map_offset_to_x(plot, (double)timeline_get_column_center_ns(timeline, i)),
                    map_duration_to_y(plot,
                                      (double)columns[i].sum_ns / (double)columns[i].sample_count));
    fputs("'/>\n</g>\n", plot->stream);
}

static void draw_miss_marker(const struct plot *plot, double x, double y) {
    fprintf(plot->stream, "<circle cx='%.1f' cy='%.1f' r='3' fill='" PLOT_RED "'/>\n", x, y);
}

static void draw_missed_vblanks(const struct plot *plot) {
    const struct timeline *timeline = &plot->statistics->frame_timeline;
    for (int i = 0; i < TIMELINE_COLUMN_COUNT; i++)
        if (timeline->columns[i].max_ns >
            plot->statistics->output.frame_period_ns + plot->statistics->output.period_ns / 2)
            draw_miss_marker(
                plot, map_offset_to_x(plot, (double)timeline_get_column_center_ns(timeline, i)),
                map_duration_to_y(plot, (double)timeline->columns[i].max_ns));
}

// Aligns the rows so that one is centered on `anchor_y`.
static void draw_bars(const struct plot *plot, const struct histogram *histogram, const char *color,
                      double anchor_y) {
    double first_y = TOP - ROW_HEIGHT + fmod(anchor_y - TOP, ROW_HEIGHT);
    fprintf(plot->stream, "<g stroke='%s' stroke-width='%d'>\n", color,
            ROW_HEIGHT / plot->series_count);
    for (int row = 0; row <= (BOTTOM - TOP) / ROW_HEIGHT + 1; row++) {
        double y = first_y + row * ROW_HEIGHT;
        uint64_t frame_count =
            histogram_count_range(histogram, map_y_to_duration_ns(plot, y + ROW_HEIGHT / 2.0),
                                  map_y_to_duration_ns(plot, y - ROW_HEIGHT / 2.0));
        if (frame_count)
            svg_write_line(plot->stream, BARS_LEFT, y,
                           BARS_LEFT + get_bar_length(plot, (double)frame_count), y, "");
    }
    fputs("</g>\n", plot->stream);
}

static void draw_legend_label(const struct plot *plot, int x, int y, const char *text) {
    fprintf(plot->stream, "<text x='%d' y='%d'>%s</text>\n", x + 28, y + 4, text);
}

static void draw_legend(const struct plot *plot, const json_t *report) {
    const struct statistics *statistics = plot->statistics;
    int x = LEFT, y = TOP - 16, pitch = 130;
    for (const struct series *series = plot->series; series < plot->series + plot->series_count;
         series++, x += pitch) {
        char style[64];
        snprintf(style, sizeof style, "stroke='%s' stroke-width='3'", series->color);
        svg_write_line(plot->stream, x, y, x + 22, y, style);
        draw_legend_label(plot, x, y, report_get_label(report, series->field));
    }
    if (statistics->output.period_ns) {
        svg_write_line(plot->stream, x, y, x + 22, y, REFRESH_STYLE);
        char text[48];
        snprintf(text, sizeof text, "Refresh period, %.2f ms",
                 ns_to_ms(statistics->output.period_ns));
        draw_legend_label(plot, x, y, text);
    }
    x += 200;
    if (statistics->missed_vblanks) {
        draw_miss_marker(plot, x + 16, y);
        draw_legend_label(plot, x, y, "Missed vblank");
    }
    draw_label(plot, (BARS_LEFT + BARS_RIGHT) / 2, y + 4, "Distribution");
}

static void print_summary(FILE *stream, const json_t *report) {
    text_print_field(stream, report, FIELD_SUMMARY);
}

static void print_system(FILE *stream, const json_t *report) {
    text_print_run(stream, report);
    fputs("; ", stream);
    text_print_field(stream, report, FIELD_RENDERER);
    if (report_get_value(report, FIELD_BOARD)) {
        fputs("; ", stream);
        text_print_field(stream, report, FIELD_BOARD);
    }
}

// Prints only the first clause of each warning, so that all fit on one line.
static void print_warnings(FILE *stream, const json_t *report) {
    const json_t *warnings = report_get_value(report, FIELD_WARNINGS);
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        fprintf(stream, "%s%.*s", i ? "; " : "Warning: ", (int)strcspn(warning, ":,;"), warning);
    }
}

static void draw_captions(const struct plot *plot, const json_t *report) {
    static const struct {
        void (*print)(FILE *stream, const json_t *report);
        const char *style;
    } captions[] = {
        {print_summary, "y='30' font-size='17' font-weight='bold'"},
        {print_system, "y='52'"},
        {text_print_options, "y='70'"},
        {print_warnings, "y='88' fill='" PLOT_RED "'"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(captions); i++) {
        fprintf(plot->stream, "<text x='%d' %s>", LEFT, captions[i].style);
        xml_write_report_text(plot->stream, captions[i].print, report, MAX_CAPTION_LENGTH);
        fputs("</text>\n", plot->stream);
    }
}

void plot_write_svg(FILE *stream, const struct statistics *statistics, const json_t *report) {
    struct plot plot = compute_layout(stream, statistics);
    svg_write_header(stream, WIDTH, HEIGHT, "kmstri bench: frame times");
    draw_captions(&plot, report);
    draw_legend(&plot, report);
    draw_duration_axis(&plot);
    draw_time_axis(&plot);
    draw_count_axis(&plot);
    double period_y = map_duration_to_y(&plot, (double)statistics->output.period_ns);
    // The frame times are drawn last, so that they are on top.
    for (int i = plot.series_count - 1; i >= 0; i--) {
        const struct series *series = &plot.series[i];
        draw_timeline(&plot, series->timeline, series->color, series->tint);
        draw_bars(&plot, series->histogram, series->color,
                  period_y + (double)i * ROW_HEIGHT / plot.series_count);
    }
    if (statistics->output.period_ns)
        svg_write_line(stream, LEFT, period_y, BARS_RIGHT, period_y, REFRESH_STYLE);
    if (statistics->missed_vblanks)
        draw_missed_vblanks(&plot);
    fputs("</svg>\n", stream);
}
