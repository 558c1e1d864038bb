#include "scenes/triangle_mesh.h"

#include "util/alloc.h"

#include <math.h>

static const float FRINGE_HALF_WIDTH = 0.5f;
// Exceeds the fringe, because the rasterizer snaps vertices to its subpixel grid.
static const float ERASE_MARGIN = 0.75f;

// The points where dot(normal, point) = offset. The normal has length 1 and points outward.
struct line {
    struct vec2 normal;
    float offset;
};

static float interpolate(float start, float end, float fraction) {
    return start + (end - start) * fraction;
}

static struct vertex interpolate_vertices(struct vertex a, struct vertex b, float fraction) {
    return (struct vertex){
        {interpolate(a.position.x, b.position.x, fraction),
         interpolate(a.position.y, b.position.y, fraction)},
        {interpolate(a.color.red, b.color.red, fraction),
         interpolate(a.color.green, b.color.green, fraction),
         interpolate(a.color.blue, b.color.blue, fraction)},
    };
}

static float get_signed_distance(struct line line, struct vec2 point) {
    return line.normal.x * point.x + line.normal.y * point.y - line.offset;
}

static float get_edge_length(const struct triangle *triangle, int edge_index) {
    struct vec2 start = triangle->vertices[edge_index].position;
    struct vec2 end = triangle->vertices[(edge_index + 1) % 3].position;
    return hypotf(end.x - start.x, end.y - start.y);
}

static struct line reverse_line(struct line line) {
    return (struct line){{-line.normal.x, -line.normal.y}, -line.offset};
}

// Edge i runs from vertex i to the next vertex.
static struct line get_edge_line(const struct triangle *triangle, int edge_index) {
    struct vec2 start = triangle->vertices[edge_index].position;
    struct vec2 end = triangle->vertices[(edge_index + 1) % 3].position;
    float length = get_edge_length(triangle, edge_index);
    struct line line = {{(end.y - start.y) / length, (start.x - end.x) / length}, 0};
    line.offset = get_signed_distance(line, start);
    struct vec2 opposite = triangle->vertices[(edge_index + 2) % 3].position;
    return get_signed_distance(line, opposite) > 0 ? reverse_line(line) : line;
}

// Moves every edge outward by `distance`, by scaling about the incenter.
static struct triangle offset_edges(const struct triangle *triangle, float distance) {
    const struct vertex *vertices = triangle->vertices;
    float opposite_lengths[] = {get_edge_length(triangle, 1), get_edge_length(triangle, 2),
                                get_edge_length(triangle, 0)};
    struct vertex incenter =
        interpolate_vertices(vertices[0], vertices[1],
                             opposite_lengths[1] / (opposite_lengths[0] + opposite_lengths[1]));
    incenter = interpolate_vertices(
        incenter, vertices[2],
        opposite_lengths[2] / (opposite_lengths[0] + opposite_lengths[1] + opposite_lengths[2]));
    float inradius = -get_signed_distance(get_edge_line(triangle, 0), incenter.position);

    struct triangle result;
    for (int i = 0; i < 3; i++)
        result.vertices[i] =
            interpolate_vertices(incenter, vertices[i], fmaxf(0, 1 + distance / inradius));
    return result;
}

static void append_triangle(struct triangle_mesh *mesh, struct vertex a, struct vertex b,
                            struct vertex c) {
    mesh->vertices[mesh->vertex_count++] = a;
    mesh->vertices[mesh->vertex_count++] = b;
    mesh->vertices[mesh->vertex_count++] = c;
}

void triangle_mesh_build_erase(struct triangle_mesh *mesh, const struct triangle *previous) {
    struct triangle cover = offset_edges(previous, ERASE_MARGIN);
    mesh->vertex_count = 0;
    append_triangle(mesh, cover.vertices[0], cover.vertices[1], cover.vertices[2]);
}

static struct vertex get_fringe_vertex(const struct triangle *triangle, int vertex_index,
                                       int edge_index, struct color background) {
    struct vec2 position = triangle->vertices[vertex_index].position,
                normal = get_edge_line(triangle, edge_index).normal;
    return (struct vertex){
        {position.x + FRINGE_HALF_WIDTH * normal.x, position.y + FRINGE_HALF_WIDTH * normal.y},
        background};
}

void triangle_mesh_build_fill(struct triangle_mesh *mesh, const struct triangle *triangle,
                              struct color background) {
    mesh->vertex_count = 0;
    struct triangle core = offset_edges(triangle, -FRINGE_HALF_WIDTH);
    append_triangle(mesh, core.vertices[0], core.vertices[1], core.vertices[2]);
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        struct vertex start = get_fringe_vertex(triangle, i, i, background);
        struct vertex end = get_fringe_vertex(triangle, next, i, background);
        append_triangle(mesh, core.vertices[i], start, end);
        append_triangle(mesh, core.vertices[i], end, core.vertices[next]);
        // A bevel join, because a miter join leaves a faint spike at an acute angle.
        append_triangle(mesh, core.vertices[next], end,
                        get_fringe_vertex(triangle, next, next, background));
    }
}

struct rect triangle_get_bounds(const struct triangle *triangle) {
    struct rect bounds = {};
    for (int i = 0; i < 3; i++) {
        struct vec2 position = triangle->vertices[i].position;
        bounds = rect_union(
            bounds, (struct rect){(int)floorf(position.x) - 1, (int)floorf(position.y) - 1, 3, 3});
    }
    return bounds;
}
