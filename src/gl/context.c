#include "gl/context.h"

#include "util/alloc.h"

#include <gbm.h>
#include <glob.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#define SOFTWARE_VARIABLE "GBM_ALWAYS_SOFTWARE"
#define INSTALL_MESA "install Mesa's drivers (sudo apt install libegl-mesa0 libgl1-mesa-dri)"

const char *egl_get_error_name(void) {
    // In the order of their codes.
    static const char *const names[] = {
        "EGL_SUCCESS",       "EGL_NOT_INITIALIZED",     "EGL_BAD_ACCESS",
        "EGL_BAD_ALLOC",     "EGL_BAD_ATTRIBUTE",       "EGL_BAD_CONFIG",
        "EGL_BAD_CONTEXT",   "EGL_BAD_CURRENT_SURFACE", "EGL_BAD_DISPLAY",
        "EGL_BAD_MATCH",     "EGL_BAD_NATIVE_PIXMAP",   "EGL_BAD_NATIVE_WINDOW",
        "EGL_BAD_PARAMETER", "EGL_BAD_SURFACE",         "EGL_CONTEXT_LOST",
    };
    size_t index = eglGetError() - EGL_SUCCESS;
    return index < ARRAY_LENGTH(names) ? names[index] : "an unknown EGL error";
}

static bool has_word(const char *words, const char *name) {
    size_t length = strlen(name);
    for (const char *match = words; match && (match = strstr(match, name)); match += length)
        if (match[length] == ' ' || match[length] == '\0')
            return true;
    return false;
}

bool gl_context_has_egl_extension(const struct gl_context *gl, const char *name) {
    return has_word(eglQueryString(gl->display, EGL_EXTENSIONS), name);
}

bool gl_has_extension(const char *name) {
    return has_word((const char *)glGetString(GL_EXTENSIONS), name);
}

void gl_discard_depth(const struct gl_context *gl, bool is_default_framebuffer) {
    // Mesa ignores a discard of only one half of a packed depth-stencil buffer.
    static const GLenum attachments[][2] = {{GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT},
                                            {GL_DEPTH_EXT, GL_STENCIL_EXT}};
    if (gl->discard_framebuffer)
        gl->discard_framebuffer(GL_FRAMEBUFFER, 2, attachments[is_default_framebuffer]);
}

bool gl_has_es3(void) {
    // The GLSL version does not tell: a Pi 3 reports "1.0.16".
    return !strstr((const char *)glGetString(GL_VERSION), "OpenGL ES 2.");
}

// By sysfs, because a container's /dev may lack the node. Without sysfs, there may be one.
static bool has_render_node(void) {
    glob_t nodes = {};
    bool has_node = glob("/sys/class/drm/renderD*", 0, nullptr, &nodes) == 0;
    globfree(&nodes);
    return has_node || access("/sys/class/drm", F_OK) != 0;
}

int gl_count_accessible_render_nodes(struct error *error) {
    glob_t nodes = {};
    glob("/dev/dri/renderD*", 0, nullptr, &nodes);
    int node_count = 0;
    for (size_t i = 0; i < nodes.gl_pathc; i++)
        if (access(nodes.gl_pathv[i], R_OK | W_OK) == 0)
            node_count++;
        else
            error_set_permission_denied(error, nodes.gl_pathv[i]);
    globfree(&nodes);
    return node_count;
}

static bool create_gbm_device(struct gl_context *gl, int drm_fd, struct error *error) {
    // Skips Mesa's slow and noisy search for a driver that cannot exist.
    bool forces_software = !has_render_node() && !getenv(SOFTWARE_VARIABLE);
    if (forces_software)
        setenv(SOFTWARE_VARIABLE, "1", 1);
    gl->gbm = gbm_create_device(drm_fd);
    if (forces_software)
        unsetenv(SOFTWARE_VARIABLE);
    return gl->gbm || error_fail(error, "gbm_create_device failed; " INSTALL_MESA);
}

static bool init_egl_display(struct gl_context *gl, struct error *error) {
    gl->display = eglGetPlatformDisplay(
        gl->gbm ? EGL_PLATFORM_GBM_KHR : EGL_PLATFORM_SURFACELESS_MESA, gl->gbm, nullptr);
    if (!eglInitialize(gl->display, nullptr, nullptr))
        return error_fail(error, "eglInitialize failed for the %s display: %s; " INSTALL_MESA,
                          gl->gbm ? "GBM" : "surfaceless", egl_get_error_name());
    static const char *const extensions[] = {"EGL_KHR_no_config_context",
                                             "EGL_KHR_surfaceless_context", "EGL_KHR_fence_sync"};
    for (size_t i = 0; i < ARRAY_LENGTH(extensions); i++)
        if (!gl_context_has_egl_extension(gl, extensions[i]))
            return error_fail(error, "the EGL driver lacks %s; " INSTALL_MESA, extensions[i]);
    return true;
}

