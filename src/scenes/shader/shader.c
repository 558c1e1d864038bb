#include "scenes/shader/shader.h"

#include "scenes/shader/pass.h"
#include "scenes/shader/test_draw.h"
#include "scenes/triangle.h"
#include "util/log.h"

#include <string.h>

// One triangle rather than two, so that no pixel on a diagonal is shaded twice.
static const struct triangle_config fullscreen_triangle = {
    .vertices = {{.position = {-1, -1}}, {.position = {3, -1}}, {.position = {-1, 3}}},
};

struct shader_scene {
    struct scene scene;
    const struct vertex *vertices;
    struct pass_set set;
    struct pass *image_pass;
    GLuint blit_program; // 0 unless the scene has buffers
    struct size buffer_size;
    struct key_state initial_keys, previous_keys;
};

// Shadertoy's rows: held, pressed in this frame, and toggled by each press.
static void update_keyboard(struct shader_scene *self, const struct scene_input *input) {
    const struct key_state *keys = input->keys ?: &self->previous_keys;
    if (input->frame_index == 0)
        self->initial_keys = self->previous_keys = *keys;
    uint8_t texels[3][KEY_CODE_COUNT][4] = {};
    for (int code = 0; code < KEY_CODE_COUNT; code++) {
        bool is_new = keys->press_counts[code] != self->previous_keys.press_counts[code];
        const bool rows[] = {keys->is_down[code] || is_new, is_new,
                             (keys->press_counts[code] ^ self->initial_keys.press_counts[code]) &
                                 1};
        for (int row = 0; row < 3; row++)
            memcpy(texels[row][code], (uint8_t[]){255 * rows[row], 0, 0, 255}, 4);
    }
    self->previous_keys = *keys;
    glBindTexture(GL_TEXTURE_2D, self->set.keyboard.id);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, KEY_CODE_COUNT, 3, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 texels);
}

