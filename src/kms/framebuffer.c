#include "kms/framebuffer.h"

#include "util/alloc.h"

#include <drm_fourcc.h>
#include <math.h>
#include <sys/mman.h>
#include <wchar.h>
#include <xf86drm.h>

static int get_drm_fd(struct gbm_bo *bo) {
    return gbm_device_get_fd(gbm_bo_get_device(bo));
}

static void on_bo_destroyed(struct gbm_bo *bo, void *id) {
    drmModeRmFB(get_drm_fd(bo), *(uint32_t *)id);
    free(id);
}

uint32_t framebuffer_get_for_bo(struct gbm_bo *bo, bool has_modifier, struct error *error) {
    uint32_t *cached_id = gbm_bo_get_user_data(bo);
    if (cached_id)
        return *cached_id;

    uint32_t handles[GBM_MAX_PLANES] = {}, pitches[GBM_MAX_PLANES] = {};
    uint32_t offsets[GBM_MAX_PLANES] = {};
    uint64_t modifiers[GBM_MAX_PLANES] = {};
    for (int plane = 0; plane < gbm_bo_get_plane_count(bo); plane++) {
        handles[plane] = gbm_bo_get_handle_for_plane(bo, plane).u32;
        pitches[plane] = gbm_bo_get_stride_for_plane(bo, plane);
        offsets[plane] = gbm_bo_get_offset(bo, plane);
        modifiers[plane] = gbm_bo_get_modifier(bo);
    }
    uint32_t id, format = gbm_bo_get_format(bo);
    uint32_t width = gbm_bo_get_width(bo), height = gbm_bo_get_height(bo);
    if (drmModeAddFB2WithModifiers(get_drm_fd(bo), width, height, format, handles, pitches, offsets,
                                   has_modifier ? modifiers : nullptr, &id,
                                   has_modifier ? DRM_MODE_FB_MODIFIERS : 0) != 0)
        return error_set(error, ERROR_UNSUPPORTED,
                         "drmModeAddFB2 failed for a %ux%u %.4s buffer: %m", width, height,
                         (const char *)&format);
    cached_id = xcalloc(1, sizeof *cached_id);
    *cached_id = id;
    gbm_bo_set_user_data(bo, cached_id, on_bo_destroyed);
    return id;
}

bool framebuffer_exists_for_bo(struct gbm_bo *bo) {
    return gbm_bo_get_user_data(bo) != nullptr;
}

static uint32_t quantize_channel(float value, int bit_count) {
    return (uint32_t)lroundf(value * (float)((1 << bit_count) - 1));
}

// Returns 32 bits of pixels: one pixel, or two of RGB565.
static uint32_t pack_color(struct color color, uint32_t format) {
    if (format == DRM_FORMAT_RGB565)
        return 0x10001 * (quantize_channel(color.red, 5) << 11 |
                          quantize_channel(color.green, 6) << 5 | quantize_channel(color.blue, 5));
    int red_shift = format == DRM_FORMAT_XRGB8888 || format == DRM_FORMAT_ARGB8888 ? 16 : 0;
    return 0xff000000 | quantize_channel(color.red, 8) << red_shift |
           quantize_channel(color.green, 8) << 8 |
           quantize_channel(color.blue, 8) << (16 - red_shift);
}

static bool fill_dumb_buffer(int fd, const struct drm_mode_create_dumb *buffer, uint32_t pixels) {
    struct drm_mode_map_dumb request = {.handle = buffer->handle};
    if (drmIoctl(fd, DRM_IOCTL_MODE_MAP_DUMB, &request) != 0)
        return false;
    void *memory = mmap(nullptr, buffer->size, PROT_WRITE, MAP_SHARED, fd, (off_t)request.offset);
    if (memory == MAP_FAILED)
        return false;
    wmemset(memory, (wchar_t)pixels, buffer->size / sizeof(wchar_t));
    munmap(memory, buffer->size);
    return true;
}

uint32_t framebuffer_create_solid(const struct kms_device *device, struct size size,
                                  uint32_t format, struct color color, struct error *error) {
    struct drm_mode_create_dumb buffer = {
        .width = size.width, .height = size.height, .bpp = format == DRM_FORMAT_RGB565 ? 16 : 32};
    uint32_t id = 0;
    if (drmIoctl(device->fd, DRM_IOCTL_MODE_CREATE_DUMB, &buffer) != 0 ||
        !fill_dumb_buffer(device->fd, &buffer, pack_color(color, format)) ||
        drmModeAddFB2(device->fd, size.width, size.height, format, (uint32_t[4]){buffer.handle},
                      (uint32_t[4]){buffer.pitch}, (uint32_t[4]){}, &id, 0) != 0)
        error_set(error, ERROR_UNSUPPORTED, "cannot create a %dx%d %.4s dumb buffer on %s: %m",
                  size.width, size.height, (const char *)&format, device->path);
    // The framebuffer holds its own reference to the buffer.
    drmIoctl(device->fd, DRM_IOCTL_MODE_DESTROY_DUMB,
             &(struct drm_mode_destroy_dumb){buffer.handle});
    return id;
}

void framebuffer_destroy(const struct kms_device *device, uint32_t id) {
    if (id)
        drmModeRmFB(device->fd, id);
}
