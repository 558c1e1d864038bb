// Commits the finished frames of a device's outputs, separately or together.
//
// On vc4 a commit waits for the flip of the previous commit on any CRTC, so two independent flip
// loops make each other miss vblanks. No capability reports this. When its symptom appears, the
// device switches to one commit for all outputs, with frames drawn ahead; that holds the lowest of
// their refresh rates, at the cost of latency.
#pragma once

#include "app/output.h"

struct commit_policy {
    bool is_joint;
    int late_flip_count;  // recent flips that another output's commit may have delayed
    int64_t late_flip_ns; // the last of them
};

// Commits the output's ready frame. Returns false if it must wait for another output, whose own
// call then commits both.
bool page_flip_commit_frame(struct output *output, struct frame *frame);

void page_flip_record_presentation(struct output *output, const struct frame *frame);

// The KMS framebuffer of a buffer; 0 on failure.
uint32_t page_flip_get_framebuffer(const struct output *output, const struct buffer *buffer,
                                   struct error *error);
