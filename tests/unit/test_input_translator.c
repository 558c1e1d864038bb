// Event translation, driven through a libevdev device that has no descriptor.
#include "testing.h"

#include "input/translator.h"

#include <stdio.h>
#include <string.h>

// Axes and screen have the same size, so one device unit is one pixel.
enum { SIZE = 1000, SLOT_COUNT = 4 };

static struct libevdev *evdev;
static struct pointer pointer;
static modifier_mask modifiers;
static struct translator translator;

// Parses the next NAME or NAME=VALUE of `text`. Returns false at its end.
static bool parse_event(const char **text, struct input_event *event) {
    *text += strspn(*text, " ");
    size_t length = strcspn(*text, " =");
    if (length == 0)
        return false;
    int type = libevdev_event_type_from_code_name_n(*text, length);
    assert_true(type >= 0);
    *event = (struct input_event){.type = type,
                                  .code = libevdev_event_code_from_code_name_n(*text, length)};
    *text += length;
    if (**text == '=')
        event->value = (int)strtol(*text + 1, nullptr, 10);
    *text += strcspn(*text, " ");
    return true;
}

// The value of an absolute axis in `codes` is its resolution.
static void create_device(enum pointer_type type, const char *codes) {
    libevdev_free(evdev);
    evdev = libevdev_new();
    for (struct input_event event; parse_event(&codes, &event);) {
        struct input_absinfo axis = {.maximum = event.code == ABS_MT_SLOT ? SLOT_COUNT - 1 : SIZE,
                                     .resolution = event.value};
        libevdev_enable_event_code(evdev, event.type, event.code,
                                   event.type == EV_ABS ? &axis : nullptr);
    }
    for (int slot = 0; slot < libevdev_get_num_slots(evdev); slot++)
        libevdev_set_slot_value(evdev, slot, ABS_MT_TRACKING_ID, -1);
    pointer_init(&pointer, (struct vec2){});
    pointer_set_geometry(&pointer,
                         &(struct pointer_geometry){
                             .screens = {{.size = {SIZE, SIZE}, .viewport = {0, 0, SIZE, SIZE}}},
                             .screen_count = 1});
    translator_init(&translator, evdev, type, &pointer, &modifiers);
}

// Sends `events` and a SYN_REPORT. Returns the last action.
static enum action_kind send_frame(const char *events) {
    enum action_kind kind = ACTION_NONE;
    struct input_event event;
    while (parse_event(&events, &event)) {
        libevdev_set_event_value(evdev, event.type, event.code, event.value);
        kind = translator_handle_event(&translator, &event).kind;
    }
    event = (struct input_event){.type = EV_SYN, .code = SYN_REPORT};
    event.input_event_sec = 5;
    event.input_event_usec = 7;
    translator_handle_event(&translator, &event);
    return kind;
}

// `expected` is "X,Y up" or "X,Y down", in pixels.
static void check_frame(const char *events, const char *expected) {
    send_frame(events);
    struct pointer_sample sample = pointer_take_sample(&pointer, 0);
    char actual[64];
    snprintf(actual, sizeof actual, "%ld,%ld %s", lroundf((1 + sample.position.x) * SIZE / 2),
             lroundf((1 - sample.position.y) * SIZE / 2), sample.is_pressed ? "down" : "up");
    assert_string_equal(actual, expected);
}

static void test_mouse_is_pressed_until_last_button_is_released(void **) {
    create_device(POINTER_RELATIVE_MOUSE, "REL_X REL_Y REL_WHEEL BTN_LEFT BTN_RIGHT");
    check_frame("REL_X=10 REL_Y=-20 REL_WHEEL=1", "510,480 up");
    check_frame("BTN_LEFT=1 BTN_RIGHT=1", "510,480 down");
    check_frame("BTN_LEFT=0", "510,480 down");
    check_frame("BTN_RIGHT=0", "510,480 up");
}

