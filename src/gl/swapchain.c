#include "gl/swapchain.h"

#include "util/alloc.h"

#include <GLES2/gl2.h>
#include <drm_fourcc.h>
#include <gbm.h>

// As many as a display uses while frames are on time, so that both accumulate the same damage.
enum { PBUFFER_COUNT = 2 };
enum { MAX_GBM_BUFFERS = 4 }; // Mesa's limit for a GBM surface

struct swapchain {
    const struct gl_context *gl;
    struct buffer_layout layout;
    struct gbm_surface *window;         // nullptr if headless
    EGLSurface surfaces[PBUFFER_COUNT]; // a window has only the first
    bool has_buffer_age;
    uint64_t frame_count;
    struct buffer buffers[MAX_GBM_BUFFERS];
    struct mapping {
        struct gbm_bo *bo; // nullptr while this slot is free
        void *handle;
    } mappings[MAX_GBM_BUFFERS];
    int reference_count; // the owner's, and one for each buffer that is not yet released
};

static bool set_surface_error(const struct swapchain *swapchain, const char *operation,
                              const char *cause, struct error *error) {
    struct buffer_layout layout = swapchain->layout;
    return error_set(error, ERROR_UNSUPPORTED, "%s failed for a %dx%d %.*s surface: %s", operation,
                     layout.size.width, layout.size.height, layout.format ? 4 : 7,
                     layout.format ? (const char *)&layout.format : "pbuffer", cause);
}

static bool set_egl_error(const struct swapchain *swapchain, const char *operation,
                          struct error *error) {
    return set_surface_error(swapchain, operation, egl_get_error_name(), error);
}

static bool create_window(struct swapchain *swapchain, struct surface_requirements requirements,
                          struct error *error) {
    const struct gl_context *gl = swapchain->gl;
    struct buffer_layout layout = swapchain->layout;
    int width = layout.size.width, height = layout.size.height;
    swapchain->window = layout.modifier == DRM_FORMAT_MOD_INVALID
                            ? gbm_surface_create(gl->gbm, width, height, layout.format,
                                                 GBM_BO_USE_SCANOUT | GBM_BO_USE_RENDERING)
                            : gbm_surface_create_with_modifiers(gl->gbm, width, height,
                                                                layout.format, &layout.modifier, 1);
    if (!swapchain->window)
        return set_surface_error(swapchain, "gbm_surface_create", "unsupported layout", error);
    swapchain->has_buffer_age = gl_context_has_egl_extension(gl, "EGL_EXT_buffer_age");
    swapchain->surfaces[0] = eglCreatePlatformWindowSurface(
        gl->display, gl_context_find_config(gl, layout.format, requirements), swapchain->window,
        nullptr);
    return swapchain->surfaces[0] ||
           set_egl_error(swapchain, "eglCreatePlatformWindowSurface", error);
}

static bool create_pbuffers(struct swapchain *swapchain, struct surface_requirements requirements,
                            struct error *error) {
    const struct gl_context *gl = swapchain->gl;
    struct size size = swapchain->layout.size;
    if (MAX(size.width, size.height) > gl->max_dimension)
        return error_fail(error, "--size %dx%d exceeds GL_MAX_RENDERBUFFER_SIZE (%d) of %s",
                          size.width, size.height, gl->max_dimension, gl->renderer);
    EGLConfig config = gl_context_find_config(
        gl, 0, gl->lacks_depth_and_msaa ? (struct surface_requirements){} : requirements);
    for (int i = 0; i < PBUFFER_COUNT; i++) {
        swapchain->surfaces[i] = eglCreatePbufferSurface(
            gl->display, config,
            (EGLint[]){EGL_WIDTH, size.width, EGL_HEIGHT, size.height, EGL_NONE});
        if (!swapchain->surfaces[i])
            return set_egl_error(swapchain, "eglCreatePbufferSurface", error);
    }
    return true;
}

struct swapchain *swapchain_create(const struct gl_context *gl, struct buffer_layout layout,
                                   struct surface_requirements requirements, struct error *error) {
    struct swapchain *swapchain = xcalloc(1, sizeof *swapchain);
    *swapchain = (struct swapchain){.gl = gl, .layout = layout, .reference_count = 1};
    if (layout.format ? create_window(swapchain, requirements, error)
                      : create_pbuffers(swapchain, requirements, error))
        return swapchain;
    swapchain_destroy(swapchain);
    return nullptr;
}

