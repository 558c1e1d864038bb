// The flat face inside a bevel, as a constrained Delaunay triangulation. That minimizes sliver
// triangles, which the glitch would invert.
#pragma once

#include "scenes/text/bevel.h"

struct cap {
    int (*triangles)[3]; // bevel vertex indices, counterclockwise; the caller frees them
    int triangle_count;
};

// Returns false if the inner contours of `bevel` do not enclose a region.
bool cap_triangulate(struct cap *cap, const struct bevel *bevel);
