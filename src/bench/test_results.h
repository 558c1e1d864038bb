// Reports as test results for CI: one case for each primary metric and each budget.
#pragma once

#include "bench/report.h"

#include <stdio.h>

// `reports` has one for each output.
void test_results_write_junit(FILE *stream, json_t *const reports[], int report_count);

// Lines of "name pass|fail measurement units".
void test_results_write_lava(FILE *stream, json_t *const reports[], int report_count);
