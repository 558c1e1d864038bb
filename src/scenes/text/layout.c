#include "scenes/text/layout.h"

#include "scenes/text/bidi.h"
#include "scenes/text/wrap.h"
#include "util/alloc.h"

#include <fontconfig/fontconfig.h>
#include <stdlib.h>

// Consecutive code points that one hb_shape call can process.
struct run {
    int start, length;
    const struct font *font;
    hb_script_t script;
    int8_t bidi_level;
};

struct line {
    const uint32_t *code_points;
    float *advances; // by code point, in ems
    int length;
    struct run *runs;
    int run_count, max_level;
};

static void append_run(struct line *line, struct run run) {
    struct run *last = line->run_count ? &line->runs[line->run_count - 1] : nullptr;
    bool is_script_neutral = run.script == HB_SCRIPT_COMMON || run.script == HB_SCRIPT_INHERITED;
    if (last && last->font == run.font && last->bidi_level == run.bidi_level &&
        (is_script_neutral || last->script == run.script))
        last->length += run.length;
    else
        line->runs[line->run_count++] = run;
}

static void split_into_runs(struct line *line, struct font_set *fonts) {
    int8_t bidi_levels[MAX_TEXT_LENGTH];
    line->max_level = bidi_get_levels(line->code_points, line->length, bidi_levels);
    for (int start = 0, count; start < line->length; start += count) {
        const uint32_t *code_points = line->code_points + start;
        count = 1;
        while (start + count < line->length && unicode_is_cluster_extender(code_points[count]) &&
               bidi_levels[start + count] == bidi_levels[start])
            count++;
        // A mark is positioned correctly only in its base's font, so prefer a font that covers the
        // whole cluster.
        const struct font *font = font_set_find_font(fonts, code_points, count);
        if (!font) {
            count = 1;
            font = font_set_find_font(fonts, code_points, count);
        }
        // HarfBuzz synthesizes some missing glyphs, such as spaces; shape_run reports the rest.
        append_run(line,
                   (struct run){start, count, font ? font : font_set_get_primary(fonts),
                                hb_unicode_script(hb_unicode_funcs_get_default(), *code_points),
                                bidi_levels[start]});
    }
}

static void reverse_runs(struct run *runs, int count) {
    for (int i = 0; i < count / 2; i++) {
        struct run swapped = runs[i];
        runs[i] = runs[count - 1 - i];
        runs[count - 1 - i] = swapped;
    }
}

// Logical to visual order: rule L2 of the Unicode Bidirectional Algorithm.
static void reorder_runs(struct line *line) {
    for (int bidi_level = line->max_level; bidi_level > 0; bidi_level--)
        for (int start = 0, end = 0; end <= line->run_count; end++)
            if (end == line->run_count || line->runs[end].bidi_level < bidi_level) {
                reverse_runs(line->runs + start, end - start);
                start = end + 1;
            }
}

static bool set_missing_glyph_error(uint32_t code_point, struct error *error) {
    FcChar8 utf8[FC_UTF8_MAX_LEN + 1] = {};
    FcUcs4ToUtf8(code_point, utf8);
    return error_fail(
        error,
        "cannot draw U+%04X (%s): no installed font has an outline for it; remove it "
        "from --text, or install a font that covers it (fonts-wqy-microhei for Chinese, "
        "Japanese and Korean, fonts-symbola for emoji, fonts-noto-core for most other scripts)",
        code_point, (char *)utf8);
}

static struct vec2 offset_pen(struct vec2 pen, hb_position_t x, hb_position_t y) {
    return (struct vec2){pen.x + (float)x / FONT_UNITS_PER_EM,
                         pen.y + (float)y / FONT_UNITS_PER_EM};
}

static bool shape_run(struct layout *layout, const struct line *line, const struct run *run,
                      struct vec2 *pen, struct error *error) {
    hb_buffer_t *buffer = hb_buffer_create();
    hb_buffer_add_codepoints(buffer, line->code_points, line->length, run->start, run->length);
    hb_buffer_set_cluster_level(buffer, HB_BUFFER_CLUSTER_LEVEL_CHARACTERS);
    hb_buffer_set_direction(buffer, run->bidi_level % 2 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, run->script);
    hb_shape(run->font->hb_font, buffer, nullptr, 0);

    unsigned count;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(buffer, nullptr);
    layout->glyphs = check_allocation(
        reallocarray(layout->glyphs, MAX(1, layout->glyph_count + count), sizeof *layout->glyphs));
    bool ok = true;
    for (unsigned i = 0; ok && i < count; i++) {
        uint32_t code_point = line->code_points[glyphs[i].cluster];
        ok = glyphs[i].codepoint != 0 || set_missing_glyph_error(code_point, error);
        layout->glyphs[layout->glyph_count++] = (struct positioned_glyph){
            run->font, glyphs[i].codepoint, code_point,
            offset_pen(*pen, positions[i].x_offset, positions[i].y_offset)};
        line->advances[glyphs[i].cluster] += (float)positions[i].x_advance / FONT_UNITS_PER_EM;
        *pen = offset_pen(*pen, positions[i].x_advance, positions[i].y_advance);
    }
    hb_buffer_destroy(buffer);
    return ok;
}

static bool add_line(struct layout *layout, struct line line, float baseline,
                     struct font_set *fonts, struct error *error) {
    line.runs = xcalloc(line.length, sizeof *line.runs);
    split_into_runs(&line, fonts);
    reorder_runs(&line);

    int first = layout->glyph_count;
    struct vec2 pen = {0, baseline};
    bool ok = true;
    for (int i = 0; ok && i < line.run_count; i++)
        ok = shape_run(layout, &line, &line.runs[i], &pen, error);
    for (int i = first; i < layout->glyph_count; i++)
        layout->glyphs[i].origin.x -= pen.x / 2;
    free(line.runs);
    return ok;
}

static bool add_lines(struct layout *layout, const struct unicode_string *text,
                      const bool starts_line[], float advances[], struct font_set *fonts,
                      struct error *error) {
    float baseline = 0;
    layout->glyph_count = 0;
    for (int start = 0, end = 0; end <= text->length; end++) {
        bool wraps = end < text->length && starts_line[end];
        if (end < text->length && text->code_points[end] != '\n' && !wraps)
            continue;
        struct line line = {.code_points = text->code_points + start,
                            .advances = advances + start,
                            .length = end - start};
        while (wraps && line.length > 0 && line.code_points[line.length - 1] == ' ')
            line.length--;
        if (!add_line(layout, line, baseline, fonts, error))
            return false;
        start = end + !wraps;
        baseline -= LINE_SPACING_EM;
    }
    return true;
}

// The first layout measures the words.
bool layout_init(struct layout *layout, const struct unicode_string *text, struct size area,
                 struct font_set *fonts, struct error *error) {
    *layout = (struct layout){};
    float advances[MAX_TEXT_LENGTH] = {};
    bool starts_line[MAX_TEXT_LENGTH] = {};
    return add_lines(layout, text, starts_line, advances, fonts, error) &&
           (!wrap_find_breaks(text, advances, area, starts_line) ||
            add_lines(layout, text, starts_line, advances, fonts, error));
}

void layout_finish(struct layout *layout) {
    free(layout->glyphs);
}
