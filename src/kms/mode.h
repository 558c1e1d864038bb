// Display modes: parsing, naming, and the order in which to try them. Pure logic.
#pragma once

#include "util/geometry.h"

#include <stdint.h>
#include <xf86drmMode.h>

// The mode that the user requests.
struct mode_spec {
    struct size size;        // zero for any
    double refresh_hz;       // zero for any
    bool is_interlaced;      // otherwise progressive, if the size has such a mode
    drmModeModeInfo timings; // if it has a clock, the only candidate
};

// Parses WxH[i][@HZ].
bool mode_spec_parse(const char *text, struct mode_spec *spec);

// Whether it restricts the mode at all.
bool mode_spec_is_set(const struct mode_spec *spec);

struct mode_name {
    char text[48]; // such as 1920x1080@59.94, which --mode accepts
};

// From the timings: `vrefresh` is rounded, and does not distinguish 59.94 from 60.
double mode_get_refresh_hz(const drmModeModeInfo *mode);
int64_t mode_get_period_ns(const drmModeModeInfo *mode);
// Progressive, at 50 Hz or more.
bool mode_is_full_rate(const drmModeModeInfo *mode);
struct size mode_get_size(const drmModeModeInfo *mode);
struct mode_name mode_get_name(const drmModeModeInfo *mode);

// nullptr if no mode is marked as preferred.
const drmModeModeInfo *mode_find_preferred(const drmModeModeInfo *modes, int count);

// Copies into `ranked`, which has capacity for `count`, the modes that match `spec` and do not
// exceed `max_dimension`, best first. Returns their count.
int mode_rank_candidates(const drmModeModeInfo *modes, int count, struct mode_spec spec,
                         int max_dimension, drmModeModeInfo *ranked);