static bool draw_to_buffer(const struct shader_scene *self, struct pass *pass,
                           const struct scene_input *input, struct error *error) {
    pass_buffer_bind(&pass->buffer);
    struct color background = self->scene.background;
    if (self->set.project->vertex) {
        glClearColor(background.red, background.green, background.blue, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    pass_draw(
        &self->set, pass, self->vertices,
        &(struct scene_frame){.input = *input, .size = pass_buffer_get_front(&pass->buffer)->size});
    return pass_buffer_swap(&pass->buffer, error);
}

// The image pass is among these only if it reads its own previous frame.
static bool is_buffered(const struct pass *pass) {
    return pass->program && (pass->buffer.is_float || pass->buffer.is_double);
}

static bool update_scene(struct scene *scene, const struct scene_input *input,
                         struct error *error) {
    struct shader_scene *self = (struct shader_scene *)scene;
    const struct shader_project *project = self->set.project;
    if (input->frame_index == 0) {
        self->set.drag = (struct drag){};
        for (int i = 0; i < project->pass_count; i++)
            pass_buffer_clear(&self->set.passes[i].buffer);
    }
    drag_update(&self->set.drag, input);
    if (scene->uses_keyboard)
        update_keyboard(self, input);
    if (!self->blit_program)
        return true;
    self->buffer_size = input->largest_size;
    bool is_drawn = true;
    for (int i = 0; i < project->pass_count && is_drawn; i++) {
        const struct pass_spec *spec = &project->passes[i];
        struct pass *pass = &self->set.passes[i];
        is_drawn = !is_buffered(pass) ||
                   pass_buffer_resize(&pass->buffer,
                                      spec->size.width ? spec->size
                                                       : size_scale(self->buffer_size, spec->scale),
                                      self->blit_program, error);
    }
    for (struct pass *pass = self->set.passes; pass <= self->image_pass && is_drawn; pass++)
        is_drawn = !is_buffered(pass) || draw_to_buffer(self, pass, input, error);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return is_drawn;
}

// A smaller mirrored output cannot run the image pass at its own size, because the pass addresses
// the buffers by pixel.
static void draw_at_buffer_size(const struct shader_scene *self, const struct scene_frame *frame) {
    GLint framebuffer, viewport[4];
    glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
    glGetIntegerv(GL_VIEWPORT, viewport);
    bool has_scissor = glIsEnabled(GL_SCISSOR_TEST);
    glDisable(GL_SCISSOR_TEST);
    struct error error;
    if (!pass_buffer_resize(&self->image_pass->buffer, self->buffer_size, self->blit_program,
                            &error) ||
        !draw_to_buffer(self, self->image_pass, &frame->input, &error))
        log_debug("%s", error.message);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    if (has_scissor)
        glEnable(GL_SCISSOR_TEST);
}

static void draw_scene(const struct scene *scene, const struct scene_frame *frame,
                       const struct scene_frame *) {
    const struct shader_scene *self = (const struct shader_scene *)scene;
    bool has_image = self->buffer_size.width && is_buffered(self->image_pass);
    if (!has_image && (!self->buffer_size.width || size_equal(self->buffer_size, frame->size))) {
        pass_draw(&self->set, self->image_pass, self->vertices, frame);
        return;
    }
    if (!has_image)
        draw_at_buffer_size(self, frame);
    const struct render_target *front = pass_buffer_get_front(&self->image_pass->buffer);
    glBindTexture(GL_TEXTURE_2D, front->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    blit_texture_area(self->blit_program, front->texture, front->size, front->size,
                      frame->rotation);
}

static void destroy_scene(struct scene *scene) {
    struct shader_scene *self = (struct shader_scene *)scene;
    for (int i = 0; i < MAX_PASSES; i++)
        pass_finish(&self->set.passes[i]);
    glDeleteTextures(1, &self->set.keyboard.id);
    glDeleteProgram(self->blit_program);
    free(self);
}

static bool check_test_draw(const struct shader_scene *self, const char *name,
                            struct error *error) {
    // The test draw costs a GPU wait and a second compilation; only vc4 is known to need it.
    if (gl_has_es3() || !test_draw_is_blank(&self->scene))
        return true;
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    if (self->scene.covers_viewport)
        return error_fail(error,
                          "%s is too complex for this GPU (%s), whose driver skips its draw calls; "
                          "simplify it, or use a Pi 4 or later",
                          name, renderer);
    log_warning(
        "%s wrote no pixels in a test draw; if the screen stays blank, it may be too complex "
        "for this GPU (%s)",
        name, renderer);
    return true;
}

// The fragment processor of a Mali-400 or 450 has only 16-bit floats, whatever Mesa reports.
static bool has_fragment_highp(void) {
    GLint range[2], precision = 0;
    glGetShaderPrecisionFormat(GL_FRAGMENT_SHADER, GL_HIGH_FLOAT, range, &precision);
    return precision >= 16 && !strstr((const char *)glGetString(GL_RENDERER), "Mali4");
}

// Builds a pass, and then the passes that it reads.
// NOLINTNEXTLINE(misc-no-recursion): each pass is built once
static bool build_pass(struct shader_scene *self, int index, const struct scene_options *options,
                       struct error *error) {
    struct pass *pass = &self->set.passes[index];
    pass->buffer.is_float = pass != self->image_pass;
    if (pass->buffer.is_float && !gl_can_render_floats())
        return error_fail(error,
                          "%s needs a 32-bit float buffer (GL_EXT_color_buffer_float), which this "
                          "GPU (%s) lacks; use a Pi 4 or later",
                          self->set.project->passes[index].source->name,
                          (const char *)glGetString(GL_RENDERER));
    if (!pass_init(&self->set, index, &options->uniforms, error))
        return false;
    self->scene.is_animated |= pass->is_animated;
    self->scene.uses_pointer |= pass->uses_pointer;
    // In a browser, a discarded pixel keeps its value of two frames before.
    pass->buffer.is_double |= pass->buffer.is_float && pass->may_discard;
    self->scene.has_feedback |= pass->buffer.is_double;
    for (int i = 0; i < pass->samplers.count; i++) {
        const struct channel *channel = pass->samplers.items[i].channel;
        self->scene.uses_keyboard |= channel->kind == CHANNEL_KEYBOARD;
        if (channel->kind != CHANNEL_BUFFER)
            continue;
        struct pass *input = &self->set.passes[channel->index];
        input->buffer.is_double |= input == pass || input == self->image_pass;
        input->buffer.has_mipmaps |= channel->sampling.filter == FILTER_MIPMAP;
        self->scene.has_feedback |= input >= pass;
        self->blit_program = self->blit_program ?: blit_create_program(error);
        if (!self->blit_program ||
            (!input->program && !build_pass(self, channel->index, options, error)))
            return false;
    }
    return true;
}

static bool is_uniform_active(const struct shader_scene *self, const char *name) {
    char member[192];
    snprintf(member, sizeof member, "%s" SAMPLER_INFO_MEMBER, name);
    for (const struct pass *pass = self->set.passes; pass <= self->image_pass; pass++)
        if (pass->program && (glGetUniformLocation(pass->program, name) >= 0 ||
                              glGetUniformLocation(pass->program, member) >= 0))
            return true;
    return false;
}

// Not an error, because an edit can make a uniform inactive between two reloads.
static void warn_of_unused_options(const struct shader_scene *self, const char *option,
                                   const struct string_list *assignments) {
    for (int i = 0; i < assignments->count; i++) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(assignments->items[i], "="),
                 assignments->items[i]);
        if (!is_uniform_active(self, name))
            log_warning("ignoring %s %s: the shader does not use it", option, name);
    }
}

struct scene *shader_scene_create(const struct scene_options *options, struct error *error) {
    const struct shader_project *project = options->project;
    const struct triangle_config *config =
        project->vertex ? &animated_triangle : &fullscreen_triangle;
    int image_index = project->pass_count - 1;
    struct shader_scene *self = xcalloc(1, sizeof *self);
    self->scene = (struct scene){
        .update = update_scene,
        .draw = draw_scene,
        .destroy = destroy_scene,
        .requirements.multisampling = project->vertex,
        .background = project->vertex ? color_get_or(options->background, config->background)
                                      : config->background};
    self->vertices = config->vertices;
    self->image_pass = &self->set.passes[image_index];
    self->set.project = project;
    self->set.lacks_highp = !has_fragment_highp();
    self->set.previous_frame = (struct channel){.kind = CHANNEL_BUFFER, .index = image_index};

    // Diagnostics are appended, so they must not follow an earlier message in `error`.
    struct error diagnostics = {};
    bool is_built = build_pass(self, image_index, options, &diagnostics);
    self->scene.covers_viewport = !project->vertex && !self->image_pass->may_discard;
    if (!is_built || !check_test_draw(self, options->fragment_path, &diagnostics)) {
        *error = diagnostics;
        destroy_scene(&self->scene);
        return nullptr;
    }
    if (self->scene.uses_keyboard)
        self->set.keyboard = (struct texture){texture_create(GL_NEAREST), {KEY_CODE_COUNT, 3}, 1};
    self->scene.is_animated |= self->scene.has_feedback || self->scene.uses_keyboard;
    // Rotating in the vertex shader is preferred, because the renderer's pass has no multisampling.
    self->scene.needs_logical_orientation =
        !project->vertex || self->image_pass->reads_pixel_position || self->blit_program;
    warn_of_unused_options(self, "--texture", &options->textures);
    warn_of_unused_options(self, "--uniform", &options->uniforms);
    if (*project->note)
        log_info("%s: %.*s", options->fragment_path, (int)strlen(project->note) - 2, project->note);
    return &self->scene;
}
