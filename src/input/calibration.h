// The affine transform of udev's LIBINPUT_CALIBRATION_MATRIX, on coordinates from 0 to 1.
#pragma once

#include "util/geometry.h"

struct calibration {
    float matrix[6]; // the first two rows
};

// Returns the identity if `text` is nullptr or does not start with six finite numbers.
struct calibration calibration_parse(const char *text);
struct vec2 calibration_transform_point(const struct calibration *calibration, struct vec2 point);
