#include "scenes/text/text_mesh.h"

#include "scenes/text/layout.h"
#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <limits.h>
#include <stdlib.h>

#include FT_OUTLINE_H

// Added to the stroke width, so that hairlines survive rasterization. A larger value would close
// the gaps in dense CJK glyphs.
static const float EXTRA_WEIGHT_EM = 0.012f;
// Bounds the bitmap size for a corrupt font.
enum { MAX_GLYPH_DIMENSION_EM = 16 };
enum { SUBPIXELS_PER_PIXEL = 64 };

static bool rasterize_glyph(FT_Face face, unsigned id, int pixels_per_em) {
    FT_GlyphSlot slot = face->glyph;
    if (FT_Load_Glyph(face, id, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) ||
        MAX(slot->metrics.width, slot->metrics.height) > MAX_GLYPH_DIMENSION_EM * FONT_UNITS_PER_EM)
        return false;
    FT_Outline_Embolden(&slot->outline, (FT_Pos)(EXTRA_WEIGHT_EM * FONT_UNITS_PER_EM));
    FT_Fixed scale = FT_DivFix(pixels_per_em * SUBPIXELS_PER_PIXEL, FONT_UNITS_PER_EM);
    FT_Outline_Transform(&slot->outline, &(FT_Matrix){.xx = scale, .yy = scale});
    return FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL) == 0;
}

static bool build_glyph_mesh(struct mesh *glyph_mesh, struct mesh *fringe,
                             const struct positioned_glyph *glyph,
                             const struct level_of_detail *lod, struct error *error) {
    const char *cause = "corrupt";
    if (rasterize_glyph(glyph->font->face, glyph->id, lod->pixels_per_em)) {
        FT_GlyphSlot slot = glyph->font->face->glyph;
        struct size size = {(int)slot->bitmap.width, (int)slot->bitmap.rows};
        struct coverage_bitmap bitmap = {slot->bitmap.buffer, size, slot->bitmap.pitch};
        struct vec2 bitmap_origin = {slot->bitmap_left + 0.5f,
                                     slot->bitmap_top - size.height + 0.5f};
        if (glyph_mesh_build(glyph_mesh, fringe, &bitmap, bitmap_origin, lod))
            return true;
        cause = "too complex to triangulate";
    }
    return error_fail(error, "cannot draw U+%04X: its glyph in %s is %s; choose another --font",
                      glyph->code_point, glyph->font->path, cause);
}

static int find_first_occurrence(const struct layout *layout, int index) {
    const struct positioned_glyph *glyphs = layout->glyphs;
    int first = 0;
    while (glyphs[first].id != glyphs[index].id || glyphs[first].font != glyphs[index].font)
        first++;
    return first;
}

static bool has_capacity(const struct mesh *batch, const struct mesh *glyph_mesh) {
    return batch->vertex_count + glyph_mesh->vertex_count <= MAX_MESH_VERTICES;
}

static void append_mesh(struct mesh *batch, const struct mesh *glyph_mesh, struct vec2 offset) {
    batch->vertices = check_allocation(reallocarray(
        batch->vertices, batch->vertex_count + glyph_mesh->vertex_count, sizeof *batch->vertices));
    batch->indices = check_allocation(reallocarray(
        batch->indices, batch->index_count + glyph_mesh->index_count, sizeof *batch->indices));
    for (int i = 0; i < glyph_mesh->index_count; i++)
        batch->indices[batch->index_count++] = batch->vertex_count + glyph_mesh->indices[i];
    for (int i = 0; i < glyph_mesh->vertex_count; i++) {
        struct mesh_vertex vertex = glyph_mesh->vertices[i];
        vertex.position[0] += offset.x;
        vertex.position[1] += offset.y;
        batch->vertices[batch->vertex_count++] = vertex;
    }
}

static void append_glyph(struct text_mesh *text_mesh, const struct mesh *glyph_mesh,
                         const struct mesh *fringe, struct vec2 offset) {
    int index = text_mesh->batch_count - 1;
    if (index < 0 || !has_capacity(&text_mesh->batches[index], glyph_mesh) ||
        !has_capacity(&text_mesh->fringes[index], fringe))
        index = text_mesh->batch_count++;
    append_mesh(&text_mesh->batches[index], glyph_mesh, offset);
    append_mesh(&text_mesh->fringes[index], fringe, offset);
    text_mesh->triangle_count += glyph_mesh->index_count / 3;
}

