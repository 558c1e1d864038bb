// The texture of a channel that is a file or is generated.
#pragma once

#include "scenes/shader/project.h"

#include <GLES3/gl3.h>

enum { MAX_TEXTURE_DIMENSION = 8192 };

struct texture {
    GLuint id;
    struct size size;
    int depth; // 1 unless it is a volume
};

// `target` follows from the sampler's type. A cube map is six files, or one with its faces in a
// column; a volume is Shadertoy's .bin. The caller deletes `id` even on failure.
bool texture_load_channel(struct texture *texture, const struct channel *channel, GLenum target,
                          struct error *error);
