#include "app/backend.h"

#include "app/activation.h"
#include "app/frame_loop.h"
#include "util/clock.h"
#include "util/log.h"

#include <string.h>

// No event reports that a DRM master has left, so that is polled. A splash screen that is exiting
// takes about a second.
static const int64_t MASTER_POLL_NS = 250 * NS_PER_MS, MASTER_TIMEOUT_NS = 1500 * NS_PER_MS;
static const int64_t RETRY_NS = NS_PER_S;
enum { MAX_RETRIES = 3 };

static void set_state(struct backend *backend, enum backend_state state) {
    backend->state = state;
    backend->listener.on_state(backend->listener.data);
}

static void report_failure(struct backend *backend, const struct error *error) {
    log_error(error);
    set_state(backend, BACKEND_FAILED);
}

static bool is_benchmark(const struct backend *backend) {
    return backend->context.config->command == COMMAND_BENCH;
}

static int count_outputs(const struct backend *backend) {
    int count = 0;
    for (const struct output *output = nullptr;
         (output = devices_get_next_output(&backend->devices, output));)
        count += !output->is_draining;
    return count;
}

// A kiosk uses any display while the requested device or connectors do not exist.
static bool select_with_fallback(struct backend *backend, struct selection *selection,
                                 struct error *error) {
    const struct config *config = backend->context.config;
    if (select_connectors(&backend->devices, &backend->context, config->device, &config->connectors,
                          selection, error))
        return true;
    if (!config->kiosk || !(config->device || config->connectors.count) ||
        error->code == ERROR_DISCONNECTED || error->code == ERROR_MASTER_BUSY ||
        !select_connectors(&backend->devices, &backend->context, nullptr, &(struct string_list){},
                           selection, &(struct error){}))
        return false;
    error_fail(&selection->error, "ignoring --device and --connector: %s", error->message);
    return true;
}

// At the start, a misspelled name is an error. A display that is missing may still be connected.
static bool check_missing_connectors(struct backend *backend, const struct selection *selection,
                                     struct error *error) {
    const struct error *missing = &selection->error;
    if (missing->code && !backend->may_wait &&
        (missing->code == ERROR_NOT_FOUND || is_benchmark(backend))) {
        *error = *missing;
        return false;
    }
    if (missing->code && strcmp(missing->message, backend->selection_error.message) != 0)
        log_warning("%s", missing->message);
    backend->selection_error = *missing;
    return true;
}

static void remove_stale_devices(struct backend *backend) {
    for (struct device *device = TAILQ_FIRST(&backend->devices), *next; device; device = next) {
        next = TAILQ_NEXT(device, link);
        if (device_is_stale(device))
            device_destroy(&backend->devices, device);
    }
}

// Mesa silently falls back to software rendering when it cannot open a GPU.
static void log_renderer(struct backend *backend) {
    const struct output *output = devices_get_next_output(&backend->devices, nullptr);
    const struct gl_context *gl = output ? output->device->gl : nullptr;
    if (!gl || backend->context.config->command == COMMAND_RENDER)
        return;
    struct error error = {};
    gl_count_accessible_render_nodes(&error);
    if (gl->is_software && !backend->has_warned_of_software)
        log_warning("software rendering (%s), not a GPU: %s", gl->renderer,
                    error.code ? error.message : "Mesa has no driver for one here");
    else if (!gl->is_software && backend->has_warned_of_software)
        log_info("now rendering with %s", gl->renderer);
    backend->has_warned_of_software = gl->is_software;
}

// A mode from --mode or from the kernel command line does not depend on the EDID.
static bool awaits_edid(const struct selection *selection) {
    for (int i = 0; i < selection->count; i++) {
        struct selected_connector entry = selection->entries[i];
        const struct output *output =
            device_find_output(entry.device, entry.connector->connector_id);
        bool is_fixed = output && (output->mode.type & DRM_MODE_TYPE_USERDEF ||
                                   (output->config.mode.size.width && !output->mode_error.code));
        if (output && !is_fixed && connector_lacks_edid(entry.device->kms->fd, entry.connector))
            return true;
    }
    return false;
}

