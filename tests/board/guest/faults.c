// Faults that the simulated board cannot produce, injected with LD_PRELOAD. FAULTS lists their
// names. Those marked "once" trigger when the file /tmp/home/fault appears, and delete it.
#include <EGL/egl.h>
#include <GLES2/gl2.h>
#include <dlfcn.h>
#include <drm_fourcc.h>
#include <errno.h>
#include <gbm.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

#define REAL(name) ((typeof(&(name)))dlsym(RTLD_NEXT, #name))
#define TRIGGER_PATH "/tmp/home/fault"

static int committed_width; // of the mode in the request being built
static bool link_is_bad;
static bool request_resets_link; // the request being built sets link-status to Good
static uint32_t link_status_id;

static bool is_fault_enabled(const char *fault) {
    const char *faults = getenv("FAULTS");
    return faults && strstr(faults, fault);
}

static bool consume_trigger(const char *fault) {
    return is_fault_enabled(fault) && unlink(TRIGGER_PATH) == 0;
}

static int fail_with_errno(int error) {
    errno = error;
    return -error;
}

int drmSetClientCap(int fd, uint64_t capability, uint64_t value) {
    return is_fault_enabled("no-atomic") ? fail_with_errno(EOPNOTSUPP)
                                         : REAL(drmSetClientCap)(fd, capability, value);
}

int drmGetCap(int fd, uint64_t capability, uint64_t *value) {
    int result = REAL(drmGetCap)(fd, capability, value);
    if (capability == DRM_CAP_DUMB_PREFERRED_DEPTH && is_fault_enabled("prefer-depth-16"))
        *value = 16;
    return result;
}

drmModeConnectorPtr drmModeGetConnector(int fd, uint32_t id) {
    drmModeConnector *connector = REAL(drmModeGetConnector)(fd, id);
    if (connector && is_fault_enabled("first-connector-unknown") &&
        connector->connector_type_id == 1)
        connector->connection = DRM_MODE_UNKNOWNCONNECTION;
    return connector;
}

drmModePlanePtr drmModeGetPlane(int fd, uint32_t id) {
    drmModePlane *plane = REAL(drmModeGetPlane)(fd, id);
    if (plane && is_fault_enabled("rgb565-only")) {
        plane->formats[0] = DRM_FORMAT_RGB565;
        plane->count_formats = 1;
    }
    return plane;
}

// Once.
drmModeObjectPropertiesPtr drmModeObjectGetProperties(int fd, uint32_t id, uint32_t type) {
    drmModeObjectProperties *list = REAL(drmModeObjectGetProperties)(fd, id, type);
    link_is_bad |= consume_trigger("bad-link");
    for (uint32_t i = 0; link_is_bad && list && i < list->count_props; i++) {
        drmModePropertyRes *property = drmModeGetProperty(fd, list->props[i]);
        if (property && strcmp(property->name, "link-status") == 0) {
            list->prop_values[i] = DRM_MODE_LINK_STATUS_BAD;
            link_status_id = property->prop_id;
        }
        drmModeFreeProperty(property);
    }
    return list;
}

// "hide-property-NAME" renames that property on every object.
drmModePropertyPtr drmModeGetProperty(int fd, uint32_t id) {
    drmModePropertyRes *property = REAL(drmModeGetProperty)(fd, id);
    char fault[64];
    snprintf(fault, sizeof fault, "hide-property-%s", property ? property->name : "");
    if (property && is_fault_enabled(fault))
        property->name[0] = '_';
    return property;
}

int drmModeAtomicAddProperty(drmModeAtomicReqPtr req, uint32_t object_id, uint32_t property_id,
                             uint64_t value) {
    if (property_id == link_status_id)
        request_resets_link = value == DRM_MODE_LINK_STATUS_GOOD;
    return REAL(drmModeAtomicAddProperty)(req, object_id, property_id, value);
}

int drmDropMaster(int fd) {
    if (is_fault_enabled("log-drop-master"))
        fputs("DRM master dropped\n", stderr);
    return REAL(drmDropMaster)(fd);
}

int drmModeCreatePropertyBlob(int fd, const void *data, size_t size, uint32_t *id) {
    const struct drm_mode_rect *clip = data;
    if (size == sizeof(drmModeModeInfo))
        committed_width = ((const drmModeModeInfo *)data)->hdisplay;
    else if (is_fault_enabled("log-damage"))
        fprintf(stderr, "damage %d %d %d %d\n", clip->x1, clip->y1, clip->x2, clip->y2);
    return REAL(drmModeCreatePropertyBlob)(fd, data, size, id);
}

