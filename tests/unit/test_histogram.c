// The histogram, against a sort of the same samples.
#include "testing.h"

#include "bench/histogram.h"
#include "util/clock.h"
#include "util/macros.h"

#include <math.h>

enum { MAX_SAMPLE_COUNT = 3000 };

static int compare_samples(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void assert_close(double actual, double expected) {
    if (!(fabs(actual - expected) <= expected * HISTOGRAM_RELATIVE_ERROR))
        fail_msg("%f is not close to %f", actual, expected);
}

// `distribution`: 0 is log-uniform, 1 is clustered at a refresh period, 2 has many duplicates.
static int64_t generate_sample(struct random *random, int distribution) {
    if (distribution == 0)
        return (int64_t)pow(10, random_between(random, -1, 12));
    if (distribution == 1)
        return 16666667 * (1 + (random_int(random, 0, 99) == 0)) + random_int(random, -9999, 9999);
    return (INT64_C(1) << random_int(random, 22, 24)) + random_int(random, -1, 1);
}

static void check_against_sort(int64_t *samples, int sample_count) {
    struct histogram histogram;
    histogram_init(&histogram);
    int64_t sum = 0;
    for (int i = 0; i < sample_count; i++) {
        histogram_add_sample(&histogram, samples[i]);
        sum += samples[i];
    }
    qsort(samples, sample_count, sizeof *samples, compare_samples);

    assert_true(histogram_get_mean_ns(&histogram) == (double)sum / sample_count);
    assert_true(histogram_get_percentile_ns(&histogram, 0) == (double)samples[0]);
    assert_true(histogram_get_percentile_ns(&histogram, 1000) == (double)samples[sample_count - 1]);
    static const int permilles[] = {1, 10, 250, 500, 950, 990, 999};
    for (size_t i = 0; i < ARRAY_LENGTH(permilles); i++) {
        int rank = 1;
        while (rank * 1000 < sample_count * permilles[i])
            rank++;
        assert_close(histogram_get_percentile_ns(&histogram, permilles[i]),
                     (double)samples[rank - 1]);
        double tail_sum = 0;
        for (int offset = 1; offset <= rank; offset++)
            tail_sum += (double)samples[sample_count - offset];
        assert_close(histogram_get_tail_mean_ns(&histogram, permilles[i]), tail_sum / rank);
    }
    int64_t median = samples[sample_count / 2];
    assert_int_equal(histogram_count_range(&histogram, 0, (double)median) +
                         histogram_count_range(&histogram, (double)median, INFINITY),
                     sample_count);
    histogram_finish(&histogram);
}

static void test_statistics_match_sorted_samples(void **) {
    static int64_t samples[MAX_SAMPLE_COUNT];
    for (int seed = 0; seed < 150; seed++) {
        struct random random = random_seeded(seed);
        int sample_count = seed < 30 ? 1 + seed / 3 : random_int(&random, 1, MAX_SAMPLE_COUNT);
        sample_count = seed % 50 == 49 ? 1000 : sample_count; // where p99.9 falls exactly on a rank
        for (int i = 0; i < sample_count; i++)
            samples[i] = generate_sample(&random, seed % 3);
        check_against_sort(samples, sample_count);
    }
}

static void test_empty_histogram_returns_nan(void **) {
    struct histogram histogram;
    histogram_init(&histogram);
    assert_true(isnan(histogram_get_mean_ns(&histogram)));
    assert_true(isnan(histogram_get_percentile_ns(&histogram, 500)));
    assert_true(isnan(histogram_get_tail_mean_ns(&histogram, 10)));
    assert_int_equal(histogram_count_range(&histogram, 0, INFINITY), 0);
    histogram_finish(&histogram);
}

static void test_single_sample_is_exact(void **) {
    static const int64_t samples[] = {-5, 0, 1, 16666667, INT64_MAX};
    for (size_t i = 0; i < ARRAY_LENGTH(samples); i++) {
        struct histogram histogram;
        histogram_init(&histogram);
        histogram_add_sample(&histogram, samples[i]);
        double expected = (double)MAX(samples[i], 0);
        for (int permille = 0; permille <= 1000; permille++)
            assert_true(histogram_get_percentile_ns(&histogram, permille) == expected);
        assert_true(histogram_get_tail_mean_ns(&histogram, 10) == expected);
        histogram_finish(&histogram);
    }
}

static void test_resolution_separates_60_hz_from_59_94_hz(void **) {
    struct histogram histogram;
    histogram_init(&histogram);
    histogram_add_sample(&histogram, 0);
    histogram_add_sample(&histogram, NS_PER_S);
    for (int i = 0; i < 100; i++)
        histogram_add_sample(&histogram, i % 2 ? 16666667 : 16683350);
    assert_int_equal(lround(histogram_get_percentile_ns(&histogram, 250) / 1e4), 1667);
    assert_int_equal(lround(histogram_get_percentile_ns(&histogram, 750) / 1e4), 1668);
    histogram_finish(&histogram);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_statistics_match_sorted_samples),
        cmocka_unit_test(test_empty_histogram_returns_nan),
        cmocka_unit_test(test_single_sample_is_exact),
        cmocka_unit_test(test_resolution_separates_60_hz_from_59_94_hz),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
