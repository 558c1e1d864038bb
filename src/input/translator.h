// Translates the events of one evdev device into actions and pointer updates. Pure logic: it uses
// libevdev only as the record of the device's state.
#pragma once

#include "input/action.h"
#include "input/calibration.h"
#include "input/capabilities.h"
#include "input/pointer.h"
#include "input/touch.h"

struct translator {
    const struct libevdev *evdev;
    enum pointer_type type;
    struct pointer *pointer;
    modifier_mask *modifiers;       // shared, because one keyboard can consist of several devices
    struct calibration calibration; // the identity, until the owner sets it
    struct pointer_mapping mapping;

    struct touch_tracker touch;
    struct contact previous_contact;
    bool is_pressed;        // as last passed to the pointer
    bool reports_proximity; // some tablets never send BTN_TOOL_PEN

    // Accumulated until SYN_REPORT.
    double relative_x, relative_y;
    bool has_absolute_update;
};

void translator_init(struct translator *translator, const struct libevdev *evdev,
                     enum pointer_type type, struct pointer *pointer, modifier_mask *modifiers);
// Releases the buttons and modifiers that are still pressed on the device.
void translator_finish(struct translator *translator);

// `evdev` must already reflect `event`, as it does after libevdev_next_event.
struct action translator_handle_event(struct translator *translator,
                                      const struct input_event *event);
