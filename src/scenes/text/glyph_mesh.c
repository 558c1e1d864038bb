#include "scenes/text/glyph_mesh.h"

#include "scenes/text/cap.h"
#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <stdlib.h>

static const float MAX_STROKE_WIDTH_EM = 0.16f;
// The wall's two rings and their extruded copies.
enum { FRINGE_RING_COUNT = 4 };

// The profile is flatter than a circular arc, which would glow only in a thin line at the
// silhouette. The back is nearly flat, so that the silhouette stays on the wall.
static const struct ring high_rings[] = {
    {1, 1, 90}, {0.72f, 0.9f, 50}, {0, 0.44f, 0}, {0, -0.44f, 0}, {1, -0.6f, -90},
};
// The cap's normals tilt outward, so that small glyphs stay bright.
static const struct ring low_rings[] = {{1, 1, 60}, {0.6f, 0.8f, 25}, {0, 0.3f, 0}, {1, -1, -40}};
static const struct ring lowest_rings[] = {{1, 1, 35}, {0, 0.3f, 0}, {1, -1, -40}};

const struct level_of_detail levels_of_detail[LOD_COUNT] = {
    {128, 0.0015f, 0.2f, ARRAY_LENGTH(high_rings), high_rings, 2},
    {96, 0.003f, 0.25f, ARRAY_LENGTH(high_rings), high_rings, 2},
    {80, 0.008f, 1, ARRAY_LENGTH(low_rings), low_rings, 2},
    {48, 0.022f, 2, ARRAY_LENGTH(lowest_rings), lowest_rings, 1},
};

static void add_ring(struct mesh *mesh, const struct bevel *bevel, struct vec2 bitmap_origin,
                     const struct level_of_detail *lod, struct ring ring) {
    float angle = ring.elevation_degrees * (float)M_PI / 180, z = ring.depth * GLYPH_HALF_DEPTH;
    float normal_z = sinf(angle), normal_xy_length = cosf(angle);
    for (const struct bevel_vertex *vertex = bevel->vertices;
         vertex < bevel->vertices + bevel->vertex_count; vertex++) {
        struct vec2 position =
            vec2_scale(vec2_add(bitmap_origin, vec2_mix(vertex->outer, vertex->inner, ring.inset)),
                       WORLD_UNITS_PER_EM / lod->pixels_per_em);
        struct vec2 normal = vec2_scale(vertex->normal, normal_xy_length);
        mesh->vertices[mesh->vertex_count++] = (struct mesh_vertex){
            .position = {position.x, position.y, z}, .normal = {normal.x, normal.y, normal_z}};
    }
}

static void add_triangle(struct mesh *mesh, int ring_start, int a, int b, int c) {
    mesh->indices[mesh->index_count++] = ring_start + a;
    mesh->indices[mesh->index_count++] = ring_start + b;
    mesh->indices[mesh->index_count++] = ring_start + c;
}

// Front to back, so that the early depth test rejects hidden fragments.
static void add_triangles(struct mesh *mesh, const struct bevel *bevel, const struct cap *cap) {
    int ring_length = bevel->vertex_count, last_ring_start = mesh->vertex_count - ring_length;
    for (int i = 0; i < cap->triangle_count; i++)
        add_triangle(mesh, 0, cap->triangles[i][0], cap->triangles[i][1], cap->triangles[i][2]);
    for (int ring = 0; ring < last_ring_start; ring += ring_length)
        for (int i = 0; i < ring_length; i++) {
            int next = bevel->vertices[i].next;
            add_triangle(mesh, ring, i, ring_length + i, next);
            add_triangle(mesh, ring, next, ring_length + i, ring_length + next);
        }
    for (int i = 0; i < cap->triangle_count; i++)
        add_triangle(mesh, last_ring_start, cap->triangles[i][2], cap->triangles[i][1],
                     cap->triangles[i][0]);
}

// Adds a quad between the edge from `a` to `b` and its extruded copy.
static void add_fringe_quad(struct mesh *fringe, int a, int b) {
    int copy_offset = fringe->vertex_count / 2;
    add_triangle(fringe, 0, a, copy_offset + a, b);
    add_triangle(fringe, 0, b, copy_offset + a, copy_offset + b);
}

// `wall` has the vertices of the wall's front ring, then those of its back ring.
static void build_fringe(struct mesh *fringe, const struct mesh_vertex *wall,
                         const struct bevel *bevel) {
    int ring_length = bevel->vertex_count, wall_length = 2 * ring_length;
    fringe->vertex_count = FRINGE_RING_COUNT * ring_length;
    fringe->vertices = xcalloc(fringe->vertex_count, sizeof *fringe->vertices);
    fringe->indices = xcalloc(3 * 6 * (size_t)ring_length, sizeof *fringe->indices);
    for (int i = 0; i < wall_length; i++) {
        fringe->vertices[i] = fringe->vertices[wall_length + i] = wall[i];
        fringe->vertices[wall_length + i].extrusion = 1;
    }
    for (int i = 0; i < ring_length; i++) {
        int next = bevel->vertices[i].next;
        add_fringe_quad(fringe, i, next);
        add_fringe_quad(fringe, ring_length + i, ring_length + next);
        add_fringe_quad(fringe, i, ring_length + i);
    }
}

bool glyph_mesh_build(struct mesh *mesh, struct mesh *fringe, const struct coverage_bitmap *bitmap,
                      struct vec2 bitmap_origin, const struct level_of_detail *lod) {
    float pixels_per_em = lod->pixels_per_em;
    struct bevel_config config = {lod->tolerance_em * pixels_per_em,
                                  lod->max_segment_length_em * pixels_per_em,
                                  MAX_STROKE_WIDTH_EM * pixels_per_em};
    struct bevel bevel;
    struct cap cap = {};
    int ring_count = lod->ring_count;
    bool ok = bevel_build(&bevel, bitmap, config,
                          MAX_MESH_VERTICES / MAX(ring_count, FRINGE_RING_COUNT)) &&
              cap_triangulate(&cap, &bevel);
    *mesh = *fringe = (struct mesh){};
    if (ok) {
        int triangle_count = 2 * (cap.triangle_count + (ring_count - 1) * bevel.vertex_count);
        mesh->vertices = xcalloc((size_t)ring_count * bevel.vertex_count, sizeof *mesh->vertices);
        mesh->indices = xcalloc(3 * (size_t)triangle_count, sizeof *mesh->indices);
        for (int ring = 0; ring < ring_count; ring++)
            add_ring(mesh, &bevel, bitmap_origin, lod, lod->rings[ring]);
        add_triangles(mesh, &bevel, &cap);
        build_fringe(fringe, mesh->vertices + lod->wall_ring * bevel.vertex_count, &bevel);
    }
    free(cap.triangles);
    free(bevel.vertices);
    return ok;
}

void mesh_finish(struct mesh *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
}
