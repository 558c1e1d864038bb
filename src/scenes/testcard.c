// The test card is triangles whose vertices lie on pixel corners, so it is exact at any size and
// rotation, and needs no texture and no highp in the fragment shader.
#include "scenes/panel.h"

#include "gl/program.h"
#include "scenes/triangle.h"
#include "util/alloc.h"
#include "util/bitmap_font.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BATCH_CAPACITY = 6 * 1024, CIRCLE_SEGMENT_COUNT = 180, CHECKER_SIZE = 32 };
// The layout's unit is the smaller dimension over this.
enum { UNIT_COUNT = 24 };
static const double BAR_SWEEP_S = 2;
static const struct color BLACK = {}, WHITE = {1, 1, 1};

struct testcard_scene {
    struct scene scene;
    GLuint program;
    struct vertex *vertices; // BATCH_CAPACITY of them
};

struct batch {
    const struct scene_frame *frame;
    struct vertex *vertices;
    int vertex_count;
};

static void flush_batch(struct batch *batch) {
    glDrawArrays(GL_TRIANGLES, 0, batch->vertex_count);
    batch->vertex_count = 0;
}

// The corners are in pixels, in order around the quadrilateral.
static void add_quad(struct batch *batch, const struct vertex corners[4]) {
    static const int indices[] = {0, 1, 2, 0, 2, 3};
    if (batch->vertex_count == BATCH_CAPACITY)
        flush_batch(batch);
    for (size_t i = 0; i < ARRAY_LENGTH(indices); i++) {
        struct vertex vertex = corners[indices[i]];
        vertex.position =
            vec2_rotate(vec2_to_clip_space(vertex.position, rect_from_size(batch->frame->size)),
                        batch->frame->rotation);
        batch->vertices[batch->vertex_count++] = vertex;
    }
}

static void add_ramp(struct batch *batch, struct rect rect, struct color left, struct color right) {
    float x0 = (float)rect.x, x1 = (float)(rect.x + rect.width);
    float y0 = (float)rect.y, y1 = (float)(rect.y + rect.height);
    add_quad(batch, (struct vertex[]){
                        {{x0, y0}, left}, {{x1, y0}, right}, {{x1, y1}, right}, {{x0, y1}, left}});
}

static void add_rect(struct batch *batch, struct rect rect, struct color color) {
    add_ramp(batch, rect, color, color);
}

static void add_dot(void *batch, struct rect dot) {
    add_rect(batch, dot, WHITE);
}

// Centered horizontally, and in a row that is `unit` high and starts at `y`.
static void add_label(struct batch *batch, const char *text, int y, int unit) {
    int column_count = (int)strlen(text) * GLYPH_ADVANCE - 1, width = batch->frame->size.width;
    int dot_size = MAX(1, MIN(unit / (GLYPH_HEIGHT + 1), width / (column_count + 4)));
    bitmap_font_visit_dots(text, (width - column_count * dot_size) / 2,
                           y + (unit - GLYPH_HEIGHT * dot_size) / 2, dot_size, add_dot, batch);
}

static void add_border(struct batch *batch, int unit) {
    int width = batch->frame->size.width, height = batch->frame->size.height;
    for (int side = 0; side < 2; side++) {
        add_rect(batch, (struct rect){0, side * (height - 1), width, 1}, WHITE);
        add_rect(batch, (struct rect){side * (width - 1), 0, 1, height}, WHITE);
    }
    // From the bottom left, by rows. A gap of one pixel separates each mark from the border.
    static const struct color colors[] = {{0, 0, 1}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}};
    for (int i = 0; i < 4; i++)
        add_rect(
            batch,
            (struct rect){i % 2 ? width - 2 - unit : 2, i / 2 ? height - 2 - unit : 2, unit, unit},
            colors[i]);
}

static void add_circle(struct batch *batch, int unit) {
    struct size size = batch->frame->size;
    double outer_radius = (MIN(size.width, size.height) - unit) / 2.0;
    for (int segment = 0; segment < CIRCLE_SEGMENT_COUNT; segment++) {
        struct vertex corners[4];
        for (int i = 0; i < 4; i++) {
            double angle = 2 * M_PI * (segment + (i >= 2)) / CIRCLE_SEGMENT_COUNT;
            double radius = outer_radius - (i == 1 || i == 2 ? 2 : 0);
            corners[i] = (struct vertex){{(float)(size.width / 2.0 + radius * cos(angle)),
                                          (float)(size.height / 2.0 + radius * sin(angle))},
                                         WHITE};
        }
        add_quad(batch, corners);
    }
}

// White, yellow, cyan, green, magenta, red, blue and black.
static void add_color_bars(struct batch *batch, struct rect area) {
    for (int i = 0; i < 8; i++) {
        int left = area.width * i / 8, right = area.width * (i + 1) / 8;
        add_rect(batch, (struct rect){area.x + left, area.y, right - left, area.height},
                 (struct color){!(i & 2), !(i & 4), !(i & 1)});
    }
}

