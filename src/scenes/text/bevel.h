// The band between a glyph's smoothed outline and its flat cap, in front view.
//
//     outer  o-------o----o__        Each vertex pairs an outer point with an inner point.
//            | bevel |    |  'o      Contours and inset vectors never cross, and the quad between
//     inner  o-------o----o-o' \     two vertices is convex, so the bevel does not intersect
//                 cap       o--o     itself at any stroke width.
#pragma once

#include "scenes/text/outline.h"

struct bevel_vertex {
    struct vec2 outer, inner;
    struct vec2 normal; // of the outer contour: unit length, pointing outward
    int previous, next; // indices along the contour, with the interior on the left
};

struct bevel {
    struct bevel_vertex *vertices; // the caller frees them
    int vertex_count;
};

// All in pixels.
struct bevel_config {
    float tolerance;          // maximum distance between a segment and the curve
    float max_segment_length; // a longer one would spread a corner's normal along a straight edge
    float max_stroke_width;   // wider strokes get the same bevel and a wider cap
};

// Returns false if no valid bevel has at most `max_vertex_count` vertices. Free `vertices` in
// either case.
bool bevel_build(struct bevel *bevel, const struct coverage_bitmap *bitmap,
                 struct bevel_config config, int max_vertex_count);
