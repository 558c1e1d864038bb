#include "scenes/text/self_intersection.h"

#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <stdlib.h>

static const float NARROWING_FACTOR = 0.8f;
enum { MAX_ITERATIONS = 32 };

// The part of the bevel between two consecutive vertices.
struct quad {
    const struct bevel_vertex *from, *to;
    struct vec2 min, max; // bounding box, valid after any narrowing
    bool is_dirty;        // not checked since it last changed
    bool is_intersecting;
};

static void expand_bounds(struct quad *quad, const struct bevel_vertex *vertex) {
    float radius = vec2_length(vec2_subtract(vertex->inner, vertex->outer));
    quad->min.x = MIN(quad->min.x, vertex->outer.x - radius);
    quad->min.y = MIN(quad->min.y, vertex->outer.y - radius);
    quad->max.x = MAX(quad->max.x, vertex->outer.x + radius);
    quad->max.y = MAX(quad->max.y, vertex->outer.y + radius);
}

static bool has_overlapping_bounds(const struct quad *a, const struct quad *b) {
    return a->min.x <= b->max.x && b->min.x <= a->max.x && a->min.y <= b->max.y &&
           b->min.y <= a->max.y;
}

static bool is_convex(const struct quad *quad) {
    struct vec2 corners[] = {quad->from->outer, quad->to->outer, quad->to->inner,
                             quad->from->inner};
    for (int i = 0; i < 4; i++)
        if (triangle_get_double_area(corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4]) <= 0)
            return false;
    return true;
}

static bool is_inner_edge_crossing(const struct quad *a, const struct quad *b) {
    return segment_is_crossing(a->from->inner, a->to->inner, b->from->inner, b->to->inner) ||
           segment_is_crossing(a->from->inner, a->to->inner, b->from->outer, b->from->inner) ||
           segment_is_crossing(a->from->inner, a->to->inner, b->to->outer, b->to->inner);
}

// Returns false if two outer edges cross.
static bool mark_intersections(struct quad *quad, struct quad *quads, int quad_count) {
    quad->is_intersecting |= !is_convex(quad);
    for (struct quad *other = quads; other < quads + quad_count; other++) {
        // A dirty quad tests this pair when it is checked itself.
        if (other->is_dirty || !has_overlapping_bounds(quad, other))
            continue;
        if (segment_is_crossing(quad->from->outer, quad->to->outer, other->from->outer,
                                other->to->outer))
            return false;
        if (is_inner_edge_crossing(quad, other) || is_inner_edge_crossing(other, quad))
            quad->is_intersecting = other->is_intersecting = true;
    }
    quad->is_dirty = false;
    return true;
}

// Also rotates the inset toward the corner's bisector: short insets along bisectors never cross.
static void shorten_inset(struct bevel_vertex *vertex, const struct bevel_vertex *vertices) {
    struct vec2 inset = vec2_subtract(vertex->inner, vertex->outer);
    struct vec2 bisector = vec2_normalize(
        vec2_add(segment_get_right_normal(vertex->outer, vertices[vertex->previous].outer),
                 segment_get_right_normal(vertices[vertex->next].outer, vertex->outer)));
    inset = vec2_mix(vec2_scale(bisector, vec2_length(inset)), inset, NARROWING_FACTOR);
    vertex->inner = vec2_add(vertex->outer, vec2_scale(inset, NARROWING_FACTOR));
}

// Returns true if any quad was marked.
static bool narrow_marked_quads(struct bevel *bevel, struct quad *quads) {
    bool has_narrowed = false;
    for (int i = 0; i < bevel->vertex_count; i++) {
        struct quad *previous = &quads[bevel->vertices[i].previous], *next = &quads[i];
        if (previous->is_intersecting || next->is_intersecting) {
            shorten_inset(&bevel->vertices[i], bevel->vertices);
            has_narrowed = previous->is_dirty = next->is_dirty = true;
        }
    }
    for (int i = 0; i < bevel->vertex_count; i++)
        quads[i].is_intersecting = false;
    return has_narrowed;
}

static bool resolve_intersections(struct bevel *bevel, struct quad *quads) {
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        for (int i = 0; i < bevel->vertex_count; i++)
            if (quads[i].is_dirty && !mark_intersections(&quads[i], quads, bevel->vertex_count))
                return false;
        if (!narrow_marked_quads(bevel, quads))
            return true;
    }
    return false;
}

bool bevel_resolve_self_intersections(struct bevel *bevel) {
    struct quad *quads = xcalloc(bevel->vertex_count, sizeof *quads);
    for (int i = 0; i < bevel->vertex_count; i++) {
        const struct bevel_vertex *from = &bevel->vertices[i], *to = &bevel->vertices[from->next];
        quads[i] = (struct quad){from, to, from->outer, from->outer, .is_dirty = true};
        expand_bounds(&quads[i], from);
        expand_bounds(&quads[i], to);
    }
    bool is_resolved = resolve_intersections(bevel, quads);
    free(quads);
    return is_resolved;
}
