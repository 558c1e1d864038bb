// Finds which of a vertex shader's attributes are the position and the color.
#pragma once

#include "scenes/shader/user_program.h"

struct attribute_locations {
    GLint position, color; // -1 if the program has no such attribute
};

bool attributes_find_locations(struct attribute_locations *locations,
                               const struct user_program *program, struct error *error);
