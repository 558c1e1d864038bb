// The steps of backend_reconcile that bring the set of outputs in line with a selection.
#pragma once

#include "app/selection.h"

// Destroys the outputs that are not selected or need reconfiguring, and the unused devices.
void activation_disable_outputs(struct device_list *devices, const struct selection *selection);

// Whether a selected connector has no output.
bool activation_has_new_outputs(const struct selection *selection);

// Creates and starts those outputs, with their devices' GL contexts and scenes. Unless `needs_all`,
// a connector that cannot be driven is skipped with a warning, as long as another remains.
bool activation_enable_outputs(const struct selection *selection, bool needs_all,
                               struct error *error);

bool activation_enable_headless_output(struct device *device, struct error *error);
