#include "scenes/text/text.h"

#include "gl/program.h"
#include "scenes/text/bands.h"
#include "scenes/text/camera.h"
#include "scenes/text/text_mesh.h"
#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>

static const char vertex_source[] = {
#include "shaders/text.vert.inc"
};
static const char solid_source[] = {
#include "shaders/text_solid.frag.inc"
};
static const char fragment_source[] = {
#include "shaders/text.frag.inc"
};

// Angular frequencies of the glitch's three sine waves, in rad/s. PERIOD_S is their common period.
static const double WAVE_FREQUENCIES[3] = {1, 3.45, 8.76};
static const double PERIOD_S = 200 * M_PI;

enum { ATTRIBUTE_COUNT = 3 };
// Splitting doubles the triangles. In longer text the glitch bends the strokes, so it is weaker.
enum { MAX_SPLIT_TRIANGLES = TRIANGLE_BUDGET / 2 };
static const double UNSPLIT_GLITCH_FACTOR = 0.3;

struct batch {
    GLuint vertex_buffer, index_buffer;
    GLsizei index_count;
};

struct text_scene {
    struct scene scene;
    struct camera camera;
    GLuint program;
    GLint model_location, projection_location, phases_location, time_location, pixel_size_location;
    struct batch *batches, *fringes;
    int batch_count;
};

// The top right corner that a logo occupies, with its margin; empty without one.
static struct size get_logo_corner(const struct scene *scene, struct size size) {
    const struct scene *logo = scene->next_layer;
    if (!logo)
        return (struct size){};
    struct rect bounds = logo->get_bounds(logo, &(struct scene_frame){.size = size});
    return (struct size){size.width - bounds.x, size.height - bounds.y};
}

static void set_frame_uniforms(const struct text_scene *self, const struct scene_frame *frame) {
    float model[9], projection[16], phases[3];
    camera_get_model_matrix(self->scene.uses_pointer ? frame->input.pointer : (struct vec2){},
                            model);
    float zoom =
        camera_get_zoom(&self->camera, frame->size, get_logo_corner(&self->scene, frame->size));
    camera_get_projection_matrix(&self->camera, frame->size, zoom, frame->rotation, projection);
    // Wrap each phase separately: sin() on vc4 is imprecise for large arguments.
    double time_s = fmod(frame->input.time_s, PERIOD_S);
    for (int i = 0; i < 3; i++)
        phases[i] = (float)fmod(WAVE_FREQUENCIES[i] * time_s, 2 * M_PI);
    glUniformMatrix3fv(self->model_location, 1, GL_FALSE, model);
    glUniformMatrix4fv(self->projection_location, 1, GL_FALSE, projection);
    glUniform3fv(self->phases_location, 1, phases);
    glUniform1f(self->time_location, (float)time_s);
    glUniform1f(self->pixel_size_location, 2 / zoom);
}

static void bind_batch(struct batch batch) {
    glBindBuffer(GL_ARRAY_BUFFER, batch.vertex_buffer);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, batch.index_buffer);
}

static void set_attribute_pointer(GLuint location, int component_count, size_t offset) {
    glVertexAttribPointer(location, component_count, GL_FLOAT, GL_FALSE, sizeof(struct mesh_vertex),
                          (const void *)offset); // NOLINT(performance-no-int-to-ptr): GL API
}

static void draw_batches(const struct batch *batches, int batch_count) {
    for (int i = 0; i < batch_count; i++) {
        bind_batch(batches[i]);
        set_attribute_pointer(0, 3, offsetof(struct mesh_vertex, position));
        set_attribute_pointer(1, 3, offsetof(struct mesh_vertex, normal));
        set_attribute_pointer(2, 2, offsetof(struct mesh_vertex, extrusion));
        glDrawElements(GL_TRIANGLES, batches[i].index_count, GL_UNSIGNED_SHORT, nullptr);
    }
}

// Blended last, so that an edge is also smooth in front of another glyph.
static void draw_fringes(const struct text_scene *self) {
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDepthMask(GL_FALSE);
    draw_batches(self->fringes, self->batch_count);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);
}

static void draw_scene(const struct scene *scene, const struct scene_frame *frame,
                       const struct scene_frame *) {
    const struct text_scene *self = (const struct text_scene *)scene;
    glUseProgram(self->program);
    set_frame_uniforms(self, frame);
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        glEnableVertexAttribArray(i);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    draw_batches(self->batches, self->batch_count);
    glDisable(GL_CULL_FACE);
    draw_fringes(self);
    glDisable(GL_DEPTH_TEST);
    bind_batch((struct batch){});
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        glDisableVertexAttribArray(i);
}

static void delete_batch(struct batch batch) {
    glDeleteBuffers(1, &batch.vertex_buffer);
    glDeleteBuffers(1, &batch.index_buffer);
}