void swapchain_destroy(struct swapchain *swapchain) {
    if (!swapchain || --swapchain->reference_count > 0)
        return;
    const struct gl_context *gl = swapchain->gl;
    for (int i = 0; i < MAX_GBM_BUFFERS; i++)
        if (swapchain->mappings[i].handle)
            gbm_bo_unmap(swapchain->mappings[i].bo, swapchain->mappings[i].handle);
    for (int i = 0; i < PBUFFER_COUNT && swapchain->surfaces[i]; i++) {
        // EGL defers destroying a current surface, which would outlive its GBM surface.
        if (eglGetCurrentSurface(EGL_DRAW) == swapchain->surfaces[i])
            eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, eglGetCurrentContext());
        eglDestroySurface(gl->display, swapchain->surfaces[i]);
    }
    if (swapchain->window)
        gbm_surface_destroy(swapchain->window);
    free(swapchain);
}

bool swapchain_acquire_buffer(struct swapchain *swapchain, int *age, struct error *error) {
    const struct gl_context *gl = swapchain->gl;
    EGLSurface surface =
        swapchain->surfaces[swapchain->window ? 0 : swapchain->frame_count % PBUFFER_COUNT];
    if (eglGetCurrentSurface(EGL_DRAW) != surface &&
        !eglMakeCurrent(gl->display, surface, surface, gl->context))
        return set_egl_error(swapchain, "eglMakeCurrent", error);
    *age = !swapchain->window && swapchain->frame_count >= PBUFFER_COUNT ? PBUFFER_COUNT : 0;
    // The query also picks the buffer, and allocates it if it is new.
    return !swapchain->has_buffer_age ||
           eglQuerySurface(gl->display, surface, EGL_BUFFER_AGE_EXT, age) ||
           set_egl_error(swapchain, "eglQuerySurface", error);
}

// Mesa's software renderer maps a buffer again for each frame, and takes a page fault for each page
// that it touches. It keeps its mapping while another mapping of the buffer exists.
static void keep_buffer_mapped(struct swapchain *swapchain, struct gbm_bo *bo) {
    for (int i = 0; i < MAX_GBM_BUFFERS && swapchain->mappings[i].bo != bo; i++) {
        struct mapping *mapping = &swapchain->mappings[i];
        if (!mapping->bo) {
            uint32_t stride;
            mapping->bo = bo;
            gbm_bo_map(bo, 0, 0, 1, 1, GBM_BO_TRANSFER_READ_WRITE, &stride, &mapping->handle);
            return;
        }
    }
}

static struct gbm_bo *swap_window(struct swapchain *swapchain, struct error *error) {
    if (!eglSwapBuffers(swapchain->gl->display, swapchain->surfaces[0])) {
        set_egl_error(swapchain, "eglSwapBuffers", error);
        return nullptr;
    }
    struct gbm_bo *bo = gbm_surface_lock_front_buffer(swapchain->window);
    if (!bo)
        set_egl_error(swapchain, "gbm_surface_lock_front_buffer", error);
    // The first mapping is slow, and a static scene would gain nothing from it.
    else if (swapchain->gl->is_software && swapchain->frame_count >= 2)
        keep_buffer_mapped(swapchain, bo);
    return bo;
}

struct buffer *swapchain_swap_buffers(struct swapchain *swapchain, struct error *error) {
    struct gbm_bo *bo = swapchain->window ? swap_window(swapchain, error) : nullptr;
    if (!swapchain->window)
        glFlush();
    else if (!bo)
        return nullptr;
    swapchain->frame_count++;
    swapchain->reference_count++;
    struct buffer *buffer = swapchain->buffers;
    while (buffer->swapchain)
        buffer++;
    *buffer = (struct buffer){swapchain, bo, swapchain->layout.size, 1};
    return buffer;
}

struct buffer *buffer_retain(struct buffer *buffer) {
    buffer->reference_count++;
    return buffer;
}

void buffer_release(struct buffer *buffer) {
    if (!buffer || --buffer->reference_count > 0)
        return;
    struct swapchain *swapchain = buffer->swapchain;
    if (buffer->bo)
        gbm_surface_release_buffer(swapchain->window, buffer->bo);
    *buffer = (struct buffer){};
    swapchain_destroy(swapchain);
}
