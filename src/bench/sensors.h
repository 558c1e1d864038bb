// The board's model, temperature, supply voltage and clocks, from /sys and /proc. Reads may block,
// so do not call these from the frame loop.
#pragma once

#include "bench/firmware.h"

#include <limits.h>

enum voltage { VOLTAGE_UNKNOWN, VOLTAGE_NORMAL, VOLTAGE_LOW };

struct sensors {
    const char *root;
    char alarm_path[PATH_MAX]; // the under-voltage alarm; empty if the board has none

    char board[128], governor[32]; // empty if unknown
    double start_c, peak_c;        // NAN without a sensor
    double throttle_c;
    enum voltage voltage; // VOLTAGE_LOW if any sample was low
    int throttle_flags;   // of any sample

    // Only while frames are measured.
    double min_cpu_mhz, max_cpu_mhz; // NAN if unknown
    double gpu_busy_ns, gpu_elapsed_ns;
    struct gpu_counters {
        double clock_ns, busy_ns;
    } gpu_counters; // of the last sample; NAN if unknown
};

// Reads the first sample. `root` is the prefix of /sys and /proc: "" except in tests.
void sensors_init(struct sensors *sensors, const char *root);
void sensors_read_sample(struct sensors *sensors);

// Reads the CPU clock and the GPU's busy time, and counts them if `is_measuring`.
void sensors_read_load(struct sensors *sensors, bool is_measuring);
// NAN if unknown.
double sensors_get_gpu_busy_percent(const struct sensors *sensors);

bool sensors_has_reached_thermal_limit(const struct sensors *sensors);
