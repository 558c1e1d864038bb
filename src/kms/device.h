// A DRM device with atomic KMS: its descriptor, its connectors and its events.
#pragma once

#include "util/error.h"

#include <glob.h>
#include <stdint.h>
#include <sys/queue.h>
#include <sys/types.h>
#include <xf86drmMode.h>

// Page-flip completion event for one CRTC.
struct page_flip_event {
    uint32_t crtc_id;
    int64_t presentation_time_ns;
    uint32_t sequence; // the CRTC's vblank count; always 0 on a driver without vblank interrupts
};

typedef void page_flip_handler(void *data, const struct page_flip_event *event);

struct kms_device {
    int fd;
    dev_t devnum;
    char path[128];
    char driver[32];
    drmModeConnector **connectors; // set by kms_device_read_connectors
    int connector_count;
    LIST_HEAD(, kms_pipe) pipes; // maintained by kms_pipe_create and kms_pipe_destroy

    page_flip_handler *on_page_flip; // set by the owner before the first page flip
    void *data;
};

// Every /dev/dri/card*, or only `path` if that is not nullptr. Free with globfree.
glob_t kms_list_device_paths(const char *path);

// The first process to open a device becomes its DRM master.
struct kms_device *kms_device_open(const char *path, struct error *error);
void kms_device_close(struct kms_device *device);

// False after the driver is unbound, as when a USB adapter is unplugged. Async-signal-safe.
bool kms_device_is_present(const struct kms_device *device);
bool kms_device_is_master(const struct kms_device *device);
void kms_device_drop_master(const struct kms_device *device);

// For the DRM master, makes the kernel detect each display and read its EDID again, which is slow.
void kms_force_probe(int fd);
// Replaces `connectors` with the kernel's current state. Only the first call forces a probe.
void kms_device_read_connectors(struct kms_device *device);

// The bits per pixel that the display itself uses, such as 16 for an SPI panel; 0 if unknown.
int kms_device_get_preferred_depth(const struct kms_device *device);

// Call when `fd` is readable.
void kms_device_dispatch_events(struct kms_device *device);
