#include "render/renderer.h"

#include "gl/render_target.h"
#include "render/damage.h"
#include "util/alloc.h"

#include <drm_fourcc.h>
#include <math.h>

// A tile GPU loads and stores each tile of a partial frame, but only stores those of a cleared one,
// so a partial redraw gains nothing above half the surface. Software pays per pixel drawn.
static const double GPU_FULL_REDRAW_THRESHOLD = 0.5, SOFTWARE_FULL_REDRAW_THRESHOLD = 1;

// The overlay is magnified once for each this many pixels of the surface's smaller dimension.
enum { OVERLAY_ZOOM_STEP = 360 };

struct renderer {
    struct gl_context *gl;
    struct renderer_options options;
    struct damage_history damage;
    struct drawn_frame {
        struct scene_frame frame;
        unsigned overlay_version; // 0 if it had no overlay
    } history[MAX_BUFFER_AGE];    // indexed like damage.bounds
    struct size surface_size;     // of the frames in that history
    // Created on first use.
    struct render_target target, layer_target;
    GLuint overlay_texture;
    unsigned overlay_version; // of overlay_texture
};

struct renderer *renderer_create(struct gl_context *gl, struct renderer_options options) {
    struct renderer *renderer = xcalloc(1, sizeof *renderer);
    renderer->gl = gl;
    renderer->options = options;
    return renderer;
}

void renderer_destroy(struct renderer *renderer) {
    if (!renderer)
        return;
    render_target_finish(&renderer->target);
    render_target_finish(&renderer->layer_target);
    glDeleteTextures(1, &renderer->overlay_texture);
    free(renderer);
}

void renderer_reset_damage(struct renderer *renderer) {
    renderer->damage = (struct damage_history){};
}

struct rect renderer_fit_viewport(struct rect canvas, bool keeps_aspect) {
    if (!keeps_aspect)
        return canvas;
    int length = MIN(canvas.width, canvas.height);
    return (struct rect){canvas.x + (canvas.width - length) / 2,
                         canvas.y + (canvas.height - length) / 2, length, length};
}

// The area over which the pointer moves.
static struct rect get_shared_viewport(const struct renderer *renderer,
                                       struct render_surface surface) {
    return renderer_fit_viewport(rect_is_empty(surface.canvas) ? rect_from_size(surface.size)
                                                               : surface.canvas,
                                 renderer->options.keeps_aspect);
}

static struct rect get_viewport(const struct renderer *renderer, const struct scene *scene,
                                struct render_surface surface) {
    return scene->is_per_output ? rect_from_size(surface.size)
                                : get_shared_viewport(renderer, surface);
}

struct size renderer_get_scene_size(const struct renderer *renderer, const struct scene *scene,
                                    struct render_surface surface) {
    return size_scale(
        size_rotate(rect_get_size(get_viewport(renderer, scene, surface)), surface.rotation),
        surface.scale);
}

// Converts the pointer to the clip space of the surface alone.
static struct vec2 get_local_pointer(const struct renderer *renderer, struct render_surface surface,
                                     struct vec2 pointer) {
    struct vec2 pixel = vec2_to_pixels(vec2_rotate(pointer, surface.rotation),
                                       get_shared_viewport(renderer, surface));
    return vec2_rotate_inverse(vec2_to_clip_space(pixel, rect_from_size(surface.size)),
                               surface.rotation);
}

// The part of a texture of `area`, in logical orientation, that reaches the surface through
// `viewport`, with a margin for filtering.
static struct rect get_visible_rect(struct render_surface surface, struct rect viewport,
                                    struct size area) {
    struct rect visible = {-viewport.x, -viewport.y, surface.size.width, surface.size.height};
    visible = rect_rotate(visible, rect_get_size(viewport), (4 - surface.rotation) % 4);
    visible = rect_resize(visible, size_rotate(rect_get_size(viewport), surface.rotation), area);
    return rect_intersection(
        (struct rect){visible.x - 2, visible.y - 2, visible.width + 4, visible.height + 4},
        rect_from_size(area));
}

static void set_viewport(struct rect rect) {
    glViewport(rect.x, rect.y, rect.width, rect.height);
}

// `rect` must not be empty: that can hang vc4.
static void set_scissor(struct rect rect) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(rect.x, rect.y, rect.width, rect.height);
}

static float quantize_channel(float value, int bit_count) {
    float max_value = (float)((1 << bit_count) - 1);
    return roundf(value * max_value) / max_value;
}

