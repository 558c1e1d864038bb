// Text meshes are closed, wound outward and have the topology of their glyphs.
#include "testing.h"

#include "scenes/text/font_set.h"
#include "scenes/text/text_mesh.h"
#include "scenes/text/vec2.h"
#include "util/alloc.h"

#include <string.h>

#define CJK_FONT "WenQuanYi Micro Hei"

static int compare_edges(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

// Every edge occurs exactly once in each direction.
static void assert_closed(const struct mesh *mesh) {
    int count = mesh->index_count;
    uint32_t *edges = xcalloc(count, sizeof *edges);
    for (int i = 0; i < count; i++) {
        uint32_t from = mesh->indices[i], to = mesh->indices[i % 3 == 2 ? i - 2 : i + 1];
        assert_in_range(from, 0, mesh->vertex_count - 1);
        assert_int_not_equal(from, to);
        edges[i] = from << 16 | to;
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (int i = 0; i < count; i++) {
        uint32_t reverse = edges[i] << 16 | edges[i] >> 16;
        assert_true(i == 0 || edges[i] != edges[i - 1]);
        assert_non_null(bsearch(&reverse, edges, count, sizeof *edges, compare_edges));
    }
    free(edges);
}

static struct vec2 project_to_xy(const struct mesh_vertex *vertex) {
    return (struct vec2){vertex->position[0], vertex->position[1]};
}

// In front view, the front and back halves have opposite winding, so no triangle is inverted.
// Returns the area of the front half.
static double assert_outward_winding(const struct mesh *mesh) {
    double front_area = 0;
    for (int i = 0; i < mesh->index_count; i += 3) {
        const struct mesh_vertex *a = &mesh->vertices[mesh->indices[i]];
        const struct mesh_vertex *b = &mesh->vertices[mesh->indices[i + 1]];
        const struct mesh_vertex *c = &mesh->vertices[mesh->indices[i + 2]];
        double area =
            triangle_get_double_area(project_to_xy(a), project_to_xy(b), project_to_xy(c)) / 2;
        float normal_z = a->normal[2] + b->normal[2] + c->normal[2];
        assert_true(area * normal_z > -1e-6);
        front_area += MAX(area, 0);
    }
    for (int i = 0; i < mesh->vertex_count; i++) {
        const float *normal = mesh->vertices[i].normal;
        assert_true(fabsf(hypotf(hypotf(normal[0], normal[1]), normal[2]) - 1) < 1e-4f);
        assert_true(normal[2] * mesh->vertices[i].position[2] >= 0);
    }
    return front_area;
}

// Half the Euler characteristic of a closed mesh.
static int get_components_minus_holes(const struct mesh *mesh) {
    int triangle_count = mesh->index_count / 3, edge_count = mesh->index_count / 2;
    return (mesh->vertex_count - edge_count + triangle_count) / 2;
}

static struct text_mesh build_valid_text_mesh(const char *text, const char *font) {
    struct text_mesh text_mesh;
    assert_true(text_mesh_init(&text_mesh, text, font, (struct size){}, &(struct error){}));
    for (int i = 0; i < text_mesh.batch_count; i++) {
        assert_in_range(text_mesh.batches[i].vertex_count, 1, UINT16_MAX);
        assert_in_range(text_mesh.fringes[i].vertex_count, 1, UINT16_MAX);
        assert_closed(&text_mesh.batches[i]);
        assert_true(assert_outward_winding(&text_mesh.batches[i]) > 0);
    }
    return text_mesh;
}

static void glyph_mesh_preserves_topology(void **) {
    static const struct {
        const char *text;
        int component_count, hole_count;
    } glyphs[] = {
        {"H", 1, 0},  {"i", 2, 0},  {"o", 1, 1},  {"B", 1, 2},  {"8", 1, 2},  {"%", 3, 2},
        {"三", 3, 0}, {"田", 1, 4}, {"回", 2, 2}, {"の", 1, 1}, {"は", 2, 1}, {"응", 3, 2},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(glyphs); i++) {
        bool is_ascii = strlen(glyphs[i].text) == 1;
        struct text_mesh text_mesh =
            build_valid_text_mesh(glyphs[i].text, is_ascii ? nullptr : CJK_FONT);
        if (get_components_minus_holes(text_mesh.batches) !=
            glyphs[i].component_count - glyphs[i].hole_count)
            fail_msg("%s: components minus holes is %d", glyphs[i].text,
                     get_components_minus_holes(text_mesh.batches));
        text_mesh_finish(&text_mesh);
    }
}

static struct vec2 get_outline_point(const FT_Outline *outline, int index) {
    return (struct vec2){outline->points[index].x, outline->points[index].y};
}

// True if the first contour crosses a later one, with curves approximated by their control
// polygons.
static bool has_crossing_contours(const FT_Outline *outline) {
    int last = outline->contours[0];
    for (int i = 0; i < last; i++)
        for (int contour = 1; contour < outline->n_contours; contour++)
            for (int j = outline->contours[contour - 1] + 1; j < outline->contours[contour]; j++)
                if (segment_is_crossing(
                        get_outline_point(outline, i), get_outline_point(outline, i + 1),
                        get_outline_point(outline, j), get_outline_point(outline, j + 1)))
                    return true;
    return false;
}

static void overlapping_contours_merge_into_one_component(void **) {
    static const struct {
        const char *text;
        uint32_t code_point;
        int hole_count;
    } glyphs[] = {{"Ç", 0xc7, 0}, {"Å", 0xc5, 2}, {"ę", 0x119, 1}, {"Ӽ", 0x4fc, 0}};
    struct font_set *fonts =
        font_set_create(CJK_FONT, &(struct error){}); // Quicksand has its overlaps removed
    FT_Face face = font_set_get_primary(fonts)->face;
    for (size_t i = 0; i < ARRAY_LENGTH(glyphs); i++) {
        assert_int_equal(FT_Load_Char(face, glyphs[i].code_point, FT_LOAD_NO_HINTING), 0);
        if (!has_crossing_contours(&face->glyph->outline))
            fail_msg("this font's %s has no overlap to test", glyphs[i].text);
        struct text_mesh text_mesh = build_valid_text_mesh(glyphs[i].text, CJK_FONT);
        assert_int_equal(get_components_minus_holes(text_mesh.batches), 1 - glyphs[i].hole_count);
        text_mesh_finish(&text_mesh);
    }
    font_set_destroy(fonts);
}

enum { BITMAP_SIZE = 64 };

static void draw_random_ring(uint8_t *coverage, struct random *random) {
    struct vec2 center = {random_between(random, 0, BITMAP_SIZE),
                          random_between(random, 0, BITMAP_SIZE)};
    float radius = random_between(random, 0, BITMAP_SIZE / 2.0),
          width = random_between(random, 0.5, 6);
    for (int y = 0; y < BITMAP_SIZE; y++)
        for (int x = 0; x < BITMAP_SIZE; x++) {
            float inside = width - fabsf(hypotf(x - center.x, y - center.y) - radius);
            coverage[y * BITMAP_SIZE + x] =
                MAX(coverage[y * BITMAP_SIZE + x], 255 * CLAMP(inside, 0, 1));
        }
}

// Intersecting and tangent rings produce thinner slivers and smaller holes than fonts do.
static void random_bitmap_gives_valid_mesh_at_every_lod(void **) {
    struct random random = random_seeded(1);
    int nonempty_count = 0;
    for (int iteration = 0; iteration < 200; iteration++) {
        uint8_t coverage[BITMAP_SIZE * BITMAP_SIZE] = {};
        for (int ring_count = random_int(&random, 1, 8); ring_count > 0; ring_count--)
            draw_random_ring(coverage, &random);
        struct mesh mesh, fringe;
        assert_true(glyph_mesh_build(
            &mesh, &fringe,
            &(struct coverage_bitmap){coverage, {BITMAP_SIZE, BITMAP_SIZE}, BITMAP_SIZE},
            (struct vec2){}, &levels_of_detail[iteration % LOD_COUNT]));
        assert_closed(&mesh);
        nonempty_count += assert_outward_winding(&mesh) > 0;
        mesh_finish(&mesh);
        mesh_finish(&fringe);
    }
    assert_true(nonempty_count > 150); // an empty mesh passes the checks above
}

static void square_mesh_preserves_area(void **) {
    uint8_t coverage[BITMAP_SIZE * BITMAP_SIZE];
    memset(coverage, 255, sizeof coverage);
    for (const struct level_of_detail *lod = levels_of_detail; lod < levels_of_detail + LOD_COUNT;
         lod++) {
        struct mesh mesh, fringe;
        assert_true(glyph_mesh_build(
            &mesh, &fringe,
            &(struct coverage_bitmap){coverage, {BITMAP_SIZE, BITMAP_SIZE}, BITMAP_SIZE},
            (struct vec2){}, lod));
        double width = BITMAP_SIZE * WORLD_UNITS_PER_EM / lod->pixels_per_em;
        assert_in_range(100 * assert_outward_winding(&mesh) / (width * width), 94, 100);
        mesh_finish(&mesh);
        mesh_finish(&fringe);
    }
}

// Returns `count` ideographs spread over the CJK block, three bytes each.
static char *create_cjk_text(int count) {
    char *text = xcalloc(3 * count + 1, 1);
    for (int i = 0; i < count; i++) {
        int code_point = 0x4e00 + 19 * i;
        memcpy(text + 3 * i,
               (uint8_t[]){0xe0 | code_point >> 12, 0x80 | (code_point >> 6 & 0x3f),
                           0x80 | (code_point & 0x3f)},
               3);
    }
    return text;
}

static void long_text_stays_within_triangle_budget(void **) {
    for (int count = 1; count <= 64; count *= 2) {
        char *text = create_cjk_text(count);
        struct text_mesh text_mesh = build_valid_text_mesh(text, CJK_FONT);
        assert_int_equal(text_mesh.batch_count, 1);
        assert_in_range(text_mesh.batches[0].index_count / 3, 1, TRIANGLE_BUDGET);
        text_mesh_finish(&text_mesh);
        free(text);
    }
}

static void max_length_text_splits_into_16_bit_batches(void **) {
    char *text = create_cjk_text(1000);
    struct text_mesh text_mesh = build_valid_text_mesh(text, CJK_FONT);
    assert_true(text_mesh.batch_count > 1);
    text_mesh_finish(&text_mesh);
    free(text);
}

// LeakSanitizer detects the leaks.
static void failed_init_sets_error_without_leaks(void **) {
    static const char *const failures[][2] = {
        {"\xff", nullptr}, {"a", "No Such Font"},        {"a", "/"},    {"a", "/proc/self/exe"},
        {" \n ", nullptr}, {"a世\n\U0010fffd", "serif"}, {"", nullptr},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(failures); i++) {
        struct text_mesh text_mesh;
        struct error error = {};
        assert_false(
            text_mesh_init(&text_mesh, failures[i][0], failures[i][1], (struct size){}, &error));
        assert_int_equal(error.code, ERROR_FAILED);
        text_mesh_finish(&text_mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glyph_mesh_preserves_topology),
        cmocka_unit_test(overlapping_contours_merge_into_one_component),
        cmocka_unit_test(random_bitmap_gives_valid_mesh_at_every_lod),
        cmocka_unit_test(square_mesh_preserves_area),
        cmocka_unit_test(long_text_stays_within_triangle_budget),
        cmocka_unit_test(max_length_text_splits_into_16_bit_batches),
        cmocka_unit_test(failed_init_sets_error_without_leaks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
