// Off-screen rendering: a framebuffer object, and copying textures and pixels.
#pragma once

#include "util/error.h"
#include "util/image.h"

#include <GLES2/gl2.h>

// All zero is a target with no storage yet.
struct render_target {
    GLuint framebuffer, texture, depth_buffer;
    struct size size;
    bool is_float; // RGBA32F; set by the caller
};

// Binds the target, after allocating new storage if the size or the depth buffer has changed.
bool render_target_bind(struct render_target *target, struct size size, bool has_depth,
                        struct error *error);
// The same for a new target whose `texture` the caller has set.
bool render_target_attach(struct render_target *target, struct size size, bool has_depth,
                          struct error *error);
void render_target_finish(struct render_target *target);

// A bound texture with no storage yet, with the wrap mode that ES 2.0 requires for any size.
GLuint texture_create(GLint filter);

// Returns 0 on failure. Free with glDeleteProgram.
GLuint blit_create_program(struct error *error);
// Draws the bottom-left `area` of `texture` over the viewport: rotated, scaled and opaque.
void blit_texture_area(GLuint program, GLuint texture, struct size texture_size, struct size area,
                       enum rotation rotation);

// The same for a texture whose top row is first.
void blit_imported_area(GLuint program, GLuint texture, struct size texture_size, struct size area);

// Waits for the GPU and reads back the bound framebuffer.
struct image gl_read_image(struct size size);
