#include "bench/test_results.h"

#include "bench/budget.h"
#include "bench/metric.h"
#include "bench/text.h"
#include "bench/xml.h"
#include "config/config.h"
#include "util/text.h"

#include <limits.h>
#include <math.h>

enum { MAX_CASE_COUNT = MAX_METRIC_COUNT + MAX_LIST_LENGTH };

struct test_case {
    char name[96];
    double value; // NAN if it was not measured
    const char *unit;
    char failure[160]; // empty if it passed
};

// LAVA takes letters, digits, - and _ in a name.
static void set_name(struct test_case *test, const char *prefix, const char *name) {
    snprintf(test->name, sizeof test->name, "%s%s", prefix, name);
    for (char *cursor = test->name; *cursor; cursor++)
        *cursor = *cursor == '.' ? '_' : *cursor;
}

static int list_cases(const json_t *report, struct test_case cases[MAX_CASE_COUNT]) {
    int count = 0;
    struct metric metrics[MAX_METRIC_COUNT];
    for (int i = 0, metric_count = metric_list_all(metrics); i < metric_count; i++) {
        double value = metric_get_value(report, metrics[i]);
        bool is_expected =
            metric_is_capacity(metrics[i]) && report_get_value(report, FIELD_SUITE_VERSION);
        bool is_listed = metric_is_primary(metrics[i]) || metrics[i].field == FIELD_FPS;
        if (!is_expected && (!is_listed || isnan(value)))
            continue;
        struct test_case *test = &cases[count++];
        *test = (struct test_case){.value = value, .unit = field_specs[metrics[i].field].unit};
        set_name(test, "", metric_get_key(metrics[i]).text);
        if (json_is_true(report_get_value(report, FIELD_INTERRUPTED)))
            string_append(test->failure, sizeof test->failure, "the run was interrupted");
        else if (isnan(value))
            string_append(test->failure, sizeof test->failure, "the workload drew wrong pixels");
    }
    for (size_t i = 0; i < json_array_size(report_get_value(report, FIELD_BUDGETS)); i++) {
        struct budget_result result = budgets_get_result(report, i);
        struct test_case *test = &cases[count++];
        *test = (struct test_case){.value = result.value, .unit = result.unit};
        set_name(test, "budget_", result.key);
        string_append(test->failure, sizeof test->failure, "%s", result.failure);
    }
    return count;
}

static void write_junit_suite(FILE *stream, const json_t *report) {
    struct test_case cases[MAX_CASE_COUNT];
    int count = list_cases(report, cases), failure_count = 0;
    for (int i = 0; i < count; i++)
        failure_count += *cases[i].failure != '\0';
    fputs("  <testsuite name='kmstri bench ", stream);
    xml_write_report_text(stream, text_print_options, report, INT_MAX);
    fprintf(stream, "' tests='%d' failures='%d' errors='0'>\n", count, failure_count);
    for (const struct test_case *test = cases; test < cases + count; test++) {
        fputs("    <testcase classname='kmstri.", stream);
        xml_write_text(stream, report_get_string(report, FIELD_CONNECTOR) ?: "offscreen", INT_MAX);
        fprintf(stream, "' name='%s'>", test->name);
        if (*test->failure)
            fprintf(stream, "<failure message='%s'/>", test->failure);
        fprintf(stream, "<system-out>%s %s</system-out></testcase>\n",
                report_format_number(test->value, AUTO_DECIMALS).text, test->unit);
    }
    fputs("  </testsuite>\n", stream);
}

void test_results_write_junit(FILE *stream, json_t *const reports[], int report_count) {
    fputs("<?xml version='1.0' encoding='UTF-8'?>\n<testsuites>\n", stream);
    for (int i = 0; i < report_count; i++)
        write_junit_suite(stream, reports[i]);
    fputs("</testsuites>\n", stream);
}

void test_results_write_lava(FILE *stream, json_t *const reports[], int report_count) {
    for (int i = 0; i < report_count; i++) {
        struct test_case cases[MAX_CASE_COUNT];
        int count = list_cases(reports[i], cases);
        for (const struct test_case *test = cases; test < cases + count; test++) {
            if (report_count > 1)
                fprintf(stream, "%s_", report_get_string(reports[i], FIELD_CONNECTOR));
            fprintf(stream, "%s %s", test->name, *test->failure ? "fail" : "pass");
            if (!isnan(test->value))
                fprintf(stream, " %.6f %s", test->value, test->unit);
            fputc('\n', stream);
        }
    }
}
