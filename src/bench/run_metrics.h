// The metrics of recorded frames, as fields of a report.
#pragma once

#include "bench/report.h"
#include "bench/statistics.h"

// The fields that each run has. `report` may be an empty object.
void run_metrics_set_fields(json_t *report, const struct statistics *statistics,
                            int64_t duration_ns, int64_t cpu_ns);

// The histogram, the causes of missed vblanks and the worst frames.
void run_metrics_set_details(json_t *report, const struct statistics *statistics);

const char *miss_cause_get_description(enum miss_cause cause);
