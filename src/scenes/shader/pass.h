// One compiled pass, with each active uniform and sampler connected to its source. A name in dead
// code is not active, so it neither animates the scene nor causes an error.
#pragma once

#include "scenes/shader/attributes.h"
#include "scenes/shader/inputs.h"
#include "scenes/shader/pass_buffer.h"
#include "scenes/shader/texture.h"
#include "scenes/shader/uniforms.h"
#include "scenes/triangle_mesh.h"

struct sampler {
    const struct channel *channel;
    GLenum target;
    GLint info_location;    // -1 unless filtering is emulated
    struct texture texture; // unless the channel is a buffer or the keyboard
    bool owns_texture;
};

struct pass {
    GLuint program; // 0 if no pass reads this one
    struct attribute_locations attributes;
    ARRAY_OF(struct input_binding {
        struct uniform uniform;
        enum shader_input input;
    })
    inputs;
    ARRAY_OF(struct sampler) samplers; // by texture unit
    // Uniforms that hold the size of a channel, which is then among the samplers.
    ARRAY_OF(struct size_binding {
        struct uniform uniform;
        int sampler_index;
    })
    sizes;
    struct pass_buffer buffer;
    bool is_animated, uses_pointer, may_discard, reads_pixel_position;
};

// What all passes of a scene share.
struct pass_set {
    const struct shader_project *project;
    struct pass passes[MAX_PASSES];
    struct channel previous_frame; // glslsandbox's backbuffer
    struct texture keyboard;
    struct drag drag;
    bool lacks_highp;
};

// `uniforms` are the values of --uniform. Finish the pass even on failure.
bool pass_init(struct pass_set *set, int pass_index, const struct string_list *uniforms,
               struct error *error);
void pass_finish(struct pass *pass);

// Draws three vertices into the bound framebuffer.
void pass_draw(const struct pass_set *set, const struct pass *pass, const struct vertex vertices[3],
               const struct scene_frame *frame);
