#include "scenes/shader/pass_buffer.h"

#include "gl/context.h"
#include "gl/program.h"

#include <GLES3/gl3.h>

static const char reduce_source[] = {
#include "shaders/reduce.frag.inc"
};

bool gl_can_render_floats(void) {
    return gl_has_es3() && gl_has_extension("GL_EXT_color_buffer_float");
}

bool gl_can_filter_floats(void) {
    return gl_has_extension("GL_OES_texture_float_linear");
}

void pass_buffer_clear(struct pass_buffer *buffer) {
    render_target_finish(&buffer->targets[0]);
    render_target_finish(&buffer->targets[1]);
}

void pass_buffer_finish(struct pass_buffer *buffer) {
    pass_buffer_clear(buffer);
    glDeleteProgram(buffer->reduce_program);
}

const struct render_target *pass_buffer_get_front(const struct pass_buffer *buffer) {
    return &buffer->targets[buffer->front_index];
}

// glGenerateMipmap needs a format that the GPU can filter.
static bool reduce_levels(struct pass_buffer *buffer, const struct render_target *target,
                          bool allocates, struct error *error) {
    buffer->reduce_program =
        buffer->reduce_program ?: program_create_fullscreen("reduce", reduce_source, error);
    if (!buffer->reduce_program)
        return false;
    glUseProgram(buffer->reduce_program);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    int level_count = 32 - __builtin_clz(MAX(target->size.width, target->size.height));
    for (int level = 1; level < level_count && allocates; level++)
        glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA32F, MAX(target->size.width >> level, 1),
                     MAX(target->size.height >> level, 1), 0, GL_RGBA, GL_FLOAT, nullptr);
    for (int level = 1; level < level_count; level++) {
        // The level being drawn must be outside the range that is sampled.
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, level - 1);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, level);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture,
                               level);
        glViewport(0, 0, MAX(target->size.width >> level, 1), MAX(target->size.height >> level, 1));
        gl_draw_fullscreen_triangle();
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture, 0);
    return true;
}

// The target's framebuffer must be bound.
static bool update_mipmaps(struct pass_buffer *buffer, const struct render_target *target,
                           bool allocates, struct error *error) {
    if (!buffer->has_mipmaps)
        return true;
    glBindTexture(GL_TEXTURE_2D, target->texture);
    if (!gl_can_filter_floats())
        return reduce_levels(buffer, target, allocates, error);
    glGenerateMipmap(GL_TEXTURE_2D);
    return true;
}

static void copy_target(const struct render_target *old, struct size size, GLuint blit_program) {
    if (!old->is_float) {
        blit_texture_area(blit_program, old->texture, old->size, old->size, ROTATE_0);
        return;
    }
    GLint framebuffer;
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, old->framebuffer);
    glBlitFramebuffer(0, 0, old->size.width, old->size.height, 0, 0, size.width, size.height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

bool pass_buffer_resize(struct pass_buffer *buffer, struct size size, GLuint blit_program,
                        struct error *error) {
    for (int i = 0; i <= buffer->is_double; i++) {
        struct render_target *old = &buffer->targets[i], target = {.is_float = buffer->is_float};
        if (size_equal(old->size, size))
            continue;
        if (!render_target_bind(&target, size, false, error))
            return false;
        glViewport(0, 0, size.width, size.height);
        glClearColor(0, 0, 0, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        if (old->texture)
            copy_target(old, size, blit_program);
        render_target_finish(old);
        *old = target;
        if (!update_mipmaps(buffer, old, true, error))
            return false;
    }
    return true;
}

void pass_buffer_bind(const struct pass_buffer *buffer) {
    const struct render_target *back = &buffer->targets[buffer->front_index ^ buffer->is_double];
    glBindFramebuffer(GL_FRAMEBUFFER, back->framebuffer);
    glViewport(0, 0, back->size.width, back->size.height);
}

bool pass_buffer_swap(struct pass_buffer *buffer, struct error *error) {
    buffer->front_index ^= buffer->is_double;
    return update_mipmaps(buffer, pass_buffer_get_front(buffer), false, error);
}
