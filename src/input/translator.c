#include "input/translator.h"

#include "util/clock.h"

enum { KEY_VALUE_REPEAT = 2 };

static const double TOUCHPAD_PIXELS_PER_MM = 10;
static const double DEFAULT_TOUCHPAD_WIDTH_MM = 100;

void translator_init(struct translator *translator, const struct libevdev *evdev,
                     enum pointer_type type, struct pointer *pointer, modifier_mask *modifiers) {
    *translator = (struct translator){.evdev = evdev,
                                      .type = type,
                                      .pointer = pointer,
                                      .calibration = calibration_parse(nullptr)};
    translator->modifiers = modifiers;
    touch_tracker_init(&translator->touch, evdev);
}

static void set_pressed(struct translator *translator, bool is_pressed) {
    if (is_pressed != translator->is_pressed)
        pointer_update_button(translator->pointer, is_pressed);
    translator->is_pressed = is_pressed;
}

static bool is_key_pressed(const struct translator *translator, unsigned code) {
    return libevdev_get_event_value(translator->evdev, EV_KEY, code) != 0;
}

static bool is_any_key_pressed(const struct translator *translator, unsigned first, unsigned last) {
    for (unsigned code = first; code <= last; code++)
        if (is_key_pressed(translator, code))
            return true;
    return false;
}

void translator_finish(struct translator *translator) {
    set_pressed(translator, false);
    for (unsigned code = 0; code < BTN_MISC; code++)
        if (is_key_pressed(translator, code))
            action_translate_key(translator->modifiers, code, false);
}

static double get_axis_range(const struct libevdev *evdev, unsigned axis) {
    double maximum = libevdev_get_abs_maximum(evdev, axis);
    double range = maximum - libevdev_get_abs_minimum(evdev, axis);
    return range == 0 ? 1 : range;
}

static float normalize_axis(const struct libevdev *evdev, unsigned axis, double value) {
    return (float)((value - libevdev_get_abs_minimum(evdev, axis)) / get_axis_range(evdev, axis));
}

static void move_to_point(const struct translator *translator, struct vec2 point, int64_t time_ns) {
    point = calibration_transform_point(&translator->calibration, point);
    pointer_move_to(translator->pointer, &translator->mapping, point.x, point.y, time_ns);
}

static void update_absolute_position(const struct translator *translator, int64_t time_ns) {
    const struct libevdev *evdev = translator->evdev;
    if (!translator->has_absolute_update)
        return;
    struct vec2 point = {
        normalize_axis(evdev, ABS_X, libevdev_get_event_value(evdev, EV_ABS, ABS_X)),
        normalize_axis(evdev, ABS_Y, libevdev_get_event_value(evdev, EV_ABS, ABS_Y))};
    move_to_point(translator, point, time_ns);
}

// Returns whether the tip is down.
static bool update_tablet(struct translator *translator, int64_t time_ns) {
    bool has_tool = is_any_key_pressed(translator, BTN_TOOL_PEN, BTN_TOOL_LENS);
    translator->reports_proximity |= has_tool;
    // Wacom tablets reset the axes to 0 when the tool leaves proximity.
    if (translator->reports_proximity && !has_tool)
        return false;
    update_absolute_position(translator, time_ns);
    return is_key_pressed(translator, BTN_TOUCH);
}

// Returns whether a finger is down.
static bool update_touchscreen(struct translator *translator, int64_t time_ns) {
    const struct touch_tracker *touch = &translator->touch;
    struct contact contact = touch->followed, previous = translator->previous_contact;
    if (contact.is_down &&
        (!previous.is_down || contact.x != previous.x || contact.y != previous.y))
        move_to_point(translator,
                      (struct vec2){normalize_axis(translator->evdev, touch->x_axis, contact.x),
                                    normalize_axis(translator->evdev, touch->y_axis, contact.y)},
                      time_ns);
    translator->previous_contact = contact;
    return contact.is_down;
}

