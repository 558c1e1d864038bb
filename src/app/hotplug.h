// Display hotplug. A probe reads each display's EDID, which takes tens of milliseconds, so it runs
// on a thread while the outputs keep presenting.
#pragma once

#include "app/device.h"
#include "util/uevent_monitor.h"

#include <pthread.h>

struct hotplug {
    const struct device_list *devices;
    event_handler *on_probed;
    void *data;

    struct uevent_monitor monitor;
    struct event_source monitor_source, done_source, edid_timer;
    int done_fd;
    bool is_probing, needs_probe; // the second: an event came during this probe
    pthread_t thread;
    int device_fds[MAX_OUTPUTS]; // duplicates, which the thread closes
    int device_count;
};

// Calls `on_probed` when the kernel's state of the connectors of `devices` is current.
void hotplug_init(struct hotplug *hotplug, struct event_loop *loop,
                  const struct device_list *devices, event_handler *on_probed, void *data);
void hotplug_finish(struct hotplug *hotplug);

// Some TVs connect before their EDID is readable and send no second event, so this probes again.
void hotplug_schedule_edid_retry(struct hotplug *hotplug);
