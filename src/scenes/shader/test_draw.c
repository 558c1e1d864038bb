#include "scenes/shader/test_draw.h"

#include "gl/render_target.h"
#include "util/log.h"

#include <string.h>

enum { TARGET_DIMENSION = 16 };

static bool preserves_clear_color(const struct scene *scene, const uint8_t color[4]) {
    uint8_t pixels[TARGET_DIMENSION * TARGET_DIMENSION][4] = {};
    glClearColor(color[0] / 255.0f, color[1] / 255.0f, color[2] / 255.0f, color[3] / 255.0f);
    glClear(GL_COLOR_BUFFER_BIT);
    struct scene_frame frame = {.input = {.time_s = 1, .delta_s = NOMINAL_FRAME_S},
                                .size = {TARGET_DIMENSION, TARGET_DIMENSION}};
    scene->draw(scene, &frame, nullptr);
    glReadPixels(0, 0, TARGET_DIMENSION, TARGET_DIMENSION, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int i = 0; i < TARGET_DIMENSION * TARGET_DIMENSION; i++)
        if (memcmp(pixels[i], color, 4) != 0)
            return false;
    return true;
}

bool test_draw_is_blank(const struct scene *scene) {
    struct render_target target = {};
    struct error error = {};
    bool is_bound = render_target_bind(&target, (struct size){TARGET_DIMENSION, TARGET_DIMENSION},
                                       false, &error);
    if (!is_bound)
        log_warning("skipping the shader's test draw: %s", error.message);
    glViewport(0, 0, TARGET_DIMENSION, TARGET_DIMENSION);
    // Two clear colors, because the shader's output may equal one of them.
    bool is_blank = is_bound && preserves_clear_color(scene, (uint8_t[]){255, 0, 255, 0}) &&
                    preserves_clear_color(scene, (uint8_t[]){0, 255, 0, 255});
    render_target_finish(&target);
    glUseProgram(0); // a program that is in use cannot be deleted

    return is_blank;
}
