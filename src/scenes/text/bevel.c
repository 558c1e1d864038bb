#include "scenes/text/bevel.h"

#include "scenes/text/self_intersection.h"
#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

// Fractions of the stroke width. A BEVEL_WIDTH of 0.5 would leave no cap.
static const float BEVEL_WIDTH = 0.44f, CORNER_ROUNDING = 0.3f, INSET_SMOOTHING = 0.5f;
// Maximum sigma as a fraction of the contour length; more would collapse small contours.
static const float MAX_SMOOTHING = 1 / 14.0f;
// Contours with fewer points are rasterization noise and are skipped.
enum { MIN_CONTOUR_LENGTH = 8 };
// Each attempt halves the smoothing and the tolerance, converging on the traced outline.
enum { MAX_ATTEMPTS = 8 };

// One contour before simplification, with an entry for every traced point.
struct contour {
    struct vec2 *outer, *normal, *inset;
    int point_count;
};

// Gaussian blur along a closed contour; `sigma` is in points.
static void smooth_contour(struct vec2 *values, int count, float sigma) {
    sigma = MIN(sigma, count * MAX_SMOOTHING);
    for (int pass_count = (int)(2 * sigma * sigma + 0.5f); pass_count > 0; pass_count--) {
        struct vec2 first = values[0], previous = values[count - 1];
        for (int i = 0; i < count; i++) {
            struct vec2 current = values[i], next = i + 1 < count ? values[i + 1] : first;
            values[i] =
                vec2_add(vec2_scale(current, 0.5f), vec2_scale(vec2_add(previous, next), 0.25f));
            previous = current;
        }
    }
}

// A long stroke's area is its width times half its perimeter.
static float get_mean_stroke_width(const struct outline *outline) {
    double doubled_area = 0, perimeter = 0;
    const struct vec2 *points = outline->points;
    for (int contour = 0; contour < outline->contour_count; contour++) {
        int count = outline->contour_lengths[contour];
        for (int i = 0, previous = count - 1; i < count; previous = i++) {
            doubled_area += triangle_get_double_area((struct vec2){}, points[previous], points[i]);
            perimeter += vec2_length(vec2_subtract(points[i], points[previous]));
        }
        points += count;
    }
    return perimeter > 0 ? (float)(doubled_area / perimeter) : 0;
}

// Insets along the normals would cross inside a corner, so their directions are smoothed.
static void compute_insets(struct contour *contour, const struct coverage_bitmap *bitmap,
                           float stroke_width) {
    int count = contour->point_count;
    struct vec2 *inward = xcalloc(count, sizeof *inward);
    for (int i = 0; i < count; i++) {
        contour->normal[i] = segment_get_right_normal(contour->outer[(i + count - 1) % count],
                                                      contour->outer[(i + 1) % count]);
        inward[i] = vec2_scale(contour->normal[i], -1);
        float thickness =
            coverage_bitmap_measure_thickness(bitmap, contour->outer[i], inward[i], stroke_width);
        contour->inset[i] = vec2_scale(inward[i], BEVEL_WIDTH * thickness);
    }
    smooth_contour(inward, count, INSET_SMOOTHING * stroke_width);
    smooth_contour(contour->inset, count, INSET_SMOOTHING * stroke_width);
    // Averaging vectors of different directions shortens them; restore the length.
    for (int i = 0; i < count; i++)
        contour->inset[i] = vec2_scale(contour->inset[i], 1 / MAX(vec2_length(inward[i]), 0.5f));
    free(inward);
}