static void test_motion_has_event_timestamp(void **) {
    create_device(POINTER_RELATIVE_MOUSE, "REL_X BTN_LEFT");
    send_frame("BTN_LEFT=1");
    assert_int_equal(pointer_take_sample(&pointer, 0).motion_ns, 0);
    send_frame("REL_X=1");
    assert_int_equal(pointer_take_sample(&pointer, 0).motion_ns, 5'000'007'000);
}

static void test_absolute_mouse_moves_only_on_axis_events(void **) {
    create_device(POINTER_ABSOLUTE_MOUSE, "ABS_X ABS_Y BTN_LEFT");
    check_frame("BTN_LEFT=1", "500,500 down");
    check_frame("ABS_X=100 ABS_Y=200", "100,200 down");
    translator.calibration = calibration_parse("0 1 0 -1 0 1");
    check_frame("ABS_Y=300", "300,900 down");
}

static void test_tablet_ignores_axes_out_of_proximity(void **) {
    create_device(POINTER_TABLET, "ABS_X ABS_Y BTN_TOOL_PEN BTN_TOUCH BTN_STYLUS");
    check_frame("BTN_TOOL_PEN=1 ABS_X=100 ABS_Y=200 BTN_STYLUS=1", "100,200 up");
    check_frame("BTN_TOUCH=1", "100,200 down");
    check_frame("ABS_X=0 ABS_Y=0 BTN_TOOL_PEN=0", "100,200 up");
}

static void test_touchpad_scales_by_resolution_or_range(void **) {
    create_device(POINTER_TOUCHPAD, "ABS_X=20 ABS_Y=5 BTN_TOUCH BTN_LEFT BTN_TOOL_DOUBLETAP");
    check_frame("ABS_X=100 ABS_Y=100 BTN_TOUCH=1", "500,500 up");
    check_frame("ABS_X=200 ABS_Y=200", "550,700 up");
    check_frame("ABS_X=900 BTN_TOOL_DOUBLETAP=1", "550,700 up");
    check_frame("SYN_DROPPED ABS_X=100", "550,700 up");
    check_frame("BTN_TOUCH=0", "550,700 up");
    check_frame("ABS_X=700 BTN_TOUCH=1 BTN_LEFT=1", "550,700 down");

    create_device(POINTER_TOUCHPAD, "ABS_X ABS_Y BTN_TOUCH");
    check_frame("ABS_X=100 ABS_Y=100 BTN_TOUCH=1", "500,500 up");
    check_frame("ABS_X=200 ABS_Y=50", "600,450 up");
}

#define MT_AXES "ABS_MT_POSITION_X ABS_MT_POSITION_Y "
#define POSITION(x, y) "ABS_MT_POSITION_X=" #x " ABS_MT_POSITION_Y=" #y " "
#define SLOT(index, id) "ABS_MT_SLOT=" #index " ABS_MT_TRACKING_ID=" #id " "
#define CONTACT(x, y) POSITION(x, y) "SYN_MT_REPORT "

static void test_touchpad_does_not_jump_to_second_finger(void **) {
    create_device(POINTER_TOUCHPAD, MT_AXES "ABS_MT_SLOT ABS_MT_TRACKING_ID");
    check_frame(SLOT(0, 1) POSITION(100, 100) SLOT(1, 2) POSITION(800, 800), "500,500 up");
    check_frame(SLOT(0, -1), "500,500 up");
    check_frame("ABS_MT_SLOT=1 " POSITION(810, 820), "510,520 up");
}

static void test_slots_follow_one_finger_until_it_lifts(void **) {
    create_device(POINTER_TOUCHSCREEN, MT_AXES "ABS_MT_SLOT ABS_MT_TRACKING_ID");
    check_frame(SLOT(0, 1) POSITION(100, 200), "100,200 down");
    check_frame(SLOT(1, 2) POSITION(700, 800), "100,200 down");
    check_frame(SLOT(0, -1), "700,800 down");
    check_frame(SLOT(0, 3) POSITION(300, 300), "700,800 down");
    check_frame(SLOT(0, -1) SLOT(1, -1), "700,800 up");
}

static void test_slotless_follows_one_finger_in_any_order(void **) {
    create_device(POINTER_TOUCHSCREEN, MT_AXES);
    check_frame(CONTACT(100, 200), "100,200 down");
    check_frame(CONTACT(700, 800) CONTACT(110, 210), "110,210 down");
    check_frame(CONTACT(700, 800), "700,800 down");
    check_frame("SYN_MT_REPORT", "700,800 up");
}

static void test_slotless_releases_on_btn_touch_or_zero_pressure(void **) {
    create_device(POINTER_TOUCHSCREEN, MT_AXES "ABS_MT_PRESSURE BTN_TOUCH");
    check_frame(CONTACT(100, 200) "BTN_TOUCH=1", "100,200 down");
    check_frame(CONTACT(0, 0) "BTN_TOUCH=0", "100,200 up");
    check_frame("ABS_MT_PRESSURE=9 " CONTACT(300, 400), "300,400 down");
    check_frame("ABS_MT_PRESSURE=0 " CONTACT(0, 0), "300,400 up");
}

static void test_key_repeat_causes_no_action(void **) {
    create_device(POINTER_NONE, "KEY_H");
    assert_int_equal(send_frame("KEY_H=1"), ACTION_TOGGLE_HUD);
    assert_int_equal(send_frame("KEY_H=2"), ACTION_NONE);
}

static void test_finish_releases_buttons_and_modifiers(void **) {
    create_device(POINTER_RELATIVE_MOUSE, "BTN_LEFT KEY_LEFTCTRL");
    check_frame("BTN_LEFT=1 KEY_LEFTCTRL=1", "500,500 down");
    assert_int_not_equal(modifiers, 0);
    translator_finish(&translator);
    assert_false(pointer_take_sample(&pointer, 0).is_pressed);
    assert_int_equal(modifiers, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mouse_is_pressed_until_last_button_is_released),
        cmocka_unit_test(test_motion_has_event_timestamp),
        cmocka_unit_test(test_absolute_mouse_moves_only_on_axis_events),
        cmocka_unit_test(test_tablet_ignores_axes_out_of_proximity),
        cmocka_unit_test(test_touchpad_scales_by_resolution_or_range),
        cmocka_unit_test(test_touchpad_does_not_jump_to_second_finger),
        cmocka_unit_test(test_slots_follow_one_finger_until_it_lifts),
        cmocka_unit_test(test_slotless_follows_one_finger_in_any_order),
        cmocka_unit_test(test_slotless_releases_on_btn_touch_or_zero_pressure),
        cmocka_unit_test(test_key_repeat_causes_no_action),
        cmocka_unit_test(test_finish_releases_buttons_and_modifiers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
