// --suite: the capacity of each workload.
#pragma once

#include "bench/benchmark.h"

// As benchmark_run_measurement, for one output. A workload that draws wrong pixels gets no capacity
// and a line in the measurement's workload_error.
bool suite_run_measurement(const struct benchmark *benchmark, struct app *app, FILE *progress,
                           struct measurement *measurement, struct error *error);
