// The list of devices, and the policy that keeps their outputs right through late drivers,
// hotplug, failed commits and VT switches.
//
//             a display is selected            first frame
//   WAITING -----------------------> LOADING --------------> RUNNING
//      ^  <--- no display is left, or an output failed ---------'
//      '------ backend_resume ------ SUSPENDED <---- backend_suspend, from any state
//
// Any state but SUSPENDED can also lead to OFF, which ends in LOADING or WAITING, and to FAILED.
#pragma once

#include "app/hotplug.h"
#include "app/sequencer.h"

enum backend_state {
    BACKEND_WAITING, // for a hotplug event, or for the retry timer if that is armed
    BACKEND_LOADING, // a driver, the first scene or a mode, until the next frame is presented
    BACKEND_RUNNING,
    BACKEND_OFF, // by --off; the devices are kept, and have no outputs
    BACKEND_SUSPENDED,
    BACKEND_FAILED, // for good; the cause has been logged
};

struct backend_listener {
    void (*on_frame)(void *data, struct output *output, const struct frame_record *record);
    void (*on_state)(void *data); // for every state but BACKEND_SUSPENDED
    void *data;
};

struct backend {
    struct device_context context;
    struct device_list devices;
    struct sequencer sequencer;
    struct backend_listener listener;
    enum backend_state state;
    struct error error;           // the last logged reason for waiting; cleared by a frame
    struct error selection_error; // why a --device or --connector is not in use, if one is not

    bool is_off;
    bool needs_probe;           // the set of outputs may be out of date
    bool may_wait;              // for a display: a kiosk always, the demo after its first frame
    int64_t master_deadline_ns; // until then, a busy DRM master is waited for in any case
    int failure_count;          // of outputs, since frames were last presented steadily
    int failed_index;           // of the output that failed last
    bool has_warned_of_software;

    struct hotplug hotplug; // unused if headless
    struct event_source retry_timer;
};

// The first reconcile runs from the event loop.
void backend_init(struct backend *backend, struct event_loop *loop, const struct config *config,
                  struct playback *playback, struct backend_listener listener);
void backend_finish(struct backend *backend);

// The one function that enables and disables outputs, and loads their scenes. It compares what
// exists with what the config, the playback and the connectors call for, and leaves the rest alone.
void backend_reconcile(struct backend *backend);

// Call after the config has changed.
void backend_apply_config(struct backend *backend);
void backend_set_off(struct backend *backend, bool is_off);

// Closes every device, which gives the displays back to the console.
void backend_suspend(struct backend *backend);
void backend_resume(struct backend *backend);