static double get_touchpad_pixels_per_unit(const struct translator *translator, unsigned axis) {
    int units_per_mm = libevdev_get_abs_resolution(translator->evdev, axis);
    if (units_per_mm > 0)
        return TOUCHPAD_PIXELS_PER_MM / units_per_mm;
    return TOUCHPAD_PIXELS_PER_MM * DEFAULT_TOUCHPAD_WIDTH_MM /
           get_axis_range(translator->evdev, translator->touch.x_axis);
}

static void accumulate_touchpad_motion(struct translator *translator) {
    const struct touch_tracker *touch = &translator->touch;
    struct contact contact = touch->followed, previous = translator->previous_contact;
    // A hovering finger can have a slot.
    if (libevdev_has_event_code(translator->evdev, EV_KEY, BTN_TOUCH))
        contact.is_down &= is_key_pressed(translator, BTN_TOUCH);
    if (contact.is_down && previous.is_down && contact.id == previous.id) {
        translator->relative_x += ((double)contact.x - previous.x) *
                                  get_touchpad_pixels_per_unit(translator, touch->x_axis);
        translator->relative_y += ((double)contact.y - previous.y) *
                                  get_touchpad_pixels_per_unit(translator, touch->y_axis);
    }
    translator->previous_contact = contact;
}

static void commit_frame(struct translator *translator, int64_t time_ns) {
    bool is_touching = false;
    if (translator->type == POINTER_ABSOLUTE_MOUSE)
        update_absolute_position(translator, time_ns);
    else if (translator->type == POINTER_TABLET)
        is_touching = update_tablet(translator, time_ns);
    else if (translator->type == POINTER_TOUCHSCREEN)
        is_touching = update_touchscreen(translator, time_ns);
    else if (translator->type == POINTER_TOUCHPAD)
        accumulate_touchpad_motion(translator);
    if (translator->relative_x != 0 || translator->relative_y != 0)
        pointer_move_by(translator->pointer, translator->relative_x, translator->relative_y,
                        time_ns);
    // After the motion, so that no sample has a press at the previous position.
    set_pressed(translator, is_touching || is_any_key_pressed(translator, BTN_MOUSE, BTN_TASK));
    translator->relative_x = translator->relative_y = 0;
    translator->has_absolute_update = false;
}

static void handle_pointer_event(struct translator *translator, const struct input_event *event) {
    touch_tracker_handle_event(&translator->touch, translator->evdev, event);
    if (libevdev_event_is_code(event, EV_REL, REL_X)) {
        translator->relative_x += event->value;
    } else if (libevdev_event_is_code(event, EV_REL, REL_Y)) {
        translator->relative_y += event->value;
    } else if ((event->type == EV_ABS && event->code <= ABS_Y) ||
               (libevdev_event_is_code(event, EV_KEY, BTN_TOUCH) && event->value)) {
        translator->has_absolute_update = true;
    } else if (libevdev_event_is_code(event, EV_SYN, SYN_DROPPED)) {
        translator->previous_contact.is_down = false; // it may have been lifted and put down again
    } else if (libevdev_event_is_code(event, EV_SYN, SYN_REPORT)) {
        commit_frame(translator, (int64_t)event->input_event_sec * NS_PER_S +
                                     (int64_t)event->input_event_usec * NS_PER_US);
    }
}

struct action translator_handle_event(struct translator *translator,
                                      const struct input_event *event) {
    if (translator->type != POINTER_NONE)
        handle_pointer_event(translator, event);
    if (event->type != EV_KEY || event->value == KEY_VALUE_REPEAT)
        return (struct action){.kind = ACTION_NONE};
    struct action action =
        action_translate_key(translator->modifiers, event->code, event->value != 0);
    action.key_code = event->code < BTN_MISC ? event->code : 0;
    action.is_pressed = event->value != 0;
    return action;
}