int drmModeAtomicCommit(int fd, drmModeAtomicReqPtr request, uint32_t flags, void *data) {
    static int remaining_ebusy_count;
    bool resets_link = request_resets_link;
    request_resets_link = false;
    if (is_fault_enabled("reject-wide-modes") && committed_width > 800)
        return fail_with_errno(EINVAL);
    if (flags & DRM_MODE_ATOMIC_NONBLOCK) {
        if (consume_trigger("transient-ebusy"))
            remaining_ebusy_count = 20;
        if (remaining_ebusy_count > 0) {
            remaining_ebusy_count--;
            return fail_with_errno(EBUSY);
        }
        if (is_fault_enabled("permanent-ebusy"))
            return fail_with_errno(EBUSY);
        if (consume_trigger("drop-flip-event") ||
            (flags & DRM_MODE_ATOMIC_ALLOW_MODESET && consume_trigger("drop-modeset-event")))
            flags &= ~DRM_MODE_PAGE_FLIP_EVENT;
    } else if (link_is_bad && resets_link && !(flags & DRM_MODE_ATOMIC_TEST_ONLY)) {
        fputs("link retrained\n", stderr);
        link_is_bad = false;
    }
    return REAL(drmModeAtomicCommit)(fd, request, flags, data);
}

// Software rendering has no modifiers. These three emulate a GPU that supports only LINEAR.
struct gbm_bo *gbm_bo_create_with_modifiers(struct gbm_device *gbm, uint32_t width, uint32_t height,
                                            uint32_t format, const uint64_t *, const unsigned) {
    return is_fault_enabled("gpu-modifiers")
               ? gbm_bo_create(gbm, width, height, format,
                               GBM_BO_USE_SCANOUT | GBM_BO_USE_RENDERING)
               : nullptr;
}

uint64_t gbm_bo_get_modifier(struct gbm_bo *bo) {
    return is_fault_enabled("gpu-modifiers") ? DRM_FORMAT_MOD_LINEAR
                                             : REAL(gbm_bo_get_modifier)(bo);
}

struct gbm_surface *gbm_surface_create_with_modifiers(struct gbm_device *gbm, uint32_t width,
                                                      uint32_t height, uint32_t format,
                                                      const uint64_t *modifiers,
                                                      const unsigned count) {
    fprintf(stderr, "surface with %u modifier, %d\n", count, (int)modifiers[0]);
    return gbm_surface_create(gbm, width, height, format,
                              GBM_BO_USE_SCANOUT | GBM_BO_USE_RENDERING);
}

int drmModeAddFB2WithModifiers(int fd, uint32_t width, uint32_t height, uint32_t pixel_format,
                               const uint32_t bo_handles[4], const uint32_t pitches[4],
                               const uint32_t offsets[4], const uint64_t modifier[4],
                               uint32_t *buf_id, uint32_t flags) {
    if (is_fault_enabled("kernel-rejects-modifiers") && flags & DRM_MODE_FB_MODIFIERS)
        return fail_with_errno(EINVAL);
    return REAL(drmModeAddFB2WithModifiers)(fd, width, height, pixel_format, bo_handles, pitches,
                                            offsets, modifier, buf_id, flags);
}

EGLBoolean eglInitialize(EGLDisplay dpy, EGLint *major, EGLint *minor) {
    if (is_fault_enabled("slow-start"))
        sleep(5);
    return REAL(eglInitialize)(is_fault_enabled("fail-eglInitialize") ? EGL_NO_DISPLAY : dpy, major,
                               minor);
}

// "fail-FUNCTION" passes an invalid argument, so that the error comes from the real EGL.
EGLContext eglCreateContext(EGLDisplay dpy, EGLConfig config, EGLContext share_context,
                            const EGLint *attrib_list) {
    static const EGLint invalid_attributes[] = {EGL_WIDTH, 1, EGL_NONE};
    return REAL(eglCreateContext)(dpy, config, share_context,
                                  is_fault_enabled("fail-eglCreateContext") ? invalid_attributes
                                                                            : attrib_list);
}

EGLSurface eglCreatePlatformWindowSurface(EGLDisplay dpy, EGLConfig config, void *native_window,
                                          const EGLAttrib *attrib_list) {
    return REAL(eglCreatePlatformWindowSurface)(
        dpy, is_fault_enabled("fail-eglCreatePlatformWindowSurface") ? nullptr : config,
        native_window, attrib_list);
}

EGLSurface eglCreatePbufferSurface(EGLDisplay dpy, EGLConfig config, const EGLint *attrib_list) {
    return REAL(eglCreatePbufferSurface)(
        dpy, is_fault_enabled("fail-eglCreatePbufferSurface") ? nullptr : config, attrib_list);
}

EGLBoolean eglMakeCurrent(EGLDisplay dpy, EGLSurface draw, EGLSurface read, EGLContext ctx) {
    static char invalid_surface;
    if (draw && is_fault_enabled("fail-eglMakeCurrent"))
        draw = read = &invalid_surface;
    return REAL(eglMakeCurrent)(dpy, draw, read, ctx);
}

