// Decides what is shown next, and loads it: at the start, on a key, when an item's time is over,
// and when a file changes. Whatever fails to load leaves the last good item on the screen.
#pragma once

#include "app/loader.h"
#include "os/file_watcher.h"

struct sequencer {
    struct device_context *context;
    struct device_list *devices;
    struct loader loader;
    struct request {
        bool is_pending;
        int scene_index; // or SCENE_OF_ITEM
        struct playlist_position position;
        enum request_kind {
            REQUEST_REPLACE, // with no fade: after a key, a resize or a failure
            REQUEST_RELOAD,  // a file was saved
            REQUEST_ADVANCE, // with a fade, and skipping an item that fails
        } kind;
    } request, loading;                     // the second is the loader's
    struct playlist_position first_failure; // of the current run of broken items
    bool has_failure;
    struct size canvas_size; // that the last request was loaded for
    struct event_source item_timer;
    struct file_watcher *file_watcher, *directory_watcher; // nullptr except in the demo
};

void sequencer_init(struct sequencer *sequencer, struct device_context *context,
                    struct device_list *devices);
void sequencer_finish(struct sequencer *sequencer);

// These take effect once the request has loaded.
void sequencer_select_scene(struct sequencer *sequencer, int scene_index);
void sequencer_select_next(struct sequencer *sequencer);
// After context->config has changed.
void sequencer_restart_item(struct sequencer *sequencer);
// Keeps `cause` for the status.
void sequencer_fall_back(struct sequencer *sequencer, const struct error *cause);

// Gives the device a scene, blocking if it has none: the requested item, or else the last that
// loaded, or else the triangle. Fails only if the first request fails outside a kiosk.
bool sequencer_prepare_device(struct sequencer *sequencer, struct device *device,
                              struct error *error);

// Starts to load a pending request, if an output is running.
void sequencer_start_request(struct sequencer *sequencer);

// Waits for the loader. Call it before a device is destroyed.
void sequencer_wait(struct sequencer *sequencer);
