// Log-linear buckets: each power of two has SUB_BUCKET_COUNT of them, so the error is relative.
#include "bench/histogram.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>

enum {
    SUB_BUCKET_BITS = 12,
    SUB_BUCKET_COUNT = 1 << SUB_BUCKET_BITS,
    BUCKET_COUNT = (64 - SUB_BUCKET_BITS) * SUB_BUCKET_COUNT
};

static int get_bucket_index(int64_t duration_ns) {
    int shift = 63 - __builtin_clzll(duration_ns | SUB_BUCKET_COUNT) - SUB_BUCKET_BITS;
    return shift * SUB_BUCKET_COUNT + (int)(duration_ns >> shift);
}

// The value that represents every sample in `bucket`.
static double get_midpoint_ns(const struct histogram *histogram, int bucket) {
    int shift = MAX(bucket / SUB_BUCKET_COUNT - 1, 0);
    double midpoint_ns = ldexp(bucket - shift * SUB_BUCKET_COUNT + 0.5, shift) - 0.5;
    return CLAMP(midpoint_ns, (double)histogram->min_ns, (double)histogram->max_ns);
}

// The buckets cover every int64_t. Only the pages that are written become resident.
void histogram_init(struct histogram *histogram) {
    *histogram = (struct histogram){.buckets = xcalloc(BUCKET_COUNT, sizeof(uint64_t))};
}

void histogram_finish(struct histogram *histogram) {
    free(histogram->buckets);
}

void histogram_add_sample(struct histogram *histogram, int64_t duration_ns) {
    duration_ns = MAX(duration_ns, 0);
    histogram->min_ns = histogram->sample_count ? MIN(histogram->min_ns, duration_ns) : duration_ns;
    histogram->max_ns = MAX(histogram->max_ns, duration_ns);
    histogram->sum_ns += duration_ns;
    histogram->sample_count++;
    histogram->buckets[get_bucket_index(duration_ns)]++;
}

double histogram_get_mean_ns(const struct histogram *histogram) {
    return histogram->sample_count ? (double)histogram->sum_ns / (double)histogram->sample_count
                                   : NAN;
}

// Integer arithmetic, because ceil(0.999 * 1000) may be 1000 in floating point.
static uint64_t get_rank(const struct histogram *histogram, int permille) {
    return (histogram->sample_count * permille + 999) / 1000;
}

double histogram_get_percentile_ns(const struct histogram *histogram, int permille) {
    if (histogram->sample_count == 0)
        return NAN;
    uint64_t rank = get_rank(histogram, permille);
    if (rank <= 1)
        return (double)histogram->min_ns;
    if (rank == histogram->sample_count)
        return (double)histogram->max_ns;
    int bucket = get_bucket_index(histogram->min_ns);
    for (uint64_t cumulative_count = histogram->buckets[bucket]; cumulative_count < rank;)
        cumulative_count += histogram->buckets[++bucket];
    return get_midpoint_ns(histogram, bucket);
}

double histogram_get_tail_mean_ns(const struct histogram *histogram, int permille) {
    uint64_t tail_count = get_rank(histogram, permille), remaining_count = tail_count;
    double sum_ns = 0;
    for (int bucket = get_bucket_index(histogram->max_ns); remaining_count > 0; bucket--) {
        uint64_t count = MIN(histogram->buckets[bucket], remaining_count);
        sum_ns += (double)count * get_midpoint_ns(histogram, bucket);
        remaining_count -= count;
    }
    return tail_count ? sum_ns / (double)tail_count : NAN;
}

uint64_t histogram_count_range(const struct histogram *histogram, double from_ns, double to_ns) {
    uint64_t count = 0;
    int last_bucket = get_bucket_index(histogram->max_ns);
    for (int bucket = get_bucket_index(histogram->min_ns); bucket <= last_bucket; bucket++) {
        if (histogram->buckets[bucket] == 0)
            continue;
        double midpoint_ns = get_midpoint_ns(histogram, bucket);
        if (midpoint_ns >= from_ns && midpoint_ns < to_ns)
            count += histogram->buckets[bucket];
    }
    return count;
}