// A display may drop or pulse its hotplug line when its signal ends, so this does not depend on it.
static bool switch_off_displays(struct backend *backend, const struct selection *selection,
                                struct error *error) {
    for (struct output *output; (output = devices_get_next_output(&backend->devices, nullptr));)
        output_destroy(output);
    activation_disable_outputs(&backend->devices, selection);
    backend->may_wait = true;
    for (int i = 0; i < selection->count; i++)
        if (!device_switch_off(selection->entries[i].device, error))
            return false;
    if (backend->state != BACKEND_OFF)
        log_info("switching the displays off");
    set_state(backend, BACKEND_OFF);
    return true;
}

static bool update_displays(struct backend *backend, struct error *error) {
    int previous_count = count_outputs(backend);
    remove_stale_devices(backend);
    struct selection selection;
    bool is_selected = select_with_fallback(backend, &selection, error);
    if (backend->is_off && error->code != ERROR_MASTER_BUSY)
        return switch_off_displays(backend, &selection, error);
    activation_disable_outputs(&backend->devices, &selection);
    if (is_benchmark(backend) && backend->state == BACKEND_RUNNING &&
        count_outputs(backend) < previous_count)
        return error_fail(error, "the display or the GPU changed during the run; run it again");
    if (!is_selected || !check_missing_connectors(backend, &selection, error))
        return false;
    if (activation_has_new_outputs(&selection))
        set_state(backend, BACKEND_LOADING);
    bool needs_all = !backend->may_wait && backend->context.config->connectors.count > 0;
    if (!activation_enable_outputs(&selection, needs_all, error))
        return false;
    if (!is_benchmark(backend) && awaits_edid(&selection))
        hotplug_schedule_edid_retry(&backend->hotplug);
    return true;
}

static bool enable_headless_output(struct backend *backend, struct error *error) {
    set_state(backend, BACKEND_LOADING);
    return activation_enable_headless_output(
        device_create(&backend->devices, &backend->context, nullptr, error), error);
}

static bool update_outputs(struct backend *backend, struct error *error) {
    bool is_updated = config_is_headless(backend->context.config)
                          ? enable_headless_output(backend, error)
                          : update_displays(backend, error);
    log_renderer(backend);
    return is_updated;
}

static bool update_scenes(struct backend *backend, struct error *error) {
    for (struct output *output = nullptr;
         (output = devices_get_next_output(&backend->devices, output));) {
        if (!output_is_started(output))
            continue;
        if (!sequencer_prepare_device(&backend->sequencer, output->device, error))
            return false;
        output_advance(output);
    }
    sequencer_start_request(&backend->sequencer);
    return true;
}

static void wait_for_display(struct backend *backend, const struct error *error) {
    if (!backend->error.code || strcmp(backend->error.message, error->message) != 0)
        log_info("waiting for a display: %s", error->message);
    backend->error = *error;
    if (error->code == ERROR_MASTER_BUSY || error->code == ERROR_UNSUPPORTED ||
        error->code == ERROR_COMMIT_BUSY)
        event_source_arm(&backend->retry_timer, get_time_ns() + RETRY_NS);
    set_state(backend, BACKEND_WAITING);
}

static void apply_retry_policy(struct backend *backend, const struct error *error) {
    if (error->code == ERROR_MASTER_BUSY && get_time_ns() < backend->master_deadline_ns)
        event_source_arm(&backend->retry_timer, get_time_ns() + MASTER_POLL_NS);
    else if (error->code != ERROR_FAILED && backend->may_wait)
        wait_for_display(backend, error);
    else
        report_failure(backend, error);
}

void backend_reconcile(struct backend *backend) {
    if (backend->state == BACKEND_SUSPENDED) {
        while (!TAILQ_EMPTY(&backend->devices))
            device_destroy(&backend->devices, TAILQ_FIRST(&backend->devices));
        playback_reset_clock(backend->context.playback);
        return;
    }
    bool needs_probe = backend->needs_probe;
    backend->needs_probe = false;
    struct error error = {};
    if ((needs_probe && !update_outputs(backend, &error)) || !update_scenes(backend, &error))
        apply_retry_policy(backend, &error);
}

