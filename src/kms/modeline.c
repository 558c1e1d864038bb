#include "kms/modeline.h"

#include "util/macros.h"
#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WHITESPACE " \t\r\n"
static const double MAX_CLOCK_MHZ = 10000;

static const struct {
    const char *name;
    uint32_t flag;
} flags[] = {
    {"+hsync", DRM_MODE_FLAG_PHSYNC},       {"-hsync", DRM_MODE_FLAG_NHSYNC},
    {"+vsync", DRM_MODE_FLAG_PVSYNC},       {"-vsync", DRM_MODE_FLAG_NVSYNC},
    {"interlace", DRM_MODE_FLAG_INTERLACE}, {"doublescan", DRM_MODE_FLAG_DBLSCAN},
    {"dblclk", DRM_MODE_FLAG_DBLCLK},
};

static const char *skip_whitespace(const char *text) {
    return text + strspn(text, WHITESPACE);
}

static const char *skip_prefix(const char *text) {
    text = skip_whitespace(text);
    while (*text == '#')
        text = skip_whitespace(text + strcspn(text, "\n"));
    if (strncasecmp(text, "modeline", strlen("modeline")) == 0)
        text = skip_whitespace(text + strlen("modeline"));
    const char *closing_quote = *text == '"' ? strchr(text + 1, '"') : nullptr;
    return closing_quote ? closing_quote + 1 : text;
}

// The four values must not decrease. Returns the rest of `text`, or nullptr.
static const char *parse_axis(const char *text, uint16_t *const values[4]) {
    for (int i = 0; i < 4; i++) {
        char *rest;
        long value = strtol(text, &rest, 10);
        if (value < (i ? *values[i - 1] : 1) || value > UINT16_MAX)
            return nullptr;
        *values[i] = (uint16_t)value;
        text = rest;
    }
    return text;
}

static uint32_t find_flag(const char *word, size_t length) {
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        if (strlen(flags[i].name) == length && strncasecmp(word, flags[i].name, length) == 0)
            return flags[i].flag;
    return 0;
}

bool modeline_parse(const char *text, drmModeModeInfo *mode) {
    *mode = (drmModeModeInfo){.type = DRM_MODE_TYPE_USERDEF};
    char *rest;
    double clock_mhz = strtod(skip_prefix(text), &rest);
    if (!(clock_mhz >= 0.001 && clock_mhz <= MAX_CLOCK_MHZ))
        return false;
    mode->clock = (uint32_t)lround(clock_mhz * 1000);
    text = parse_axis(
        rest, (uint16_t *[]){&mode->hdisplay, &mode->hsync_start, &mode->hsync_end, &mode->htotal});
    if (text)
        text = parse_axis(text, (uint16_t *[]){&mode->vdisplay, &mode->vsync_start,
                                               &mode->vsync_end, &mode->vtotal});
    if (!text)
        return false;
    for (size_t length; *(text = skip_whitespace(text)); text += length) {
        length = strcspn(text, WHITESPACE);
        if (!find_flag(text, length))
            return false;
        mode->flags |= find_flag(text, length);
    }
    snprintf(mode->name, sizeof mode->name, "%dx%d", mode->hdisplay, mode->vdisplay);
    return true;
}

struct modeline modeline_format(const drmModeModeInfo *mode) {
    struct modeline modeline;
    snprintf(modeline.text, sizeof modeline.text, "%.3f %d %d %d %d %d %d %d %d",
             mode->clock / 1000.0, mode->hdisplay, mode->hsync_start, mode->hsync_end, mode->htotal,
             mode->vdisplay, mode->vsync_start, mode->vsync_end, mode->vtotal);
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        if (mode->flags & flags[i].flag)
            string_append(modeline.text, sizeof modeline.text, " %s", flags[i].name);
    return modeline;
}
