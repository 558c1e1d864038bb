// The buffers that frames are drawn into in rotation: a GBM surface, or pbuffers if headless.
#pragma once

#include "gl/context.h"
#include "util/geometry.h"

struct buffer_layout {
    struct size size;
    uint32_t format;   // a DRM format; 0 if headless
    uint64_t modifier; // DRM_FORMAT_MOD_INVALID lets the driver choose
};

// A drawn buffer. It is not drawn into again until it is released.
struct buffer {
    struct swapchain *swapchain; // nullptr while this slot is free
    struct gbm_bo *bo;           // nullptr if headless
    struct size size;
    int reference_count;
};

struct swapchain *swapchain_create(const struct gl_context *gl, struct buffer_layout layout,
                                   struct surface_requirements requirements, struct error *error);
// Buffers that are not yet released stay valid until they are: one may be in scanout.
void swapchain_destroy(struct swapchain *swapchain);

// Makes the next buffer the target of drawing. `age` is the number of frames since it was last
// drawn, or 0 if its content is undefined.
bool swapchain_acquire_buffer(struct swapchain *swapchain, int *age, struct error *error);
// Submits the frame to the GPU, and returns its buffer.
struct buffer *swapchain_swap_buffers(struct swapchain *swapchain, struct error *error);

// One more release is then needed. Returns `buffer`.
struct buffer *buffer_retain(struct buffer *buffer);

// Accepts nullptr.
void buffer_release(struct buffer *buffer);