// A driver may round differently when it clears and when it draws, which would leave a trail.
static struct color quantize_color(struct color color, uint32_t format) {
    bool is_rgb565 = format == DRM_FORMAT_RGB565;
    return (struct color){quantize_channel(color.red, is_rgb565 ? 5 : 8),
                          quantize_channel(color.green, is_rgb565 ? 6 : 8),
                          quantize_channel(color.blue, is_rgb565 ? 5 : 8)};
}

// Prepares the bottom-left `area` of the bound framebuffer for a full redraw. A full clear keeps a
// tile GPU from loading the old content. But any clear makes v3d render every tile, so a part of a
// framebuffer is not cleared if it `is_covered` by what is drawn next.
static void begin_full_redraw(struct size framebuffer_size, struct size area, bool is_covered,
                              bool has_depth, struct color color) {
    bool is_partial = !size_equal(framebuffer_size, area);
    if (is_partial)
        set_scissor(rect_from_size(area));
    if (is_partial && is_covered)
        return;
    glClearColor(color.red, color.green, color.blue, 1);
    glClear(GL_COLOR_BUFFER_BIT | (has_depth ? GL_DEPTH_BUFFER_BIT : 0));
}

// A format with alpha needs the clear, because a user's shader does not write alpha to it.
static bool covers_surface(struct rect viewport, struct render_surface surface) {
    return size_equal(rect_get_size(rect_intersection(viewport, rect_from_size(surface.size))),
                      surface.size) &&
           surface.format != DRM_FORMAT_ARGB8888 && surface.format != DRM_FORMAT_ABGR8888;
}

static bool create_blit_program(struct renderer *renderer, struct error *error) {
    renderer->gl->blit_program = renderer->gl->blit_program ?: blit_create_program(error);
    return renderer->gl->blit_program != 0;
}

static bool can_render_directly(const struct renderer *renderer, const struct scene *scene,
                                struct render_surface surface) {
    struct rect viewport = get_viewport(renderer, scene, surface);
    bool is_transformed = surface.rotation != ROTATE_0 || viewport.x != 0 || viewport.y != 0;
    bool lacks_requirements = renderer->gl->lacks_depth_and_msaa &&
                              (scene->requirements.depth || scene->requirements.multisampling);
    return surface.scale == 1 && !lacks_requirements &&
           !(scene->needs_logical_orientation && is_transformed);
}

static bool has_depth_layer(const struct scene *scene) {
    return scene->next_layer && scene->next_layer->requirements.depth;
}

struct surface_requirements renderer_get_requirements(const struct renderer *renderer,
                                                      const struct scene *scene,
                                                      struct render_surface surface) {
    struct surface_requirements requirements = can_render_directly(renderer, scene, surface)
                                                   ? scene->requirements
                                                   : (struct surface_requirements){};
    requirements.depth |= has_depth_layer(scene);
    return requirements;
}

// 2x2 supersampling replaces multisampling that the surface lacks, unless the scene reads
// gl_FragCoord.
static bool is_supersampled(const struct renderer *renderer, const struct scene *scene,
                            struct render_surface surface) {
    return renderer->gl->lacks_depth_and_msaa && scene->requirements.multisampling &&
           !scene->needs_logical_orientation && surface.scale == 1 && !surface.is_scale_variable &&
           2 * MAX(surface.size.width, surface.size.height) <= renderer->gl->max_dimension;
}

// The scene is drawn in logical orientation into a texture; one more pass rotates and scales it.
static bool render_indirect(struct renderer *renderer, const struct scene *scene,
                            const struct scene_frame *frame, struct render_surface surface,
                            struct error *error) {
    struct scene_frame logical = {.input = frame->input,
                                  .size = size_scale(frame->size, surface.scale),
                                  .background = frame->background};
    struct size area = size_scale(logical.size, is_supersampled(renderer, scene, surface) ? 2 : 1);
    struct size max_size = size_rotate(surface.buffer_size, surface.rotation);
    struct size texture_size = surface.is_scale_variable
                                   ? (struct size){MAX(max_size.width, frame->size.width),
                                                   MAX(max_size.height, frame->size.height)}
                                   : area;
    struct rect viewport = get_viewport(renderer, scene, surface);
    struct rect visible = get_visible_rect(surface, viewport, area);
    bool has_depth = scene->requirements.depth;
    if (!create_blit_program(renderer, error) ||
        !render_target_bind(&renderer->target, texture_size, has_depth, error))
        return false;
    set_viewport(rect_from_size(area));
    begin_full_redraw(texture_size, area, scene->covers_viewport, has_depth, frame->background);
    if (!rect_is_empty(visible)) {
        set_scissor(visible);
        scene->draw(scene, &logical, nullptr);
    }
    glDisable(GL_SCISSOR_TEST);
    if (has_depth)
        gl_discard_depth(renderer->gl, false);

    glBindFramebuffer(GL_FRAMEBUFFER, surface.framebuffer);
    set_viewport(viewport);
    begin_full_redraw(surface.buffer_size, surface.size, covers_surface(viewport, surface),
                      has_depth_layer(scene), frame->background);
    blit_texture_area(renderer->gl->blit_program, renderer->target.texture, texture_size, area,
                      frame->rotation);
    return true;
}

