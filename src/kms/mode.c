#include "kms/mode.h"

#include "util/clock.h"
#include "util/macros.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

static const double MIN_FULL_RATE_HZ = 49.5; // 50, less the rounding in some displays' timings
static const double DEFAULT_HZ = 60;
static const double ASPECT_RATIO_TOLERANCE = 0.02; // so that 1366x768 counts as 16:9

// Best first.
enum mode_tier {
    TIER_KERNEL_COMMAND_LINE,
    TIER_PREFERRED_FULL_RATE,
    TIER_SAME_ASPECT_FULL_RATE, // for a 4K TV that prefers 30 Hz
    TIER_PREFERRED,
    TIER_FULL_RATE,
    TIER_PROGRESSIVE,
    TIER_INTERLACED,
};

struct ranking_criteria {
    const drmModeModeInfo *native; // a mode with the aspect ratio of the display
    double requested_hz;
    bool has_size; // one was requested
};

// Returns the rest of `text`, or nullptr.
static const char *parse_dimension(const char *text, int *dimension) {
    char *rest;
    long value = strtol(text, &rest, 10);
    *dimension = (int)value;
    return isdigit((unsigned char)*text) && value >= 1 && value <= UINT16_MAX ? rest : nullptr;
}

bool mode_spec_parse(const char *text, struct mode_spec *spec) {
    *spec = (struct mode_spec){};
    text = parse_dimension(text, &spec->size.width);
    text = text && *text == 'x' ? parse_dimension(text + 1, &spec->size.height) : nullptr;
    spec->is_interlaced = text && *text == 'i';
    if (spec->is_interlaced)
        text++;
    if (!text || *text != '@')
        return text && !*text;
    char *rest;
    spec->refresh_hz = strtod(text + 1, &rest);
    return spec->refresh_hz >= 1 && spec->refresh_hz <= 1000 && !*rest;
}

bool mode_spec_is_set(const struct mode_spec *spec) {
    return spec->size.width || spec->timings.clock;
}

static bool is_interlaced(const drmModeModeInfo *mode) {
    return mode->flags & DRM_MODE_FLAG_INTERLACE;
}

double mode_get_refresh_hz(const drmModeModeInfo *mode) {
    double hz = mode->clock * 1000.0 / mode->htotal / mode->vtotal / MAX(mode->vscan, 1);
    if (is_interlaced(mode))
        hz *= 2; // one vblank per field
    if (mode->flags & DRM_MODE_FLAG_DBLSCAN)
        hz /= 2;
    // SPI panels have no pixel clock, and report a placeholder value.
    return hz >= 1 && hz <= 1000 ? hz : DEFAULT_HZ;
}

int64_t mode_get_period_ns(const drmModeModeInfo *mode) {
    return llround(NS_PER_S / mode_get_refresh_hz(mode));
}

bool mode_is_full_rate(const drmModeModeInfo *mode) {
    return !is_interlaced(mode) && mode_get_refresh_hz(mode) >= MIN_FULL_RATE_HZ;
}

struct size mode_get_size(const drmModeModeInfo *mode) {
    return (struct size){mode->hdisplay, mode->vdisplay};
}

struct mode_name mode_get_name(const drmModeModeInfo *mode) {
    struct mode_name name;
    snprintf(name.text, sizeof name.text, "%dx%d%s@%.5g", mode->hdisplay, mode->vdisplay,
             is_interlaced(mode) ? "i" : "", round(mode_get_refresh_hz(mode) * 100) / 100);
    return name;
}

const drmModeModeInfo *mode_find_preferred(const drmModeModeInfo *modes, int count) {
    for (int i = 0; i < count; i++)
        if (modes[i].type & DRM_MODE_TYPE_PREFERRED)
            return &modes[i];
    return nullptr;
}

static bool has_same_aspect_ratio(const drmModeModeInfo *a, const drmModeModeInfo *b) {
    double ratio = (double)a->hdisplay * b->vdisplay / a->vdisplay / b->hdisplay;
    return fabs(ratio - 1) < ASPECT_RATIO_TOLERANCE;
}

// The kernel removes a preferred mode that the link cannot carry. The aspect ratio is then the one
// whose modes have the most pixels in total.
static const drmModeModeInfo *find_native_mode(const drmModeModeInfo *modes, int count) {
    const drmModeModeInfo *native = mode_find_preferred(modes, count);
    if (native)
        return native;
    double max_area = 0;
    for (int i = 0; i < count; i++) {
        double area = 0;
        for (int other = 0; other < count; other++)
            if (has_same_aspect_ratio(&modes[i], &modes[other]))
                area += (double)modes[other].hdisplay * modes[other].vdisplay;
        native = area > max_area ? &modes[i] : native;
        max_area = MAX(max_area, area);
    }
    return native;
}

static enum mode_tier get_mode_tier(const drmModeModeInfo *mode, const drmModeModeInfo *native) {
    bool is_full_rate = mode_is_full_rate(mode);
    if (mode->type & DRM_MODE_TYPE_USERDEF) // how the kernel marks the mode of video=
        return TIER_KERNEL_COMMAND_LINE;
    if (is_full_rate && mode->type & DRM_MODE_TYPE_PREFERRED)
        return TIER_PREFERRED_FULL_RATE;
    if (is_full_rate && has_same_aspect_ratio(mode, native))
        return TIER_SAME_ASPECT_FULL_RATE;
    if (mode->type & DRM_MODE_TYPE_PREFERRED)
        return TIER_PREFERRED;
    if (is_full_rate)
        return TIER_FULL_RATE;
    return is_interlaced(mode) ? TIER_INTERLACED : TIER_PROGRESSIVE;
}

// In hundredths of a hertz; 0 if `hz` is 0.
static double get_rate_distance(const drmModeModeInfo *mode, double hz) {
    return hz > 0 ? round(fabs(mode_get_refresh_hz(mode) - hz) * 100) : 0;
}

static int compare_modes(const void *left, const void *right, void *data) {
    const struct ranking_criteria *criteria = data;
    const drmModeModeInfo *a = left, *b = right;
    // The first nonzero difference decides.
    double differences[] = {
        criteria->has_size ? (double)is_interlaced(a) - is_interlaced(b) : 0,
        get_rate_distance(a, criteria->requested_hz) - get_rate_distance(b, criteria->requested_hz),
        (double)get_mode_tier(a, criteria->native) - get_mode_tier(b, criteria->native),
        (double)b->hdisplay * b->vdisplay - (double)a->hdisplay * a->vdisplay,
        get_rate_distance(a, DEFAULT_HZ) - get_rate_distance(b, DEFAULT_HZ),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

int mode_rank_candidates(const drmModeModeInfo *modes, int count, struct mode_spec spec,
                         int max_dimension, drmModeModeInfo *ranked) {
    if (spec.timings.clock) {
        modes = &spec.timings;
        count = 1;
    }
    int ranked_count = 0;
    for (int i = 0; i < count; i++)
        if (MAX(modes[i].hdisplay, modes[i].vdisplay) <= max_dimension &&
            (!spec.is_interlaced || is_interlaced(&modes[i])) &&
            (!spec.size.width || size_equal(spec.size, mode_get_size(&modes[i]))))
            ranked[ranked_count++] = modes[i];
    struct ranking_criteria criteria = {find_native_mode(modes, count), spec.refresh_hz,
                                        spec.size.width > 0};
    qsort_r(ranked, ranked_count, sizeof *ranked, compare_modes, &criteria);
    return ranked_count;
}
