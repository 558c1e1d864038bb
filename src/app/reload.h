// What changes the config or the displays over time: the configuration file, and --off.
#pragma once

#include "app/backend.h"

struct reloader {
    struct backend *backend;
    struct config *config; // the backend's, which a reload replaces
    struct file_watcher *watcher;
    struct event_source signal_source;
    struct minute_timer minute_timer; // only with --off
};

// A kiosk with a configuration file also reloads it at SIGHUP.
void reloader_init(struct reloader *reloader, struct event_loop *loop, struct backend *backend,
                   struct config *config);
void reloader_finish(struct reloader *reloader);
