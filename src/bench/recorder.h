// Collects frame records. The frame loop only copies them into a ring buffer; a low-priority thread
// updates the statistics, writes the CSV, samples the sensors and prints the progress.
#pragma once

#include "bench/sensors.h"
#include "bench/statistics.h"
#include "util/error.h"

#include <stdio.h>

// A power of two, so that the ring's counters may wrap.
enum { RECORDER_RING_CAPACITY = 8192 };

// The results of all runs so far. A recorder's thread owns them until recorder_destroy returns.
struct recording {
    struct statistics *statistics;
    struct sensors sensors;
    int64_t run_duration_ns;     // from the last recorder_start_timing to recorder_stop_timing
    int64_t run_cpu_ns;          // CPU time in that interval, excluding the recorder's thread
    int64_t duration_ns, cpu_ns; // their sums over all runs
    double peak_memory_mib;      // NAN if unknown
    bool ring_was_full;          // and blocked the frame loop
};

struct recorder_options {
    FILE *csv, *progress; // nullptr for none
    uint64_t frame_count; // the run's limits, for the progress line; 0 for none
    int64_t duration_ns;
    int run_index, run_count;
};

// Starts the thread for one run, whose frames go to both `recording` and `run_statistics`.
struct recorder *recorder_create(struct recording *recording, struct statistics *run_statistics,
                                 struct recorder_options options, struct error *error);
// Blocks until every record has been processed.
void recorder_destroy(struct recorder *recorder);

// Called by the frame loop, in this order.
void recorder_start_timing(struct recorder *recorder, const struct output_info *output);
void recorder_add_frame(struct recorder *recorder, const struct frame_record *record);
void recorder_stop_timing(struct recorder *recorder);
