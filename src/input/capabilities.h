// Classifies an evdev device by its capability bitmaps, as udev's input_id does. Pure logic.
#pragma once

#include <limits.h>
#include <linux/input-event-codes.h>

enum { BITMAP_WORD_BITS = sizeof(long) * CHAR_BIT };

// In the kernel's layout, and large enough for any event type.
struct code_bitmap {
    unsigned long words[KEY_CNT / BITMAP_WORD_BITS];
};

struct capabilities {
    struct code_bitmap keys, relative_axes, absolute_axes, properties;
};

enum pointer_type {
    POINTER_NONE,
    POINTER_RELATIVE_MOUSE,
    POINTER_ABSOLUTE_MOUSE, // of a virtual machine or a KVM switch
    POINTER_TOUCHPAD,
    POINTER_TOUCHSCREEN,
    POINTER_TABLET,
};

// `text` is a sysfs bitmap: hexadecimal words of the reader's long, the most significant first.
struct code_bitmap code_bitmap_parse(const char *text);
bool code_bitmap_has_code(const struct code_bitmap *bitmap, unsigned code);

// POINTER_NONE for a gamepad or an accelerometer, although they have axes.
enum pointer_type capabilities_get_pointer_type(const struct capabilities *capabilities);
// Whether it has any key that is not a button of a pointer or a gamepad.
bool capabilities_has_keys(const struct capabilities *capabilities);
// Whether it has a key that produces input on a VT. A power button has none.
bool capabilities_has_text_keys(const struct capabilities *capabilities);
// The `kind` that `kmstri info` prints, or nullptr for a device that it omits.
const char *capabilities_get_kind_name(const struct capabilities *capabilities);
