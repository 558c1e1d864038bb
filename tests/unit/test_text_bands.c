// Word wrap, and the split of a mesh into bands.
#include "testing.h"

#include "scenes/text/bands.h"
#include "scenes/text/text_mesh.h"
#include "scenes/text/wrap.h"

// The sum over the front faces, in front view.
static double get_front_area(const struct mesh *mesh) {
    double area = 0;
    for (int i = 0; i < mesh->index_count; i += 3) {
        const float *a = mesh->vertices[mesh->indices[i]].position;
        const float *b = mesh->vertices[mesh->indices[i + 1]].position;
        const float *c = mesh->vertices[mesh->indices[i + 2]].position;
        area += fmax((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]), 0) / 2;
    }
    return area;
}

static int get_band_index(const struct mesh *mesh, int index) {
    const struct mesh_vertex *vertex = &mesh->vertices[mesh->indices[index]];
    return (int)floorf(vertex->position[1] / BAND_HEIGHT + vertex->band_bias);
}

static void split_keeps_area_and_confines_triangles(void **) {
    struct text_mesh text;
    assert_true(text_mesh_init(&text, "Big\n8%", nullptr, (struct size){}, &(struct error){}));
    struct mesh *mesh = text.batches;
    double area = get_front_area(mesh);
    mesh_split_into_bands(mesh);
    assert_float_equal(get_front_area(mesh), area, 0.02 * area);
    for (int i = 0; i < mesh->index_count; i++)
        assert_int_equal(get_band_index(mesh, i), get_band_index(mesh, i - i % 3));
    text_mesh_finish(&text);
}

static void wrap_breaks_only_after_spaces(void **) {
    struct random random = random_seeded(1);
    int wrapped_count = 0;
    for (int trial = 0; trial < 200; trial++) {
        struct unicode_string text = {.length = random_int(&random, 1, 200)};
        float advances[MAX_TEXT_LENGTH];
        bool starts_line[MAX_TEXT_LENGTH];
        for (int i = 0; i < text.length; i++) {
            text.code_points[i] = random_int(&random, 0, 5) ? 'a' : ' ';
            advances[i] = (float)random_between(&random, 0.3, 1);
        }
        struct size area = {random_int(&random, 100, 2000), random_int(&random, 100, 2000)};
        wrapped_count += wrap_find_breaks(&text, advances, area, starts_line);
        assert_false(starts_line[0]);
        for (int i = 1; i < text.length; i++)
            assert_true(!starts_line[i] ||
                        (text.code_points[i - 1] == ' ' && text.code_points[i] != ' '));
    }
    assert_in_range(wrapped_count, 100, 199);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(split_keeps_area_and_confines_triangles),
                                       cmocka_unit_test(wrap_breaks_only_after_spaces)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
