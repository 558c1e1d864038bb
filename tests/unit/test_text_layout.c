// UTF-8 decoding, bidi levels, font selection, layout and the camera.
#include "testing.h"

#include "scenes/text/bidi.h"
#include "scenes/text/camera.h"
#include "scenes/text/layout.h"
#include "util/alloc.h"

#include <math.h>
#include <string.h>

static struct unicode_string decode_text(const char *utf8) {
    struct unicode_string text;
    assert_true(unicode_decode_utf8(&text, utf8, &(struct error){}));
    return text;
}

static void decode_normalizes_line_breaks_and_marks(void **) {
    const uint32_t expected[] = {'a', '\n', 0xe9, '\n', 0x4e16, '\n', 0x1f600, ' ', '\\', 0xd55c};
    struct unicode_string text = decode_text("a\\ne\u0301\r\n世\r\U0001f600\t\\\u1112\u1161\u11ab");
    assert_int_equal(text.length, ARRAY_LENGTH(expected));
    assert_memory_equal(text.code_points, expected, sizeof expected);
}

static void decode_rejects_invalid_utf8(void **) {
    static const char *const invalid[] = {
        "\x80",
        "caf\xe9",
        "\xe3\x81",
        "\xc0\xaf",
        "\xe0\x9f\xbf",
        "\xed\xa0\x80",
        "\xf0\x8f\xbf\xbf",
        "\xf4\x90\x80\x80",
        "\xf8\x88\x80\x80\x80",
    };
    struct unicode_string text;
    for (size_t i = 0; i < ARRAY_LENGTH(invalid); i++)
        assert_false(unicode_decode_utf8(&text, invalid[i], &(struct error){}));
}

static void decode_reports_offset_of_invalid_byte(void **) {
    struct unicode_string text;
    struct error error = {};
    assert_false(unicode_decode_utf8(&text, "世\ufffd\xe3\x81", &error));
    assert_non_null(strstr(error.message, "byte 7 (0xe3)"));
}

// In `pattern`, A is a Hebrew letter, and < and > are RLI and PDI. The real characters would make
// an editor reorder the source lines.
static void assert_bidi_levels(const char *pattern, const char *expected) {
    static const uint32_t substitutes[128] = {['A'] = 0x5d0, ['<'] = 0x2067, ['>'] = 0x2069};
    struct unicode_string text = decode_text(pattern);
    for (int i = 0; i < text.length; i++)
        if (substitutes[text.code_points[i]])
            text.code_points[i] = substitutes[text.code_points[i]];
    int8_t levels[16] = {};
    bidi_get_levels(text.code_points, text.length, levels);
    for (int i = 0; i < text.length; i++)
        levels[i] += '0';
    assert_string_equal((char *)levels, expected);
}

static void bidi_nests_words_and_numbers(void **) {
    assert_bidi_levels("ab 12", "00000");
    assert_bidi_levels("ab AA AA!", "000111110");
    assert_bidi_levels("AA ab cd!", "111222221");
    assert_bidi_levels("AA 12:30.", "111222221");
    assert_bidi_levels("a A 5%", "001122");
}

static void bidi_gives_paired_brackets_one_level(void **) {
    assert_bidi_levels("a A(A) b", "00111100");
    assert_bidi_levels("A a[b]", "112222");
}

static void bidi_resolves_isolates_separately(void **) {
    assert_bidi_levels("a <A!> b", "00011000");
    assert_bidi_levels("<A> b", "01000");
}

static void layout_reorders_nested_overrides(void **) {
    struct font_set *fonts = font_set_create(nullptr, &(struct error){});
    // RLO a LRO b RLO c d PDF e PDF f PDF: levels 1 to 3.
    struct unicode_string text = decode_text("\u202ea\u202db\u202ecd\u202ce\u202cf\u202c");
    struct layout layout;
    assert_true(layout_init(&layout, &text, (struct size){}, fonts, &(struct error){}));
    char visual_order[16] = {};
    for (int i = 0, length = 0; i < layout.glyph_count; i++)
        if (!unicode_is_ignorable(layout.glyphs[i].code_point))
            visual_order[length++] = (char)layout.glyphs[i].code_point;
    assert_string_equal(visual_order, "fbdcea");
    layout_finish(&layout);
    font_set_destroy(fonts);
}

