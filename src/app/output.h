// The life cycle of one enabled connector, or of the headless target. frame_loop.h moves its frames
// from drawing to presentation.
#pragma once

#include "app/crossfade.h"
#include "app/playback.h"
#include "app/scaling.h"
#include "gl/swapchain.h"
#include "kms/state.h"
#include "os/cpufreq.h"
#include "os/event_loop.h"
#include "timing/frame_counters.h"
#include "timing/frame_queue.h"

struct device;
struct output;

// No handler may destroy the output.
struct output_listener {
    // The frame has been presented, discarded, or finished if headless.
    void (*on_frame)(void *data, struct output *output, const struct frame_record *record);
    // The output draws no more frames, and needs to be reconfigured.
    void (*on_failure)(void *data, struct output *output, const struct error *error);
    // The playback has a new item, or a request has failed.
    void (*on_change)(void *data);
    // After output_drain, the pending flip has completed.
    void (*on_drained)(void *data);
    void *data;
};

// Link training and a panel's power sequence can take seconds.
enum { MODESET_TIMEOUT_MS = 5000 };

enum output_failure { FAILURE_NONE, FAILURE_DRAWING, FAILURE_PRESENTING };

struct output {
    TAILQ_ENTRY(output) link;
    struct device *device;
    struct scene_instance *instance; // the device's
    struct config config;            // with its connector's options applied
    int index;                       // in the layout; 0 is the first output
    bool has_siblings;               // other connectors are selected too
    struct rect canvas;              // as in render_surface, at the mode's size

    struct kms_pipe *pipe; // nullptr if headless
    bool needs_modeset;    // the CRTC does not have `mode` yet
    bool has_mode;         // negotiated and committed, unlike a predicted one
    bool awaits_modeset;   // the event of a nonblocking modeset will start it
    drmModeModeInfo mode;
    struct buffer_layout buffer_layout;
    enum rotation rotation;
    struct error mode_error; // why a kiosk ignores --mode, if it does

    // Set by output_start.
    struct renderer *renderer;
    struct fence_waiter *fence_waiter;
    struct frame_queue queue;
    struct cpufreq cpufreq;
    struct frame_action next_action; // what the timer is armed for
    struct event_source timer, fence_source;

    struct swapchain *swapchain; // nullptr before the first frame
    struct swapchain_params {
        struct size size;
        struct surface_requirements requirements;
    } swapchain_params;        // what it was created for
    struct scene_input input;  // of the last frame
    unsigned input_generation; // of the content that `input` is for
    int64_t frame_time_ns;     // what the last frame was animated for
    char label[96];
    struct scaling scaling;
    struct size drawn_size; // of the newest frame, within its buffer
    struct crossfade crossfade;
    struct overlay hud;
    int64_t hud_update_ns;
    uint32_t placeholder_fb_id;    // the modeset's framebuffer; 0 after the first page flip
    uint32_t scanout_fb_id;        // the framebuffer in scanout
    struct buffer *scanout_buffer; // nullptr before the first page flip
    unsigned drawn_change_count;   // the playback's, at the last frame
    struct frame_counters counters;
    enum output_failure failure;
    bool is_draining;
    bool has_stale_mode; // a reload has changed --mode
};

// Reserves a pipe, and commits nothing. `connector` is nullptr if the device is headless.
struct output *output_create(struct device *device, const drmModeConnector *connector,
                             struct error *error);
// Disables the pipe if this process is still DRM master.
void output_destroy(struct output *output);

// Both set `mode` and `buffer_layout`. The first needs no GL context, and may be wrong or give up.
void output_predict_mode(struct output *output);
bool output_choose_mode(struct output *output, struct error *error);

// The state for the modeset, with a framebuffer in the scene's background color.
bool output_prepare_modeset(struct output *output, struct kms_state *state, struct error *error);

// That state has been committed; with `is_pending`, its event is still to come.
void output_record_modeset(struct output *output, bool is_pending);

// Applies the device's new config. A change of mode is left to backend_reconcile.
void output_apply_config(struct output *output);

// The current item's --scale.
double output_get_scale(const struct output *output);

// Whether the output has failed, or a new probe of its connector calls for another modeset.
bool output_needs_reconfigure(const struct output *output, const drmModeConnector *connector);

// Starts the frame loop, after the modeset.
void output_start(struct output *output);
bool output_is_started(const struct output *output);
// Started, and neither failed nor draining.
bool output_is_running(const struct output *output);
// Stops drawing and committing. Returns false, and does nothing, if no flip is pending.
bool output_drain(struct output *output);
void output_report_failure(struct output *output, enum output_failure failure,
                           const struct error *error);
// Replaces the renderer, and so frees its objects in the current context. Ends a crossfade.
void output_reset_renderer(struct output *output);
