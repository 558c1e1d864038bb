// The state of a pipe as plain data, and the atomic commits that apply it.
#pragma once

#include "kms/pipe.h"

// The most pipes in one commit.
enum { KMS_MAX_STATES = ATOMIC_MAX_BLOBS };

struct kms_state {
    const struct kms_pipe *pipe;
    drmModeModeInfo mode;
    uint32_t framebuffer_id; // 0 disables the pipe
    struct rect source;      // in the framebuffer
    struct rect destination; // on the CRTC; the plane scales if the sizes differ
    struct rect damage;      // what differs from the previous framebuffer; empty if unknown
};

enum kms_commit_type {
    // Sets every property, disables the objects that no pipe has reserved, and blocks. The kernel
    // skips the modeset itself if the mode and the routing are unchanged.
    KMS_MODESET,
    // The same without blocking, so that other CRTCs keep flipping. Each CRTC that it leaves active
    // sends a page-flip event. Valid only after a KMS_MODESET has disabled the unused objects.
    KMS_NONBLOCKING_MODESET,
    // Sets the planes, and returns at once. Each CRTC sends a page-flip event at its next vblank,
    // and rejects another commit with ERROR_COMMIT_BUSY until then.
    KMS_PAGE_FLIP,
};

// An unscaled framebuffer of the mode's size.
struct kms_state kms_state_create(const struct kms_pipe *pipe, const drmModeModeInfo *mode,
                                  uint32_t framebuffer_id);

// Disables every CRTC that no pipe has reserved, which ends its display's signal.
bool kms_disable_unused_objects(struct kms_device *device, struct error *error);

// Both make one request of `count` states, whose pipes belong to one device. A test asks whether
// the commit would succeed, and changes nothing.
bool kms_test_state(const struct kms_state *states, int count, enum kms_commit_type type,
                    struct error *error);
bool kms_commit_state(const struct kms_state *states, int count, enum kms_commit_type type,
                      struct error *error);
