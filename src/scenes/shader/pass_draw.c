#include "scenes/shader/pass.h"

static struct texture get_texture(const struct pass_set *set, const struct sampler *sampler) {
    if (sampler->channel->kind == CHANNEL_KEYBOARD)
        return set->keyboard;
    if (sampler->channel->kind != CHANNEL_BUFFER)
        return sampler->texture;
    const struct render_target *front =
        pass_buffer_get_front(&set->passes[sampler->channel->index].buffer);
    return (struct texture){front->texture, front->size, 1};
}

// An empty channel has texture 0, which reads as (0, 0, 0, 1). OpenGL ES 2.0 has no sampler
// objects, and passes may read one buffer in different ways, so the parameters are set for each
// draw.
static void bind_sampler(const struct pass_set *set, const struct sampler *sampler) {
    static const GLint min_filters[][3] = {{GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR},
                                           {GL_NEAREST, GL_NEAREST, GL_NEAREST_MIPMAP_NEAREST}};
    struct texture texture = get_texture(set, sampler);
    struct sampling sampling = sampler->channel->sampling;
    bool is_emulated = sampler->info_location >= 0 && sampler->channel->kind == CHANNEL_BUFFER;
    if (sampler->info_location >= 0)
        glUniform3f(sampler->info_location, texture.size.width, texture.size.height,
                    is_emulated ? sampling.filter : 0);
    glBindTexture(sampler->target, texture.id);
    if (!texture.id)
        return;
    GLint wrap =
        sampling.repeats && sampler->target != GL_TEXTURE_CUBE_MAP ? GL_REPEAT : GL_CLAMP_TO_EDGE;
    glTexParameteri(sampler->target, GL_TEXTURE_MIN_FILTER,
                    min_filters[is_emulated][sampling.filter]);
    glTexParameteri(sampler->target, GL_TEXTURE_MAG_FILTER,
                    min_filters[is_emulated][MIN(sampling.filter, FILTER_LINEAR)]);
    glTexParameteri(sampler->target, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(sampler->target, GL_TEXTURE_WRAP_T, wrap);
    if (sampler->target == GL_TEXTURE_3D)
        glTexParameteri(sampler->target, GL_TEXTURE_WRAP_R, wrap);
}

static void set_uniforms(const struct pass_set *set, const struct pass *pass,
                         struct scene_frame frame) {
    if (set->lacks_highp)
        frame.input.time_s = fmod(frame.input.time_s, SHADER_HALF_TIME_WRAP_S);
    for (int i = 0; i < pass->inputs.count; i++) {
        const struct input_binding *binding = &pass->inputs.items[i];
        struct input_value value = shader_input_get_value(binding->input, &frame, &set->drag);
        uniform_set_values(&binding->uniform, value.components);
    }
    for (int i = 0; i < pass->sizes.count; i++) {
        const struct size_binding *binding = &pass->sizes.items[i];
        struct texture texture = get_texture(set, &pass->samplers.items[binding->sampler_index]);
        uniform_set_values(&binding->uniform,
                           (double[4]){texture.size.width, texture.size.height, texture.depth});
    }
    // In reverse, so that unit 0 is active afterwards.
    for (int unit = pass->samplers.count - 1; unit >= 0; unit--) {
        glActiveTexture(GL_TEXTURE0 + unit);
        bind_sampler(set, &pass->samplers.items[unit]);
    }
}

static void enable_attribute(GLint location, int component_count, const void *first_element) {
    if (location < 0)
        return;
    glVertexAttribPointer(location, component_count, GL_FLOAT, GL_FALSE, sizeof(struct vertex),
                          first_element);
    glEnableVertexAttribArray(location);
}

static void disable_attribute(GLint location) {
    if (location >= 0)
        glDisableVertexAttribArray(location);
}

void pass_draw(const struct pass_set *set, const struct pass *pass, const struct vertex vertices[3],
               const struct scene_frame *frame) {
    glUseProgram(pass->program);
    // After a program has drawn to one output's surface, Mesa 22 keeps that surface's y flip of
    // gl_FragCoord for another output's FBO, unless the binding changes after the clear.
    GLint framebuffer = 0, alpha_bits = 0;
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    set_uniforms(set, pass, *frame);
    enable_attribute(pass->attributes.position, 2, &vertices->position);
    enable_attribute(pass->attributes.color, 3, &vertices->color);
    // Alpha is scanned out only if the plane supports no opaque format. Otherwise a color mask is
    // an unnecessary cost.
    glGetIntegerv(GL_ALPHA_BITS, &alpha_bits);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, framebuffer != 0 || alpha_bits == 0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    disable_attribute(pass->attributes.position);
    disable_attribute(pass->attributes.color);
}
