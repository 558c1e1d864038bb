// Reads the framebuffer that another process is presenting. The kernel allows this only for root.
#pragma once

#include "kms/connector.h"
#include "kms/device.h"
#include "util/image.h"

struct capture {
    struct kms_device *device; // not DRM master, so the other process is not disturbed
    uint32_t crtc_id;
    int64_t period_ns;
    uint32_t plane_id; // the CRTC's primary plane
    struct size mode_size;
};

// Lists the names of the active connectors, in order, and returns their count.
int capture_list_connectors(const char *device_path, struct connector_name names[], int capacity);

// Finds the first active connector. `device_path` and `connector_name` may be nullptr.
bool capture_init(struct capture *capture, const char *device_path, const char *connector_name,
                  struct error *error);
void capture_finish(struct capture *capture);

// The framebuffer being scanned out now. Free with drmModeFreeFB2.
drmModeFB2 *capture_get_framebuffer(const struct capture *capture, struct error *error);

// Where the plane takes its pixels from, and where on the CRTC it puts them.
struct plane_geometry {
    struct rect source, destination;
};
struct plane_geometry capture_get_geometry(const struct capture *capture);

// Copies one tear-free frame of a linear framebuffer with the CPU, top row first.
bool capture_copy_pixels(const struct capture *capture, struct image *image, struct error *error);
