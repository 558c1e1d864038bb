// The application: the event loop, signals, input, VT switching and the service manager. It owns
// the playback and the backend. The demo, bench and render are its clients.
#pragma once

#include "app/output.h"

// Called for each frame that has been presented, discarded, or finished if headless. It must not
// block. Returns whether to go on.
typedef bool frame_handler(void *data, struct output *output, const struct frame_record *record);

enum app_result {
    APP_STOPPED,     // by the frame handler or the duration
    APP_INTERRUPTED, // by a key or a signal
    APP_FAILED,      // the cause has been logged
};

// Forks the restore helper, so call it before any thread starts.
struct app *app_create(const struct config *config);
void app_destroy(struct app *app);

// For a benchmark, between calls to app_run. The first destroys every device with its GL context,
// and creates them again; the second makes the next frame's scene time --time.
void app_restart_devices(struct app *app);
void app_restart_clock(struct app *app);
void app_select_workload(struct app *app, int workload, double load);

// Runs the event loop. `duration_ns` is 0 for no limit, and starts with the app's first frame at
// the earliest. After APP_STOPPED the outputs are still enabled, and another call continues.
enum app_result app_run(struct app *app, int64_t duration_ns, frame_handler *on_frame, void *data);
