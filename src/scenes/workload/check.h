// Compares what the GPU draws for a workload with what the CPU computes.
#pragma once

#include "scenes/workload/workload.h"

// Draws `scene`, which was created for `workload` and `load`, into a texture of `size`.
bool workload_check_pixels(const struct scene *scene, enum workload workload, double load,
                           struct size size, struct error *error);
