// Geometry that draws an antialiased triangle or erases a previous one. Coordinates are in pixels.
//
// Multisampling would make a tiled GPU load and store four samples per pixel. Instead, a fringe one
// pixel wide, centered on each edge, interpolates from the triangle's color to the background:
//
//      ______________   half a pixel outside: the background's color
//      - - - - - - -    the true edge
//      ______________   half a pixel inside: the triangle's color
//      //// core ////
//
// The background is a solid color, so no blending is needed.
#pragma once

#include "util/geometry.h"

struct vertex {
    struct vec2 position;
    struct color color;
};

struct triangle {
    struct vertex vertices[3];
};

// For GL_TRIANGLES.
struct triangle_mesh {
    struct vertex vertices[30];
    int vertex_count;
};

// Covers every pixel of the fill mesh of `previous`. Omitting the overlap with the next triangle is
// cheaper on average, but a large pointer motion then doubles the render time and misses the
// vblank.
void triangle_mesh_build_erase(struct triangle_mesh *mesh, const struct triangle *previous);
void triangle_mesh_build_fill(struct triangle_mesh *mesh, const struct triangle *triangle,
                              struct color background);

// Contains every pixel of the triangle's fill mesh.
struct rect triangle_get_bounds(const struct triangle *triangle);
