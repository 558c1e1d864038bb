// A 5x7 font for labels that must not depend on the font libraries.
#pragma once

#include "util/geometry.h"

enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, GLYPH_ADVANCE = GLYPH_WIDTH + 1 };

typedef void dot_visitor(void *data, struct rect dot);

// Visits each dot of `text`, whose bottom left is at x, y and whose dots are `dot_size` wide. It
// has digits, capital letters and "-.@"; a small letter is drawn as a capital.
void bitmap_font_visit_dots(const char *text, int x, int y, int dot_size, dot_visitor *visit,
                            void *data);
