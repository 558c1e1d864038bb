// Draws one frame of a scene into the current surface: damage, rotation, scaling, layers and an
// overlay.
#pragma once

#include "scenes/scene.h"
#include "util/image.h"

struct renderer_options {
    bool keeps_aspect;
    bool redraws_fully;
};

struct render_surface {
    struct size buffer_size;
    struct size size;   // of the part that is drawn and presented, from the bottom left
    struct rect canvas; // the whole image, of which a spanned output shows a part; empty for `size`
    enum rotation rotation;
    uint32_t format;        // a DRM format; 0 if headless
    double scale;           // the scene's size over `size`; below 1 it takes a second pass
    bool is_scale_variable; // the texture of that pass is allocated once, for a scale of 1
    GLuint framebuffer;     // 0 for the current surface
    int buffer_age; // frames since this buffer was last drawn; 0 if its content is undefined
};

// An opaque image in the top left corner.
struct overlay {
    struct image image;
    unsigned version; // changes with the pixels; never 0
};

// Every function needs the context to be current.
struct renderer *renderer_create(struct gl_context *gl, struct renderer_options options);
void renderer_destroy(struct renderer *renderer);

// Call when the scene or the presence of an overlay changes.
void renderer_reset_damage(struct renderer *renderer);

// The surface needs depth or samples only if the scene draws directly into it.
struct surface_requirements renderer_get_requirements(const struct renderer *renderer,
                                                      const struct scene *scene,
                                                      struct render_surface surface);

// What the scene's draw will get as its frame's size.
struct size renderer_get_scene_size(const struct renderer *renderer, const struct scene *scene,
                                    struct render_surface surface);

// `overlay` may be nullptr. Sets `bounds` to what this frame drew, in surface coordinates. The
// damage between two frames is the union of their bounds.
bool renderer_draw_frame(struct renderer *renderer, const struct scene *scene,
                         const struct scene_input *input, struct render_surface surface,
                         const struct overlay *overlay, struct rect *bounds, struct error *error);

// An earlier frame of the same output, imported as a texture.
struct faded_frame {
    GLuint texture;
    struct size buffer_size, size; // as in render_surface
    float opacity;
};

// Blends it over the frame that renderer_draw_frame has just drawn.
bool renderer_draw_fade(struct renderer *renderer, struct render_surface surface,
                        const struct faded_frame *frame, struct error *error);

// The part of `canvas` that clip space covers.
struct rect renderer_fit_viewport(struct rect canvas, bool keeps_aspect);