static void font_set_accepts_every_name_form(void **) {
    static const char *const names[][2] = {
        {nullptr, "Quicksand-Bold"},
        {"quicksand", "Quicksand-Regular"},
        {"Quicksand:bold", "Quicksand-Bold"},
        {"Quicksand Bold", "Quicksand-Bold"},
        {"Quicksand-Light", "Quicksand-Light"},
        {"No Such Font,Quicksand", "Quicksand-Regular"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        struct font_set *fonts = font_set_create(names[i][0], &(struct error){});
        assert_non_null(fonts);
        assert_string_equal(FT_Get_Postscript_Name(font_set_get_primary(fonts)->face), names[i][1]);
        font_set_destroy(fonts);
    }
}

static void layout_uses_fallback_only_for_missing_glyphs(void **) {
    struct font_set *fonts = font_set_create(nullptr, &(struct error){});
    struct unicode_string text = decode_text("a世b");
    struct layout layout;
    assert_true(layout_init(&layout, &text, (struct size){}, fonts, &(struct error){}));
    assert_int_equal(layout.glyph_count, 3);
    for (int i = 0; i < layout.glyph_count; i++) {
        assert_int_equal(layout.glyphs[i].font == font_set_get_primary(fonts), i != 1);
        assert_true(i == 0 || layout.glyphs[i].origin.x > layout.glyphs[i - 1].origin.x);
    }
    layout_finish(&layout);
    font_set_destroy(fonts);
}

static void assert_in_view(const float model[9], const float projection[16], const float point[3]) {
    float world[4] = {0, 0, 0, 1}, clip[4] = {};
    for (int i = 0; i < 9; i++)
        world[i % 3] += model[i] * point[i / 3];
    for (int i = 0; i < 16; i++)
        clip[i % 4] += projection[i] * world[i / 4];
    for (int axis = 0; axis < 3; axis++)
        assert_true(fabsf(clip[axis]) < clip[3]);
}

static void camera_contains_box_at_any_pointer_position(void **) {
    struct random random = random_seeded(2);
    for (int iteration = 0; iteration < 2000; iteration++) {
        struct vec2 half_size = {exp(random_between(&random, -3, 6)),
                                 exp(random_between(&random, -3, 6))};
        struct size size = {random_int(&random, 1, 4096), random_int(&random, 1, 4096)};
        struct camera camera = camera_fit_box(half_size, 0.16f, 1);
        float model[9], projection[16];
        camera_get_model_matrix(
            (struct vec2){random_between(&random, -1, 1), random_between(&random, -1, 1)}, model);
        camera_get_projection_matrix(&camera, size, camera_get_zoom(&camera, size, (struct size){}),
                                     random_int(&random, ROTATE_0, ROTATE_270), projection);
        for (int corner = 0; corner < 8; corner++)
            assert_in_view(model, projection,
                           (float[]){corner & 1 ? half_size.x : -half_size.x,
                                     corner & 2 ? half_size.y : -half_size.y,
                                     corner & 4 ? 0.16f : -0.16f});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decode_normalizes_line_breaks_and_marks),
        cmocka_unit_test(decode_rejects_invalid_utf8),
        cmocka_unit_test(decode_reports_offset_of_invalid_byte),
        cmocka_unit_test(bidi_nests_words_and_numbers),
        cmocka_unit_test(bidi_gives_paired_brackets_one_level),
        cmocka_unit_test(bidi_resolves_isolates_separately),
        cmocka_unit_test(layout_reorders_nested_overrides),
        cmocka_unit_test(font_set_accepts_every_name_form),
        cmocka_unit_test(layout_uses_fallback_only_for_missing_glyphs),
        cmocka_unit_test(camera_contains_box_at_any_pointer_position),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
