// Pass/fail limits on metrics: --budget KEY=LIMIT.
#pragma once

#include "bench/report.h"

struct budget {
    const struct budget_key *key;
    double limit;
};

// Rejects malformed `text`, and a metric that a run of this `kind` cannot measure.
bool budget_parse(struct budget *budget, const char *text, enum run_kind kind, struct error *error);

// Stores the results in the report. Every budget of an interrupted run fails.
void budgets_evaluate(json_t *report, const struct budget *budgets, int budget_count);

struct budget_result {
    const char *key, *unit;
    double value;      // NAN if it was not measured
    char failure[128]; // empty if the budget passed
};

// Of a report that budgets_evaluate has filled in.
struct budget_result budgets_get_result(const json_t *report, size_t index);

// Adds one line to `error` for each failed budget of an evaluated report.
bool budgets_check_passed(const json_t *report, struct error *error);
