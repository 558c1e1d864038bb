// The pointer-controlled model rotation, and a perspective projection that keeps the text in view.
// Matrices are column-major.
#pragma once

#include "util/geometry.h"

// On the z axis, looking at the origin.
struct camera {
    float distance;
    float glitch_offset;          // the largest
    float radius;                 // of the text's bounding sphere
    struct vec2 half_fov_tangent; // the maximum over all pointer positions
};

struct camera camera_fit_box(struct vec2 half_size, float half_depth, float glitch);

// Model space to world space: pitch by `pointer.y`, then yaw by `pointer.x`.
void camera_get_model_matrix(struct vec2 pointer, float matrix[9]);
// The largest zoom at which the text fits `size` and avoids a `corner` of it. Both are in logical
// orientation. At a distance of 1 from the camera, a pixel is 2 / zoom world units wide.
float camera_get_zoom(const struct camera *camera, struct size size, struct size corner);
// World space to clip space.
void camera_get_projection_matrix(const struct camera *camera, struct size size, float zoom,
                                  enum rotation rotation, float matrix[16]);
