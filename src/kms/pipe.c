#include "kms/pipe.h"

#include "util/alloc.h"

#include <string.h>
#include <xf86drm.h>

bool kms_is_object_reserved(const struct kms_device *device, uint32_t object_id) {
    const struct kms_pipe *pipe;
    LIST_FOREACH (pipe, &device->pipes, link) {
        if (object_id == pipe->connector.id || object_id == pipe->crtc.id ||
            object_id == pipe->plane.id)
            return true;
    }
    return false;
}

// Returns an index into `resources`, or -1. Keeping the connector's current CRTC avoids a modeset.
static int choose_crtc(const struct kms_pipe *pipe, const drmModeConnector *connector_info,
                       const drmModeRes *resources) {
    uint32_t possible_crtcs = drmModeConnectorGetPossibleCrtcs(pipe->device->fd, connector_info);
    uint64_t current_id = kms_object_get_value(&pipe->connector, "CRTC_ID");
    int index = -1;
    for (int i = 0; i < resources->count_crtcs; i++)
        if (!kms_is_object_reserved(pipe->device, resources->crtcs[i]) &&
            (resources->crtcs[i] == current_id || (index < 0 && possible_crtcs >> i & 1)))
            index = i;
    return index;
}

static void choose_primary_plane(struct kms_pipe *pipe, int crtc_index) {
    int fd = pipe->device->fd;
    drmModePlaneRes *planes = drmModeGetPlaneResources(fd);
    for (uint32_t i = 0; planes && i < planes->count_planes && !pipe->plane.id; i++) {
        drmModePlane *plane = drmModeGetPlane(fd, planes->planes[i]);
        // The kernel rejects moving a plane from one CRTC to another in one commit.
        if (plane && plane->possible_crtcs >> crtc_index & 1 &&
            (!plane->crtc_id || plane->crtc_id == pipe->crtc.id) &&
            !kms_is_object_reserved(pipe->device, plane->plane_id)) {
            kms_object_init(&pipe->plane, fd, DRM_MODE_OBJECT_PLANE, plane->plane_id);
            if (kms_object_get_value(&pipe->plane, "type") != DRM_PLANE_TYPE_PRIMARY)
                kms_object_finish(&pipe->plane);
        }
        drmModeFreePlane(plane);
    }
    drmModeFreePlaneResources(planes);
}

struct kms_pipe *kms_pipe_create(struct kms_device *device, const drmModeConnector *connector_info,
                                 struct error *error) {
    struct kms_pipe *pipe = xcalloc(1, sizeof *pipe);
    pipe->device = device;
    pipe->name = connector_get_name(connector_info);
    pipe->is_built_in = connector_is_built_in(connector_info);
    pipe->mode_count = connector_info->count_modes;
    pipe->modes = xcalloc(pipe->mode_count, sizeof *pipe->modes);
    memcpy(pipe->modes, connector_info->modes, pipe->mode_count * sizeof *pipe->modes);
    kms_object_init(&pipe->connector, device->fd, DRM_MODE_OBJECT_CONNECTOR,
                    connector_info->connector_id);
    drmModeRes *resources = drmModeGetResources(device->fd);
    int crtc_index = resources ? choose_crtc(pipe, connector_info, resources) : -1;
    if (crtc_index >= 0) {
        kms_object_init(&pipe->crtc, device->fd, DRM_MODE_OBJECT_CRTC,
                        resources->crtcs[crtc_index]);
        choose_primary_plane(pipe, crtc_index);
    }
    drmModeFreeResources(resources);
    LIST_INSERT_HEAD(&device->pipes, pipe, link);
    if (pipe->plane.id)
        return pipe;
    error_set(error, ERROR_UNSUPPORTED,
              "%s has no free CRTC and primary plane for %s; try another --connector", device->path,
              pipe->name.text);
    kms_pipe_destroy(pipe);
    return nullptr;
}

void kms_pipe_destroy(struct kms_pipe *pipe) {
    if (!pipe)
        return;
    LIST_REMOVE(pipe, link);
    kms_object_finish(&pipe->plane);
    kms_object_finish(&pipe->crtc);
    kms_object_finish(&pipe->connector);
    free(pipe->modes);
    free(pipe);
}

bool kms_pipe_needs_reconfigure(const struct kms_pipe *pipe,
                                const drmModeConnector *connector_info) {
    struct kms_object connector;
    kms_object_init(&connector, pipe->device->fd, DRM_MODE_OBJECT_CONNECTOR, pipe->connector.id);
    bool is_link_bad = kms_object_get_value(&connector, "link-status") != DRM_MODE_LINK_STATUS_GOOD;
    kms_object_finish(&connector);
    return is_link_bad || connector_info->count_modes != pipe->mode_count ||
           memcmp(connector_info->modes, pipe->modes, pipe->mode_count * sizeof *pipe->modes) != 0;
}

bool kms_pipe_has_vblank(const struct kms_pipe *pipe) {
    return drmCrtcGetSequence(pipe->device->fd, pipe->crtc.id, nullptr, nullptr) == 0;
}

enum rotation kms_pipe_get_panel_rotation(const struct kms_pipe *pipe) {
    // Each name says which side of the panel is at the top of its case.
    static const char *const names[] = {[ROTATE_0] = "Normal",
                                        [ROTATE_90] = "Right Side Up",
                                        [ROTATE_180] = "Upside Down",
                                        [ROTATE_270] = "Left Side Up"};
    const struct kms_property *property =
        kms_object_find_property(&pipe->connector, "panel orientation");
    for (int i = 0; property && i < property->info->count_enums; i++)
        for (size_t rotation = 0; rotation < ARRAY_LENGTH(names); rotation++)
            if (property->info->enums[i].value == property->value &&
                strcmp(property->info->enums[i].name, names[rotation]) == 0)
                return rotation;
    return ROTATE_0;
}

bool kms_pipe_supports_format(const struct kms_pipe *pipe, uint32_t format) {
    drmModePlane *plane = drmModeGetPlane(pipe->device->fd, pipe->plane.id);
    bool is_supported = false;
    for (uint32_t i = 0; plane && i < plane->count_formats; i++)
        is_supported |= plane->formats[i] == format;
    drmModeFreePlane(plane);
    return is_supported;
}

int kms_plane_list_modifiers(int fd, const struct kms_object *plane, uint32_t format,
                             uint64_t modifiers[MAX_MODIFIERS]) {
    uint32_t blob_id = kms_object_get_value(plane, "IN_FORMATS");
    drmModePropertyBlobRes *blob = drmModeGetPropertyBlob(fd, blob_id);
    drmModeFormatModifierIterator iterator = {};
    int count = 0;
    while (blob && count < MAX_MODIFIERS && drmModeFormatModifierBlobIterNext(blob, &iterator))
        if (iterator.fmt == format)
            modifiers[count++] = iterator.mod;
    drmModeFreePropertyBlob(blob);
    return count;
}
