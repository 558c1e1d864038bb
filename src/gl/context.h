// A GLES context and its EGL display: version 3 where that is supported, else 2.
#pragma once

#include "util/error.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>
#include <stdint.h>

struct gl_context {
    EGLDisplay display;
    EGLContext context;     // has no EGLConfig, so it works with every surface
    struct gbm_device *gbm; // nullptr if headless
    const char *renderer;
    const char *version;
    bool is_software;
    // For a software pbuffer, Mesa 25 silently omits depth and samples, and Mesa 22 reads back only
    // one sample.
    bool lacks_depth_and_msaa;
    int max_dimension;                                  // of a render target, in pixels
    GLuint blit_program;                                // 0 before its first use
    PFNGLDISCARDFRAMEBUFFEREXTPROC discard_framebuffer; // nullptr without the extension
};

// What a surface needs in addition to color.
struct surface_requirements {
    bool depth;
    bool multisampling; // granted if the GPU supports it
};

enum { GL_HEADLESS = -1 };

// `drm_fd` is a KMS device, which must outlive the context, or GL_HEADLESS. Mesa finds the GPU that
// renders for that device. The context is left current.
struct gl_context *gl_context_create(int drm_fd, struct error *error);
void gl_context_destroy(struct gl_context *gl);

// Another context of the same display, which shares no objects. Destroy it before `gl`.
struct gl_context *gl_context_create_sibling(const struct gl_context *gl, struct error *error);
void gl_context_destroy_sibling(struct gl_context *gl);

// Makes the context current, unless it is already.
void gl_context_make_current(const struct gl_context *gl);

// The config for a window of this DRM format, or for a pbuffer if `format` is 0; nullptr if none.
EGLConfig gl_context_find_config(const struct gl_context *gl, uint32_t format,
                                 struct surface_requirements requirements);

bool gl_context_has_egl_extension(const struct gl_context *gl, const char *name);

// Tells a tile GPU not to store the bound framebuffer's depth to memory.
void gl_discard_depth(const struct gl_context *gl, bool is_default_framebuffer);

// Of the current context.
bool gl_has_es3(void);
bool gl_has_extension(const char *name);

// The name of this thread's last EGL error, such as "EGL_BAD_SURFACE".
const char *egl_get_error_name(void);

// How many render nodes (GPUs) this user may open. Sets `error` if there are others.
int gl_count_accessible_render_nodes(struct error *error);
