#include "bench/compare/plot.h"

#include "bench/xml.h"

#include <math.h>

enum {
    WIDTH = 1000,
    TOP = 70,
    BOTTOM_MARGIN = 50,
    LEFT = 260,
    RIGHT = 790,
    ROW_HEIGHT = 20,
    GROUP_GAP = 30, // holds the metric's label
    MAX_NAME_LENGTH = 32,
};

struct plot {
    FILE *stream;
    const struct comparison *comparison;
    double min_ratio, max_ratio; // at LEFT and RIGHT
};

static bool is_plotted(const struct comparison_row *row) {
    return metric_is_primary(row->metric) && row->differences[0].value > 0;
}

// Logarithmic, so that twice and half are equally far from the baseline.
static double map_ratio_to_x(const struct plot *plot, double ratio) {
    return LEFT + (RIGHT - LEFT) * log(fmax(ratio / plot->min_ratio, 1)) /
                      log(plot->max_ratio / plot->min_ratio);
}

// Returns the number of plotted metrics.
static int fit_axis(struct plot *plot) {
    int group_count = 0;
    for (int row_index = 0; row_index < plot->comparison->row_count; row_index++) {
        const struct comparison_row *row = &plot->comparison->rows[row_index];
        group_count += is_plotted(row);
        for (int i = 0; is_plotted(row) && i < plot->comparison->report_count; i++) {
            struct samples samples;
            metric_get_samples(plot->comparison->reports[i].report, row->metric, &samples);
            for (int run = 0; run < samples.count; run++) {
                double ratio = CLAMP(samples.values[run] / row->differences[0].value, 0.001, 1000);
                plot->min_ratio = fmin(plot->min_ratio, ratio / 1.02);
                plot->max_ratio = fmax(plot->max_ratio, ratio * 1.02);
            }
        }
    }
    return group_count;
}

static void draw_axis(const struct plot *plot, int bottom) {
    // In order of preference: a tick is skipped if it would crowd an earlier one.
    static const double ticks[] = {1,   10,  0.1, 100, 0.01, 1000, 0.001, 2,
                                   0.5, 5,   0.2, 1.5, 0.7,  3,    0.3,   1.2,
                                   0.8, 1.1, 0.9, 1.3, 1.05, 0.95, 1.02,  0.98};
    double drawn_xs[ARRAY_LENGTH(ticks)];
    size_t drawn_count = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(ticks); i++) {
        double x = map_ratio_to_x(plot, ticks[i]);
        bool fits = ticks[i] >= plot->min_ratio && ticks[i] <= plot->max_ratio;
        for (size_t other = 0; other < drawn_count; other++)
            fits &= fabs(x - drawn_xs[other]) > 45;
        if (!fits)
            continue;
        drawn_xs[drawn_count++] = x;
        svg_write_line(plot->stream, x, TOP, x, bottom, i ? PLOT_GRID_STYLE : "stroke='#888'");
        fprintf(plot->stream, "<text x='%.1f' y='%d' text-anchor='middle'>%gx</text>\n", x,
                bottom + 18, ticks[i]);
    }
    fprintf(plot->stream,
            "<text x='%d' y='%d' text-anchor='middle'>ratio to the first report's median (log "
            "scale)</text>\n",
            (LEFT + RIGHT) / 2, bottom + 38);
}

static void draw_report(const struct plot *plot, const struct comparison_row *row, int index,
                        int y) {
    static const char *const colors[] = {PLOT_BLUE, PLOT_ORANGE, PLOT_GREEN};
    static const char *const verdicts[] = {"", ", too few runs", ", noise", ", significant"};
    FILE *stream = plot->stream;
    struct difference difference = row->differences[index];
    double baseline = row->differences[0].value, low, high;
    struct samples samples;
    metric_get_samples(plot->comparison->reports[index].report, row->metric, &samples);
    fprintf(stream, "<text x='%d' y='%d' text-anchor='end'>", LEFT - 12, y + 4);
    xml_write_text(stream, plot->comparison->reports[index].name, MAX_NAME_LENGTH);
    fputs("</text>\n", stream);
    if (samples_get_interval(&samples, &low, &high))
        svg_write_line(stream, map_ratio_to_x(plot, low / baseline), y,
                       map_ratio_to_x(plot, high / baseline), y, "stroke='#ccc' stroke-width='14'");
    for (int i = 0; i < samples.count; i++)
        fprintf(stream, "<circle cx='%.1f' cy='%d' r='3.5' fill='%s' opacity='0.7'/>\n",
                map_ratio_to_x(plot, samples.values[i] / baseline), y,
                colors[index % ARRAY_LENGTH(colors)]);
    if (!isnan(difference.value)) {
        double x = map_ratio_to_x(plot, difference.value / baseline);
        svg_write_line(stream, x, y - 8, x, y + 8, "stroke='#222' stroke-width='2'");
    }
    fprintf(stream, "<text x='%d' y='%d' font-weight='%s'>%s", RIGHT + 12, y + 4,
            difference.significance == SIGNIFICANCE_SIGNIFICANT ? "bold" : "normal",
            report_format_number(difference.value, field_specs[row->metric.field].decimals).text);
    if (!isnan(difference.ratio))
        fprintf(stream, " (%.2fx%s)", difference.ratio, verdicts[difference.significance]);
    fputs("</text>\n", stream);
}

void comparison_write_svg(FILE *stream, const struct comparison *comparison) {
    struct plot plot = {stream, comparison, 0.95, 1.05};
    int bottom = TOP + fit_axis(&plot) * (GROUP_GAP + comparison->report_count * ROW_HEIGHT);
    svg_write_header(stream, WIDTH, bottom + BOTTOM_MARGIN, "kmstri compare");
    fputs("<text x='20' y='30' font-size='17' font-weight='bold'>kmstri compare</text>\n"
          "<text x='20' y='52'>A dot is a run, the black mark is the median, and the gray band is "
          "its 95% interval.</text>\n",
          stream);
    draw_axis(&plot, bottom);
    for (int row_index = 0, y = TOP; row_index < comparison->row_count; row_index++) {
        const struct comparison_row *row = &comparison->rows[row_index];
        if (!is_plotted(row))
            continue;
        y += GROUP_GAP;
        fprintf(stream,
                "<text x='20' y='%d'><tspan font-weight='bold'>%s</tspan> (%s is better)</text>\n",
                y - 6, metric_get_label(comparison->reports[0].report, row->metric).text,
                metric_is_capacity(row->metric) ? "higher" : "lower");
        for (int i = 0; i < comparison->report_count; i++, y += ROW_HEIGHT)
            draw_report(&plot, row, i, y + ROW_HEIGHT / 2);
    }
    fputs("</svg>\n", stream);
}
