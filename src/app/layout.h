// --layout: which part of the scene each output shows, and where the pointer is on it.
#pragma once

#include "app/device.h"

// Sets the index and the canvas of each output, and the pointer's geometry. `outputs` all have a
// mode, and are in order from left to right.
void layout_arrange_outputs(struct output *const outputs[], int count);

// The largest of each dimension over the outputs, in logical orientation. `includes_span` joins
// them if the layout does.
struct size layout_get_largest_size(const struct device_list *devices, bool includes_span);
