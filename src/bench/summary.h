// Summarizes a measurement as a report: metrics, conditions, warnings and budget results.
#pragma once

#include "bench/benchmark.h"

// `measurement` has at least one frame. Free the result with json_decref.
json_t *summary_build_report(const struct benchmark *benchmark,
                             const struct measurement *measurement);
