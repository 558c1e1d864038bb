// Advancing-front triangulation. The front is the boundary of the untriangulated region, and each
// step adds a triangle on one of its edges, so holes and islands need no special case.
#include "scenes/text/cap.h"

#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <stdlib.h>

// Indices of two bevel vertices. The untriangulated region is on the left.
struct edge {
    int from, to;
};

struct front {
    const struct bevel_vertex *vertices;
    struct edge *edges;
    int edge_count;
};

static bool is_empty_triangle(const struct front *front, struct edge base, int apex) {
    const struct bevel_vertex *vertices = front->vertices;
    struct vec2 a = vertices[base.from].inner, b = vertices[base.to].inner,
                c = vertices[apex].inner;
    float min_y = MIN(a.y, MIN(b.y, c.y)), max_y = MAX(a.y, MAX(b.y, c.y));
    for (const struct edge *edge = front->edges; edge < front->edges + front->edge_count; edge++) {
        struct vec2 from = vertices[edge->from].inner, to = vertices[edge->to].inner;
        if (MAX(from.y, to.y) < min_y || MIN(from.y, to.y) > max_y)
            continue;
        bool is_triangle_vertex =
            edge->from == base.from || edge->from == base.to || edge->from == apex;
        if (!is_triangle_vertex && triangle_get_double_area(a, b, from) >= 0 &&
            triangle_get_double_area(b, c, from) >= 0 && triangle_get_double_area(c, a, from) >= 0)
            return false;
        if (segment_is_crossing(a, c, from, to) || segment_is_crossing(b, c, from, to))
            return false;
    }
    return true;
}

// Returns the vertex that forms an empty triangle with `base` and the largest apex angle, or -1.
static int find_apex(const struct front *front, struct edge base, bool *is_rejected) {
    struct vec2 a = front->vertices[base.from].inner, b = front->vertices[base.to].inner;
    for (int i = 0; i < front->edge_count; i++)
        is_rejected[front->edges[i].from] = false;
    for (;;) {
        int best = -1;
        double best_cotangent = INFINITY;
        for (int i = 0; i < front->edge_count; i++) {
            int apex = front->edges[i].from;
            struct vec2 c = front->vertices[apex].inner;
            double sine = triangle_get_double_area(c, a, b);
            double cosine = vec2_dot(vec2_subtract(a, c), vec2_subtract(b, c));
            if (sine > 0 && cosine < best_cotangent * sine && !is_rejected[apex]) {
                best_cotangent = cosine / sine;
                best = apex;
            }
        }
        if (best < 0 || is_empty_triangle(front, base, best))
            return best;
        is_rejected[best] = true;
    }
}

// Adds `edge`, or removes its reverse if the front contains that.
static void advance_front(struct front *front, struct edge edge) {
    for (int i = front->edge_count - 1; i >= 0; i--)
        if (front->edges[i].from == edge.to && front->edges[i].to == edge.from) {
            front->edges[i] = front->edges[--front->edge_count];
            return;
        }
    front->edges[front->edge_count++] = edge;
}

bool cap_triangulate(struct cap *cap, const struct bevel *bevel) {
    // A triangulation of n points has fewer than 2n triangles, and each adds at most one edge.
    int max_triangle_count = 2 * bevel->vertex_count;
    struct front front = {
        bevel->vertices, xcalloc(bevel->vertex_count + max_triangle_count, sizeof *front.edges), 0};
    bool *is_rejected = xcalloc(bevel->vertex_count, sizeof *is_rejected);
    *cap = (struct cap){xcalloc(max_triangle_count, sizeof *cap->triangles), 0};
    for (int i = 0; i < bevel->vertex_count; i++)
        front.edges[front.edge_count++] = (struct edge){i, bevel->vertices[i].next};

    while (front.edge_count > 0 && cap->triangle_count < max_triangle_count) {
        struct edge base = front.edges[front.edge_count - 1];
        int apex = find_apex(&front, base, is_rejected);
        if (apex < 0)
            break;
        int *indices = cap->triangles[cap->triangle_count++];
        indices[0] = base.from;
        indices[1] = base.to;
        indices[2] = apex;
        front.edge_count--;
        advance_front(&front, (struct edge){base.from, apex});
        advance_front(&front, (struct edge){apex, base.to});
    }
    free(is_rejected);
    free(front.edges);
    return front.edge_count == 0;
}