static bool create_egl_context(struct gl_context *gl, struct error *error) {
    for (EGLint version = 3; version >= 2 && !gl->context; version--)
        gl->context = eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                       (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, version, EGL_NONE});
    if (!gl->context || !eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context))
        return error_fail(error, "%s failed for a GLES context: %s; " INSTALL_MESA,
                          gl->context ? "eglMakeCurrent" : "eglCreateContext",
                          egl_get_error_name());
    glDisable(GL_DITHER); // a drawn background must equal a cleared one, in RGB565 too
    return true;
}

struct gl_context *gl_context_create(int drm_fd, struct error *error) {
    struct gl_context *gl = xcalloc(1, sizeof *gl);
    if ((drm_fd != GL_HEADLESS && !create_gbm_device(gl, drm_fd, error)) ||
        !init_egl_display(gl, error) || !create_egl_context(gl, error)) {
        gl_context_destroy(gl);
        return nullptr;
    }
    gl->renderer = (const char *)glGetString(GL_RENDERER);
    gl->version = (const char *)glGetString(GL_VERSION);
    gl->is_software = strstr(gl->renderer, "llvmpipe") || strstr(gl->renderer, "softpipe");
    gl->lacks_depth_and_msaa = gl->is_software && !gl->gbm;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &gl->max_dimension);
    if (gl_has_extension("GL_EXT_discard_framebuffer"))
        gl->discard_framebuffer =
            (PFNGLDISCARDFRAMEBUFFEREXTPROC)eglGetProcAddress("glDiscardFramebufferEXT");
    return gl;
}

void gl_context_destroy(struct gl_context *gl) {
    if (!gl)
        return;
    eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (gl->context)
        eglDestroyContext(gl->display, gl->context);
    eglTerminate(gl->display);
    if (gl->gbm)
        gbm_device_destroy(gl->gbm);
    free(gl);
#ifdef __GLIBC__
    // Each context leaves megabytes of free holes in the heap, which accumulate over VT switches.
    malloc_trim(0);
#endif
}

struct gl_context *gl_context_create_sibling(const struct gl_context *gl, struct error *error) {
    struct gl_context *sibling = xcalloc(1, sizeof *sibling);
    *sibling = (struct gl_context){.display = gl->display,
                                   .gbm = gl->gbm,
                                   .is_software = gl->is_software,
                                   .max_dimension = gl->max_dimension,
                                   .discard_framebuffer = gl->discard_framebuffer};
    if (!create_egl_context(sibling, error)) {
        gl_context_destroy_sibling(sibling);
        return nullptr;
    }
    sibling->renderer = (const char *)glGetString(GL_RENDERER);
    sibling->version = (const char *)glGetString(GL_VERSION);
    return sibling;
}

void gl_context_destroy_sibling(struct gl_context *gl) {
    if (gl && gl->context)
        eglDestroyContext(gl->display, gl->context);
    free(gl);
}

void gl_context_make_current(const struct gl_context *gl) {
    if (eglGetCurrentContext() != gl->context)
        eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context);
}

static bool has_format(const struct gl_context *gl, EGLConfig config, uint32_t format) {
    EGLint value = 0;
    eglGetConfigAttrib(gl->display, config, format ? EGL_NATIVE_VISUAL_ID : EGL_RED_SIZE, &value);
    return (uint32_t)value == (format ?: 8);
}

EGLConfig gl_context_find_config(const struct gl_context *gl, uint32_t format,
                                 struct surface_requirements requirements) {
    for (EGLint sample_count = requirements.multisampling ? 4 : 0; sample_count >= 0;
         sample_count -= 4) {
        // clang-format off
        const EGLint attributes[] = {
            EGL_SURFACE_TYPE, format ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT,
            EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
            EGL_DEPTH_SIZE, requirements.depth ? 16 : 0,
            EGL_SAMPLES, sample_count,
            EGL_NONE};
        // clang-format on
        EGLConfig configs[256];
        EGLint config_count = 0;
        eglChooseConfig(gl->display, attributes, configs, ARRAY_LENGTH(configs), &config_count);
        // The sizes are minimums, so the first config may have alpha or 10 bits per channel.
        for (EGLint i = 0; i < config_count; i++)
            if (has_format(gl, configs[i], format))
                return configs[i];
    }
    return nullptr;
}
