#include "scenes/triangle.h"

#include "gl/program.h"
#include "util/alloc.h"
#include "util/log.h"

#include <math.h>
#include <stdio.h>

static const char vertex_source[] = {
#include "shaders/triangle.vert.inc"
};
static const char fragment_source[] = {
#include "shaders/triangle.frag.inc"
};
static const char erase_source[] = {
#include "shaders/erase.frag.inc"
};
static const char *const attributes[] = {"a_position", "a_color", nullptr};

const struct triangle_config animated_triangle = {
    .vertices = {{{0, 0.8f}, {1, 0.25f, 0.35f}},
                 {{-0.8f, -0.8f}, {0.25f, 0.9f, 0.5f}},
                 {{0.8f, -0.8f}, {0.3f, 0.5f, 1}}},
    .background = SCENE_DEFAULT_BACKGROUND,
    .is_animated = true,
};
static const struct triangle_config white_triangle = {
    .vertices = {{{0, 0.8f}, {1, 1, 1}}, {{-0.8f, -0.8f}, {1, 1, 1}}, {{0.8f, -0.8f}, {1, 1, 1}}},
};
static const struct triangle_config rgb_triangle = {
    .vertices = {{{0, 1}, {1, 0, 0}}, {{-1, -1}, {0, 1, 0}}, {{1, -1}, {0, 0, 1}}},
};
static const struct triangle_config pink_triangle = {
    .vertices = {{{0, 0}, {1, 0, 0.5f}}, {{0, 0.5f}, {1, 0, 0.5f}}, {{0.7f, 0}, {1, 0, 0.5f}}},
};

// Compiled on first use, for the background as the surface quantizes it.
struct erase_cache {
    GLuint program;
    struct color color;
};

struct triangle_scene {
    struct scene scene;
    const struct triangle_config *config;
    GLuint fill_program;
    struct erase_cache *erase_cache;
};

// In double precision on the CPU, so that the motion is still smooth after a year.
static struct vertex animate_vertex(struct vertex vertex, const struct scene_input *input) {
    double t = input->time_s;
    double scale = 0.65 + 0.1 * sin(2 * t);
    double cosine = scale * cos(0.5 * t), sine = scale * sin(0.5 * t);
    float brightness = (float)(0.875 + 0.125 * sin(3 * t));
    struct vec2 position = vertex.position;
    return (struct vertex){
        {(float)(cosine * position.x - sine * position.y + 0.3 * input->pointer.x),
         (float)(sine * position.x + cosine * position.y + 0.3 * input->pointer.y)},
        {brightness * vertex.color.red, brightness * vertex.color.green,
         brightness * vertex.color.blue},
    };
}

// Returns the triangle in the viewport's pixels.
static struct triangle transform_triangle(const struct scene *scene,
                                          const struct scene_frame *frame) {
    const struct triangle_config *config = ((const struct triangle_scene *)scene)->config;
    struct size viewport = size_rotate(frame->size, frame->rotation);
    struct triangle triangle;
    for (int i = 0; i < 3; i++) {
        struct vertex vertex = config->vertices[i];
        if (config->is_animated)
            vertex = animate_vertex(vertex, &frame->input);
        struct vec2 position = vec2_rotate(vertex.position, frame->rotation);
        vertex.position = vec2_to_pixels(position, rect_from_size(viewport));
        triangle.vertices[i] = vertex;
    }
    return triangle;
}

static struct rect get_bounds(const struct scene *scene, const struct scene_frame *frame) {
    struct triangle triangle = transform_triangle(scene, frame);
    return triangle_get_bounds(&triangle);
}

static GLuint get_erase_program(struct erase_cache *cache, struct color background) {
    if (cache->program && color_equal(cache->color, background))
        return cache->program;
    char source[sizeof erase_source + 64];
    snprintf(source, sizeof source, "#define BACKGROUND %f, %f, %f\n%s", background.red,
             background.green, background.blue, erase_source);
    glDeleteProgram(cache->program);
    struct error error = {};
    *cache = (struct erase_cache){
        program_create("erase", vertex_source, source, attributes, &error), background};
    // It is simpler than the program that has compiled, so the driver is out of memory.
    if (!cache->program)
        log_fatal("%s", error.message);
    return cache->program;
}

static void draw_mesh(GLuint program, struct triangle_mesh *mesh, struct size viewport) {
    for (int i = 0; i < mesh->vertex_count; i++) {
        struct vec2 *position = &mesh->vertices[i].position;
        *position = vec2_to_clip_space(*position, rect_from_size(viewport));
    }
    const struct vertex *first = mesh->vertices;
    glUseProgram(program);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof *first, &first->position);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof *first, &first->color);
    glDrawArrays(GL_TRIANGLES, 0, mesh->vertex_count);
}

static void draw_scene(const struct scene *scene, const struct scene_frame *frame,
                       const struct scene_frame *previous_frame) {
    const struct triangle_scene *self = (const struct triangle_scene *)scene;
    struct size viewport = size_rotate(frame->size, frame->rotation);
    struct triangle triangle = transform_triangle(scene, frame);
    struct triangle_mesh mesh;
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    if (previous_frame) {
        struct triangle previous = transform_triangle(scene, previous_frame);
        triangle_mesh_build_erase(&mesh, &previous);
        draw_mesh(get_erase_program(self->erase_cache, frame->background), &mesh, viewport);
    }
    triangle_mesh_build_fill(&mesh, &triangle, frame->background);
    draw_mesh(self->fill_program, &mesh, viewport);
    glDisableVertexAttribArray(0);
    glDisableVertexAttribArray(1);
}

static void destroy_scene(struct scene *scene) {
    struct triangle_scene *self = (struct triangle_scene *)scene;
    glDeleteProgram(self->fill_program);
    glDeleteProgram(self->erase_cache->program);
    free(self->erase_cache);
    free(self);
}

GLuint triangle_create_program(struct error *error) {
    return program_create("triangle", vertex_source, fragment_source, attributes, error);
}

static struct scene *create_scene(const struct triangle_config *config,
                                  const struct scene_options *options, struct error *error) {
    GLuint program = triangle_create_program(error);
    if (!program)
        return nullptr;
    struct triangle_scene *self = xcalloc(1, sizeof *self);
    *self = (struct triangle_scene){
        .scene = {.draw = draw_scene,
                  .get_bounds = get_bounds,
                  .destroy = destroy_scene,
                  .background = color_get_or(options->background, config->background),
                  .is_animated = config->is_animated,
                  .uses_pointer = config->is_animated},
        .config = config,
        .fill_program = program,
        .erase_cache = xcalloc(1, sizeof *self->erase_cache),
    };
    return &self->scene;
}

struct scene *triangle_scene_create(const struct scene_options *options, struct error *error) {
    return create_scene(&animated_triangle, options, error);
}

struct scene *white_scene_create(const struct scene_options *options, struct error *error) {
    return create_scene(&white_triangle, options, error);
}

struct scene *rgb_scene_create(const struct scene_options *options, struct error *error) {
    return create_scene(&rgb_triangle, options, error);
}

struct scene *pink_scene_create(const struct scene_options *options, struct error *error) {
    return create_scene(&pink_triangle, options, error);
}
