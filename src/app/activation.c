#include "app/activation.h"

#include "app/frame_loop.h"
#include "app/layout.h"
#include "app/sequencer.h"
#include "util/log.h"

struct activation {
    const struct selection *selection;
    bool needs_all;
    int remaining_count; // of the selected connectors that have not been skipped
};

void activation_disable_outputs(struct device_list *devices, const struct selection *selection) {
    for (struct output *output = devices_get_next_output(devices, nullptr), *next; output;
         output = next) {
        next = devices_get_next_output(devices, output);
        const drmModeConnector *connector = selection_find_connector(selection, output);
        if (connector && !output_needs_reconfigure(output, connector))
            continue;
        // Disabling a CRTC blocks until its pending flip, which would stall the other outputs.
        if (devices_count_running_outputs(devices) > output_is_running(output) &&
            output_drain(output))
            continue;
        output_destroy(output);
    }
    for (struct device *device = TAILQ_FIRST(devices), *next; device; device = next) {
        next = TAILQ_NEXT(device, link);
        // A device that was in use stays open: that keeps the console off, and its GL context.
        bool is_kept =
            selection_has_device(selection, device) || device->gl || device->holds_displays;
        if (!is_kept)
            device_destroy(devices, device);
    }
}

static struct output *find_output(struct selected_connector entry) {
    return device_find_output(entry.device, entry.connector->connector_id);
}

bool activation_has_new_outputs(const struct selection *selection) {
    for (int i = 0; i < selection->count; i++)
        if (!find_output(selection->entries[i]))
            return true;
    return false;
}

// Returns false if the failure of one connector is that of the whole activation.
static bool skip_connector(struct activation *activation, struct selected_connector entry,
                           const struct error *error) {
    if (activation->needs_all || --activation->remaining_count == 0)
        return false;
    log_warning("skipping %s: %s", connector_get_name(entry.connector).text, error->message);
    struct output *output = find_output(entry);
    if (output)
        output_destroy(output);
    return true;
}

static bool create_outputs(struct activation *activation, struct error *error) {
    const struct selection *selection = activation->selection;
    for (int i = 0; i < selection->count; i++) {
        struct selected_connector entry = selection->entries[i];
        struct output *output =
            find_output(entry) ?: output_create(entry.device, entry.connector, error);
        if (output)
            output->has_siblings = selection->count > 1;
        else if (!skip_connector(activation, entry, error))
            return false;
    }
    for (int i = 0; i < selection->count; i++)
        if (!selection->entries[i].device->drm_source.event)
            device_commit_initial_modeset(selection->entries[i].device);
    return true;
}

static bool load_scene(struct device *device, struct error *error) {
    return (device->gl || device_init_gl(device, error)) &&
           sequencer_prepare_device(device->context->sequencer, device, error);
}

static bool set_modes(struct activation *activation, struct error *error) {
    for (int i = 0; i < activation->selection->count; i++) {
        struct selected_connector entry = activation->selection->entries[i];
        struct output *output = find_output(entry);
        if (!output || output->has_mode)
            continue;
        if (!load_scene(entry.device, error))
            return false;
        if (!device_set_mode(entry.device, output, error) &&
            !skip_connector(activation, entry, error))
            return false;
    }
    return true;
}

static void start_outputs(struct output *const outputs[], int count) {
    layout_arrange_outputs(outputs, count);
    for (int i = 0; i < count; i++) {
        if (output_is_started(outputs[i]))
            output_advance(outputs[i]);
        else if (!outputs[i]->awaits_modeset)
            output_start(outputs[i]);
    }
}

bool activation_enable_outputs(const struct selection *selection, bool needs_all,
                               struct error *error) {
    struct activation activation = {selection, needs_all, selection->count};
    if (!create_outputs(&activation, error) || !set_modes(&activation, error))
        return false;
    struct output *outputs[MAX_OUTPUTS];
    int count = 0;
    for (int i = 0; i < selection->count; i++) {
        outputs[count] = find_output(selection->entries[i]);
        count += outputs[count] != nullptr;
    }
    start_outputs(outputs, count);
    return true;
}

bool activation_enable_headless_output(struct device *device, struct error *error) {
    struct output *output = output_create(device, nullptr, error);
    if (!load_scene(device, error))
        return false;
    start_outputs(&output, 1);
    return true;
}
