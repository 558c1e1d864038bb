// Detects changes to the devices of one subsystem, through udevd or else the kernel's own uevents.
// Event properties are not used: some events lack HOTPLUG=1, and only a probe gives the state.
#pragma once

#include "util/error.h"

struct uevent_monitor {
    int fd; // readable while uevent_monitor_read_events has work
    struct udev *udev;
    struct udev_monitor *udevd_monitor;  // also without udevd, which may start later
    struct udev_monitor *kernel_monitor; // nullptr if udevd was running at the start
    int debounce_fd;                     // -1 without kernel_monitor
};

// After a failure, the other functions still work.
bool uevent_monitor_init(struct uevent_monitor *monitor, const char *subsystem,
                         struct error *error);
void uevent_monitor_finish(struct uevent_monitor *monitor);

// Does not block. Returns whether to scan the devices again.
bool uevent_monitor_read_events(struct uevent_monitor *monitor);

bool udevd_is_running(void);
