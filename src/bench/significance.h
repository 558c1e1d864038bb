// Distribution-free statistics over the runs of a benchmark. Pure logic.
#pragma once

enum { MAX_RUN_COUNT = 1000 };

struct samples {
    double values[MAX_RUN_COUNT]; // in ascending order
    int count;
};

// Ignores NAN, and any value beyond MAX_RUN_COUNT.
void samples_insert_value(struct samples *samples, double value);

// NAN if there are no samples.
double samples_get_median(const struct samples *samples);

// The narrowest pair of order statistics that contains the true median with a probability of 95% or
// more. Returns false for fewer than MIN_INTERVAL_RUN_COUNT samples, where there is none.
enum { MIN_INTERVAL_RUN_COUNT = 6 };
bool samples_get_interval(const struct samples *samples, double *low, double *high);

// The two-sided p-value of the Mann-Whitney test. It is exact, ties included, up to 60 samples in
// all, and then from the normal approximation.
double samples_test_difference(const struct samples *first, const struct samples *second);

// The smallest p-value that so many samples can give.
double samples_get_min_p_value(int first_count, int second_count);

// Holm's correction for `count` tests, in place.
void correct_p_values(double p_values[], int count);
