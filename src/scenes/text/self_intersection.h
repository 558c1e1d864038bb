// Narrows a bevel wherever it would fold over or intersect itself.
#pragma once

#include "scenes/text/bevel.h"

// Returns false if narrowing cannot resolve them, as when an outer contour crosses itself.
bool bevel_resolve_self_intersections(struct bevel *bevel);
