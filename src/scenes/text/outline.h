// The outline of a rasterized glyph. Its contours never cross, even if the font's contours overlap,
// so no polygon clipping is needed.
#pragma once

#include "util/geometry.h"

#include <stdint.h>

// Top row first. The center of the bottom left pixel is at (0, 0), and y is up.
struct coverage_bitmap {
    const uint8_t *coverage;
    struct size size;
    int pitch;
};

// Points about one pixel apart, with the interior on their left.
struct outline {
    struct vec2 *points;
    int *contour_lengths; // the contours are consecutive in `points`
    int point_count, contour_count;
};

struct outline outline_trace(const struct coverage_bitmap *bitmap);
void outline_finish(struct outline *outline);

// Returns the covered distance from the outline point `from` along the unit vector `direction`.
float coverage_bitmap_measure_thickness(const struct coverage_bitmap *bitmap, struct vec2 from,
                                        struct vec2 direction, float max_thickness);
