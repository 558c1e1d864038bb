// Chooses the connectors to present on.
#pragma once

#include "app/device.h"

struct selection {
    struct selected_connector {
        struct device *device;             // this process is its DRM master
        const drmModeConnector *connector; // valid until the device is probed again
    } entries[MAX_OUTPUTS];                // in the order of the names given, or else by name
    int count;
    struct error error; // why a named connector is not among the entries, if one is not
};

// Adds the devices that match `device_path`, which may be nullptr, to `devices`. Selects the usable
// connectors among `names`, or with no names every connected one. Fails if nothing is selected.
bool select_connectors(struct device_list *devices, const struct device_context *context,
                       const char *device_path, const struct string_list *names,
                       struct selection *selection, struct error *error);

// The selected connector that `output` drives, or nullptr.
const drmModeConnector *selection_find_connector(const struct selection *selection,
                                                 const struct output *output);
bool selection_has_device(const struct selection *selection, const struct device *device);
