#include "testing.h"

#include "bench/timeline.h"
#include "util/clock.h"

static void test_single_spike_survives_24_hours_of_merging(void **) {
    static struct timeline timeline;
    enum { FRAME_COUNT = 24 * 3600 * 10, SPIKE_INDEX = 12345 };
    const int64_t step_ns = 100 * NS_PER_MS;
    for (int frame = 0; frame < FRAME_COUNT; frame++)
        timeline_add_sample(&timeline, frame * step_ns,
                            frame == SPIKE_INDEX ? 2 * step_ns : step_ns);

    uint64_t frame_count = 0;
    int spike_count = 0, used_column_count = 0;
    for (int i = 0; i < TIMELINE_COLUMN_COUNT; i++) {
        const struct timeline_column *column = &timeline.columns[i];
        frame_count += column->sample_count;
        used_column_count += column->sample_count > 0;
        if (column->max_ns <= step_ns)
            continue;
        spike_count++;
        assert_int_equal(column->min_ns, step_ns);
        assert_int_equal(column->sum_ns, (column->sample_count + 1) * step_ns);
        assert_true(llabs(timeline_get_column_center_ns(&timeline, i) - SPIKE_INDEX * step_ns) <=
                    timeline_get_column_center_ns(&timeline, 0));
    }
    assert_int_equal(frame_count, FRAME_COUNT);
    assert_int_equal(spike_count, 1);
    assert_true(used_column_count >= TIMELINE_COLUMN_COUNT / 2);
}

static void test_unordered_offsets_are_accepted(void **) {
    static struct timeline timeline;
    timeline_add_sample(&timeline, NS_PER_S, 3);
    timeline_add_sample(&timeline, -NS_PER_MS, 5);
    assert_int_equal(timeline.columns[0].max_ns, 5);
    assert_int_equal(timeline.columns[NS_PER_S >> timeline.shift].max_ns, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_single_spike_survives_24_hours_of_merging),
        cmocka_unit_test(test_unordered_offsets_are_accepted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
