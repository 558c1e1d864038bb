// Sets uniforms of any numeric type from numbers.
#pragma once

#include <GLES3/gl3.h>

enum { MAX_UNIFORM_VALUES = 64 };

struct uniform {
    char name[128]; // without [0]
    GLint location, array_size;
    GLenum type;
    bool is_array;
};

// Of one element; 0 unless `type` is a scalar, a vector or a square matrix.
int uniform_count_components(GLenum type);

// The program must be in use. `values` has every component of every element.
void uniform_set_values(const struct uniform *uniform, const double values[]);

// Parses "V[,V...]". Returns the count, or 0 if `text` is invalid.
int uniform_parse_values(const char *text, double values[MAX_UNIFORM_VALUES]);
