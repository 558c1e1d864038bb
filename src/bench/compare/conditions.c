#include "bench/compare/conditions.h"

#include "bench/text.h"
#include "config/conditions.h"

#include <math.h>
#include <string.h>

enum { LABEL_WIDTH = 24 };

// A fraction of the longer run; a run can overshoot its --duration by one frame.
static const double DURATION_TOLERANCE = 0.1;

// Exactly one of `field` and `option` is set.
struct condition {
    const struct field_spec *field;
    const struct option_spec *option;
    char label[64];
};

struct condition_list {
    const struct named_report *reports;
    int report_count;
    struct condition conditions[FIELD_COUNT + OPTION_SPEC_COUNT];
    int condition_count;
};

static const json_t *find_field(const json_t *report, enum field field) {
    return json_object_get(report, field_specs[field].key);
}

// Whether the report's options show that its scene read no file.
static bool has_builtin_content(const json_t *report) {
    const json_t *options = report_get_value(report, FIELD_OPTIONS);
    static const char *const file_options[] = {"shader", "font", "image", "logo"};
    for (size_t i = 0; i < ARRAY_LENGTH(file_options); i++) {
        const json_t *path = conditions_get_value(options, option_find_spec(file_options[i]));
        if (path && !json_is_null(path))
            return false;
    }
    return json_object_size(options) > 0;
}

// Returns nullptr if the report does not record the condition.
static const json_t *get_condition_value(const json_t *report, const struct condition *condition) {
    if (condition->option)
        return conditions_get_value(report_get_value(report, FIELD_OPTIONS), condition->option);
    const json_t *value = json_object_get(report, condition->field->key);
    // The hash of no files is null, even in a report that predates the field.
    if (!value && condition->field == &field_specs[FIELD_CONTENT_HASH] &&
        has_builtin_content(report))
        return json_null();
    return value;
}

// The measured duration substitutes for the requested one if a report lacks that. Runs with equal
// --count have equal frame counts, and runs with equal --duration have nearly equal durations.
static bool has_different_duration(const json_t *first, const json_t *second) {
    if (find_field(first, FIELD_REQUESTED_DURATION) && find_field(second, FIELD_REQUESTED_DURATION))
        return false;
    double first_s = report_get_number(first, FIELD_DURATION);
    double second_s = report_get_number(second, FIELD_DURATION);
    return report_get_number(first, FIELD_FRAME_COUNT) !=
               report_get_number(second, FIELD_FRAME_COUNT) &&
           fabs(first_s - second_s) > DURATION_TOLERANCE * fmax(first_s, second_s);
}

static bool is_measured_duration(const struct condition *condition) {
    return condition->field == &field_specs[FIELD_DURATION];
}

// Compares the formatted values, so that two modes of 60.00 Hz are equal.
static bool has_different_condition(const json_t *first, const json_t *second,
                                    const struct condition *condition) {
    if (is_measured_duration(condition))
        return has_different_duration(first, second);
    const json_t *first_value = get_condition_value(first, condition);
    const json_t *second_value = get_condition_value(second, condition);
    if (!first_value || !second_value)
        return false;
    if (json_is_array(first_value) || json_is_array(second_value))
        return !json_equal(first_value, second_value);
    struct number_text first_text, second_text;
    return strcmp(report_format_value(first_value, condition->field, &first_text),
                  report_format_value(second_value, condition->field, &second_text)) != 0;
}

static bool has_different_pair(const struct condition_list *list,
                               const struct condition *condition) {
    for (int i = 1; i < list->report_count; i++)
        for (int j = 0; j < i; j++)
            if (has_different_condition(list->reports[i].report, list->reports[j].report,
                                        condition))
                return true;
    return false;
}

static bool are_reports_identical(const struct condition_list *list) {
    for (int i = 1; i < list->report_count; i++)
        if (!json_equal(list->reports[0].report, list->reports[i].report))
            return false;
    return true;
}

// Returns whether any report lacks a condition.
static bool print_unrecorded_conditions(FILE *stream, const struct condition_list *list) {
    bool has_unrecorded = false;
    for (int i = 0; i < list->report_count; i++) {
        int label_count = 0;
        for (int j = 0; j < list->condition_count; j++) {
            const struct condition *condition = &list->conditions[j];
            if (is_measured_duration(condition) ||
                get_condition_value(list->reports[i].report, condition))
                continue;
            if (label_count++ == 0)
                fprintf(stream, "\nNot recorded in [%d]:", i + 1);
            fprintf(stream, "%s %s", label_count > 1 ? "," : "", condition->label);
            has_unrecorded = true;
        }
    }
    if (has_unrecorded)
        fputc('\n', stream);
    return has_unrecorded;
}

// One line per report, because a board or renderer name is wider than a column.
static void print_condition_values(FILE *stream, const struct condition_list *list,
                                   const struct condition *condition) {
    for (int i = 0; i < list->report_count; i++) {
        fprintf(stream, "%-*s [%d] ", LABEL_WIDTH, i ? "" : condition->label, i + 1);
        const json_t *value = get_condition_value(list->reports[i].report, condition);
        if (value)
            text_print_value(stream, value, condition->field);
        else
            fputs("not recorded", stream);
        fputc('\n', stream);
    }
}

static void print_conditions(FILE *stream, const struct condition_list *list) {
    // Copies of one report share even the conditions that it does not record.
    bool has_unrecorded = !are_reports_identical(list) && print_unrecorded_conditions(stream, list);
    bool has_difference = false;
    for (int i = 0; i < list->condition_count; i++) {
        if (!has_different_pair(list, &list->conditions[i]))
            continue;
        if (!has_difference)
            fputs("\nThe conditions differ:\n", stream);
        has_difference = true;
        print_condition_values(stream, list, &list->conditions[i]);
    }
    if (!has_difference)
        fputs(has_unrecorded ? "\nNo recorded condition differs.\n"
                             : "\nThe conditions are the same.\n",
              stream);
}

static void list_conditions(struct condition_list *list, const struct comparison *comparison) {
    *list = (struct condition_list){.reports = comparison->reports,
                                    .report_count = comparison->report_count};
    struct condition *next = list->conditions;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (field_specs[field].role == ROLE_CONDITION || field == FIELD_DURATION) {
            next->field = &field_specs[field];
            snprintf(next->label, sizeof next->label, "%s", field_specs[field].label);
            next++;
        }
    for (int i = 0; i < OPTION_SPEC_COUNT; i++)
        if (option_specs[i].is_condition) {
            next->option = &option_specs[i];
            snprintf(next->label, sizeof next->label, "--%s", option_specs[i].name);
            next++;
        }
    list->condition_count = (int)(next - list->conditions);
}

void comparison_print_conditions(FILE *stream, const struct comparison *comparison) {
    struct condition_list list;
    list_conditions(&list, comparison);
    print_conditions(stream, &list);
}

json_t *comparison_list_different_conditions(const struct comparison *comparison) {
    struct condition_list list;
    list_conditions(&list, comparison);
    json_t *labels = json_array();
    for (int i = 0; i < list.condition_count; i++)
        if (has_different_pair(&list, &list.conditions[i]))
            json_array_append_new(labels, json_string(list.conditions[i].label));
    return labels;
}
