#include "bench/budget.h"

#include "bench/metric.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct budget_key {
    const char *name;
    struct metric metric;
    bool is_lower_bound, needs_display;
} budget_keys[] = {
    {"p50", {FIELD_FRAME_TIME, STATISTIC_P50}, false, false},
    {"p95", {FIELD_FRAME_TIME, STATISTIC_P95}, false, false},
    {"p99", {FIELD_FRAME_TIME, STATISTIC_P99}, false, false},
    {"p99.9", {FIELD_FRAME_TIME, STATISTIC_P99_9}, false, false},
    {"max", {FIELD_FRAME_TIME, STATISTIC_MAX}, false, false},
    {"missed", {FIELD_MISSED_VBLANKS, 0}, false, true},
    {"fps", {FIELD_FPS, 0}, true, false},
    {"drawn_fps", {FIELD_DRAWN_FPS, 0}, true, false},
    {"render_p99", {FIELD_RENDER_TIME, STATISTIC_P99}, false, false},
    {"latency_p99", {FIELD_INPUT_LATENCY, STATISTIC_P99}, false, true},
    {"cpu", {FIELD_CPU, 0}, false, false},
    {"headroom", {FIELD_HEADROOM, 0}, true, true},
};

static const struct budget_key *find_key(const char *name, size_t length) {
    for (size_t i = 0; i < ARRAY_LENGTH(budget_keys); i++)
        if (strlen(budget_keys[i].name) == length &&
            strncmp(budget_keys[i].name, name, length) == 0)
            return &budget_keys[i];
    return nullptr;
}

static const char *get_unit(const struct budget_key *key) {
    return field_specs[key->metric.field].unit ?: "vblanks";
}

static bool reject_key(const char *text, struct error *error) {
    char names[128] = "";
    for (size_t i = 0; i < ARRAY_LENGTH(budget_keys); i++)
        string_append(names, sizeof names, "%s%s", i ? ", " : "", budget_keys[i].name);
    return error_fail(error,
                      "--budget expects KEY=LIMIT, such as p99=17, not \"%s\"; the keys are %s",
                      text, names);
}

bool budget_parse(struct budget *budget, const char *text, enum run_kind kind,
                  struct error *error) {
    size_t length = strcspn(text, "=");
    budget->key = find_key(text, length);
    if (!budget->key || !text[length])
        return reject_key(text, error);

    const char *number = text + length + 1;
    char *rest;
    budget->limit = strtod(number, &rest);
    if (rest == number || *rest || !isfinite(budget->limit) || budget->limit < 0)
        return error_fail(error, "--budget %s expects a number in %s, 0 or more, not \"%s\"",
                          budget->key->name, get_unit(budget->key), number);
    if (budget->key->needs_display && kind == RUN_OFFSCREEN)
        return error_fail(
            error,
            "--budget %s cannot be evaluated with --offscreen, which has no vblanks; remove one",
            budget->key->name);
    return true;
}

static bool is_interrupted(const json_t *report) {
    return json_is_true(report_get_value(report, FIELD_INTERRUPTED));
}

void budgets_evaluate(json_t *report, const struct budget *budgets, int budget_count) {
    json_t *results = json_array();
    for (const struct budget *budget = budgets; budget < budgets + budget_count; budget++) {
        const struct budget_key *key = budget->key;
        double value = metric_get_value(report, key->metric);
        // An unmeasured value is NAN, which fails both comparisons.
        bool is_within_limit =
            key->is_lower_bound ? value >= budget->limit : value <= budget->limit;
        bool passed = is_within_limit && !is_interrupted(report);
        json_array_append_new(results,
                              json_pack("{sssfsosb}", "key", key->name, "limit", budget->limit,
                                        "value", report_create_number(value), "passed", passed));
    }
    report_set_value(report, FIELD_BUDGETS, results);
}

struct budget_result budgets_get_result(const json_t *report, size_t index) {
    struct budget_result result = {.key = ""};
    double limit = 0;
    json_t *value = nullptr;
    int passed = false;
    json_unpack(json_array_get(report_get_value(report, FIELD_BUDGETS), index), "{sssFsosb}", "key",
                &result.key, "limit", &limit, "value", &value, "passed", &passed);
    result.value = json_is_number(value) ? json_number_value(value) : NAN;
    result.unit = get_unit(find_key(result.key, strlen(result.key)));
    if (passed)
        return result;
    char *failure = result.failure;
    string_append(failure, sizeof result.failure, "budget %s=%.12g failed: ", result.key, limit);
    if (is_interrupted(report))
        string_append(failure, sizeof result.failure, "the run was interrupted");
    else if (isnan(result.value))
        string_append(failure, sizeof result.failure, "the metric was not measured");
    else
        string_append(failure, sizeof result.failure, "measured %.12g", result.value);
    return result;
}

bool budgets_check_passed(const json_t *report, struct error *error) {
    bool all_passed = true;
    for (size_t i = 0; i < json_array_size(report_get_value(report, FIELD_BUDGETS)); i++) {
        struct budget_result result = budgets_get_result(report, i);
        if (*result.failure)
            all_passed = error_add_line(error, "%s", result.failure);
    }
    return all_passed;
}
