#include "testing.h"

#include "kms/mode.h"
#include "kms/modeline.h"
#include "util/macros.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// After a mode, p means preferred, i interlaced, and k named on the kernel command line.
static const struct row {
    const char *name, *modes, *spec;
    int max_dimension;
    const char *expected; // nullptr if none fits
} rows[] = {
    {"the preferred mode", "1920x1080@60 1280x1024@75p", "", 4096, "1280x1024@75"},
    {"a 4K TV that prefers 30 Hz", "3840x2160@30p 1920x1200@60 1920x1080@60 1920x1080@50", "", 4096,
     "1920x1080@60"},
    {"50 Hz is full rate", "3840x2160@30p 1920x1080@50 1920x1080@60i", "", 4096, "1920x1080@50"},
    {"a slow mode before another aspect ratio", "3840x2160@30p 640x480@60", "", 4096,
     "3840x2160@30"},
    {"too large for the GPU", "2560x1440@60p 1920x1200@60 1920x1080@60", "", 2048, "1920x1080@60"},
    {"the kernel command line", "1920x1080@60p 800x600@30k", "", 4096, "800x600@30"},
    {"no preferred mode", "640x480@60 1280x720@60 1920x1080@24", "", 4096, "1280x720@60"},
    {"only interlaced", "720x480@59.94i 720x576@50i", "", 4096, "720x576i@50"},
    {"a pruned preferred mode", "3840x2160@30 1920x1200@60 1920x1080@60", "", 4096, "1920x1080@60"},
    {"progressive unless i is given", "1920x1080@60i 1920x1080@59.94", "1920x1080@60", 4096,
     "1920x1080@59.94"},
    {"interlaced on request", "1920x1080@60i 1920x1080@60p", "1920x1080i@60", 4096,
     "1920x1080i@60"},
    {"progressive before interlaced", "1920x1080@60i 1280x720@30", "", 4096, "1280x720@30"},
    {"60 beside 59.94", "1920x1080@59.94 1920x1080@60", "", 4096, "1920x1080@60"},
    {"59.94 on request", "1920x1080@60p 1920x1080@59.94", "1920x1080@59.94", 4096,
     "1920x1080@59.94"},
    {"the nearest rate", "1920x1080@60p 1920x1080@120 1920x1080@144", "1920x1080@140", 4096,
     "1920x1080@144"},
    {"a tall panel", "320x1480@60p", "", 2048, "320x1480@60"},
    {"no such size", "1920x1080@60p", "1280x720", 4096, nullptr},
    {"nothing small enough", "3840x2160@60p", "", 2048, nullptr},
};

static int parse_modes(const char *text, drmModeModeInfo *modes) {
    int count = 0;
    for (; *text; text += strspn(text, "pik ")) {
        char word[32] = "";
        size_t length = strcspn(text, "pik ");
        struct mode_spec spec;
        assert_true(mode_spec_parse(memcpy(word, text, length), &spec));
        text += length;
        drmModeModeInfo *mode = &modes[count++];
        *mode = (drmModeModeInfo){.hdisplay = spec.size.width,
                                  .vdisplay = spec.size.height,
                                  .htotal = spec.size.width + 280,
                                  .vtotal = spec.size.height + 45,
                                  .vrefresh = lround(spec.refresh_hz)};
        mode->clock =
            lround(spec.refresh_hz * mode->htotal * mode->vtotal / (*text == 'i' ? 2000 : 1000));
        mode->flags = *text == 'i' ? DRM_MODE_FLAG_INTERLACE : 0;
        mode->type =
            (*text == 'p') * DRM_MODE_TYPE_PREFERRED | (*text == 'k') * DRM_MODE_TYPE_USERDEF;
    }
    return count;
}

// The order in which the kernel lists them must not matter.
static void test_best_mode(void **state) {
    const struct row *row = *state;
    drmModeModeInfo modes[8], ranked[8];
    int count = parse_modes(row->modes, modes);
    struct mode_spec spec;
    mode_spec_parse(row->spec, &spec);
    struct random random = random_seeded(1);
    for (int shuffle = 0; shuffle < 20 * count; shuffle++) {
        drmModeModeInfo *other = &modes[random_int(&random, 0, count - 1)], first = modes[0];
        modes[0] = *other;
        *other = first;
        int ranked_count = mode_rank_candidates(modes, count, spec, row->max_dimension, ranked);
        assert_string_equal(ranked_count ? mode_get_name(ranked).text : "none",
                            row->expected ?: "none");
    }
}

static void test_missing_pixel_clock_gives_60_hz(void **) {
    drmModeModeInfo spi = {.clock = 1, .htotal = 320, .vtotal = 240}, empty = {};
    assert_int_equal(mode_get_period_ns(&spi), 16666667);
    assert_int_equal(mode_get_period_ns(&empty), 16666667);
}

static void test_modeline_round_trips_and_rejects_errors(void **) {
    drmModeModeInfo mode;
    assert_true(modeline_parse("# 800x600 59.86 Hz (CVT)\nModeline \"800x600_60.00\"   38.25  800 "
                               "832 912 1024  600 603 607 624 -HSync +vsync\n",
                               &mode));
    assert_string_equal(modeline_format(&mode).text,
                        "38.250 800 832 912 1024 600 603 607 624 -hsync +vsync");
    assert_string_equal(mode_get_name(&mode).text, "800x600@59.86");
    static const char *const invalid[] = {"",
                                          "nan 1 2 3 4 1 2 3 4",
                                          "25 640 600 700 800 1 2 3 4",
                                          "25 1 2 3 4 1 2 3",
                                          "25 1 2 3 4 1 2 3 4 +sync",
                                          "25 1 2 3 70000 1 2 3 4"};
    for (size_t i = 0; i < ARRAY_LENGTH(invalid); i++)
        assert_false(modeline_parse(invalid[i], &mode));
}

int main(void) {
    struct CMUnitTest tests[ARRAY_LENGTH(rows) + 2] = {
        cmocka_unit_test(test_modeline_round_trips_and_rejects_errors),
        cmocka_unit_test(test_missing_pixel_clock_gives_60_hz)};
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++)
        tests[i + 2] =
            (struct CMUnitTest){rows[i].name, test_best_mode, nullptr, nullptr, (void *)&rows[i]};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
