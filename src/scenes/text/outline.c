#include "scenes/text/outline.h"

#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <stdlib.h>

static const float COVERAGE_THRESHOLD = 127.5f;
// Keeps the outline points on opposite sides of a pixel distinct.
static const float MIN_CENTER_DISTANCE = 0.05f;

// A covered pixel, and the offset to an adjacent uncovered one.
struct crossing {
    int x, y, out_x, out_y;
};

static float get_coverage(const struct coverage_bitmap *bitmap, int x, int y) {
    if (x < 0 || y < 0 || x >= bitmap->size.width || y >= bitmap->size.height)
        return 0;
    return bitmap->coverage[(bitmap->size.height - 1 - y) * bitmap->pitch + x];
}

static bool is_covered(const struct coverage_bitmap *bitmap, int x, int y) {
    return get_coverage(bitmap, x, y) > COVERAGE_THRESHOLD;
}

static struct vec2 interpolate_crossing(const struct coverage_bitmap *bitmap,
                                        struct crossing crossing) {
    float inside = get_coverage(bitmap, crossing.x, crossing.y);
    float outside = get_coverage(bitmap, crossing.x + crossing.out_x, crossing.y + crossing.out_y);
    float fraction = CLAMP((inside - COVERAGE_THRESHOLD) / (inside - outside), MIN_CENTER_DISTANCE,
                           1 - MIN_CENTER_DISTANCE);
    return (struct vec2){crossing.x + fraction * crossing.out_x,
                         crossing.y + fraction * crossing.out_y};
}

// One step of marching squares: left, right or straight.
static struct crossing get_next_crossing(const struct coverage_bitmap *bitmap,
                                         struct crossing crossing) {
    int forward_x = -crossing.out_y, forward_y = crossing.out_x;
    int x = crossing.x + forward_x, y = crossing.y + forward_y;
    if (!is_covered(bitmap, x, y))
        return (struct crossing){crossing.x, crossing.y, forward_x, forward_y};
    if (is_covered(bitmap, x + crossing.out_x, y + crossing.out_y))
        return (struct crossing){x + crossing.out_x, y + crossing.out_y, -forward_x, -forward_y};
    return (struct crossing){x, y, crossing.out_x, crossing.out_y};
}

// Every contour has a crossing in the +x direction, so only those are marked in `is_traced`.
static void trace_contour(struct outline *outline, const struct coverage_bitmap *bitmap,
                          struct crossing crossing, bool *is_traced) {
    int first = outline->point_count;
    while (crossing.out_x != 1 || !is_traced[crossing.y * bitmap->size.width + crossing.x]) {
        if (crossing.out_x == 1)
            is_traced[crossing.y * bitmap->size.width + crossing.x] = true;
        outline->points[outline->point_count++] = interpolate_crossing(bitmap, crossing);
        crossing = get_next_crossing(bitmap, crossing);
    }
    if (outline->point_count > first)
        outline->contour_lengths[outline->contour_count++] = outline->point_count - first;
}

static int count_crossings(const struct coverage_bitmap *bitmap) {
    int count = 0;
    for (int y = 0; y < bitmap->size.height; y++)
        for (int x = 0; x < bitmap->size.width; x++)
            if (is_covered(bitmap, x, y)) // each horizontal or vertical span has two ends
                count += 2 * (!is_covered(bitmap, x + 1, y) + !is_covered(bitmap, x, y + 1));
    return count;
}

struct outline outline_trace(const struct coverage_bitmap *bitmap) {
    int count = count_crossings(bitmap);
    struct outline outline = {.points = xcalloc(count, sizeof *outline.points),
                              .contour_lengths =
                                  xcalloc(count / 4, sizeof *outline.contour_lengths)};
    bool *is_traced = xcalloc((size_t)bitmap->size.width * bitmap->size.height, sizeof *is_traced);
    for (int y = 0; y < bitmap->size.height; y++)
        for (int x = 0; x < bitmap->size.width; x++)
            if (is_covered(bitmap, x, y) && !is_covered(bitmap, x + 1, y))
                trace_contour(&outline, bitmap, (struct crossing){x, y, 1, 0}, is_traced);
    free(is_traced);
    return outline;
}

void outline_finish(struct outline *outline) {
    free(outline->points);
    free(outline->contour_lengths);
}

float coverage_bitmap_measure_thickness(const struct coverage_bitmap *bitmap, struct vec2 from,
                                        struct vec2 direction, float max_thickness) {
    for (int step = 1; step < max_thickness; step++) {
        struct vec2 point = vec2_add(from, vec2_scale(direction, step + 0.5f));
        // Adding 1 before the cast makes it round down on both sides of zero.
        if (!is_covered(bitmap, (int)(point.x + 1.5f) - 1, (int)(point.y + 1.5f) - 1))
            return step;
    }
    return max_thickness;
}
