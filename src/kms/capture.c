#include "kms/capture.h"

#include "kms/atomic.h"
#include "kms/connector.h"
#include "kms/mode.h"
#include "util/alloc.h"
#include "util/clock.h"

#include <drm_fourcc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

enum { COPY_TIMEOUT_S = 10, CHUNK_COUNT = 32 };

static uint32_t find_primary_plane(int fd, uint32_t crtc_id) {
    drmModePlaneRes *planes = drmModeGetPlaneResources(fd);
    uint32_t id = 0;
    for (uint32_t i = 0; planes && i < planes->count_planes && !id; i++) {
        struct kms_object plane;
        kms_object_init(&plane, fd, DRM_MODE_OBJECT_PLANE, planes->planes[i]);
        if (kms_object_get_value(&plane, "CRTC_ID") == crtc_id &&
            kms_object_get_value(&plane, "type") == DRM_PLANE_TYPE_PRIMARY)
            id = plane.id;
        kms_object_finish(&plane);
    }
    drmModeFreePlaneResources(planes);
    return id;
}

// `names` are the properties for x, y, width and height, which have `fraction_bits`.
static struct rect read_rect(const struct kms_object *plane, const char *const names[4],
                             int fraction_bits) {
    int values[4];
    for (int i = 0; i < 4; i++)
        values[i] = (int)(kms_object_get_value(plane, names[i]) >> fraction_bits);
    return (struct rect){values[0], values[1], values[2], values[3]};
}

struct plane_geometry capture_get_geometry(const struct capture *capture) {
    struct kms_object plane;
    kms_object_init(&plane, capture->device->fd, DRM_MODE_OBJECT_PLANE, capture->plane_id);
    struct plane_geometry geometry = {
        read_rect(&plane, (const char *[]){"SRC_X", "SRC_Y", "SRC_W", "SRC_H"}, 16),
        read_rect(&plane, (const char *[]){"CRTC_X", "CRTC_Y", "CRTC_W", "CRTC_H"}, 0),
    };
    kms_object_finish(&plane);
    return geometry;
}

static void read_crtc(struct capture *capture, const drmModeConnector *connector) {
    int fd = capture->device->fd;
    drmModeEncoder *encoder = drmModeGetEncoder(fd, connector->encoder_id);
    drmModeCrtc *crtc = encoder ? drmModeGetCrtc(fd, encoder->crtc_id) : nullptr;
    if (crtc && crtc->mode_valid && crtc->buffer_id) {
        capture->crtc_id = crtc->crtc_id;
        capture->period_ns = mode_get_period_ns(&crtc->mode);
        capture->mode_size = mode_get_size(&crtc->mode);
        capture->plane_id = find_primary_plane(fd, crtc->crtc_id);
    }
    drmModeFreeCrtc(crtc);
    drmModeFreeEncoder(encoder);
}

static bool find_active_crtc(struct capture *capture, const char *connector_name) {
    struct kms_device *device = capture->device;
    kms_device_drop_master(device);
    kms_device_read_connectors(device);
    for (int i = 0; i < device->connector_count && !capture->crtc_id; i++)
        if (connector_matches_name(device->connectors[i], connector_name))
            read_crtc(capture, device->connectors[i]);
    return capture->crtc_id != 0;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(((const struct connector_name *)a)->text,
                      ((const struct connector_name *)b)->text);
}

int capture_list_connectors(const char *device_path, struct connector_name names[], int capacity) {
    int count = 0;
    glob_t paths = kms_list_device_paths(device_path);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct kms_device *device = kms_device_open(paths.gl_pathv[i], &(struct error){});
        if (!device)
            continue;
        kms_device_drop_master(device);
        kms_device_read_connectors(device);
        for (int index = 0; index < device->connector_count && count < capacity; index++) {
            struct capture capture = {.device = device};
            read_crtc(&capture, device->connectors[index]);
            if (capture.crtc_id)
                names[count++] = connector_get_name(device->connectors[index]);
        }
        kms_device_close(device);
    }
    globfree(&paths);
    qsort(names, count, sizeof *names, compare_names);
    return count;
}

bool capture_init(struct capture *capture, const char *device_path, const char *connector_name,
                  struct error *error) {
    *capture = (struct capture){};
    glob_t paths = kms_list_device_paths(device_path);
    for (size_t i = 0; i < paths.gl_pathc && !capture->device; i++) {
        struct error open_error = {};
        capture->device = kms_device_open(paths.gl_pathv[i], &open_error);
        if (open_error.code > ERROR_NO_DEVICE || device_path)
            error_merge(error, &open_error);
        if (capture->device && !find_active_crtc(capture, connector_name))
            capture_finish(capture);
    }
    globfree(&paths);
    if (capture->device)
        error->code = ERROR_NONE;
    else if (!error->code)
        error_set(error, ERROR_DISCONNECTED,
                  "no framebuffer is scanned out on %s; kmstri info lists the connectors",
                  connector_name ?: "any connector");
    return capture->device != nullptr;
}

void capture_finish(struct capture *capture) {
    kms_device_close(capture->device);
    capture->device = nullptr;
}

static uint32_t get_framebuffer_id(const struct capture *capture) {
    drmModeCrtc *crtc = drmModeGetCrtc(capture->device->fd, capture->crtc_id);
    uint32_t id = crtc ? crtc->buffer_id : 0;
    drmModeFreeCrtc(crtc);
    return id;
}

