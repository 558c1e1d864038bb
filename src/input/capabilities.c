#include "input/capabilities.h"

#include "util/macros.h"

#include <string.h>

struct code_bitmap code_bitmap_parse(const char *text) {
    struct code_bitmap bitmap = {};
    for (char *end;; text = end) {
        unsigned long word = strtoul(text, &end, 16);
        if (end == text)
            return bitmap;
        memmove(bitmap.words + 1, bitmap.words, sizeof bitmap.words - sizeof word);
        bitmap.words[0] = word;
    }
}

bool code_bitmap_has_code(const struct code_bitmap *bitmap, unsigned code) {
    return bitmap->words[code / BITMAP_WORD_BITS] >> code % BITMAP_WORD_BITS & 1;
}

static unsigned count_codes(const struct code_bitmap *bitmap, unsigned first, unsigned last) {
    unsigned code_count = 0;
    for (unsigned code = first; code <= last; code++)
        code_count += code_bitmap_has_code(bitmap, code);
    return code_count;
}

static bool has_axis_pair(const struct code_bitmap *axes, unsigned x_code) {
    return count_codes(axes, x_code, x_code + 1) == 2;
}

enum pointer_type capabilities_get_pointer_type(const struct capabilities *capabilities) {
    const struct code_bitmap *keys = &capabilities->keys, *axes = &capabilities->absolute_axes;
    if (code_bitmap_has_code(&capabilities->properties, INPUT_PROP_ACCELEROMETER))
        return POINTER_NONE;
    bool is_direct = code_bitmap_has_code(&capabilities->properties, INPUT_PROP_DIRECT);
    bool has_touch = is_direct || code_bitmap_has_code(keys, BTN_TOUCH);
    bool has_relative_axes = has_axis_pair(&capabilities->relative_axes, REL_X);
    bool has_absolute_axes = has_axis_pair(axes, ABS_X);
    // A HID device with many axes overflows from ABS_MISC into the multi-touch codes.
    bool has_multitouch =
        has_axis_pair(axes, ABS_MT_POSITION_X) && !code_bitmap_has_code(axes, ABS_MT_SLOT - 1);
    bool has_mouse_buttons = count_codes(keys, BTN_MOUSE, BTN_JOYSTICK - 1) > 0;
    // Likewise, a mouse with over 16 buttons overflows into the joystick codes.
    bool is_gamepad = count_codes(keys, BTN_JOYSTICK, BTN_DIGI - 1) > 0 &&
                      !code_bitmap_has_code(keys, BTN_JOYSTICK - 1);

    if (has_absolute_axes || has_multitouch) {
        if (code_bitmap_has_code(keys, BTN_TOOL_PEN) || code_bitmap_has_code(keys, BTN_STYLUS))
            return POINTER_TABLET;
        if (code_bitmap_has_code(keys, BTN_TOOL_FINGER) && !is_direct)
            return POINTER_TOUCHPAD;
    }
    if (has_multitouch && (has_touch || !(has_relative_axes || is_gamepad)))
        return POINTER_TOUCHSCREEN;
    if (has_absolute_axes && has_mouse_buttons && !is_gamepad)
        return POINTER_ABSOLUTE_MOUSE;
    if (has_absolute_axes && has_touch)
        return POINTER_TOUCHSCREEN;
    if (has_mouse_buttons && (has_relative_axes || !is_gamepad))
        return POINTER_RELATIVE_MOUSE;
    return POINTER_NONE;
}

bool capabilities_has_keys(const struct capabilities *capabilities) {
    return count_codes(&capabilities->keys, KEY_ESC, BTN_MISC - 1) > 0;
}

bool capabilities_has_text_keys(const struct capabilities *capabilities) {
    return count_codes(&capabilities->keys, KEY_ESC, KEY_DELETE) > 0;
}

const char *capabilities_get_kind_name(const struct capabilities *capabilities) {
    enum pointer_type type = capabilities_get_pointer_type(capabilities);
    if (type == POINTER_TOUCHSCREEN)
        return "touchscreen";
    if (type == POINTER_TOUCHPAD)
        return "touchpad";
    if (type == POINTER_TABLET)
        return "tablet";
    if (count_codes(&capabilities->keys, KEY_ESC, KEY_S) == KEY_S - KEY_ESC + 1)
        return "keyboard";
    return type == POINTER_NONE ? nullptr : "mouse";
}
