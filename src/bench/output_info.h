// A snapshot of the measured output's renderer and display, for the report.
#pragma once

#include "app/output.h"

enum run_kind {
    RUN_PACED,     // one frame per vblank
    RUN_UNCAPPED,  // unthrottled; the display presents the newest frame
    RUN_OFFSCREEN, // unthrottled, with no display
};

struct output_info {
    enum run_kind kind;
    struct size size;
    char renderer[128];
    char gl_version[128];
    bool is_software_renderer;
    bool overlaps_cpu_and_gpu;
    // The remaining members are empty or zero if headless.
    char device[128]; // such as /dev/dri/card1
    char driver[32];  // the kernel driver
    char connector[32];
    int64_t period_ns;       // from the mode's timings
    int64_t frame_period_ns; // a multiple of that, with --fps
    bool has_hardware_vblank;
    bool uses_plane_scaling;
};

enum run_kind output_info_get_run_kind(const struct config *config);
struct output_info output_info_query(const struct output *output);