static void destroy_scene(struct scene *scene) {
    struct text_scene *self = (struct text_scene *)scene;
    for (int i = 0; i < self->batch_count; i++) {
        delete_batch(self->batches[i]);
        delete_batch(self->fringes[i]);
    }
    glDeleteProgram(self->program);
    free(self->batches);
    free(self->fringes);
    free(self);
}

static struct batch upload_mesh(const struct mesh *mesh) {
    struct batch batch = {.index_count = mesh->index_count};
    glGenBuffers(1, &batch.vertex_buffer);
    glGenBuffers(1, &batch.index_buffer);
    bind_batch(batch);
    glBufferData(GL_ARRAY_BUFFER, mesh->vertex_count * sizeof *mesh->vertices, mesh->vertices,
                 GL_STATIC_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, mesh->index_count * sizeof *mesh->indices, mesh->indices,
                 GL_STATIC_DRAW);
    bind_batch((struct batch){});
    return batch;
}

// Over another scene the rim lighting would be too faint, so the text is solid.
static bool is_solid(const struct scene_options *options) {
    return options->has_text_layer || !color_equal(options->text_color, COLOR_UNSET);
}

static void set_constant_uniforms(const struct text_scene *self,
                                  const struct scene_options *options) {
    GLuint program = self->program;
    struct color background = self->scene.background;
    struct color color = color_get_or(options->text_color, (struct color){1, 1, 1});
    glUseProgram(program);
    glUniform1f(glGetUniformLocation(program, "u_glitch"), (float)options->glitch);
    glUniform1f(glGetUniformLocation(program, "u_band_height"), BAND_HEIGHT);
    glUniform3f(glGetUniformLocation(program, "u_color"), color.red, color.green, color.blue);
    glUniform3f(glGetUniformLocation(program, "u_camera"), 0, 0, self->camera.distance);
    glUniform3f(glGetUniformLocation(program, "u_frequencies"), WAVE_FREQUENCIES[0],
                WAVE_FREQUENCIES[1], WAVE_FREQUENCIES[2]);
    glUniform3f(glGetUniformLocation(program, "u_background"), background.red, background.green,
                background.blue);
}

static struct scene *create_scene(const struct text_mesh *text_mesh,
                                  const struct scene_options *options, struct error *error) {
    GLuint program = program_create(
        "text", vertex_source, is_solid(options) ? solid_source : fragment_source,
        (const char *const[]){"a_position", "a_normal", "a_extrusion_and_bias", nullptr}, error);
    if (!program)
        return nullptr;
    struct text_scene *self = xcalloc(1, sizeof *self);
    *self = (struct text_scene){
        .scene = {.draw = draw_scene,
                  .destroy = destroy_scene,
                  .requirements = {.depth = true},
                  .background =
                      color_get_or(options->background, (struct color)SCENE_DEFAULT_BACKGROUND),
                  .is_animated = !options->has_text_layer || options->glitch > 0,
                  .uses_pointer = !options->has_text_layer},
        .camera = camera_fit_box(text_mesh->half_size, GLYPH_HALF_DEPTH, (float)options->glitch),
        .program = program,
        .model_location = glGetUniformLocation(program, "u_model"),
        .projection_location = glGetUniformLocation(program, "u_projection"),
        .phases_location = glGetUniformLocation(program, "u_phases"),
        .time_location = glGetUniformLocation(program, "u_time"),
        .pixel_size_location = glGetUniformLocation(program, "u_pixel_size"),
        .batches = xcalloc(text_mesh->batch_count, sizeof *self->batches),
        .fringes = xcalloc(text_mesh->batch_count, sizeof *self->fringes),
        .batch_count = text_mesh->batch_count,
    };
    for (int i = 0; i < self->batch_count; i++) {
        self->batches[i] = upload_mesh(&text_mesh->batches[i]);
        self->fringes[i] = upload_mesh(&text_mesh->fringes[i]);
    }
    set_constant_uniforms(self, options);
    return &self->scene;
}

struct scene *text_scene_create(const struct scene_options *options, struct error *error) {
    struct text_mesh text_mesh;
    bool is_built = text_mesh_init(&text_mesh, options->text ? options->text : "Hello",
                                   options->font, options->canvas_size, error);
    struct scene_options adjusted = *options;
    bool is_split = options->glitch > 0 && text_mesh.triangle_count <= MAX_SPLIT_TRIANGLES;
    adjusted.glitch *= is_split ? 1 : UNSPLIT_GLITCH_FACTOR;
    for (int i = 0; is_built && is_split && i < text_mesh.batch_count; i++) {
        mesh_split_into_bands(&text_mesh.batches[i]);
        mesh_split_into_bands(&text_mesh.fringes[i]);
    }
    struct scene *scene = is_built ? create_scene(&text_mesh, &adjusted, error) : nullptr;
    text_mesh_finish(&text_mesh);
    return scene;
}
