#include "kms/device.h"

#include "util/alloc.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

glob_t kms_list_device_paths(const char *path) {
    glob_t paths = {};
    glob(path ?: "/dev/dri/card[0-9]*", path ? GLOB_NOCHECK : 0, nullptr, &paths);
    return paths;
}

// By capability, never by driver name: a Pi 4's v3d is a card too, but has no connectors.
static bool check_capabilities(struct kms_device *device, struct error *error) {
    drmVersion *version = drmGetVersion(device->fd);
    if (!version)
        return error_set(error, ERROR_NO_DEVICE, "%s is not a DRM device", device->path);
    snprintf(device->driver, sizeof device->driver, "%s", version->name);
    drmFreeVersion(version);
    if (!drmIsKMS(device->fd))
        return error_set(error, ERROR_NO_DEVICE, "%s (%s) cannot drive a display", device->path,
                         device->driver);
    if (drmSetClientCap(device->fd, DRM_CLIENT_CAP_ATOMIC, 1) != 0)
        return error_set(error, ERROR_UNSUPPORTED,
                         "the %s driver of %s has no atomic KMS; try a newer kernel, or kmstri "
                         "bench --offscreen",
                         device->driver, device->path);
    return true;
}

struct kms_device *kms_device_open(const char *path, struct error *error) {
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        if (errno == EACCES)
            error_set_permission_denied(error, path);
        else
            error_set(error, ERROR_NO_DEVICE, "cannot open %s: %m", path);
        return nullptr;
    }
    struct stat status = {};
    fstat(fd, &status);
    struct kms_device *device = xcalloc(1, sizeof *device);
    device->fd = fd;
    device->devnum = status.st_rdev;
    snprintf(device->path, sizeof device->path, "%s", path);
    if (check_capabilities(device, error))
        return device;
    kms_device_close(device);
    return nullptr;
}

static void free_connectors(struct kms_device *device) {
    while (device->connector_count > 0)
        drmModeFreeConnector(device->connectors[--device->connector_count]);
    free((void *)device->connectors);
    device->connectors = nullptr;
}

void kms_device_close(struct kms_device *device) {
    if (!device)
        return;
    free_connectors(device);
    close(device->fd);
    free(device);
}

bool kms_device_is_present(const struct kms_device *device) {
    return drmIsKMS(device->fd);
}

bool kms_device_is_master(const struct kms_device *device) {
    return drmIsMaster(device->fd);
}

void kms_device_drop_master(const struct kms_device *device) {
    drmDropMaster(device->fd);
}

int kms_device_get_preferred_depth(const struct kms_device *device) {
    uint64_t depth = 0;
    drmGetCap(device->fd, DRM_CAP_DUMB_PREFERRED_DEPTH, &depth);
    return (int)depth;
}

void kms_force_probe(int fd) {
    drmModeRes *resources = drmModeGetResources(fd);
    for (int i = 0; resources && i < resources->count_connectors; i++)
        drmModeFreeConnector(drmModeGetConnector(fd, resources->connectors[i]));
    drmModeFreeResources(resources);
}

void kms_device_read_connectors(struct kms_device *device) {
    if (device->connector_count == 0)
        kms_force_probe(device->fd);
    free_connectors(device);
    drmModeRes *resources = drmModeGetResources(device->fd);
    if (!resources)
        return;
    device->connectors =
        (drmModeConnector **)xcalloc(resources->count_connectors, sizeof(drmModeConnector *));
    for (int i = 0; i < resources->count_connectors; i++) {
        drmModeConnector *connector =
            drmModeGetConnectorCurrent(device->fd, resources->connectors[i]);
        if (connector)
            device->connectors[device->connector_count++] = connector;
    }
    drmModeFreeResources(resources);
}

// `user_data` is what kms_commit_state passed to the kernel.
static void on_page_flip(int, unsigned sequence, unsigned seconds, unsigned microseconds,
                         unsigned crtc_id, void *user_data) {
    const struct kms_device *device = user_data;
    struct page_flip_event event = {crtc_id, seconds * NS_PER_S + microseconds * NS_PER_US,
                                    sequence};
    device->on_page_flip(device->data, &event);
}

void kms_device_dispatch_events(struct kms_device *device) {
    drmHandleEvent(device->fd,
                   &(drmEventContext){.version = 3, .page_flip_handler2 = on_page_flip});
}
