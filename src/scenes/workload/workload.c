#include "scenes/workload/workload.h"

#include "gl/program.h"
#include "gl/render_target.h"
#include "util/alloc.h"
#include "util/hash.h"

#include <math.h>
#include <stdlib.h>

static const char vertex_source[] = {
#include "shaders/workload.vert.inc"
};
static const char flat_source[] = {
#include "shaders/workload_flat.frag.inc"
};
static const char texture_source[] = {
#include "shaders/workload_texture.frag.inc"
};
static const char arithmetic_source[] = {
#include "shaders/workload_arithmetic.frag.inc"
};

// Each triangle of the mesh covers a pixel center, so none is culled for being too small.
enum { MESH_CELL_SIZE = 2, MESH_SIZE = PATCH_SIZE / MESH_CELL_SIZE, DRAW_CELL_SIZE = 4 };

const struct workload_spec workload_specs[WORKLOAD_COUNT] = {
    [WORKLOAD_FILL] = {"fill", 1, MAX_LAYERS, false, 0},
    [WORKLOAD_TEXTURE] = {"texture", 4, MAX_LAYERS, false, 0},
    [WORKLOAD_ARITHMETIC] = {"arithmetic", 384, MAX_LAYERS, false, 0},
    [WORKLOAD_GEOMETRY] = {"geometry", 2 * MESH_SIZE * MESH_SIZE, MAX_LAYERS, true, MESH_CELL_SIZE},
    [WORKLOAD_DRAWS] = {"draws", 1024, 10'000, true, DRAW_CELL_SIZE},
    [WORKLOAD_UPLOAD] = {"upload", 1, 1024, true, 0},
};

struct workload_scene {
    struct scene scene;
    enum workload workload;
    double load;
    GLuint program, texture, buffers[2]; // vertices and indices
    GLint rect_location, texture_rect_location;
    uint8_t *noise_pixels; // only for WORKLOAD_UPLOAD
};

struct workload_plan workload_create_plan(enum workload workload, double load, struct size size) {
    const struct workload_spec *spec = &workload_specs[workload];
    struct workload_plan plan = {.area = rect_from_size(size)};
    if (spec->is_patch)
        plan.area = (struct rect){(size.width - PATCH_SIZE) / 2, (size.height - PATCH_SIZE) / 2,
                                  PATCH_SIZE, PATCH_SIZE};
    int column_count = spec->cell_size ? PATCH_SIZE / spec->cell_size : 0;
    plan.element_count = column_count ? column_count * column_count : plan.area.height;
    int64_t total_count = llround(load / spec->load_per_layer * plan.element_count);
    plan.layer_count = (int)(total_count / plan.element_count);
    plan.last_element_count = (int)(total_count % plan.element_count);
    return plan;
}

bool workload_get_noise(int block_x, int block_y, int channel) {
    enum { BLOCK_COUNT = NOISE_SIZE / NOISE_BLOCK_SIZE };
    uint8_t key[] = {block_x % BLOCK_COUNT, block_y % BLOCK_COUNT, channel, 0};
    return hash_append(HASH_SEED, key, sizeof key) >> 32 & 1;
}

static uint8_t *create_noise_pixels(int width) {
    uint8_t *pixels = xcalloc((size_t)width * NOISE_SIZE, 4), *byte = pixels;
    for (int y = 0; y < NOISE_SIZE; y++)
        for (int x = 0; x < 4 * width; x++, byte++)
            *byte = y % NOISE_BLOCK_SIZE ? byte[-4 * width]
                                         : 255 * workload_get_noise(x / 4 / NOISE_BLOCK_SIZE,
                                                                    y / NOISE_BLOCK_SIZE, x % 4);
    return pixels;
}

// A grid of `cell_count` by `cell_count` cells over the unit square, row by row.
static void upload_mesh(const GLuint buffers[2], int cell_count) {
    int stride = cell_count + 1;
    struct vec2 *vertices = xcalloc((size_t)stride * stride, sizeof *vertices);
    uint16_t *indices = xcalloc((size_t)6 * cell_count * cell_count, sizeof *indices);
    int index_count = 0;
    for (int y = 0; y < stride; y++)
        for (int x = 0; x < stride; x++) {
            vertices[y * stride + x] = (struct vec2){(float)x / cell_count, (float)y / cell_count};
            const int corners[] = {0, 1, stride, stride, 1, stride + 1};
            for (int i = 0; i < 6 && x < cell_count && y < cell_count; i++)
                indices[index_count++] = y * stride + x + corners[i];
        }
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, stride * stride * sizeof *vertices, vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, index_count * sizeof *indices, indices, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    free(vertices);
    free(indices);
}

static void draw_mesh(const struct workload_scene *self, struct size viewport, struct rect rect,
                      int cell_count) {
    glUniform4f(self->rect_location, 2.0f * rect.x / viewport.width - 1,
                2.0f * rect.y / viewport.height - 1, 2.0f * rect.width / viewport.width,
                2.0f * rect.height / viewport.height);
    glDrawElements(GL_TRIANGLES, 6 * cell_count, GL_UNSIGNED_SHORT, nullptr);
}

static void draw_layer(const struct workload_scene *self, struct size viewport, struct rect area,
                       int layer_index, int element_count) {
    struct rect rows = {area.x, area.y, area.width, element_count};
    switch (self->workload) {
    case WORKLOAD_GEOMETRY:
        draw_mesh(self, viewport, area, element_count);
        return;
    case WORKLOAD_DRAWS:
        for (int i = 0; i < element_count; i++) {
            int offset = i * DRAW_CELL_SIZE;
            draw_mesh(self, viewport,
                      (struct rect){area.x + offset % PATCH_SIZE,
                                    area.y + offset / PATCH_SIZE * DRAW_CELL_SIZE, DRAW_CELL_SIZE,
                                    DRAW_CELL_SIZE},
                      1);
        }
        return;
    case WORKLOAD_UPLOAD:
        // Each layer starts one row of blocks further on, so that stale texels are detected.
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, UPLOAD_SIZE, element_count * NOISE_BLOCK_SIZE, 0,
                     GL_RGBA, GL_UNSIGNED_BYTE,
                     self->noise_pixels +
                         layer_index % LAYERS_PER_SIGN * NOISE_BLOCK_SIZE * UPLOAD_SIZE * 4);
        glUniform4f(self->texture_rect_location, 0, 0, 1, 1);
        break;
    case WORKLOAD_TEXTURE:
        // One texel per pixel, offset by half a texel so that each sample filters four.
        glUniform4f(self->texture_rect_location, 0.5f / NOISE_SIZE, 0.5f / NOISE_SIZE,
                    (float)rows.width / NOISE_SIZE, (float)rows.height / NOISE_SIZE);
        break;
    default:
        glUniform4f(self->texture_rect_location, 0, 0, 1, (float)rows.height / area.height);
    }
    draw_mesh(self, viewport, rows, 1);
}

