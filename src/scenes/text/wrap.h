// Word wrap, for text that would otherwise be tiny. Pure logic.
#pragma once

#include "scenes/text/unicode.h"
#include "util/geometry.h"

#define LINE_SPACING_EM 1.2f

// Sets `starts_line` for each code point that should follow a new line break, so that the text is
// as large as possible in `area`. `advances` are the code points' widths, in ems. Returns whether
// it set any.
bool wrap_find_breaks(const struct unicode_string *text, const float advances[], struct size area,
                      bool starts_line[]);
