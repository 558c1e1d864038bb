// Key bindings, the shared pointer and device classification.
#include "testing.h"

#include "input/action.h"
#include "input/calibration.h"
#include "input/capabilities.h"
#include "input/pointer.h"
#include "util/macros.h"

static void test_modifiers_apply_only_while_pressed(void **) {
    modifier_mask modifiers = 0;
    assert_int_equal(action_translate_key(&modifiers, KEY_C, true).kind, ACTION_NONE);
    action_translate_key(&modifiers, KEY_LEFTCTRL, true);
    action_translate_key(&modifiers, KEY_RIGHTCTRL, true);
    action_translate_key(&modifiers, KEY_LEFTCTRL, false);
    assert_int_equal(action_translate_key(&modifiers, KEY_C, true).kind, ACTION_QUIT);
    assert_int_equal(action_translate_key(&modifiers, KEY_F2, true).kind, ACTION_NONE);
    action_translate_key(&modifiers, KEY_LEFTALT, true);
    assert_int_equal(action_translate_key(&modifiers, KEY_F10, true).number, 10);
    assert_int_equal(action_translate_key(&modifiers, KEY_F11, true).number, 11);
    assert_int_equal(action_translate_key(&modifiers, KEY_ESC, false).kind, ACTION_NONE);
    assert_int_equal(action_translate_key(&modifiers, KEY_MAX, true).kind, ACTION_NONE);
}

static void test_number_keys_select_scenes(void **) {
    modifier_mask modifiers = 0;
    for (int index = 0; index < 9; index++) {
        struct action action = action_translate_key(&modifiers, KEY_1 + index, true);
        assert_int_equal(action.kind, ACTION_SELECT_SCENE);
        assert_int_equal(action.number, index);
    }
    assert_int_equal(action_translate_key(&modifiers, KEY_0, true).kind, ACTION_NONE);
}

static void test_absolute_position_matches_touch_in_every_rotation(void **) {
    struct random random = random_seeded(3);
    for (int i = 0; i < 400; i++) {
        struct pointer pointer = {.geometry = {.screens = {{.size = {800, 400},
                                                            .viewport = {200, 0, 400, 400},
                                                            .rotation = i % 4}},
                                               .screen_count = 1}};
        double x = random_between(&random, 0.25, 0.75), y = random_between(&random, 0, 1);
        pointer_move_to(&pointer, &(struct pointer_mapping){}, x, y, 1);
        struct vec2 in_viewport = vec2_rotate(pointer.position, i % 4);
        assert_float_equal(0.5 + in_viewport.x / 4, x, 1e-5);
        assert_float_equal(0.5 - in_viewport.y / 2, y, 1e-5);
    }
}

static void test_relative_motion_is_clamped_and_keeps_oldest_timestamp(void **) {
    struct random random = random_seeded(4);
    struct pointer pointer = {
        .geometry = {.screens = {{.viewport = {0, 0, 640, 480}, .rotation = ROTATE_90}},
                     .screen_count = 1}};
    int clamped_count = 0;
    for (int i = 1; i < 1000; i++) {
        pointer_move_by(&pointer, random_between(&random, -900, 900),
                        random_between(&random, -900, 900), i);
        assert_true(fabsf(pointer.position.x) <= 1 && fabsf(pointer.position.y) <= 1);
        clamped_count += fabsf(pointer.position.x) == 1;
    }
    assert_in_range(clamped_count, 100, 900);
    assert_int_equal(pointer.pending[0].motion_ns, 1);
}

static void test_samples_report_taps_between_frames(void **) {
    // + is a press and - a release; a digit is a sample with that expected is_pressed.
    static const char *const scenarios[] = {
        "0+11-00", "+-100", "+-+-10100", "+1-+011", "+-1+-0100", "++1-1-0", "+-+-+-+-101000",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(scenarios); i++) {
        struct pointer pointer;
        pointer_init(&pointer, (struct vec2){});
        for (const char *step = scenarios[i]; *step; step++) {
            if (*step == '+' || *step == '-')
                pointer_update_button(&pointer, *step == '+');
            else if (pointer_take_sample(&pointer, 0).is_pressed != (*step == '1'))
                fail_msg("%s: wrong sample at offset %td", scenarios[i], step - scenarios[i]);
        }
    }
}

static void test_invalid_calibration_is_identity(void **) {
    static const char *const texts[] = {nullptr, "", "2 0 0 0 2", "2 0 0 0 2 x", "nan 0 0 0 2 0"};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        struct calibration calibration = calibration_parse(texts[i]);
        struct vec2 point = calibration_transform_point(&calibration, (struct vec2){0.25f, 0.5f});
        assert_float_equal(point.x, 0.25, 0);
        assert_float_equal(point.y, 0.5, 0);
    }
}