drmModeFB2 *capture_get_framebuffer(const struct capture *capture, struct error *error) {
    drmModeFB2 *framebuffer = drmModeGetFB2(capture->device->fd, get_framebuffer_id(capture));
    if (framebuffer && framebuffer->handles[0])
        return framebuffer;
    if (framebuffer)
        error_set(error, ERROR_PERMISSION,
                  "the kernel gives another process's framebuffer only to root; run it with sudo");
    else
        error_fail(error, "drmModeGetFB2 failed on CRTC %u: %m; try again", capture->crtc_id);
    drmModeFreeFB2(framebuffer);
    return nullptr;
}

static void unpack_pixel(uint32_t format, const uint8_t *row, size_t x, uint8_t *rgb) {
    if (format == DRM_FORMAT_RGB565) {
        unsigned pixel = row[2 * x] | row[2 * x + 1] << 8;
        rgb[0] = ((pixel >> 11) * 255 + 15) / 31;
        rgb[1] = ((pixel >> 5 & 63) * 255 + 31) / 63;
        rgb[2] = ((pixel & 31) * 255 + 15) / 31;
        return;
    }
    bool is_blue_first = format == DRM_FORMAT_XRGB8888 || format == DRM_FORMAT_ARGB8888;
    for (int channel = 0; channel < 3; channel++)
        rgb[channel] = row[4 * x + (is_blue_first ? 2 - channel : channel)];
}

static struct image unpack_image(const drmModeFB2 *framebuffer, const uint8_t *bytes) {
    size_t width = framebuffer->width, height = framebuffer->height;
    struct image image = image_create((struct size){(int)width, (int)height});
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            unpack_pixel(framebuffer->pixel_format,
                         bytes + framebuffer->offsets[0] + y * framebuffer->pitches[0], x,
                         image.pixels + 4 * (y * width + x));
    return image;
}

static bool is_cpu_readable(const drmModeFB2 *framebuffer) {
    uint32_t format = framebuffer->pixel_format;
    return framebuffer->modifier == DRM_FORMAT_MOD_LINEAR &&
           (format == DRM_FORMAT_XRGB8888 || format == DRM_FORMAT_ARGB8888 ||
            format == DRM_FORMAT_XBGR8888 || format == DRM_FORMAT_ABGR8888 ||
            format == DRM_FORMAT_RGB565);
}

static const uint8_t *map_framebuffer(int fd, const drmModeFB2 *framebuffer, size_t size) {
    struct drm_mode_map_dumb request = {.handle = framebuffer->handles[0]};
    if (!is_cpu_readable(framebuffer) || drmIoctl(fd, DRM_IOCTL_MODE_MAP_DUMB, &request) != 0)
        return MAP_FAILED;
    return mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, (off_t)request.offset);
}

// A client draws into a buffer only after it has been replaced, and it cannot be replaced and
// presented again within one refresh period. So the copy is tear-free if the framebuffer is current
// at checks that are less than one period apart.
static bool copy_while_current(const struct capture *capture, uint32_t id, uint8_t *destination,
                               const uint8_t *source, size_t size) {
    size_t chunk_size = size / CHUNK_COUNT + 1;
    int64_t check_ns = get_time_ns();
    for (size_t offset = 0; get_framebuffer_id(capture) == id; offset += chunk_size) {
        int64_t now_ns = get_time_ns();
        if (offset >= size || now_ns - check_ns >= capture->period_ns)
            return now_ns - check_ns < capture->period_ns;
        check_ns = now_ns;
        memcpy(destination + offset, source + offset, MIN(chunk_size, size - offset));
    }
    return false;
}

static bool copy_framebuffer(const struct capture *capture, const drmModeFB2 *framebuffer,
                             struct image *image, struct error *error) {
    size_t size = framebuffer->offsets[0] + (size_t)framebuffer->pitches[0] * framebuffer->height;
    const uint8_t *mapping = map_framebuffer(capture->device->fd, framebuffer, size);
    if (mapping == MAP_FAILED)
        return error_fail(error,
                          "cannot read framebuffer %u (format %.4s) without a GPU; install Mesa's "
                          "drivers",
                          framebuffer->fb_id, (const char *)&framebuffer->pixel_format);
    uint8_t *copy = xcalloc(size, 1);
    bool is_tear_free = false;
    int64_t deadline_ns = get_time_ns() + COPY_TIMEOUT_S * NS_PER_S;
    while (!is_tear_free && get_time_ns() < deadline_ns) {
        is_tear_free = copy_while_current(capture, framebuffer->fb_id, copy, mapping, size);
        usleep(200);
    }
    if (is_tear_free)
        *image = unpack_image(framebuffer, copy);
    free(copy);
    munmap((void *)mapping, size);
    return is_tear_free ||
           error_fail(error,
                      "screenshot timed out after %d s: framebuffer %u was replaced during every "
                      "copy; try again",
                      COPY_TIMEOUT_S, framebuffer->fb_id);
}

bool capture_copy_pixels(const struct capture *capture, struct image *image, struct error *error) {
    drmModeFB2 *framebuffer = capture_get_framebuffer(capture, error);
    bool is_copied = framebuffer && copy_framebuffer(capture, framebuffer, image, error);
    drmModeFreeFB2(framebuffer);
    return is_copied;
}