static void draw_scene(const struct scene *scene, const struct scene_frame *frame,
                       const struct scene_frame *) {
    const struct workload_scene *self = (const struct workload_scene *)scene;
    struct size viewport = size_rotate(frame->size, frame->rotation);
    struct workload_plan plan = workload_create_plan(self->workload, self->load, viewport);
    glUseProgram(self->program);
    glBindTexture(GL_TEXTURE_2D, self->texture);
    glBindBuffer(GL_ARRAY_BUFFER, self->buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, self->buffers[1]);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    for (int i = 0; i < plan.layer_count + (plan.last_element_count > 0); i++) {
        if (i % LAYERS_PER_SIGN == 0)
            glBlendEquation(i / LAYERS_PER_SIGN % 2 ? GL_FUNC_REVERSE_SUBTRACT : GL_FUNC_ADD);
        draw_layer(self, viewport, plan.area, i,
                   i < plan.layer_count ? plan.element_count : plan.last_element_count);
    }
    glBlendEquation(GL_FUNC_ADD);
    glDisable(GL_BLEND);
    glDisableVertexAttribArray(0);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
}

static void destroy_scene(struct scene *scene) {
    struct workload_scene *self = (struct workload_scene *)scene;
    glDeleteProgram(self->program);
    glDeleteTextures(1, &self->texture);
    glDeleteBuffers(2, self->buffers);
    free(self->noise_pixels);
    free(self);
}

static GLuint create_noise_texture(void) {
    GLuint texture = texture_create(GL_LINEAR);
    uint8_t *pixels = create_noise_pixels(NOISE_SIZE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, NOISE_SIZE, NOISE_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 pixels);
    free(pixels);
    return texture;
}

struct scene *workload_scene_create(const struct scene_options *options, struct error *error) {
    static const char *const fragment_sources[WORKLOAD_COUNT] = {
        [WORKLOAD_TEXTURE] = texture_source,
        [WORKLOAD_ARITHMETIC] = arithmetic_source,
        [WORKLOAD_UPLOAD] = texture_source};
    enum workload workload = options->workload;
    GLuint program =
        program_create("workload", vertex_source, fragment_sources[workload] ?: flat_source,
                       (const char *const[]){"a_position", nullptr}, error);
    if (!program)
        return nullptr;
    struct workload_scene *self = xcalloc(1, sizeof *self);
    *self = (struct workload_scene){
        .scene = {.draw = draw_scene, .destroy = destroy_scene, .is_per_output = true},
        .workload = workload,
        .load = options->load,
        .program = program,
        .rect_location = glGetUniformLocation(program, "u_rect"),
        .texture_rect_location = glGetUniformLocation(program, "u_texture_rect"),
    };
    glGenBuffers(2, self->buffers);
    upload_mesh(self->buffers, workload == WORKLOAD_GEOMETRY ? MESH_SIZE : 1);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "u_coefficients"), -1, 1);
    if (workload == WORKLOAD_TEXTURE) {
        self->texture = create_noise_texture();
        glUniform1f(glGetUniformLocation(program, "u_sample_offset"), 0.5f);
    } else if (workload == WORKLOAD_UPLOAD) {
        self->texture = texture_create(GL_NEAREST);
        self->noise_pixels = create_noise_pixels(UPLOAD_SIZE);
    }
    return &self->scene;
}
