#include "bench/compare/table.h"

#include "bench/compare/conditions.h"
#include "bench/text.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

// Three reports fit 80 columns.
enum { LABEL_WIDTH = 24, VALUE_WIDTH = 9, RATIO_WIDTH = 9, MAX_NAME_WIDTH = 20 };

static void print_reports(FILE *stream, const struct comparison *comparison) {
    for (int i = 0; i < comparison->report_count; i++) {
        const json_t *report = comparison->reports[i].report;
        fprintf(stream, "[%d] ", i + 1);
        print_escaped(stream, comparison->reports[i].name);
        fputs(": ", stream);
        text_print_run(stream, report);
        fputs("\n    ", stream);
        text_print_field(stream, report, FIELD_SUMMARY);
        fputc('\n', stream);
    }
}

// Each warning once, with the reports that have it unless all do.
static void print_warnings(FILE *stream, const struct comparison *comparison) {
    json_t *indices_by_warning = json_object();
    for (int i = 0; i < comparison->report_count; i++) {
        size_t index;
        const json_t *warning;
        json_array_foreach (report_get_value(comparison->reports[i].report, FIELD_WARNINGS), index,
                            warning) {
            const char *text = json_string_value(warning) ?: "?";
            if (!json_object_get(indices_by_warning, text))
                json_object_set_new(indices_by_warning, text, json_array());
            json_array_append_new(json_object_get(indices_by_warning, text), json_integer(i + 1));
        }
    }
    const char *text;
    const json_t *indices;
    json_object_foreach (indices_by_warning, text, indices) {
        size_t count = json_array_size(indices);
        fputs("Warning", stream);
        for (size_t i = 0; i < count && count != (size_t)comparison->report_count; i++)
            fprintf(stream, " [%d]", (int)json_integer_value(json_array_get(indices, i)));
        fputs(": ", stream);
        print_escaped(stream, text);
        fputc('\n', stream);
    }
    json_decref(indices_by_warning);
}

struct column_head {
    char text[4 * MAX_NAME_WIDTH + 1];
    int width; // in characters
};

// The end of the path, which is where the names of a series differ.
static struct column_head get_column_head(const char *path) {
    char escaped[ERROR_MESSAGE_CAPACITY] = "";
    string_append_escaped(escaped, sizeof escaped, path);
    struct column_head head = {};
    const char *end = strchr(escaped, '\0'), *start = end;
    while (start > escaped && head.width < MAX_NAME_WIDTH && end - start < 4 * MAX_NAME_WIDTH)
        head.width += (*--start & 0xc0) != 0x80;
    memcpy(head.text, start, end - start);
    return head;
}

static int get_column_width(const struct comparison *comparison, int index) {
    return MAX(get_column_head(comparison->reports[index].name).width,
               VALUE_WIDTH + (index ? RATIO_WIDTH : 0));
}

static void print_header(FILE *stream, const struct comparison *comparison) {
    fprintf(stream, "\n%*s", LABEL_WIDTH, "");
    for (int i = 0, padding = 0; i < comparison->report_count; i++) {
        struct column_head head = get_column_head(comparison->reports[i].name);
        // A short name is aligned with the values, and a long one extends over the ratios.
        int spare_width = get_column_width(comparison, i) - head.width;
        int trailing_width = i ? MIN(spare_width, RATIO_WIDTH) : 0;
        fprintf(stream, " %*s%s", padding + spare_width - trailing_width, "", head.text);
        padding = trailing_width;
    }
    fputc('\n', stream);
}

static void print_row(FILE *stream, const struct comparison *comparison,
                      const struct comparison_row *row, bool has_marks) {
    static const char *const marks[] = {"", " ?", " ~", " *"};
    fprintf(stream, "%-*s", LABEL_WIDTH,
            metric_get_label(comparison->reports[0].report, row->metric).text);
    // The padding is deferred, to avoid trailing spaces.
    for (int i = 0, padding = 0; i < comparison->report_count; i++) {
        struct difference difference = row->differences[i];
        int ratio_width = i ? RATIO_WIDTH : 0;
        fprintf(
            stream, " %*s", padding + get_column_width(comparison, i) - ratio_width,
            report_format_number(difference.value, field_specs[row->metric.field].decimals).text);
        padding = ratio_width;
        if (!isnan(difference.ratio))
            padding -=
                fprintf(stream, " %5sx%s",
                        report_format_number(difference.ratio, difference.ratio < 99 ? 2 : 0).text,
                        has_marks ? marks[difference.significance] : "");
    }
    fputc('\n', stream);
}

static bool has_significance(const struct comparison *comparison, enum significance significance) {
    for (int row = 0; row < comparison->row_count; row++)
        for (int i = 1; i < comparison->report_count; i++)
            if (comparison->rows[row].differences[i].significance == significance)
                return true;
    return false;
}

void comparison_print_table(FILE *stream, const struct comparison *comparison) {
    print_reports(stream, comparison);
    print_warnings(stream, comparison);
    print_header(stream, comparison);
    bool has_marks = has_significance(comparison, SIGNIFICANCE_SIGNIFICANT) ||
                     has_significance(comparison, SIGNIFICANCE_NOISE);
    for (int i = 0; i < comparison->row_count; i++)
        print_row(stream, comparison, &comparison->rows[i], has_marks);
    bool lacks_runs = has_significance(comparison, SIGNIFICANCE_TOO_FEW_RUNS);
    if (has_marks)
        fprintf(stream, "\n* significant, ~ noise%s\n",
                lacks_runs ? ", ? too few runs to tell" : "");
    else if (lacks_runs)
        fputs("\nToo few runs to tell a difference from noise; use bench --repeat 10.\n", stream);
    comparison_print_conditions(stream, comparison);
}
