// The whole text as meshes, centered on the origin and facing +z.
#pragma once

#include "scenes/text/glyph_mesh.h"
#include "util/error.h"

// Exceeded only by text that does not fit at the lowest level of detail. The fringes are not
// counted.
enum { TRIANGLE_BUDGET = 30000 };

struct text_mesh {
    struct mesh *batches; // one per draw call; a glyph is never split between batches
    struct mesh *fringes; // one per batch
    int batch_count, triangle_count;
    struct vec2 half_size;
};

// `font_name` is as for font_set_create, and `area` as for layout_init. Call text_mesh_finish after
// a failure too.
bool text_mesh_init(struct text_mesh *text_mesh, const char *utf8, const char *font_name,
                    struct size area, struct error *error);
void text_mesh_finish(struct text_mesh *text_mesh);
