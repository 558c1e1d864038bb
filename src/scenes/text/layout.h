// Text layout: each line is split into runs by font, script and bidi level, then shaped and
// centered.
#pragma once

#include "scenes/text/font_set.h"
#include "scenes/text/unicode.h"
#include "util/geometry.h"

struct positioned_glyph {
    const struct font *font;
    unsigned id;         // glyph index in `font`
    uint32_t code_point; // the first of its cluster
    struct vec2 origin;  // in ems, y up
};

struct layout {
    struct positioned_glyph *glyphs; // line by line, in visual order
    int glyph_count;
};

// Wraps the lines for `area`, unless that is zero. Call layout_finish after a failure too.
bool layout_init(struct layout *layout, const struct unicode_string *text, struct size area,
                 struct font_set *fonts, struct error *error);
void layout_finish(struct layout *layout);
