// The distribution of any number of durations, in a fixed amount of memory.
#pragma once

#include <stdint.h>

// The maximum relative distance between a sample and its bucket's midpoint.
#define HISTOGRAM_RELATIVE_ERROR (1.0 / 8192)

struct histogram {
    uint64_t sample_count;
    int64_t sum_ns, min_ns, max_ns; // exact
    uint64_t *buckets;
};

void histogram_init(struct histogram *histogram);
void histogram_finish(struct histogram *histogram);

// A negative duration counts as 0.
void histogram_add_sample(struct histogram *histogram, int64_t duration_ns);

// These three return NAN if the histogram is empty.
double histogram_get_mean_ns(const struct histogram *histogram);
// The nearest-rank percentile; exact if `permille` is 0 or 1000.
double histogram_get_percentile_ns(const struct histogram *histogram, int permille);
// The mean of the largest `permille` thousandths of the samples; their count is rounded up.
double histogram_get_tail_mean_ns(const struct histogram *histogram, int permille);

// Counts the samples in [from_ns, to_ns). Adjacent ranges count each sample once.
uint64_t histogram_count_range(const struct histogram *histogram, double from_ns, double to_ns);
