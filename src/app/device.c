#include "app/device.h"

#include "app/frame_loop.h"
#include "app/sequencer.h"
#include "kms/console.h"
#include "util/alloc.h"
#include "util/log.h"

#include <gbm.h>

static void on_page_flip(void *data, const struct page_flip_event *event) {
    const struct device *device = data;
    struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output->pipe->crtc.id == event->crtc_id)
            output_handle_page_flip(output, event);
    }
    // A joint commit may have been waiting for an output that is now idle.
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (device->commit_policy.is_joint && output_is_running(output))
            output_advance(output);
    }
}

static void on_drm_events(void *data) {
    kms_device_dispatch_events(((struct device *)data)->kms);
}

struct device *device_create(struct device_list *devices, const struct device_context *context,
                             const char *path, struct error *error) {
    struct kms_device *kms = path ? kms_device_open(path, error) : nullptr;
    if (path && !kms)
        return nullptr;
    struct device *device = xcalloc(1, sizeof *device);
    device->context = context;
    device->kms = kms;
    TAILQ_INIT(&device->outputs);
    TAILQ_INSERT_TAIL(devices, device, link);
    return device;
}

void device_destroy(struct device_list *devices, struct device *device) {
    // A device that was only probed is not the loader's, and must not wait for it.
    if (device->gl)
        sequencer_wait(device->context->sequencer);
    // The console takes over before the framebuffers are removed, so the displays keep a signal.
    if (device->holds_displays) {
        log_debug("releasing %s", device->kms->path);
        kms_device_drop_master(device->kms);
        kms_restore_console();
    }
    while (!TAILQ_EMPTY(&device->outputs))
        output_destroy(TAILQ_FIRST(&device->outputs));
    if (device->gl)
        gl_context_make_current(device->gl);
    scene_destroy(device->instance.scene);
    gl_context_destroy_sibling(device->spare_gl);
    for (size_t i = 0; i < ARRAY_LENGTH(device->warm_up_bos) && device->warm_up_bos[i]; i++)
        gbm_bo_destroy(device->warm_up_bos[i]);
    gl_context_destroy(device->gl);
    event_source_finish(&device->drm_source);
    kms_device_close(device->kms);
    TAILQ_REMOVE(devices, device, link);
    free(device);
}

// A Pi 4's GPU is a separate device, and at boot its driver can load after the display's.
static bool has_new_render_node(const struct device *device) {
    return device->gl && device->gl->is_software &&
           gl_count_accessible_render_nodes(&(struct error){}) > device->render_node_count;
}

bool device_is_stale(const struct device *device) {
    return !kms_device_is_present(device->kms) || has_new_render_node(device);
}

bool device_init_gl(struct device *device, struct error *error) {
    device->render_node_count = gl_count_accessible_render_nodes(&(struct error){});
    device->gl = gl_context_create(device->kms ? device->kms->fd : GL_HEADLESS, error);
    if (device->gl)
        log_debug("rendering with %s, %s", device->gl->renderer, device->gl->version);
    return device->gl != nullptr;
}

void device_set_scene(struct device *device, struct scene *scene) {
    scene_destroy(device->instance.scene);
    device->instance = (struct scene_instance){.scene = scene,
                                               .generation = device->context->playback->generation};
}

// The contexts share no objects, so each renderer is freed while its context is still current.
void device_adopt_spare_scene(struct device *device, struct scene *scene, int64_t fade_ns) {
    gl_context_make_current(device->gl);
    device_set_scene(device, scene);
    struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output_is_started(output))
            output_reset_renderer(output);
    }
    struct gl_context previous = *device->gl;
    *device->gl = *device->spare_gl;
    *device->spare_gl = previous;
    gl_context_make_current(device->gl);
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output_is_running(output) && fade_ns)
            crossfade_start(output, fade_ns);
    }
}

bool device_switch_off(struct device *device, struct error *error) {
    device->holds_displays = true;
    return kms_disable_unused_objects(device->kms, error);
}

int devices_count_running_outputs(const struct device_list *devices) {
    int count = 0;
    const struct device *device;
    TAILQ_FOREACH (device, devices, link)
        count += device_count_running_outputs(device);
    return count;
}

int device_count_running_outputs(const struct device *device) {
    int count = 0;
    const struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link)
        count += output_is_running(output);
    return count;
}

const struct output *device_get_fastest_output(const struct device *device) {
    const struct output *output, *fastest = nullptr;
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output_is_running(output) &&
            (!fastest || mode_get_refresh_hz(&output->mode) > mode_get_refresh_hz(&fastest->mode)))
            fastest = output;
    }
    return fastest;
}

struct scheduler_contention device_get_contention(const struct device *device,
                                                  const struct output *output) {
    struct scheduler_contention contention = {};
    const struct output *other;
    TAILQ_FOREACH (other, &device->outputs, link) {
        const struct frame_record *newest = frame_counters_get_record(&other->counters, 0);
        if (other == output || !output_is_running(other) || !newest)
            continue;
        contention.render_ns += newest->render_ns;
        contention.is_joint = device->commit_policy.is_joint;
    }
    return contention;
}

struct output *devices_get_next_output(const struct device_list *devices,
                                       const struct output *previous) {
    struct output *output = previous ? TAILQ_NEXT(previous, link) : nullptr;
    const struct device *device =
        previous ? TAILQ_NEXT(previous->device, link) : TAILQ_FIRST(devices);
    for (; !output && device; device = TAILQ_NEXT(device, link))
        output = TAILQ_FIRST(&device->outputs);
    return output;
}

bool device_commit_modeset(const struct device *device, const struct kms_state *states, int count,
                           bool *is_pending, struct error *error) {
    // It fails with EBUSY if the driver adds a CRTC that has a pending flip.
    *is_pending = device_count_running_outputs(device) > 0 &&
                  kms_commit_state(states, count, KMS_NONBLOCKING_MODESET, &(struct error){});
    return *is_pending || kms_commit_state(states, count, KMS_MODESET, error);
}

static bool commit_modeset(struct device *device, struct error *error) {
    struct kms_state states[MAX_OUTPUTS];
    int count = 0;
    struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output->needs_modeset && !output_prepare_modeset(output, &states[count++], error))
            return false;
    }
    if (count == 0)
        return true;
    bool is_pending,
        is_committed = device_commit_modeset(device, states, count, &is_pending, error);
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output->needs_modeset && is_committed)
            output_record_modeset(output, is_pending);
        output->needs_modeset = false;
    }
    if (!is_committed)
        return false;
    device->holds_displays = true;
    if (!device->drm_source.event) {
        device->kms->on_page_flip = on_page_flip;
        device->kms->data = device;
        event_source_init_fd(&device->drm_source, device->context->loop, device->kms->fd,
                             on_drm_events, device);
    }
    return true;
}

void device_commit_initial_modeset(struct device *device) {
    struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link)
        output_predict_mode(output);
    struct error error;
    if (!commit_modeset(device, &error))
        log_debug("cannot cover the console before GL starts: %s", error.message);
}

bool device_set_mode(struct device *device, struct output *output, struct error *error) {
    output->has_mode = output_choose_mode(output, error) && commit_modeset(device, error);
    return output->has_mode;
}

struct output *device_find_output(const struct device *device, uint32_t connector_id) {
    struct output *output;
    TAILQ_FOREACH (output, &device->outputs, link) {
        if (output->pipe->connector.id == connector_id)
            return output;
    }
    return nullptr;
}
