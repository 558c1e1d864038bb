// The history of one frame.
#pragma once

#include <stdint.h>

struct frame_record {
    // Timestamps on CLOCK_MONOTONIC; 0 if the event did not happen.
    int64_t input_ns;     // the kernel's timestamp of the oldest pointer event new to this frame
    int64_t planned_ns;   // when drawing was scheduled to start; never after cpu_start_ns
    int64_t cpu_start_ns; // when input was sampled and drawing started
    int64_t cpu_end_ns;   // when the frame was submitted to the GPU
    int64_t gpu_done_ns;  // when its fence signaled
    int64_t target_ns;    // the vblank that it was animated for; 0 if headless
    int64_t commit_ns;    // its atomic commit; 0 if headless, or if the frame was discarded
    int64_t flip_ns;      // the timestamp of its page-flip event; 0 likewise

    int64_t render_ns; // from cpu_start_ns to gpu_done_ns, less any wait behind the previous frame
    // From the previous flip to this one; if headless, from fence to fence. 0 if the frame was
    // discarded, or is the first after an idle period.
    int64_t interval_ns;
    uint32_t vblank_sequence; // of the flip; always 0 without vblank interrupts
    uint32_t missed_vblanks;  // in that interval
    bool is_warm_up;          // allocated a buffer or compiled a shader, so it predicts nothing
};