static void test_sysfs_bitmap_starts_with_most_significant_word(void **) {
    struct code_bitmap bitmap = code_bitmap_parse("10 0 3");
    for (unsigned code = 0; code < KEY_CNT; code++)
        assert_int_equal(code_bitmap_has_code(&bitmap, code),
                         code < 2 || code == 2 * BITMAP_WORD_BITS + 4);
}

#define BIT(code) (UINT64_C(1) << (code))
#define XY (BIT(ABS_X) | BIT(ABS_Y))
#define MT_XY (BIT(ABS_MT_POSITION_X) | BIT(ABS_MT_POSITION_Y))
#define DIRECT BIT(INPUT_PROP_DIRECT)

static void set_code(struct code_bitmap *bitmap, unsigned code) {
    bitmap->words[code / BITMAP_WORD_BITS] |= 1UL << code % BITMAP_WORD_BITS;
}

static struct code_bitmap create_bitmap(uint64_t mask) {
    struct code_bitmap bitmap = {};
    for (unsigned code = 0; code < 64; code++)
        if (mask & BIT(code))
            set_code(&bitmap, code);
    return bitmap;
}

static void test_capabilities_determine_pointer_type(void **) {
    static const struct {
        enum pointer_type expected;
        unsigned keys[3];
        uint64_t relative_axes, absolute_axes, properties;
    } cases[] = {
        {POINTER_RELATIVE_MOUSE, {BTN_LEFT}, XY, 0, 0},
        {POINTER_RELATIVE_MOUSE, {BTN_LEFT}, XY, MT_XY, 0},
        {POINTER_ABSOLUTE_MOUSE, {BTN_LEFT, BTN_TOUCH}, 0, XY, 0},
        {POINTER_TOUCHPAD, {BTN_LEFT, BTN_TOUCH, BTN_TOOL_FINGER}, 0, XY | MT_XY, 0},
        {POINTER_TOUCHSCREEN, {BTN_TOUCH}, 0, XY, 0},
        {POINTER_TOUCHSCREEN, {BTN_TOUCH, BTN_TOOL_FINGER}, 0, XY | MT_XY, DIRECT},
        {POINTER_TOUCHSCREEN, {}, 0, MT_XY, 0},
        {POINTER_TABLET, {BTN_TOUCH, BTN_TOOL_PEN}, 0, XY, DIRECT},
        {POINTER_NONE, {BTN_SOUTH}, 0, XY, 0},
        {POINTER_NONE, {BTN_SOUTH, BTN_LEFT}, 0, XY, 0},
        {POINTER_NONE, {}, 0, XY | BIT(ABS_Z), 0},
        {POINTER_NONE, {BTN_TOUCH}, 0, XY, BIT(INPUT_PROP_ACCELEROMETER)},
        {POINTER_NONE, {KEY_A}, 0, MT_XY | BIT(ABS_MT_SLOT) | BIT(ABS_MT_SLOT - 1), 0},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct capabilities capabilities = {.relative_axes = create_bitmap(cases[i].relative_axes),
                                            .absolute_axes = create_bitmap(cases[i].absolute_axes),
                                            .properties = create_bitmap(cases[i].properties)};
        for (size_t k = 0; k < ARRAY_LENGTH(cases[i].keys); k++)
            set_code(&capabilities.keys, cases[i].keys[k]);
        if (capabilities_get_pointer_type(&capabilities) != cases[i].expected)
            fail_msg("wrong pointer type for case %zu", i);
    }
}

static void test_power_button_has_no_text_keys(void **) {
    struct capabilities capabilities = {};
    set_code(&capabilities.keys, KEY_POWER);
    assert_false(capabilities_has_text_keys(&capabilities));
    set_code(&capabilities.keys, KEY_ENTER);
    assert_true(capabilities_has_text_keys(&capabilities));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_modifiers_apply_only_while_pressed),
        cmocka_unit_test(test_number_keys_select_scenes),
        cmocka_unit_test(test_absolute_position_matches_touch_in_every_rotation),
        cmocka_unit_test(test_relative_motion_is_clamped_and_keeps_oldest_timestamp),
        cmocka_unit_test(test_samples_report_taps_between_frames),
        cmocka_unit_test(test_invalid_calibration_is_identity),
        cmocka_unit_test(test_sysfs_bitmap_starts_with_most_significant_word),
        cmocka_unit_test(test_capabilities_determine_pointer_type),
        cmocka_unit_test(test_power_button_has_no_text_keys),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
