#include "scenes/text/wrap.h"

#include "util/macros.h"

#include <string.h>

// Text is tiny if an em is below this fraction of the area's smaller dimension.
static const float MIN_EM_FRACTION = 1 / 7.0f;
// Wrapping must gain so much, so that it keeps the user's own lines where they nearly fit.
static const float MIN_GAIN = 1.2f;
static const float WIDTH_STEP = 0.97f;

// Chinese and Japanese have no spaces, and break between characters.
static bool is_ideographic(uint32_t code_point) {
    return (code_point >= 0x3001 && code_point <= 0x9fff) ||
           (code_point >= 0xff01 && code_point <= 0xff60) ||
           (code_point >= 0x20000 && code_point <= 0x3ffff);
}

static bool contains(const uint32_t *code_points, uint32_t code_point) {
    while (*code_points && *code_points != code_point)
        code_points++;
    return *code_points;
}

static bool can_break_before(const struct unicode_string *text, int index) {
    uint32_t previous = text->code_points[index - 1], next = text->code_points[index];
    if (next == ' ' || unicode_is_cluster_extender(next))
        return false;
    return previous == ' ' || ((is_ideographic(previous) || is_ideographic(next)) &&
                               !contains(U"(「『（【", previous) &&
                               !contains(U"!),.:;?、。」』）】！，：；？ーっゃゅょッャュョ", next));
}

// Returns the size of an em when the lines are filled up to `max_width`.
static float fill_lines(const struct unicode_string *text, const float advances[], struct size area,
                        float max_width, bool starts_line[]) {
    float line_width = 0, widest = 1;
    int line_count = 1;
    memset(starts_line, 0, text->length);
    for (int start = 0, end; start < text->length; start = end) {
        end = start + 1;
        if (text->code_points[start] == '\n') {
            line_count++;
            line_width = 0;
            continue;
        }
        while (end < text->length && text->code_points[end] != '\n' && !can_break_before(text, end))
            end++;
        float word_width = 0, visible_width = 0;
        for (int i = start; i < end; i++) {
            word_width += advances[i];
            visible_width = text->code_points[i] == ' ' ? visible_width : word_width;
        }
        starts_line[start] = line_width > 0 && line_width + visible_width > max_width;
        line_count += starts_line[start];
        line_width = starts_line[start] ? 0 : line_width;
        widest = MAX(widest, line_width + visible_width);
        line_width += word_width;
    }
    return MIN(area.width / widest, area.height / (LINE_SPACING_EM * line_count));
}

bool wrap_find_breaks(const struct unicode_string *text, const float advances[], struct size area,
                      bool starts_line[]) {
    float max_width = MAX_TEXT_LENGTH * 8, best_width = max_width;
    float unwrapped_em = fill_lines(text, advances, area, max_width, starts_line);
    if (unwrapped_em >= MIN_EM_FRACTION * MIN(area.width, area.height))
        return false;
    // Of equal sizes the narrowest wins, which balances the lines.
    float best_em = MIN_GAIN * unwrapped_em;
    while ((max_width *= WIDTH_STEP) > 1) {
        float em = fill_lines(text, advances, area, max_width, starts_line);
        best_width = em >= best_em ? max_width : best_width;
        best_em = MAX(best_em, em);
    }
    return fill_lines(text, advances, area, best_width, starts_line) > unwrapped_em;
}
