// Chooses a mode, a format and a modifier that the display, the plane and the GPU all support.
#pragma once

#include "gl/swapchain.h"
#include "kms/mode.h"
#include "kms/pipe.h"

// The mode and format that negotiate_mode will most likely choose, without a GL driver. Returns
// false if there is no likely one.
bool predict_mode(const struct kms_pipe *pipe, struct mode_spec spec, drmModeModeInfo *mode,
                  uint32_t *format);

// Tries the modes in the order of mode_rank_candidates with test commits, which change nothing.
bool negotiate_mode(const struct kms_pipe *pipe, const struct gl_context *gl, struct mode_spec spec,
                    drmModeModeInfo *mode, struct buffer_layout *layout, struct error *error);
