// A pipe is the hardware that drives one display: framebuffer -> primary plane -> CRTC ->
// connector.
#pragma once

#include "kms/atomic.h"
#include "kms/connector.h"
#include "util/geometry.h"

struct kms_pipe {
    LIST_ENTRY(kms_pipe) link;
    struct kms_device *device;
    struct connector_name name;
    drmModeModeInfo *modes; // the connector's, when the pipe was created
    int mode_count;
    bool is_built_in;
    struct kms_object connector, crtc, plane;
};

// Reserves a CRTC and a primary plane that no other pipe of the device uses. Commits nothing.
struct kms_pipe *kms_pipe_create(struct kms_device *device, const drmModeConnector *connector_info,
                                 struct error *error);
void kms_pipe_destroy(struct kms_pipe *pipe);

// Whether a pipe of the device uses this connector, CRTC or plane.
bool kms_is_object_reserved(const struct kms_device *device, uint32_t object_id);

// Whether the display was replaced, judging by a new probe of its connector, or the link is bad.
bool kms_pipe_needs_reconfigure(const struct kms_pipe *pipe,
                                const drmModeConnector *connector_info);

// Whether page flips wait for a vblank. Valid while the CRTC is active.
bool kms_pipe_has_vblank(const struct kms_pipe *pipe);

// The rotation that the connector's "panel orientation" asks for. KMS does not apply it.
enum rotation kms_pipe_get_panel_rotation(const struct kms_pipe *pipe);

bool kms_pipe_supports_format(const struct kms_pipe *pipe, uint32_t format);

// Lists the plane's modifiers for `format`, and returns their count.
enum { MAX_MODIFIERS = 64 };
int kms_plane_list_modifiers(int fd, const struct kms_object *plane, uint32_t format,
                             uint64_t modifiers[MAX_MODIFIERS]);
