// X11 modelines: the timings of a mode as text. Pure logic.
#pragma once

#include <xf86drmMode.h>

// Parses "CLOCK_MHZ HDISPLAY HSYNC_START HSYNC_END HTOTAL", the same four for V, and flags. It may
// start with `Modeline "NAME"` and comment lines, as cvt prints it.
bool modeline_parse(const char *text, drmModeModeInfo *mode);

struct modeline {
    char text[128];
};
// The form that modeline_parse accepts.
struct modeline modeline_format(const drmModeModeInfo *mode);
