// Damage, frame records, counters and overload detection.
#include "testing.h"

#include "render/damage.h"
#include "timing/frame_counters.h"
#include "timing/frame_queue.h"
#include "timing/overload.h"
#include "util/clock.h"

#include <string.h>

static const struct size SCREEN = {200, 100};

static bool contains_rect(struct rect outer, struct rect inner) {
    struct rect both = rect_union(outer, inner);
    return memcmp(&both, &outer, sizeof both) == 0;
}

static void test_damage_covers_old_and_new_within_the_screen(void **) {
    struct random random = random_seeded(2);
    struct damage_history damage = {};
    struct rect drawn[2000], screen = rect_from_size(SCREEN);
    int partial_count = 0;
    for (int frame = 0; frame < 2000; frame++) {
        drawn[frame] = (struct rect){random_int(&random, -40, 210), random_int(&random, -40, 110),
                                     random_int(&random, 0, 80), random_int(&random, 0, 60)};
        int age = random_int(&random, 0, MAX_BUFFER_AGE + 1);
        struct rect region = damage_add_frame(&damage, drawn[frame], age, SCREEN, 0.5);
        if (rect_is_empty(region))
            continue;
        partial_count++;
        assert_true(age >= 1 && age <= MAX_BUFFER_AGE && age <= frame);
        assert_true(contains_rect(screen, region));
        assert_true(contains_rect(region, rect_intersection(drawn[frame], screen)));
        assert_true(contains_rect(region, rect_intersection(drawn[frame - age], screen)));
        assert_true(2 * region.width * region.height <= SCREEN.width * SCREEN.height);
    }
    assert_true(partial_count > 500);
}

static struct frame_queue create_queue(void) {
    struct frame_queue queue;
    frame_queue_init(&queue, (struct scheduler_config){PACING_EAGER, NS_PER_S / 60, true, 0},
                     false);
    return queue;
}

static struct frame *draw_frame(struct frame_queue *queue, int64_t start_ns, int64_t done_ns) {
    struct frame frame = frame_queue_begin_frame(queue, start_ns);
    frame.flush_ns = start_ns + 1;
    frame_queue_submit_frame(queue, frame, start_ns + 2);
    assert_int_equal(frame_queue_plan_action(queue, true, start_ns + 2).type, FRAME_ACTION_WAIT);
    frame_queue_record_gpu_done(queue, done_ns);
    struct frame_action action = frame_queue_plan_action(queue, true, done_ns);
    assert_int_equal(action.type, FRAME_ACTION_COMMIT);
    return action.frame;
}

static struct frame_record present_frame(struct frame_queue *queue, int64_t flip_ns,
                                         uint32_t sequence) {
    frame_queue_record_commit(queue, draw_frame(queue, flip_ns - 10, flip_ns - 5), flip_ns - 4);
    return frame_queue_record_page_flip(queue, flip_ns, sequence, flip_ns).record;
}

static void test_render_time_ends_at_the_fence(void **) {
    struct frame_queue queue = create_queue();
    assert_int_equal(draw_frame(&queue, 10, 32)->record.render_ns, 22);
}

static void test_misses_count_across_sequence_wrap_but_not_idle_period(void **) {
    const int64_t wrap_ns = NS_PER_S * 3600 * 24 * 830; // 2^32 vblanks at 60 Hz
    struct frame_queue queue = create_queue();
    present_frame(&queue, wrap_ns, UINT32_MAX);
    struct frame_record record = present_frame(&queue, wrap_ns + 50 * NS_PER_MS, 2);
    assert_int_equal(record.missed_vblanks, 2);
    assert_int_equal(record.interval_ns, 50 * NS_PER_MS);

    assert_int_equal(frame_queue_plan_action(&queue, false, wrap_ns).deadline_ns, NO_DEADLINE);
    record = present_frame(&queue, wrap_ns + 20 * NS_PER_S, 1000);
    assert_int_equal(record.missed_vblanks + record.interval_ns, 0);
}

static void test_busy_commit_is_retried_until_the_timeout(void **) {
    struct frame_queue queue = create_queue();
    int64_t now_ns = NS_PER_S;
    draw_frame(&queue, now_ns - 10, now_ns);
    while (frame_queue_record_busy(&queue, now_ns)) {
        struct frame_action action = frame_queue_plan_action(&queue, true, now_ns);
        assert_true(action.type == FRAME_ACTION_WAIT && action.deadline_ns > now_ns);
        now_ns = action.deadline_ns;
        assert_int_equal(frame_queue_plan_action(&queue, true, now_ns).type, FRAME_ACTION_COMMIT);
    }
    assert_int_equal(now_ns, NS_PER_S + PAGE_FLIP_TIMEOUT_MS * NS_PER_MS);
}

static void test_missing_page_flip_times_out(void **) {
    struct frame_queue queue = create_queue();
    frame_queue_record_commit(&queue, draw_frame(&queue, 10, 20), 30);
    int64_t deadline_ns = frame_queue_plan_action(&queue, true, 30).deadline_ns;
    assert_int_equal(deadline_ns, 30 + PAGE_FLIP_TIMEOUT_MS * NS_PER_MS);
    assert_int_equal(frame_queue_plan_action(&queue, true, deadline_ns).type, FRAME_ACTION_TIMEOUT);
}

static void test_last_second_excludes_older_frames(void **) {
    static struct frame_counters counters;
    assert_true(frame_totals_get_fps(frame_counters_sum_last_second(&counters)) == 0);
    for (int i = 0; i < 1000; i++)
        frame_counters_add(&counters,
                           &(struct frame_record){.interval_ns = (i < 900 ? 40 : 20) * NS_PER_MS});
    assert_float_equal(frame_totals_get_fps(frame_counters_sum_last_second(&counters)), 50, 0.001);
    assert_float_equal(frame_totals_get_fps(counters.totals), 1000 / 38.0, 0.001);
}

// Returns the last overload of 10 s of frames at 60 Hz, of which every `interval`th takes 66 ms.
static int64_t detect_overload(int interval, bool is_warm_up) {
    struct overload_detector detector = {};
    int64_t overload_ns = 0;
    for (int64_t now_ns = 0, index = 0; now_ns < 10 * NS_PER_S; index++) {
        struct frame_record record = {.cpu_start_ns = now_ns, .is_warm_up = is_warm_up};
        record.render_ns = (index % interval ? 5 : 66) * NS_PER_MS;
        now_ns = record.gpu_done_ns = now_ns + record.render_ns;
        overload_ns = overload_add_frame(&detector, &record, NS_PER_S / 60) ?: overload_ns;
    }
    return overload_ns;
}

static void test_only_steady_slowness_is_an_overload(void **) {
    assert_int_equal(detect_overload(1, false), 66 * NS_PER_MS);
    assert_int_equal(detect_overload(1, true), 0);
    assert_int_equal(detect_overload(10, false), 0);
    assert_float_equal(overload_suggest_scale(1, 66 * NS_PER_MS, NS_PER_S / 60), 0.44, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_damage_covers_old_and_new_within_the_screen),
        cmocka_unit_test(test_render_time_ends_at_the_fence),
        cmocka_unit_test(test_misses_count_across_sequence_wrap_but_not_idle_period),
        cmocka_unit_test(test_busy_commit_is_retried_until_the_timeout),
        cmocka_unit_test(test_missing_page_flip_times_out),
        cmocka_unit_test(test_last_second_excludes_older_frames),
        cmocka_unit_test(test_only_steady_slowness_is_an_overload),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
