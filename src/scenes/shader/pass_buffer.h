// The texture that a pass draws into, for other passes or its own next frame to read.
#pragma once

#include "gl/render_target.h"

// All zero, but for the first three members, has no storage yet.
struct pass_buffer {
    bool is_float;  // RGBA32F
    bool is_double; // the pass reads its previous frame
    bool has_mipmaps;
    struct render_target targets[2];
    int front_index; // of the last finished frame
    GLuint reduce_program;
};

void pass_buffer_finish(struct pass_buffer *buffer);

// Frees the storage, so that the next resize starts from zero.
void pass_buffer_clear(struct pass_buffer *buffer);

// New storage is zero. Old content is resampled, by `blit_program` unless it is float.
bool pass_buffer_resize(struct pass_buffer *buffer, struct size size, GLuint blit_program,
                        struct error *error);

// These bracket the pass's draw.
void pass_buffer_bind(const struct pass_buffer *buffer);
bool pass_buffer_swap(struct pass_buffer *buffer, struct error *error);

const struct render_target *pass_buffer_get_front(const struct pass_buffer *buffer);

// Of the current context.
bool gl_can_render_floats(void);
bool gl_can_filter_floats(void);
