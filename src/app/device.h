// One DRM device, or the headless one: its descriptor and events, its GL context, its instance of
// the scene, and its outputs. No buffer is shared between devices.
#pragma once

#include "app/page_flip.h"

enum { MAX_OUTPUTS = KMS_MAX_STATES };
_Static_assert(MAX_SCREENS - MAX_OUTPUTS >= 0, "each output is a screen of the pointer");

// What all devices share. To only probe devices, `config` is enough.
struct device_context {
    struct event_loop *loop;
    const struct config *config;
    struct playback *playback;
    struct sequencer *sequencer;
    struct output_listener listener;
};

struct device {
    TAILQ_ENTRY(device) link;
    const struct device_context *context;
    struct kms_device *kms;         // nullptr if headless
    struct event_source drm_source; // set by the first modeset
    struct gl_context *gl;          // nullptr before device_init_gl
    struct gl_context *spare_gl;    // the loader's; nullptr before its first use
    struct gbm_bo *warm_up_bos[2];  // likewise
    bool holds_displays;            // has committed, so the console must be restored
    int render_node_count;          // when `gl` was created
    bool has_failed_plane_scaling;  // a commit failed although its test passed
    struct commit_policy commit_policy;
    struct scene_instance instance;
    TAILQ_HEAD(, output) outputs; // maintained by output_create and output_destroy
};
TAILQ_HEAD(device_list, device);

// Adds the device at `path` to `devices`, or a headless one if `path` is nullptr.
struct device *device_create(struct device_list *devices, const struct device_context *context,
                             const char *path, struct error *error);
// Removes it, and gives its displays back to the console.
void device_destroy(struct device_list *devices, struct device *device);

// Whether it was removed, or renders in software although a GPU has appeared.
bool device_is_stale(const struct device *device);

bool device_init_gl(struct device *device, struct error *error);

// Both take an instance of the playback's item, and destroy the previous one. The second's is in
// the spare context, and is faded in unless `fade_ns` is 0.
void device_set_scene(struct device *device, struct scene *scene);
void device_adopt_spare_scene(struct device *device, struct scene *scene, int64_t fade_ns);

// With no outputs left, ends the signal to every display and keeps the console off them.
bool device_switch_off(struct device *device, struct error *error);

// Shows the scene's background on every output in its predicted mode. Loading the GL driver can
// take seconds, so call this first.
void device_commit_initial_modeset(struct device *device);

// Negotiates the mode of a new output, and commits it unless the prediction was right.
bool device_set_mode(struct device *device, struct output *output, struct error *error);

// Avoids blocking while another output of the device is running, and sets `is_pending` if it did.
bool device_commit_modeset(const struct device *device, const struct kms_state *states, int count,
                           bool *is_pending, struct error *error);

int device_count_running_outputs(const struct device *device);
int devices_count_running_outputs(const struct device_list *devices);
// The running output with the highest frame rate, or nullptr.
const struct output *device_get_fastest_output(const struct device *device);
struct scheduler_contention device_get_contention(const struct device *device,
                                                  const struct output *output);

// The output after `previous`, over all devices. nullptr gives the first, and follows the last.
struct output *devices_get_next_output(const struct device_list *devices,
                                       const struct output *previous);

// nullptr if the connector has no output.
struct output *device_find_output(const struct device *device, uint32_t connector_id);