static struct scene_frame create_frame(const struct renderer *renderer, const struct scene *scene,
                                       const struct scene_input *input,
                                       struct render_surface surface) {
    struct scene_frame frame = {
        .input = *input,
        .size =
            size_rotate(rect_get_size(get_viewport(renderer, scene, surface)), surface.rotation),
        .rotation = surface.rotation,
        .background = quantize_color(scene->background, surface.format),
    };
    if (scene->is_per_output)
        frame.input.pointer = get_local_pointer(renderer, surface, input->pointer);
    return frame;
}

// Returns the accumulated damage, or an empty rectangle for a full redraw.
static struct rect track_damage(struct renderer *renderer, const struct scene *scene,
                                const struct scene_frame *frame, struct render_surface surface,
                                struct rect *bounds) {
    // Only a logo has bounds. It is static, and the last layer.
    const struct scene *layer = scene->next_layer;
    if (!scene->get_bounds || (layer && !layer->get_bounds) || renderer->options.redraws_fully)
        return (struct rect){};
    struct rect viewport = get_viewport(renderer, scene, surface);
    struct rect scene_bounds = scene->get_bounds(scene, frame);
    scene_bounds.x += viewport.x;
    scene_bounds.y += viewport.y;
    scene_bounds =
        rect_intersection(rect_intersection(scene_bounds, viewport), rect_from_size(surface.size));
    if (renderer->damage.frame_count > 0)
        *bounds = scene_bounds;
    struct rect damage = damage_add_frame(
        &renderer->damage, scene_bounds, surface.buffer_age, surface.size,
        renderer->gl->is_software ? SOFTWARE_FULL_REDRAW_THRESHOLD : GPU_FULL_REDRAW_THRESHOLD);
    if (!layer)
        return damage;
    // A layer is blended, so it cannot be drawn over itself.
    struct scene_frame layer_frame = create_frame(renderer, layer, &frame->input, surface);
    return rect_is_empty(rect_intersection(damage, layer->get_bounds(layer, &layer_frame)))
               ? damage
               : (struct rect){};
}

// `previous_frame` is what the buffer holds, or nullptr for a full redraw.
static void render_direct(const struct renderer *renderer, const struct scene *scene,
                          const struct scene_frame *frame, struct render_surface surface,
                          const struct scene_frame *previous_frame, struct rect damage) {
    struct rect viewport = get_viewport(renderer, scene, surface);
    set_viewport(viewport);
    if (previous_frame)
        set_scissor(damage);
    else
        begin_full_redraw(surface.buffer_size, surface.size,
                          scene->covers_viewport && covers_surface(viewport, surface),
                          scene->requirements.depth || has_depth_layer(scene), frame->background);
    scene->draw(scene, frame, previous_frame);
}

static struct rect get_overlay_rect(const struct overlay *overlay, struct render_surface surface) {
    struct size logical = size_rotate(surface.size, surface.rotation);
    struct size size = size_scale(overlay->image.size,
                                  MAX(1, MIN(logical.width, logical.height) / OVERLAY_ZOOM_STEP));
    return rect_rotate((struct rect){0, logical.height - size.height, size.width, size.height},
                       logical, surface.rotation);
}

