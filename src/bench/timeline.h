// A fixed-size time series of durations, for the plot. When it is full, adjacent columns merge and
// keep their minimum and maximum, so a single slow frame remains visible in a run of any length.
#pragma once

#include <stdint.h>

enum { TIMELINE_COLUMN_COUNT = 1024 };

struct timeline_column {
    uint64_t sample_count; // the other members are undefined if this is 0
    int64_t sum_ns, min_ns, max_ns;
};

// All zero is an empty timeline.
struct timeline {
    int shift; // a column spans 1 << shift nanoseconds
    struct timeline_column columns[TIMELINE_COLUMN_COUNT];
};

// `offset_ns` is relative to the start of the run, and need not be monotonic.
void timeline_add_sample(struct timeline *timeline, int64_t offset_ns, int64_t duration_ns);

int64_t timeline_get_column_center_ns(const struct timeline *timeline, int column);
