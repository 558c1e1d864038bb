// Selects the one contact of a touchscreen or touchpad that moves the pointer. Pure logic.
#pragma once

#include <libevdev/libevdev.h>

enum touch_protocol {
    TOUCH_SINGLE,
    TOUCH_SLOTLESS, // the kernel's multi-touch protocol A
    TOUCH_SLOTS,    // protocol B
};

struct contact {
    bool is_down;
    int x, y; // in device units
    int id;   // changes whenever the position may be that of another finger
};

struct touch_tracker {
    enum touch_protocol protocol;
    unsigned x_axis, y_axis;
    struct contact followed; // as of the last SYN_REPORT

    // The current frame of TOUCH_SLOTLESS, for which libevdev keeps no state.
    struct slotless_frame {
        struct contact pending; // until SYN_MT_REPORT
        bool has_zero_pressure; // of `pending`
        struct contact nearest; // to `followed`
        int contact_count;
        bool has_touch_release;
    } frame;
};

void touch_tracker_init(struct touch_tracker *tracker, const struct libevdev *evdev);
// `evdev` must already reflect `event`. A SYN_REPORT updates `followed`.
void touch_tracker_handle_event(struct touch_tracker *tracker, const struct libevdev *evdev,
                                const struct input_event *event);
