// The set of open evdev devices, including hot-plugged ones. Not thread-safe.
#pragma once

#include "input/action.h"
#include "input/pointer.h"
#include "util/error.h"

// Opens the devices and grabs the keyboards. Logs a warning if it lacks permission.
struct evdev_input *evdev_input_create(struct pointer *pointer, action_handler *on_action,
                                       void *data);
void evdev_input_destroy(struct evdev_input *input);

// Readable while evdev_input_dispatch_events has work.
int evdev_input_get_fd(const struct evdev_input *input);
void evdev_input_dispatch_events(struct evdev_input *input);

// Replays the last ACTION_SWITCH_VT for the kernel, and closes the keyboard that caused it.
void evdev_input_forward_vt_switch(struct evdev_input *input, int vt);

struct input_device_info {
    const char *node, *name, *kind;
};

typedef void input_device_visitor(void *data, struct input_device_info device);

// Lists the keyboards and pointers without opening them. The strings are valid during `visit`.
bool enumerate_input_devices(input_device_visitor *visit, void *data, struct error *error);