// Each distinct glyph is meshed once and then copied. Stops when `triangle_budget` is exceeded.
static bool add_glyphs(struct text_mesh *text_mesh, const struct layout *layout,
                       const struct level_of_detail *lod, int triangle_budget,
                       struct error *error) {
    struct mesh *glyph_meshes = xcalloc(layout->glyph_count, sizeof *glyph_meshes);
    struct mesh *fringes = xcalloc(layout->glyph_count, sizeof *fringes);
    *text_mesh =
        (struct text_mesh){.batches = xcalloc(layout->glyph_count, sizeof *text_mesh->batches),
                           .fringes = xcalloc(layout->glyph_count, sizeof *text_mesh->fringes)};
    bool ok = true;
    for (int i = 0; ok && i < layout->glyph_count && text_mesh->triangle_count <= triangle_budget;
         i++) {
        int first = find_first_occurrence(layout, i);
        if (first == i)
            ok = build_glyph_mesh(&glyph_meshes[i], &fringes[i], &layout->glyphs[i], lod, error);
        if (glyph_meshes[first].index_count > 0)
            append_glyph(text_mesh, &glyph_meshes[first], &fringes[first],
                         vec2_scale(layout->glyphs[i].origin, WORLD_UNITS_PER_EM));
    }
    for (int i = 0; i < layout->glyph_count; i++) {
        mesh_finish(&glyph_meshes[i]);
        mesh_finish(&fringes[i]);
    }
    free(fringes);
    free(glyph_meshes);
    return ok;
}

// Longer text is drawn smaller, so a lower level of detail is barely visible.
static bool add_glyphs_within_budget(struct text_mesh *text_mesh, const struct layout *layout,
                                     struct error *error) {
    for (int level = 0; level < LOD_COUNT - 1; level++) {
        if (!add_glyphs(text_mesh, layout, &levels_of_detail[level], TRIANGLE_BUDGET, error))
            return false;
        if (text_mesh->triangle_count <= TRIANGLE_BUDGET)
            return true;
        text_mesh_finish(text_mesh);
    }
    return add_glyphs(text_mesh, layout, &levels_of_detail[LOD_COUNT - 1], INT_MAX, error);
}

static void translate_mesh(struct mesh *mesh, int axis, float offset) {
    for (int i = 0; i < mesh->vertex_count; i++)
        mesh->vertices[i].position[axis] += offset;
}

// Returns the half extent along `axis`.
static float center_on_axis(struct text_mesh *text_mesh, int axis) {
    struct mesh *end = text_mesh->batches + text_mesh->batch_count;
    float min = INFINITY, max = -INFINITY;
    for (struct mesh *batch = text_mesh->batches; batch < end; batch++)
        for (int i = 0; i < batch->vertex_count; i++) {
            min = MIN(min, batch->vertices[i].position[axis]);
            max = MAX(max, batch->vertices[i].position[axis]);
        }
    for (int i = 0; i < text_mesh->batch_count; i++) {
        translate_mesh(&text_mesh->batches[i], axis, -(min + max) / 2);
        translate_mesh(&text_mesh->fringes[i], axis, -(min + max) / 2);
    }
    return (max - min) / 2;
}

bool text_mesh_init(struct text_mesh *text_mesh, const char *utf8, const char *font_name,
                    struct size area, struct error *error) {
    *text_mesh = (struct text_mesh){};
    struct unicode_string text;
    if (!unicode_decode_utf8(&text, utf8, error))
        return false;
    struct font_set *fonts = font_set_create(font_name, error);
    if (!fonts)
        return false;
    struct layout layout;
    bool ok = layout_init(&layout, &text, area, fonts, error) &&
              add_glyphs_within_budget(text_mesh, &layout, error);
    layout_finish(&layout);
    font_set_destroy(fonts);
    if (!ok)
        return false;
    if (text_mesh->batch_count == 0)
        return error_fail(error,
                          "cannot draw --text: it is empty or blank; add a visible character");
    text_mesh->half_size =
        (struct vec2){center_on_axis(text_mesh, 0), center_on_axis(text_mesh, 1)};
    return true;
}

void text_mesh_finish(struct text_mesh *text_mesh) {
    for (int i = 0; i < text_mesh->batch_count; i++) {
        mesh_finish(&text_mesh->batches[i]);
        mesh_finish(&text_mesh->fringes[i]);
    }
    free(text_mesh->fringes);
    free(text_mesh->batches);
}
