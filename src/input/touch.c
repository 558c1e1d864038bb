#include "input/touch.h"

#include <math.h>

void touch_tracker_init(struct touch_tracker *tracker, const struct libevdev *evdev) {
    *tracker = (struct touch_tracker){.protocol = TOUCH_SINGLE, .x_axis = ABS_X, .y_axis = ABS_Y};
    // The slots of a semi-MT device are corners of a bounding box. For the code below ABS_MT_SLOT,
    // see capabilities_get_pointer_type.
    if (!libevdev_has_event_code(evdev, EV_ABS, ABS_MT_POSITION_X) ||
        !libevdev_has_event_code(evdev, EV_ABS, ABS_MT_POSITION_Y) ||
        libevdev_has_event_code(evdev, EV_ABS, ABS_MT_SLOT - 1) ||
        libevdev_has_property(evdev, INPUT_PROP_SEMI_MT))
        return;
    tracker->protocol = libevdev_get_num_slots(evdev) > 0 ? TOUCH_SLOTS : TOUCH_SLOTLESS;
    tracker->x_axis = ABS_MT_POSITION_X;
    tracker->y_axis = ABS_MT_POSITION_Y;
}

static struct contact get_single_contact(const struct libevdev *evdev) {
    bool is_down = libevdev_has_event_code(evdev, EV_KEY, BTN_TOUCH)
                       ? libevdev_get_event_value(evdev, EV_KEY, BTN_TOUCH) != 0
                       : libevdev_get_event_value(evdev, EV_ABS, ABS_PRESSURE) > 0;
    // The axes can move to another finger when the finger count changes.
    int finger_count_mask = 0;
    for (unsigned code = BTN_TOOL_DOUBLETAP; code <= BTN_TOOL_QUADTAP; code++)
        finger_count_mask = 2 * finger_count_mask + libevdev_get_event_value(evdev, EV_KEY, code);
    return (struct contact){is_down, libevdev_get_event_value(evdev, EV_ABS, ABS_X),
                            libevdev_get_event_value(evdev, EV_ABS, ABS_Y), finger_count_mask};
}

static struct contact select_slot_contact(const struct libevdev *evdev, struct contact followed) {
    struct contact selected = {};
    for (int slot = 0; slot < libevdev_get_num_slots(evdev); slot++) {
        int id = libevdev_get_slot_value(evdev, slot, ABS_MT_TRACKING_ID);
        if (id >= 0 && (!selected.is_down || (followed.is_down && id == followed.id)))
            selected =
                (struct contact){true, libevdev_get_slot_value(evdev, slot, ABS_MT_POSITION_X),
                                 libevdev_get_slot_value(evdev, slot, ABS_MT_POSITION_Y), id};
    }
    return selected;
}

static double get_distance(struct contact a, struct contact b) {
    return hypot((double)a.x - b.x, (double)a.y - b.y);
}

// Slotless contacts come in any order and need no tracking ID, so they are matched by distance.
static void commit_pending_contact(struct slotless_frame *frame, struct contact followed) {
    if (frame->pending.is_down && !frame->has_zero_pressure) {
        if (!frame->nearest.is_down ||
            (followed.is_down &&
             get_distance(frame->pending, followed) < get_distance(frame->nearest, followed)))
            frame->nearest = frame->pending;
        frame->contact_count++;
    }
    frame->pending.is_down = frame->has_zero_pressure = false;
}

static void handle_slotless_event(struct touch_tracker *tracker, const struct input_event *event) {
    struct slotless_frame *frame = &tracker->frame;
    if (libevdev_event_is_code(event, EV_ABS, ABS_MT_POSITION_X)) {
        frame->pending.x = event->value;
        frame->pending.is_down = true;
    } else if (libevdev_event_is_code(event, EV_ABS, ABS_MT_POSITION_Y)) {
        frame->pending.y = event->value;
    } else if (libevdev_event_is_code(event, EV_ABS, ABS_MT_PRESSURE) ||
               libevdev_event_is_code(event, EV_ABS, ABS_MT_TOUCH_MAJOR)) {
        frame->has_zero_pressure = event->value == 0; // how some drivers report a release
    } else if (libevdev_event_is_code(event, EV_KEY, BTN_TOUCH)) {
        frame->has_touch_release = event->value == 0;
    } else if (libevdev_event_is_code(event, EV_SYN, SYN_MT_REPORT)) {
        commit_pending_contact(frame, tracker->followed);
    } else if (libevdev_event_is_code(event, EV_SYN, SYN_DROPPED)) {
        *frame = (struct slotless_frame){}; // the next frame lists every contact again
    } else if (libevdev_event_is_code(event, EV_SYN, SYN_REPORT)) {
        commit_pending_contact(frame, tracker->followed);
        tracker->followed = frame->has_touch_release ? (struct contact){} : frame->nearest;
        tracker->followed.id = frame->contact_count;
        *frame = (struct slotless_frame){};
    }
}

void touch_tracker_handle_event(struct touch_tracker *tracker, const struct libevdev *evdev,
                                const struct input_event *event) {
    if (tracker->protocol == TOUCH_SLOTLESS)
        handle_slotless_event(tracker, event);
    else if (libevdev_event_is_code(event, EV_SYN, SYN_REPORT))
        tracker->followed = tracker->protocol == TOUCH_SLOTS
                                ? select_slot_contact(evdev, tracker->followed)
                                : get_single_contact(evdev);
}
