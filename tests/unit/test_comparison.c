// The regression check's error rates, and the capacity search, on simulated measurements.
#include "testing.h"

#include "bench/capacity_search.h"
#include "bench/compare/comparison.h"

#include <stdio.h>

enum { PAIR_COUNT = 1000, RUN_COUNT = 10 };

static double random_normal(struct random *random) {
    double radius = sqrt(-2 * log(1 - random_between(random, 0, 1)));
    return radius * cos(random_between(random, 0, 2 * M_PI));
}

// Each metric has its own 3% of log-normal noise, and one run in 20 takes half as long again.
static json_t *simulate_report(struct random *random, double render_ms) {
    json_t *runs = json_array();
    for (int i = 0; i < RUN_COUNT; i++) {
        double slowdown = random_int(random, 1, 20) == 1 ? 1.5 : 1, noise[4];
        for (int metric = 0; metric < 4; metric++)
            noise[metric] = slowdown * exp(0.03 * random_normal(random));
        json_array_append_new(runs, json_pack("{s{sf} s{sf} s{sf} sf}", "render_time_ms", "mean",
                                              render_ms * noise[0], "frame_time_ms", "mean",
                                              noise[1], "input_latency_ms", "mean", noise[2],
                                              "cpu_ms_per_frame", noise[3]));
    }
    json_t *report = json_deep_copy(json_array_get(runs, 0));
    metric_summarize_runs(report, runs);
    json_decref(runs);
    return report;
}

static int count_regressions(double render_ms) {
    struct random random = random_seeded(1);
    int count = 0;
    for (int pair = 0; pair < PAIR_COUNT; pair++) {
        struct named_report reports[] = {{"a", simulate_report(&random, 1)}, {"b", nullptr}};
        reports[1].report = simulate_report(&random, render_ms);
        struct comparison *comparison = comparison_create(reports, 2);
        enum verdict verdict = comparison_find_regressions(comparison, 5, &(struct error){});
        assert_int_not_equal(verdict, VERDICT_UNDECIDED);
        count += verdict == VERDICT_REGRESSED;
        free(comparison);
        json_decref(reports[0].report);
        json_decref(reports[1].report);
    }
    printf("%d of %d pairs fail at a ratio of %g\n", count, PAIR_COUNT, render_ms);
    return count;
}

static void test_equal_pairs_rarely_fail(void **) {
    assert_true(count_regressions(1) <= PAIR_COUNT * 5 / 100);
}

static void test_ten_percent_regression_in_one_metric_usually_fails(void **) {
    assert_true(count_regressions(1.1) >= PAIR_COUNT * 80 / 100);
}

static void test_search_finds_capacity_despite_one_disturbed_trial(void **) {
    struct random random = random_seeded(2);
    for (int i = 0; i < 1000; i++) {
        double capacity = exp(random_between(&random, log(0.01), log(50000)));
        double base_cost = random_between(&random, 0, 0.5);
        int disturbed_index = random_int(&random, 0, 3), trial_count = 0;
        struct capacity_search search;
        for (capacity_search_init(&search, 1e5); !search.is_finished; trial_count++) {
            double cost = base_cost + (1 - base_cost) * search.load / capacity;
            bool is_disturbed = trial_count == disturbed_index && cost < 0.9;
            assert_true(cost < 2 || trial_count < 3);
            capacity_search_add_trial(
                &search, (struct trial_result){is_disturbed ? 1.1 : fmax(cost, 1), cost});
        }
        double result = capacity_search_get_result(&search);
        assert_true(result < capacity && result > 0.93 * capacity && trial_count < 32);
    }
}

static void test_search_ends_at_either_limit(void **) {
    for (int is_slow = 0; is_slow < 2; is_slow++) {
        struct capacity_search search;
        for (capacity_search_init(&search, 100); !search.is_finished;)
            capacity_search_add_trial(&search, (struct trial_result){1 + is_slow, 2 * is_slow});
        assert_float_equal(capacity_search_get_result(&search), is_slow ? 0 : 96, 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_equal_pairs_rarely_fail),
        cmocka_unit_test(test_ten_percent_regression_in_one_metric_usually_fails),
        cmocka_unit_test(test_search_finds_capacity_despite_one_disturbed_trial),
        cmocka_unit_test(test_search_ends_at_either_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