// Returns the index between `from` and `to` with the largest error from their chord, or 0 if all
// are within tolerance. The error includes the deviation from the interpolated normal.
static int find_split_index(const struct contour *contour, int from, int to,
                            struct bevel_config config) {
    int end = to % contour->point_count, split_index = 0;
    struct vec2 start = contour->outer[from], chord = vec2_subtract(contour->outer[end], start);
    float inverse_length_squared = 1 / MAX(vec2_dot(chord, chord), 1e-6f);
    float max_error_squared = config.tolerance * config.tolerance;
    for (int i = from + 1; i < to; i++) {
        struct vec2 offset = vec2_subtract(contour->outer[i], start);
        float fraction = CLAMP(vec2_dot(offset, chord) * inverse_length_squared, 0, 1);
        struct vec2 position_error = vec2_subtract(offset, vec2_scale(chord, fraction));
        struct vec2 normal_error = vec2_subtract(
            contour->normal[i], vec2_mix(contour->normal[from], contour->normal[end], fraction));
        float error_squared =
            vec2_dot(position_error, position_error) + vec2_dot(normal_error, normal_error);
        if (error_squared > max_error_squared) {
            max_error_squared = error_squared;
            split_index = i;
        }
    }
    bool is_too_long = to - from > 1 && vec2_length(chord) > config.max_segment_length;
    return !split_index && is_too_long ? (from + to) / 2 : split_index;
}

// Douglas-Peucker simplification, seeded with a triangle so that no contour collapses.
static void add_simplified_contour(struct bevel *bevel, const struct contour *contour,
                                   struct bevel_config config) {
    bool *is_kept = xcalloc(contour->point_count + 1, sizeof *is_kept);
    is_kept[contour->point_count / 3] = is_kept[2 * contour->point_count / 3] =
        is_kept[contour->point_count] = true;
    int first = bevel->vertex_count;
    for (int from = 0; from < contour->point_count;) {
        int to = from + 1;
        while (!is_kept[to])
            to++;
        int split_index = find_split_index(contour, from, to, config);
        if (split_index) {
            is_kept[split_index] = true;
            continue;
        }
        bevel->vertices[bevel->vertex_count] = (struct bevel_vertex){
            contour->outer[from], vec2_add(contour->outer[from], contour->inset[from]),
            contour->normal[from], bevel->vertex_count - 1, bevel->vertex_count + 1};
        bevel->vertex_count++;
        from = to;
    }
    bevel->vertices[first].previous = bevel->vertex_count - 1;
    bevel->vertices[bevel->vertex_count - 1].next = first;
    free(is_kept);
}

static void add_contours(struct bevel *bevel, const struct outline *outline,
                         const struct coverage_bitmap *bitmap, struct bevel_config config,
                         float smoothing_factor) {
    float stroke_width = MIN(get_mean_stroke_width(outline), config.max_stroke_width);
    config.tolerance *= smoothing_factor;
    int capacity = outline->point_count;
    struct vec2 *scratch = xcalloc(3 * (size_t)capacity, sizeof *scratch);
    const struct vec2 *points = outline->points;
    for (int i = 0; i < outline->contour_count; points += outline->contour_lengths[i++]) {
        struct contour contour = {scratch, scratch + capacity, scratch + 2 * capacity,
                                  outline->contour_lengths[i]};
        if (contour.point_count < MIN_CONTOUR_LENGTH)
            continue;
        memcpy(contour.outer, points, contour.point_count * sizeof *points);
        smooth_contour(contour.outer, contour.point_count,
                       smoothing_factor * MAX(CORNER_ROUNDING * stroke_width, 1));
        compute_insets(&contour, bitmap, stroke_width);
        add_simplified_contour(bevel, &contour, config);
    }
    free(scratch);
}

bool bevel_build(struct bevel *bevel, const struct coverage_bitmap *bitmap,
                 struct bevel_config config, int max_vertex_count) {
    struct outline outline = outline_trace(bitmap);
    bevel->vertices = xcalloc(outline.point_count, sizeof *bevel->vertices);
    bool is_valid = false;
    for (int attempt = 0; !is_valid && attempt < MAX_ATTEMPTS; attempt++) {
        bevel->vertex_count = 0;
        add_contours(bevel, &outline, bitmap, config, ldexpf(1, -attempt));
        if (bevel->vertex_count > max_vertex_count)
            break;
        is_valid = bevel_resolve_self_intersections(bevel);
    }
    outline_finish(&outline);
    return is_valid;
}
