#include "scenes/text/camera.h"

#include "util/alloc.h"

#include <math.h>
#include <string.h>

// In radians, with the pointer at the edge of the viewport.
static const float MAX_YAW = 0.45f, MAX_PITCH = 0.35f;
static const float DISTANCE_IN_RADII = 2.8f;
// The margin also covers the pointer positions between the sampled ones.
static const float VIEWPORT_FRACTION = 0.92f;
static const float GLITCH_OFFSET = 0.07f; // at a strength of 1
enum { POINTER_STEP_COUNT = 4 };

void camera_get_model_matrix(struct vec2 pointer, float matrix[9]) {
    float sin_yaw = sinf(MAX_YAW * pointer.x), cos_yaw = cosf(MAX_YAW * pointer.x);
    float sin_pitch = sinf(MAX_PITCH * pointer.y), cos_pitch = cosf(MAX_PITCH * pointer.y);
    const float columns[3][3] = {
        {cos_yaw, 0, -sin_yaw},
        {-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch},
        {sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch},
    };
    memcpy(matrix, columns, sizeof columns);
}

// The box is symmetric, so sampling one corner at every pointer position covers all four at `z`.
static void expand_field_of_view(struct camera *camera, struct vec2 corner, float z) {
    for (int row = -POINTER_STEP_COUNT; row <= POINTER_STEP_COUNT; row++)
        for (int column = -POINTER_STEP_COUNT; column <= POINTER_STEP_COUNT; column++) {
            float model[9], position[3];
            camera_get_model_matrix(
                (struct vec2){(float)column / POINTER_STEP_COUNT, (float)row / POINTER_STEP_COUNT},
                model);
            for (int axis = 0; axis < 3; axis++)
                position[axis] =
                    model[axis] * corner.x + model[3 + axis] * corner.y + model[6 + axis] * z;
            float depth = camera->distance - position[2] - camera->glitch_offset;
            camera->half_fov_tangent.x = MAX(camera->half_fov_tangent.x,
                                             (fabsf(position[0]) + camera->glitch_offset) / depth);
            camera->half_fov_tangent.y =
                MAX(camera->half_fov_tangent.y, fabsf(position[1]) / depth);
        }
}

struct camera camera_fit_box(struct vec2 half_size, float half_depth, float glitch) {
    float radius = hypotf(hypotf(half_size.x, half_size.y), half_depth) + glitch * GLITCH_OFFSET;
    struct camera camera = {.distance = DISTANCE_IN_RADII * radius,
                            .glitch_offset = glitch * GLITCH_OFFSET,
                            .radius = radius};
    expand_field_of_view(&camera, half_size, half_depth);
    expand_field_of_view(&camera, half_size, -half_depth);
    return camera;
}

static float fit_zoom(const struct camera *camera, int width, int height) {
    return MIN(width / camera->half_fov_tangent.x, height / camera->half_fov_tangent.y);
}

// The text stays centered, so it passes either beside or below the corner.
float camera_get_zoom(const struct camera *camera, struct size size, struct size corner) {
    float zoom_beside = fit_zoom(camera, size.width - 2 * corner.width, size.height);
    float zoom_below = fit_zoom(camera, size.width, size.height - 2 * corner.height);
    return MIN(VIEWPORT_FRACTION * fit_zoom(camera, size.width, size.height),
               MAX(zoom_beside, zoom_below));
}

void camera_get_projection_matrix(const struct camera *camera, struct size size, float zoom,
                                  enum rotation rotation, float matrix[16]) {
    struct vec2 x_axis = vec2_rotate((struct vec2){zoom / size.width, 0}, rotation);
    struct vec2 y_axis = vec2_rotate((struct vec2){0, zoom / size.height}, rotation);
    // The near and far planes are tangent to the bounding sphere, for 16-bit depth precision.
    const float columns[4][4] = {
        {x_axis.x, x_axis.y, 0, 0},
        {y_axis.x, y_axis.y, 0, 0},
        {0, 0, -camera->distance / camera->radius, -1},
        {0, 0, camera->radius, camera->distance},
    };
    memcpy(matrix, columns, sizeof columns);
}