// Draws the part of the overlay that is inside `region`.
static bool draw_overlay(struct renderer *renderer, const struct overlay *overlay,
                         struct render_surface surface, struct rect region, struct rect *bounds,
                         struct error *error) {
    struct rect destination = get_overlay_rect(overlay, surface);
    region = rect_intersection(region, destination);
    if (rect_is_empty(region))
        return true;
    if (!create_blit_program(renderer, error))
        return false;
    struct size size = overlay->image.size;
    if (renderer->overlay_version != overlay->version) {
        renderer->overlay_texture = renderer->overlay_texture ?: texture_create(GL_NEAREST);
        glBindTexture(GL_TEXTURE_2D, renderer->overlay_texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, overlay->image.pixels);
        renderer->overlay_version = overlay->version;
        *bounds = rect_union(*bounds, region);
    }
    set_viewport(destination);
    set_scissor(region);
    blit_texture_area(renderer->gl->blit_program, renderer->overlay_texture, size, size,
                      surface.rotation);
    return true;
}

static void draw_layers(const struct renderer *renderer, const struct scene *scene,
                        const struct scene_input *input, struct render_surface surface) {
    for (const struct scene *layer = scene->next_layer; layer; layer = layer->next_layer) {
        struct scene_frame frame = create_frame(renderer, layer, input, surface);
        set_viewport(get_viewport(renderer, layer, surface));
        layer->draw(layer, &frame, nullptr);
    }
}

static bool draw_to_framebuffer(struct renderer *renderer, const struct scene *scene,
                                const struct scene_input *input, struct render_surface surface,
                                const struct overlay *overlay, struct rect *bounds,
                                struct error *error) {
    struct scene_frame frame = create_frame(renderer, scene, input, surface);
    glBindFramebuffer(GL_FRAMEBUFFER, surface.framebuffer);
    bool is_direct = can_render_directly(renderer, scene, surface);
    if (!is_direct || !size_equal(renderer->surface_size, surface.size))
        renderer_reset_damage(renderer);
    renderer->surface_size = surface.size;

    struct rect overlay_region = *bounds = rect_from_size(surface.size);
    bool is_drawn = is_direct || render_indirect(renderer, scene, &frame, surface, error);
    if (is_direct) {
        uint64_t index = renderer->damage.frame_count;
        struct rect damage = track_damage(renderer, scene, &frame, surface, bounds);
        struct drawn_frame previous =
            renderer->history[(index - surface.buffer_age) % MAX_BUFFER_AGE];
        bool is_partial = !rect_is_empty(damage);
        render_direct(renderer, scene, &frame, surface, is_partial ? &previous.frame : nullptr,
                      damage);
        if (is_partial && overlay && previous.overlay_version == overlay->version)
            overlay_region = damage;
        renderer->history[index % MAX_BUFFER_AGE] =
            (struct drawn_frame){frame, overlay ? overlay->version : 0};
    }
    if (is_drawn)
        draw_layers(renderer, scene, input, surface);
    if (is_drawn && overlay)
        is_drawn = draw_overlay(renderer, overlay, surface, overlay_region, bounds, error);
    glDisable(GL_SCISSOR_TEST);
    if (renderer_get_requirements(renderer, scene, surface).depth)
        gl_discard_depth(renderer->gl, surface.framebuffer == 0);
    return is_drawn;
}

bool renderer_draw_frame(struct renderer *renderer, const struct scene *scene,
                         const struct scene_input *input, struct render_surface surface,
                         const struct overlay *overlay, struct rect *bounds, struct error *error) {
    if (!renderer->gl->lacks_depth_and_msaa || !has_depth_layer(scene))
        return draw_to_framebuffer(renderer, scene, input, surface, overlay, bounds, error);
    struct render_target *target = &renderer->layer_target;
    if (!create_blit_program(renderer, error) ||
        !render_target_bind(target, surface.size, true, error))
        return false;
    surface.framebuffer = target->framebuffer;
    bool is_drawn = draw_to_framebuffer(renderer, scene, input, surface, overlay, bounds, error);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    set_viewport(rect_from_size(surface.size));
    blit_texture_area(renderer->gl->blit_program, target->texture, surface.size, surface.size,
                      ROTATE_0);
    return is_drawn;
}

bool renderer_draw_fade(struct renderer *renderer, struct render_surface surface,
                        const struct faded_frame *frame, struct error *error) {
    if (!create_blit_program(renderer, error))
        return false;
    renderer_reset_damage(renderer);
    set_viewport(rect_from_size(surface.size));
    glEnable(GL_BLEND);
    glBlendColor(0, 0, 0, frame->opacity);
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    blit_imported_area(renderer->gl->blit_program, frame->texture, frame->buffer_size, frame->size);
    glDisable(GL_BLEND);
    return true;
}
