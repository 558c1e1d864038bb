#include "gl/program.h"

#include "util/alloc.h"
#include "util/text.h"

#include <stdlib.h>

static const char fullscreen_source[] = {
#include "shaders/fullscreen_triangle.vert.inc"
};

enum { LOG_SIZE = 8192 };

GLuint shader_compile(GLenum type, const char *source, char **log) {
    GLuint shader = glCreateShader(type);
    GLint compiled = GL_FALSE;
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        return shader;
    *log = xcalloc(LOG_SIZE, 1);
    glGetShaderInfoLog(shader, LOG_SIZE, nullptr, *log);
    glDeleteShader(shader);
    return 0;
}

GLuint program_link(GLuint vertex, GLuint fragment, const char *const attributes[], char **log) {
    GLuint program = glCreateProgram();
    GLint linked = GL_FALSE;
    glAttachShader(program, vertex);
    glAttachShader(program, fragment);
    for (GLuint location = 0; attributes[location]; location++)
        glBindAttribLocation(program, location, attributes[location]);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return program;
    *log = xcalloc(LOG_SIZE, 1);
    glGetProgramInfoLog(program, LOG_SIZE, nullptr, *log);
    glDeleteProgram(program);
    return 0;
}

GLuint program_create(const char *name, const char *vertex_source, const char *fragment_source,
                      const char *const attributes[], struct error *error) {
    char *log = nullptr;
    GLuint vertex = shader_compile(GL_VERTEX_SHADER, vertex_source, &log);
    GLuint fragment = vertex ? shader_compile(GL_FRAGMENT_SHADER, fragment_source, &log) : 0;
    GLuint program = fragment ? program_link(vertex, fragment, attributes, &log) : 0;
    if (!program)
        error_fail(error, "the GL driver rejected the built-in %s shader; please report this: %s",
                   name, log);
    free(log);
    glDeleteShader(vertex);
    glDeleteShader(fragment);
    return program;
}

static char *format_fullscreen_source(int version) {
    return version == 100
               ? string_format("%s", fullscreen_source)
               : string_format("#version %d es\n#define attribute in\n#define varying out\n%s",
                               version, fullscreen_source);
}

GLuint shader_compile_fullscreen(int version, struct error *error) {
    char *source = format_fullscreen_source(version), *log = nullptr;
    GLuint shader = shader_compile(GL_VERTEX_SHADER, source, &log);
    if (!shader)
        error_fail(error, "this GPU does not support GLSL ES %d.%02d: %s", version / 100,
                   version % 100, log);
    free(log);
    free(source);
    return shader;
}

GLuint program_create_fullscreen(const char *name, const char *fragment_source,
                                 struct error *error) {
    char *source = format_fullscreen_source(300);
    GLuint program = program_create(name, source, fragment_source,
                                    (const char *const[]){"a_position", nullptr}, error);
    free(source);
    return program;
}

void gl_draw_fullscreen_triangle(void) {
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, (const float[]){-1, -1, 3, -1, -1, 3});
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisableVertexAttribArray(0);
}
