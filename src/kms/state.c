#include "kms/state.h"

#include "kms/mode.h"

struct kms_state kms_state_create(const struct kms_pipe *pipe, const drmModeModeInfo *mode,
                                  uint32_t framebuffer_id) {
    struct rect screen = rect_from_size(mode_get_size(mode));
    return (struct kms_state){pipe, *mode, framebuffer_id, screen, screen, {}};
}

static void disable_if_unused(struct atomic_request *request, uint32_t type, uint32_t id) {
    if (kms_is_object_reserved(request->device, id))
        return;
    struct kms_object object;
    kms_object_init(&object, request->device->fd, type, id);
    static const char *const names[] = {"CRTC_ID", "FB_ID", "MODE_ID", "ACTIVE"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (kms_object_get_value(&object, names[i]))
            atomic_add_property(request, &object, names[i], 0);
    kms_object_finish(&object);
}

// KMS state persists after the previous DRM master exits, including its cursor plane.
static void disable_unused_objects(struct atomic_request *request) {
    drmModeRes *resources = drmModeGetResources(request->device->fd);
    for (int i = 0; resources && i < resources->count_connectors; i++)
        disable_if_unused(request, DRM_MODE_OBJECT_CONNECTOR, resources->connectors[i]);
    for (int i = 0; resources && i < resources->count_crtcs; i++)
        disable_if_unused(request, DRM_MODE_OBJECT_CRTC, resources->crtcs[i]);
    drmModeFreeResources(resources);

    drmModePlaneRes *planes = drmModeGetPlaneResources(request->device->fd);
    for (uint32_t i = 0; planes && i < planes->count_planes; i++)
        disable_if_unused(request, DRM_MODE_OBJECT_PLANE, planes->planes[i]);
    drmModeFreePlaneResources(planes);
}

bool kms_disable_unused_objects(struct kms_device *device, struct error *error) {
    struct atomic_request request = atomic_begin(device, DRM_MODE_ATOMIC_ALLOW_MODESET, error);
    disable_unused_objects(&request);
    return atomic_commit(&request);
}

static void add_modeset_properties(struct atomic_request *request, const struct kms_state *state) {
    const struct kms_object *connector = &state->pipe->connector, *crtc = &state->pipe->crtc;
    bool is_active = state->framebuffer_id != 0;
    atomic_add_property(request, connector, "CRTC_ID", is_active ? crtc->id : 0);
    atomic_add_property(request, crtc, "ACTIVE", is_active);
    if (!is_active) {
        atomic_add_property(request, crtc, "MODE_ID", 0);
        return;
    }
    atomic_add_blob(request, crtc, "MODE_ID", &state->mode, sizeof state->mode);
    atomic_add_optional_property(request, connector, "link-status", DRM_MODE_LINK_STATUS_GOOD);
    // These persist after the previous DRM master exits. Margins and "Broadcast RGB" stay, because
    // they are the user's settings for this display.
    static const char *const crtc_defaults[] = {"GAMMA_LUT", "DEGAMMA_LUT", "CTM", "VRR_ENABLED"};
    for (size_t i = 0; i < ARRAY_LENGTH(crtc_defaults); i++)
        atomic_add_optional_property(request, crtc, crtc_defaults[i], 0);
    atomic_add_optional_property(request, connector, "Colorspace", 0);
    atomic_add_optional_property(request, connector, "HDR_OUTPUT_METADATA", 0);
    atomic_add_optional_property(request, &state->pipe->plane, "alpha", UINT16_MAX);
    // fbcon rotates the plane of an upside-down panel; the renderer rotates in GL instead.
    atomic_add_optional_property(request, &state->pipe->plane, "rotation", DRM_MODE_ROTATE_0);
}

static void add_plane_properties(struct atomic_request *request, const struct kms_state *state) {
    const struct kms_object *plane = &state->pipe->plane;
    struct rect source = state->source, destination = state->destination, damage = state->damage;
    atomic_add_property(request, plane, "FB_ID", state->framebuffer_id);
    atomic_add_property(request, plane, "CRTC_ID",
                        state->framebuffer_id ? state->pipe->crtc.id : 0);
    atomic_add_property(request, plane, "SRC_X", (uint64_t)source.x << 16); // 16.16 fixed point
    atomic_add_property(request, plane, "SRC_Y", (uint64_t)source.y << 16);
    atomic_add_property(request, plane, "SRC_W", (uint64_t)source.width << 16);
    atomic_add_property(request, plane, "SRC_H", (uint64_t)source.height << 16);
    atomic_add_property(request, plane, "CRTC_X", destination.x);
    atomic_add_property(request, plane, "CRTC_Y", destination.y);
    atomic_add_property(request, plane, "CRTC_W", destination.width);
    atomic_add_property(request, plane, "CRTC_H", destination.height);
    // SPI, USB and virtual displays transfer only the damage.
    if (!rect_is_empty(damage) && kms_object_find_property(plane, "FB_DAMAGE_CLIPS")) {
        struct drm_mode_rect clip = {damage.x, damage.y, damage.x + damage.width,
                                     damage.y + damage.height};
        atomic_add_blob(request, plane, "FB_DAMAGE_CLIPS", &clip, sizeof clip);
    }
}

static bool submit_states(const struct kms_state *states, int count, uint32_t flags,
                          struct error *error) {
    struct atomic_request request = atomic_begin(states->pipe->device, flags, error);
    if (flags & DRM_MODE_ATOMIC_ALLOW_MODESET)
        disable_unused_objects(&request);
    for (int i = 0; i < count; i++) {
        if (flags & DRM_MODE_ATOMIC_ALLOW_MODESET)
            add_modeset_properties(&request, &states[i]);
        add_plane_properties(&request, &states[i]);
    }
    return atomic_commit(&request) ||
           error_set(error, error->code, "atomic %s failed on %s: %s",
                     flags & DRM_MODE_ATOMIC_TEST_ONLY ? "test commit" : "commit",
                     states->pipe->name.text, error->message);
}

bool kms_test_state(const struct kms_state *states, int count, enum kms_commit_type type,
                    struct error *error) {
    return submit_states(states, count,
                         DRM_MODE_ATOMIC_TEST_ONLY |
                             (type == KMS_MODESET ? DRM_MODE_ATOMIC_ALLOW_MODESET : 0),
                         error);
}

bool kms_commit_state(const struct kms_state *states, int count, enum kms_commit_type type,
                      struct error *error) {
    static const uint32_t flags[] = {
        [KMS_MODESET] = DRM_MODE_ATOMIC_ALLOW_MODESET,
        [KMS_NONBLOCKING_MODESET] = DRM_MODE_ATOMIC_ALLOW_MODESET | DRM_MODE_ATOMIC_NONBLOCK,
        [KMS_PAGE_FLIP] = DRM_MODE_ATOMIC_NONBLOCK,
    };
    // The kernel rejects a request for events if the commit includes an inactive CRTC.
    bool needs_event = type != KMS_MODESET && states->framebuffer_id;
    return submit_states(states, count, flags[type] | (needs_event ? DRM_MODE_PAGE_FLIP_EVENT : 0),
                         error);
}
