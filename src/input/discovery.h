// Finds and describes the evdev nodes without opening them, and without needing udevd.
#pragma once

#include "input/calibration.h"
#include "input/capabilities.h"
#include "input/pointer.h"
#include "util/error.h"

#include <sys/types.h>

struct discovered_device {
    const char *path;
    dev_t devnum;
    struct capabilities capabilities;
    struct calibration calibration;
    struct pointer_mapping mapping; // from WL_OUTPUT
    bool is_ignored;                // by LIBINPUT_IGNORE_DEVICE or ID_SEAT
    bool awaits_udevd; // udevd is running, but has not yet set the node's group and properties
};

typedef void discovery_visitor(void *data, const struct discovered_device *device);

// Visits each device that has keys or is a pointer. A missing /dev/input is not an error.
bool discovery_scan_devices(discovery_visitor *visit, void *data, struct error *error);
// `name` is empty on failure.
void discovery_read_name(dev_t devnum, char *name, size_t capacity);
