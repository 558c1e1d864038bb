#include "scenes/workload/check.h"

#include "gl/render_target.h"

#include <math.h>
#include <stdlib.h>

// A layer adds at least 4 to a channel, or nothing.
enum { TOLERANCE = 1, UNPREDICTABLE = -1 };

static int get_arithmetic_level(double x, double y, int channel) {
    static const double FIXED_POINT = 0.618, MARGIN = 0.01;
    const double inputs[][2] = {{x, x}, {y, y}, {1 - x, 1 - y}};
    int level = 0;
    for (int i = 0; i < 2; i++) {
        if (fabs(inputs[channel][i] - FIXED_POINT) < MARGIN)
            return UNPREDICTABLE;
        level += 8 * (inputs[channel][i] > FIXED_POINT);
    }
    return level;
}

static int get_texture_level(int x, int y, int channel) {
    int level = 0;
    for (int i = 0; i < 4; i++)
        level += 4 * workload_get_noise((x + i % 2 * NOISE_SIZE / 2) / NOISE_BLOCK_SIZE,
                                        (y + i / 2 * NOISE_SIZE / 2) / NOISE_BLOCK_SIZE, channel);
    return level;
}

// What one layer adds or subtracts at x, y within `area`.
static int get_level(enum workload workload, struct rect area, int x, int y, int channel,
                     int layer_index) {
    switch (workload) {
    case WORKLOAD_TEXTURE:
        return get_texture_level(x, y, channel);
    case WORKLOAD_ARITHMETIC:
        return get_arithmetic_level((x + 0.5) / area.width, (y + 0.5) / area.height, channel);
    case WORKLOAD_UPLOAD:
        return 16 * workload_get_noise(x, y + layer_index, channel);
    default:
        return 4 << channel;
    }
}

static int get_expected_value(enum workload workload, const struct workload_plan *plan, int x,
                              int y, int channel) {
    if (get_level(workload, plan->area, x, y, channel, 0) == UNPREDICTABLE)
        return UNPREDICTABLE;
    int cell_size = workload_specs[workload].cell_size;
    int element_index = cell_size ? y / cell_size * (PATCH_SIZE / cell_size) + x / cell_size : y;
    int layer_count = plan->layer_count + (element_index < plan->last_element_count), value = 0;
    // Each complete cycle of additions and subtractions cancels out.
    for (int i = 0; i < layer_count % (2 * LAYERS_PER_SIGN); i++)
        value += (i < LAYERS_PER_SIGN ? 1 : -1) *
                 get_level(workload, plan->area, x, y, channel, i % LAYERS_PER_SIGN);
    return value;
}

// Checks only pixels whose texture samples lie inside one noise block, because the precision of
// filtering varies between GPUs.
static bool compare_pixels(const struct image *image, enum workload workload, double load,
                           struct error *error) {
    struct workload_plan plan = workload_create_plan(workload, load, image->size);
    int column_step = NOISE_BLOCK_SIZE * (1 + plan.area.width / 256);
    for (int y = 1; y < plan.area.height; y += NOISE_BLOCK_SIZE)
        for (int x = 1; x < plan.area.width; x += column_step)
            for (int channel = 0; channel < 3; channel++) {
                size_t index = (size_t)(plan.area.y + y) * image->size.width + plan.area.x + x;
                int actual = image->pixels[4 * index + channel];
                int expected = get_expected_value(workload, &plan, x, y, channel);
                if (expected != UNPREDICTABLE && abs(actual - expected) > TOLERANCE)
                    return error_fail(error,
                                      "wrong pixels in the %s workload: channel %d at %d,%d is %d, "
                                      "not %d",
                                      workload_specs[workload].name, channel, plan.area.x + x,
                                      plan.area.y + y, actual, expected);
            }
    return true;
}

bool workload_check_pixels(const struct scene *scene, enum workload workload, double load,
                           struct size size, struct error *error) {
    if (MIN(size.width, size.height) < PATCH_SIZE)
        return error_fail(error, "a workload needs at least %dx%d pixels, not %dx%d", PATCH_SIZE,
                          PATCH_SIZE, size.width, size.height);
    struct render_target target = {};
    if (!render_target_bind(&target, size, false, error))
        return false;
    glViewport(0, 0, size.width, size.height);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    scene->draw(scene, &(struct scene_frame){.size = size}, nullptr);
    struct image image = gl_read_image(size);
    render_target_finish(&target);
    bool is_correct = compare_pixels(&image, workload, load, error);
    free(image.pixels);
    return is_correct;
}
