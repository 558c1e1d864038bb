// Inputs whose tests need several frames or a controlled clock.
#include "testing.h"

#include "scenes/shader/inputs.h"

#include <time.h>

static void assert_value(struct input_value value, struct input_value expected) {
    for (int i = 0; i < 4; i++)
        assert_float_equal(value.components[i], expected.components[i], 1e-3);
}

static struct input_value update_mouse(struct drag *drag, float x, float y, bool is_pressed) {
    struct scene_frame frame = {.input = {.pointer = {x, y}, .is_pressed = is_pressed},
                                .size = {200, 100}};
    drag_update(drag, &frame.input);
    return shader_input_get_value(INPUT_MOUSE_DRAG, &frame, drag);
}

static void test_imouse_changes_only_during_drag(void **) {
    struct drag drag = {};
    assert_value(update_mouse(&drag, 0, 0, false), (struct input_value){});
    assert_value(update_mouse(&drag, 1, 1, false), (struct input_value){});
    assert_value(update_mouse(&drag, 0, 0, true), (struct input_value){{100, 50, 100, 50}});
    assert_value(update_mouse(&drag, 1, -1, true), (struct input_value){{200, 0, 100, -50}});
    assert_value(update_mouse(&drag, 0, 1, false), (struct input_value){{200, 0, -100, -50}});
    assert_value(update_mouse(&drag, 1, 1, true), (struct input_value){{200, 100, 200, 100}});
}

static void test_idate_is_local_with_zero_based_month(void **) {
    setenv("TZ", "JST-9", 1);
    tzset();
    struct scene_frame frame = {.input.wall_clock_s = 1709218800.25}; // 2024-02-29 15:00 UTC
    assert_value(shader_input_get_value(INPUT_DATE, &frame, nullptr),
                 (struct input_value){{2024, 2, 1, 0.25}});
}

static void test_time_resolution_is_below_1_ms(void **) {
    struct random random = random_seeded(1);
    for (int iteration = 0; iteration < 1000; iteration++) {
        struct scene_frame frame = {.input.time_s = random_between(&random, 0, 1e9)};
        float time = (float)shader_input_get_value(INPUT_TIME, &frame, nullptr).components[0];
        assert_true(nextafterf(time, INFINITY) - time < 1e-3);
        assert_float_equal(sin(1.37 * time), sin(1.37 * frame.input.time_s), 1e-3);
    }
}

static void test_frame_index_wraps_to_non_negative(void **) {
    struct scene_frame frame = {.input.frame_index = (UINT64_C(1) << 31) + 5};
    assert_value(shader_input_get_value(INPUT_FRAME, &frame, nullptr), (struct input_value){{5}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_imouse_changes_only_during_drag),
        cmocka_unit_test(test_idate_is_local_with_zero_based_month),
        cmocka_unit_test(test_time_resolution_is_below_1_ms),
        cmocka_unit_test(test_frame_index_wraps_to_non_negative),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