static void add_ramps(struct batch *batch, struct rect area) {
    static const struct color colors[] = {{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {1, 1, 1}};
    for (int i = 0; i < 4; i++)
        add_ramp(batch,
                 (struct rect){area.x, area.y + i * area.height / 4, area.width, area.height / 4},
                 BLACK, colors[i]);
}

// Alternating columns, a checkerboard and alternating rows.
static void add_pixel_patterns(struct batch *batch, struct rect area) {
    int checker_size = MIN(area.height, CHECKER_SIZE), width = (area.width - 2 * checker_size) / 2;
    add_rect(batch, area, BLACK);
    for (int x = 0; x < width; x += 2)
        add_dot(batch, (struct rect){area.x + x, area.y, 1, area.height});
    for (int y = 0; y < area.height; y += 2)
        add_dot(batch, (struct rect){area.x + area.width - width, area.y + y, width, 1});
    int left = area.x + (area.width - checker_size) / 2;
    int bottom = area.y + (area.height - checker_size) / 2;
    for (int y = 0; y < checker_size; y++)
        for (int x = y % 2; x < checker_size; x += 2)
            add_dot(batch, (struct rect){left + x, bottom + y, 1, 1});
}

// As tall as the screen, so that a tear crosses it wherever it is. On a rotated panel a tear is
// vertical, so the bar moves vertically.
static void add_moving_bar(struct batch *batch, int unit) {
    const struct scene_frame *frame = batch->frame;
    struct size size = size_rotate(frame->size, frame->rotation);
    int thickness = MAX(unit / 2, 1);
    int offset = (int)(fmod(frame->input.time_s / BAR_SWEEP_S, 1) * (size.width - thickness));
    add_rect(batch,
             frame->rotation % 2 ? (struct rect){0, offset, size.height, thickness}
                                 : (struct rect){offset, 0, thickness, size.height},
             (struct color){0.6f, 0.6f, 0.6f});
}

static void add_crosshair(struct batch *batch, int unit) {
    struct size size = batch->frame->size;
    struct vec2 pixel = vec2_to_pixels(batch->frame->input.pointer, rect_from_size(size));
    // The right and top edges of clip space belong to the last pixels.
    int x = (int)floorf(pixel.x) - (pixel.x == (float)size.width);
    int y = (int)floorf(pixel.y) - (pixel.y == (float)size.height);
    for (int margin = 1; margin >= 0; margin--) {
        struct color color = margin ? BLACK : (struct color){1, 0.5f, 0};
        add_rect(batch, (struct rect){x - unit, y - margin, 2 * unit + 1, 2 * margin + 1}, color);
        add_rect(batch, (struct rect){x - margin, y - unit, 2 * margin + 1, 2 * unit + 1}, color);
    }
}

static void add_card(struct batch *batch) {
    const struct scene_frame *frame = batch->frame;
    int unit = MAX(MIN(frame->size.width, frame->size.height) / UNIT_COUNT, 1);
    int left = frame->size.width / 2 - 8 * unit, middle = frame->size.height / 2;
    add_moving_bar(batch, unit);
    add_circle(batch, unit);
    add_color_bars(batch, (struct rect){left, middle + 2 * unit, 16 * unit, 4 * unit});
    add_ramps(batch, (struct rect){left, middle - 2 * unit, 16 * unit, 4 * unit});
    add_pixel_patterns(batch, (struct rect){left, middle - 5 * unit, 16 * unit, 3 * unit});
    char text[32];
    snprintf(text, sizeof text, "FRAME %06" PRIu64, frame->input.output_frame_index);
    add_label(batch, text, middle - 7 * unit, unit);
    add_label(batch, frame->input.output_label, middle + 13 * unit / 2, unit);
    add_label(batch, "TOP", frame->size.height - 3 * unit, 2 * unit);
    add_border(batch, unit);
    add_crosshair(batch, unit);
}

static void draw_scene(const struct scene *scene, const struct scene_frame *frame,
                       const struct scene_frame *) {
    const struct testcard_scene *self = (const struct testcard_scene *)scene;
    struct batch batch = {frame, self->vertices, 0};
    glUseProgram(self->program);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(struct vertex),
                          &batch.vertices->position);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(struct vertex), &batch.vertices->color);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    add_card(&batch);
    flush_batch(&batch);
    glDisableVertexAttribArray(0);
    glDisableVertexAttribArray(1);
}

static void destroy_scene(struct scene *scene) {
    struct testcard_scene *self = (struct testcard_scene *)scene;
    glDeleteProgram(self->program);
    free(self->vertices);
    free(self);
}

struct scene *testcard_scene_create(const struct scene_options *, struct error *error) {
    GLuint program = triangle_create_program(error);
    if (!program)
        return nullptr;
    struct testcard_scene *self = xcalloc(1, sizeof *self);
    *self = (struct testcard_scene){
        .scene = {.draw = draw_scene,
                  .destroy = destroy_scene,
                  .background = {0.2f, 0.2f, 0.2f},
                  .is_animated = true,
                  .uses_pointer = true,
                  .is_per_output = true},
        .program = program,
        .vertices = xcalloc(BATCH_CAPACITY, sizeof(struct vertex)),
    };
    return &self->scene;
}
