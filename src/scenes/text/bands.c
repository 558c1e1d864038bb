#include "scenes/text/bands.h"

#include "util/array.h"

#include <math.h>
#include <stdlib.h>

// Shifted bands meet in T-junctions, which would otherwise leave single pixels uncovered.
static const float OVERLAP = 0.001f;

// A triangle that two parallel planes have clipped.
struct polygon {
    int indices[5], count;
};

struct builder {
    ARRAY_OF(struct mesh_vertex) vertices;
    ARRAY_OF(uint16_t) indices;
};

static int get_band_index(const struct mesh_vertex *vertex) {
    return (int)floorf(vertex->position[1] / BAND_HEIGHT);
}

// From `lower` to `upper`, so that both triangles of an edge get the same position.
static int add_cut_vertex(struct builder *builder, struct mesh_vertex lower,
                          struct mesh_vertex upper, int boundary_index, float band_bias) {
    float y = (float)boundary_index * BAND_HEIGHT;
    float weight = (y - lower.position[1]) / (upper.position[1] - lower.position[1]);
    struct mesh_vertex vertex = {.extrusion =
                                     lower.extrusion + weight * (upper.extrusion - lower.extrusion),
                                 .band_bias = band_bias};
    for (int i = 0; i < 3; i++) {
        vertex.position[i] = lower.position[i] + weight * (upper.position[i] - lower.position[i]);
        vertex.normal[i] = lower.normal[i] + weight * (upper.normal[i] - lower.normal[i]);
    }
    vertex.position[1] -= band_bias * OVERLAP;
    ARRAY_APPEND(&builder->vertices, vertex);
    return builder->vertices.count - 1;
}

static struct polygon clip_triangle(struct builder *builder, const struct mesh *mesh,
                                    const uint16_t *triangle, int band_index) {
    struct polygon polygon = {};
    for (int i = 0; i < 3; i++) {
        struct mesh_vertex from = mesh->vertices[triangle[i]];
        struct mesh_vertex to = mesh->vertices[triangle[(i + 1) % 3]];
        if (get_band_index(&from) == band_index)
            polygon.indices[polygon.count++] = triangle[i];
        bool is_rising = from.position[1] < to.position[1];
        struct mesh_vertex lower = is_rising ? from : to, upper = is_rising ? to : from;
        for (int step = 0; step < 2; step++) {
            bool is_top = step == is_rising;
            int boundary_index = band_index + is_top;
            if (get_band_index(&lower) < boundary_index && boundary_index <= get_band_index(&upper))
                polygon.indices[polygon.count++] =
                    add_cut_vertex(builder, lower, upper, boundary_index, is_top ? -0.5f : 0.5f);
        }
    }
    return polygon;
}

static void add_triangle(struct builder *builder, const struct mesh *mesh,
                         const uint16_t *triangle) {
    int a = get_band_index(&mesh->vertices[triangle[0]]);
    int b = get_band_index(&mesh->vertices[triangle[1]]);
    int c = get_band_index(&mesh->vertices[triangle[2]]);
    for (int band_index = MIN(MIN(a, b), c); band_index <= MAX(MAX(a, b), c); band_index++) {
        struct polygon polygon = clip_triangle(builder, mesh, triangle, band_index);
        for (int i = 2; i < polygon.count; i++) {
            ARRAY_APPEND(&builder->indices, polygon.indices[0]);
            ARRAY_APPEND(&builder->indices, polygon.indices[i - 1]);
            ARRAY_APPEND(&builder->indices, polygon.indices[i]);
        }
    }
}

void mesh_split_into_bands(struct mesh *mesh) {
    struct builder builder = {};
    for (int i = 0; i < mesh->vertex_count; i++) {
        // The GPU's rounding must not move a vertex to another band.
        struct mesh_vertex vertex = mesh->vertices[i];
        vertex.band_bias = (float)get_band_index(&vertex) + 0.5f - vertex.position[1] / BAND_HEIGHT;
        ARRAY_APPEND(&builder.vertices, vertex);
    }
    for (int i = 0; i < mesh->index_count; i += 3)
        add_triangle(&builder, mesh, &mesh->indices[i]);
    struct mesh split = {builder.vertices.items, builder.indices.items, builder.vertices.count,
                         builder.indices.count};
    if (split.vertex_count > MAX_MESH_VERTICES) {
        mesh_finish(&split);
        return;
    }
    mesh_finish(mesh);
    *mesh = split;
}
