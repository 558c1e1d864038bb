// The primary font, and the installed fallback fonts for the code points that it lacks.
#pragma once

#include "util/error.h"

#include <hb-ft.h>
#include <stdint.h>

// Every face is scaled so that outlines and shaping results have this many units per em.
enum { FONT_UNITS_PER_EM = 512 * 64 };

struct font {
    FT_Face face;
    hb_font_t *hb_font;
    const char *path;
};

// `name` is a fontconfig name, a file path, or nullptr for the default font.
struct font_set *font_set_create(const char *name, struct error *error);
void font_set_destroy(struct font_set *fonts);

const struct font *font_set_get_primary(const struct font_set *fonts);
// Returns the best font that covers all `code_points`, or nullptr. `fonts` owns it.
const struct font *font_set_find_font(struct font_set *fonts, const uint32_t *code_points,
                                      int count);
