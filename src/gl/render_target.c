#include "gl/render_target.h"

#include "gl/program.h"

#include <GLES2/gl2ext.h>

static const char blit_vertex_source[] = {
#include "shaders/blit.vert.inc"
};
static const char blit_fragment_source[] = {
#include "shaders/blit.frag.inc"
};

static const char *get_status_name(GLenum status) {
    switch (status) {
    case GL_FRAMEBUFFER_UNSUPPORTED:
        return "GL_FRAMEBUFFER_UNSUPPORTED";
    case GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT:
        return "GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT";
    default:
        return "GL_FRAMEBUFFER_INCOMPLETE";
    }
}

bool render_target_bind(struct render_target *target, struct size size, bool has_depth,
                        struct error *error) {
    if (size_equal(target->size, size) && (target->depth_buffer != 0) == has_depth) {
        glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
        return true;
    }
    render_target_finish(target);
    target->texture = texture_create(GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, target->is_float ? GL_RGBA32F_EXT : GL_RGBA, size.width,
                 size.height, 0, GL_RGBA, target->is_float ? GL_FLOAT : GL_UNSIGNED_BYTE, nullptr);
    return render_target_attach(target, size, has_depth, error);
}

bool render_target_attach(struct render_target *target, struct size size, bool has_depth,
                          struct error *error) {
    target->size = size;
    glGenFramebuffers(1, &target->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture, 0);
    if (has_depth) {
        glGenRenderbuffers(1, &target->depth_buffer);
        glBindRenderbuffer(GL_RENDERBUFFER, target->depth_buffer);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT16, size.width, size.height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER,
                                  target->depth_buffer);
    }
    GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER);
    if (status == GL_FRAMEBUFFER_COMPLETE)
        return true;
    render_target_finish(target);
    return error_set(error, ERROR_UNSUPPORTED,
                     "glCheckFramebufferStatus failed for a %dx%d framebuffer object: %s (0x%x)",
                     size.width, size.height, get_status_name(status), status);
}

void render_target_finish(struct render_target *target) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteRenderbuffers(1, &target->depth_buffer);
    glDeleteTextures(1, &target->texture);
    *target = (struct render_target){.is_float = target->is_float};
}

GLuint texture_create(GLint filter) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

GLuint blit_create_program(struct error *error) {
    return program_create("blit", blit_vertex_source, blit_fragment_source,
                          (const char *const[]){"a_vertex", nullptr}, error);
}

// Short of the texture's edge, it stops at the last texel's center, so filtering stays in the area.
static float get_max_texcoord(int area_length, int texture_length) {
    return area_length == texture_length ? 1 : ((float)area_length - 0.5f) / (float)texture_length;
}

static void draw_quad(GLuint program, GLuint texture, struct vec2 origin, struct vec2 max,
                      enum rotation rotation) {
    static const struct vec2 quad[] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    struct {
        struct vec2 position, texcoord;
    } vertices[ARRAY_LENGTH(quad)];
    for (size_t i = 0; i < ARRAY_LENGTH(quad); i++) {
        vertices[i].position = vec2_rotate(quad[i], rotation);
        vertices[i].texcoord =
            (struct vec2){quad[i].x > 0 ? max.x : origin.x, quad[i].y > 0 ? max.y : origin.y};
    }
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, texture);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, vertices);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, ARRAY_LENGTH(vertices));
    glDisableVertexAttribArray(0);
}

void blit_texture_area(GLuint program, GLuint texture, struct size texture_size, struct size area,
                       enum rotation rotation) {
    draw_quad(program, texture, (struct vec2){},
              (struct vec2){get_max_texcoord(area.width, texture_size.width),
                            get_max_texcoord(area.height, texture_size.height)},
              rotation);
}

void blit_imported_area(GLuint program, GLuint texture, struct size texture_size,
                        struct size area) {
    draw_quad(program, texture, (struct vec2){0, 1},
              (struct vec2){get_max_texcoord(area.width, texture_size.width),
                            1 - get_max_texcoord(area.height, texture_size.height)},
              ROTATE_0);
}

struct image gl_read_image(struct size size) {
    struct image image = image_create(size);
    glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels);
    return image;
}
