#include "render/hud.h"

#include "util/alloc.h"
#include "util/bitmap_font.h"
#include "util/clock.h"

#include <inttypes.h>
#include <string.h>

enum {
    LINE_HEIGHT = GLYPH_HEIGHT + 3,
    BORDER = 4,
    GRAPH_HEIGHT = 50,
    WIDTH = FRAME_HISTORY_LENGTH + 2 * BORDER,
    HEIGHT = GRAPH_HEIGHT + 2 * LINE_HEIGHT + 2 * BORDER,
};

typedef uint8_t rgba[4];
static const rgba WHITE = {235, 235, 235}, FRAME = {90, 140, 220}, RENDER = {90, 225, 130},
                  MISSED = {255, 80, 80};

static void fill_rect(struct image *image, struct rect rect, const rgba color) {
    rect = rect_intersection(rect, rect_from_size(image->size));
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            memcpy(image->pixels + 4 * (y * image->size.width + x), color, sizeof(rgba));
}

struct text_target {
    struct image *image;
    const uint8_t *color;
};

static void draw_dot(void *data, struct rect dot) {
    const struct text_target *target = data;
    fill_rect(target->image, dot, target->color);
}

static void draw_text(struct image *image, int column, int line, const rgba color,
                      const char *text) {
    bitmap_font_visit_dots(text, BORDER + column * GLYPH_ADVANCE,
                           HEIGHT - BORDER - GLYPH_HEIGHT - line * LINE_HEIGHT, 1, draw_dot,
                           &(struct text_target){image, color});
}

static void draw_metrics(struct image *image, const struct frame_counters *counters) {
    struct frame_totals recent = frame_counters_sum_last_second(counters);
    double fps = frame_totals_get_fps(recent), frame_ms = fps > 0 ? 1000 / fps : 0;
    double render_ms = frame_totals_get_render_ms(recent);
    char text[48];
    snprintf(text, sizeof text, "%.1f FPS", fps);
    draw_text(image, 0, 0, WHITE, text);
    snprintf(text, sizeof text, "FRAME  %5.*f MS", frame_ms < 999, frame_ms);
    draw_text(image, 15, 0, FRAME, text);
    snprintf(text, sizeof text, "RENDER %5.*f MS", render_ms < 999, render_ms);
    draw_text(image, 15, 1, RENDER, text);
    // Without vblank interrupts, the count is unknown rather than 0.
    if (counters->totals.has_vblank) {
        snprintf(text, sizeof text, "%" PRIu64 " MISSED", counters->totals.missed_vblanks);
        draw_text(image, 0, 1, counters->totals.missed_vblanks ? MISSED : WHITE, text);
    }
}

static int get_height(int64_t ns, int64_t range_ns) {
    return (int)MIN((ns * GRAPH_HEIGHT + range_ns / 2) / range_ns, GRAPH_HEIGHT);
}

static void draw_column(struct image *image, int x, int64_t ns, int64_t range_ns,
                        const rgba color) {
    fill_rect(image, (struct rect){x, BORDER, 1, get_height(ns, range_ns)}, color);
}

// Under overload the range doubles, so that the columns do not all reach the top.
static int64_t get_range_ns(const struct frame_counters *counters, int64_t period_ns) {
    double fps = frame_totals_get_fps(frame_counters_sum_last_second(counters));
    int64_t range_ns = 5 * period_ns / 2;
    while (fps > 0 && ns_to_s(range_ns) * fps < 1.6)
        range_ns *= 2;
    return range_ns;
}

struct image hud_draw_image(const struct frame_counters *counters, int64_t period_ns,
                            const char *label) {
    struct image image = {{WIDTH, HEIGHT}, xcalloc(WIDTH * HEIGHT, sizeof(rgba))};
    draw_metrics(&image, counters);
    int64_t range_ns = get_range_ns(counters, period_ns);
    const struct frame_record *record;
    for (int age = 0; (record = frame_counters_get_record(counters, age)); age++) {
        int x = WIDTH - BORDER - 1 - age;
        draw_column(&image, x, record->interval_ns, range_ns,
                    record->missed_vblanks ? MISSED : FRAME);
        draw_column(&image, x, record->render_ns, range_ns, RENDER);
    }
    fill_rect(
        &image,
        (struct rect){BORDER, BORDER + get_height(period_ns, range_ns), FRAME_HISTORY_LENGTH, 1},
        WHITE);
    draw_text(&image, 0, 2, WHITE, label);
    return image;
}
