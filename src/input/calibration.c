#include "input/calibration.h"

#include "util/macros.h"

#include <math.h>

struct calibration calibration_parse(const char *text) {
    const struct calibration identity = {{1, 0, 0, 0, 1, 0}};
    if (!text)
        return identity;
    struct calibration calibration;
    for (size_t i = 0; i < ARRAY_LENGTH(calibration.matrix); i++) {
        char *end;
        calibration.matrix[i] = strtof(text, &end);
        if (end == text || !isfinite(calibration.matrix[i]))
            return identity;
        text = end;
    }
    return calibration;
}

struct vec2 calibration_transform_point(const struct calibration *calibration, struct vec2 point) {
    const float *matrix = calibration->matrix;
    return (struct vec2){matrix[0] * point.x + matrix[1] * point.y + matrix[2],
                         matrix[3] * point.x + matrix[4] * point.y + matrix[5]};
}