EGLBoolean eglQuerySurface(EGLDisplay dpy, EGLSurface surface, EGLint attribute, EGLint *value) {
    return REAL(eglQuerySurface)(
        dpy, is_fault_enabled("fail-eglQuerySurface") ? EGL_NO_SURFACE : surface, attribute, value);
}

EGLSync eglCreateSync(EGLDisplay dpy, EGLenum type, const EGLAttrib *attrib_list) {
    return REAL(eglCreateSync)(dpy, is_fault_enabled("fail-eglCreateSync") ? EGL_NONE : type,
                               attrib_list);
}

// A wrong driver. "skip-draws" skips each seventh draw into a texture.
void glDrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices) {
    static unsigned draw_count;
    GLint framebuffer;
    REAL(glGetIntegerv)(GL_FRAMEBUFFER_BINDING, &framebuffer);
    if (!is_fault_enabled("skip-all-draws") &&
        !(is_fault_enabled("skip-draws") && framebuffer && ++draw_count % 7 == 0))
        REAL(glDrawElements)(mode, count, type, indices);
}

// "pause-in-swap" (once) leaves time to remove the device in the middle of a frame.
EGLBoolean eglSwapBuffers(EGLDisplay dpy, EGLSurface surface) {
    static int swap_count;
    if (consume_trigger("pause-in-swap"))
        sleep(3);
    if (is_fault_enabled("slow-first-frame") && swap_count++ == 0)
        sleep(6);
    bool fails = is_fault_enabled("fail-eglSwapBuffers") || consume_trigger("fail-one-swap");
    return REAL(eglSwapBuffers)(dpy, fails ? EGL_NO_SURFACE : surface);
}

GLenum glCheckFramebufferStatus(GLenum target) {
    return is_fault_enabled("incomplete-fbo") ? GL_FRAMEBUFFER_UNSUPPORTED
                                              : REAL(glCheckFramebufferStatus)(target);
}

void glLinkProgram(GLuint program) {
    if (consume_trigger("slow-link"))
        sleep(12);
    REAL(glLinkProgram)(program);
}

void glGetIntegerv(GLenum pname, GLint *data) {
    REAL(glGetIntegerv)(pname, data);
    if (is_fault_enabled("max-size-2048") && pname == GL_MAX_RENDERBUFFER_SIZE)
        *data = 2048;
}

const GLubyte *glGetString(GLenum name) {
    bool is_gpu = is_fault_enabled("fake-gpu") || (is_fault_enabled("gpu-if-render-node") &&
                                                   access("/dev/dri/renderD128", R_OK) == 0);
    return is_gpu && name == GL_RENDERER ? (const GLubyte *)"Fake GPU" : REAL(glGetString)(name);
}

// Software rendering completes before the swap returns; a GPU completes asynchronously. Under
// "gpu-hang" (once), fences never signal again, but the event loop keeps running.
EGLint eglClientWaitSync(EGLDisplay dpy, EGLSync sync, EGLint flags, EGLTime timeout) {
    if (is_fault_enabled("fail-eglClientWaitSync"))
        sync = EGL_NO_SYNC;
    static bool has_hung;
    has_hung |= consume_trigger("gpu-hang");
    int gpu_time_ms = has_hung                            ? 3600000
                      : is_fault_enabled("gpu-time-8ms")  ? 8
                      : is_fault_enabled("gpu-time-20ms") ? 20
                                                          : 0;
    if (gpu_time_ms && !timeout)
        return EGL_TIMEOUT_EXPIRED;
    if (gpu_time_ms)
        poll(nullptr, 0, gpu_time_ms);
    return REAL(eglClientWaitSync)(dpy, sync, flags, timeout);
}

static struct mapping {
    void *address;
    size_t size;
    int fd;
    off_t offset;
} stalled_mapping;

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): the signal is synchronous
static void on_stalled_read(int) {
    signal(SIGSEGV, SIG_DFL);
    fputs("capture stalled\n", stderr);
    sleep(1);
    struct mapping mapping = stalled_mapping;
    REAL(mmap)(mapping.address, mapping.size, PROT_READ, MAP_SHARED | MAP_FIXED, mapping.fd,
               mapping.offset);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)

// "stall-capture" blocks the first read of a mapped framebuffer's middle page for 1 s, in which
// the buffer's owner draws other frames into it.
void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    char *address = REAL(mmap)(addr, len, prot, flags, fd, offset);
    if (is_fault_enabled("stall-capture") && address != MAP_FAILED && prot == PROT_READ &&
        flags == MAP_SHARED && drmGetNodeTypeFromFd(fd) == DRM_NODE_PRIMARY) {
        size_t page_size = getpagesize();
        stalled_mapping = (struct mapping){address, len, fd, offset};
        signal(SIGSEGV, on_stalled_read);
        mprotect(address + len / 2 / page_size * page_size, page_size, PROT_NONE);
    }
    return address;
}