static void probe_and_reconcile(void *data) {
    struct backend *backend = data;
    event_source_disarm(&backend->retry_timer);
    backend->needs_probe = true;
    backend_reconcile(backend);
}

// The new scene's first frame may be slow, which the service must announce to its watchdog.
static void on_playback_change(void *data) {
    struct backend *backend = data;
    if (backend->state == BACKEND_RUNNING)
        set_state(backend, BACKEND_LOADING);
    backend_reconcile(backend);
}

void backend_apply_config(struct backend *backend) {
    for (struct output *output = nullptr;
         (output = devices_get_next_output(&backend->devices, output));)
        output_apply_config(output);
    backend->context.playback->change_count++;
    sequencer_restart_item(&backend->sequencer);
    probe_and_reconcile(backend);
}

void backend_set_off(struct backend *backend, bool is_off) {
    if (backend->is_off != is_off)
        event_source_arm(&backend->retry_timer, 0);
    backend->is_off = is_off;
}

static void on_output_drained(void *data) {
    event_source_arm(&((struct backend *)data)->retry_timer, 0);
}

static void on_output_frame(void *data, struct output *output, const struct frame_record *record) {
    struct backend *backend = data;
    if (backend->state == BACKEND_LOADING) {
        if (backend->error.code)
            log_info("presenting on %s at %s", output->pipe->name.text,
                     mode_get_name(&output->mode).text);
        backend->error.code = ERROR_NONE;
        backend->may_wait = backend->context.config->command == COMMAND_SHOW;
        set_state(backend, BACKEND_RUNNING);
    }
    if ((record->interval_ns || output_is_idle(output)) && output->index == backend->failed_index)
        backend->failure_count = 0;
    backend->listener.on_frame(backend->listener.data, output, record);
}

static void on_output_failure(void *data, struct output *output, const struct error *error) {
    struct backend *backend = data;
    const struct config *config = backend->context.config;
    backend->failed_index = output->index;
    bool retries_exhausted = ++backend->failure_count > MAX_RETRIES;
    if (config->command != COMMAND_SHOW || (retries_exhausted && !config->kiosk)) {
        report_failure(backend, error);
    } else if (retries_exhausted) {
        if (output->failure == FAILURE_DRAWING)
            sequencer_fall_back(&backend->sequencer, error); // it may need more than the GPU has
        event_source_arm(&backend->retry_timer, get_time_ns() + RETRY_NS);
        wait_for_display(backend, error);
    } else {
        log_warning("%s; setting the mode again", error->message);
        event_source_arm(&backend->retry_timer, 0);
    }
}

void backend_init(struct backend *backend, struct event_loop *loop, const struct config *config,
                  struct playback *playback, struct backend_listener listener) {
    *backend = (struct backend){
        .context = {loop,
                    config,
                    playback,
                    &backend->sequencer,
                    {on_output_frame, on_output_failure, on_playback_change, on_output_drained,
                     backend}},
        .listener = listener,
        .may_wait = config->kiosk,
        .master_deadline_ns = get_time_ns() + MASTER_TIMEOUT_NS,
    };
    TAILQ_INIT(&backend->devices);
    sequencer_init(&backend->sequencer, &backend->context, &backend->devices);
    event_source_init_timer(&backend->retry_timer, loop, probe_and_reconcile, backend);
    event_source_arm(&backend->retry_timer, 0);
    if (!config_is_headless(config))
        hotplug_init(&backend->hotplug, loop, &backend->devices, probe_and_reconcile, backend);
}

void backend_finish(struct backend *backend) {
    backend_suspend(backend);
    sequencer_finish(&backend->sequencer);
    event_source_finish(&backend->retry_timer);
    if (!config_is_headless(backend->context.config))
        hotplug_finish(&backend->hotplug);
}

void backend_suspend(struct backend *backend) {
    backend->state = BACKEND_SUSPENDED;
    backend_reconcile(backend);
}

void backend_resume(struct backend *backend) {
    backend->state = BACKEND_WAITING;
    backend->master_deadline_ns = get_time_ns() + MASTER_TIMEOUT_NS;
    probe_and_reconcile(backend);
}
