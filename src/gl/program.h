// Compiling and linking shader programs.
#pragma once

#include "util/error.h"

#include <GLES2/gl2.h>

// Both return 0 on failure, and set *log to the driver's info log, which the caller frees.
GLuint shader_compile(GLenum type, const char *source, char **log);
// Attribute i of the nullptr-terminated list gets location i.
GLuint program_link(GLuint vertex, GLuint fragment, const char *const attributes[], char **log);

// A program from built-in sources. Returns 0 on failure.
GLuint program_create(const char *name, const char *vertex_source, const char *fragment_source,
                      const char *const attributes[], struct error *error);

// The vertex shader of a triangle that covers the viewport, for a fragment shader of that GLSL ES
// version, such as 300. Returns 0 on failure.
GLuint shader_compile_fullscreen(int version, struct error *error);

// A program from that and a built-in fragment shader of version 300, and the draw call for it.
GLuint program_create_fullscreen(const char *name, const char *fragment_source,
                                 struct error *error);
void gl_draw_fullscreen_triangle(void);
