// One glyph as a closed mesh: a cross-section swept along the bevel, between two caps.
//
// Its silhouette lies on the edges of the side wall. Multisampling would make a tile GPU store four
// samples per pixel, so a second mesh, the fringe, antialiases those edges: it has a quad on each,
// which the vertex shader extrudes by one pixel and fades out.
#pragma once

#include "scenes/text/outline.h"

// vc4 truncates indices to 16 bits.
enum { MAX_MESH_VERTICES = UINT16_MAX };

// One world unit is about the cap height of the font.
#define WORLD_UNITS_PER_EM 1.4f
#define GLYPH_HALF_DEPTH 0.16f

struct mesh_vertex {
    float position[3], normal[3];
    float extrusion; // 1 on the fringe's outer edge, otherwise 0
    float band_bias; // added to y / BAND_HEIGHT, it gives a value within the vertex's band
};

// Indexed triangles, counterclockwise from outside.
struct mesh {
    struct mesh_vertex *vertices;
    uint16_t *indices;
    int vertex_count, index_count;
};

// One point of a stroke's cross-section.
struct ring {
    float inset;             // 0 at the bevel's outer contour, 1 at its inner contour
    float depth;             // 1 at the front, -1 at the back
    float elevation_degrees; // of the normal: 90 is +z, -90 is -z
};

struct level_of_detail {
    int pixels_per_em; // of the coverage bitmap
    float tolerance_em, max_segment_length_em;
    int ring_count;
    const struct ring *rings; // from front to back
    int wall_ring;            // the side wall is between this ring and the next
};

// From the finest to the coarsest.
enum { LOD_COUNT = 4 };
extern const struct level_of_detail levels_of_detail[LOD_COUNT];

// `bitmap_origin` is the position of the bottom left pixel, in pixels from the glyph's origin.
// The fringe's triangles have no consistent winding, so draw them without culling.
// Returns false if the outline is too complex to triangulate.
bool glyph_mesh_build(struct mesh *mesh, struct mesh *fringe, const struct coverage_bitmap *bitmap,
                      struct vec2 bitmap_origin, const struct level_of_detail *lod);
void mesh_finish(struct mesh *mesh);
