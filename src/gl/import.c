#include "gl/import.h"

#include "gl/render_target.h"

#include <GLES2/gl2ext.h>
#include <fcntl.h>
#include <unistd.h>
#include <xf86drm.h>

// A compressed buffer has more than one memory plane, even in RGB.
static const struct {
    EGLAttrib fd, offset, pitch, modifier_low, modifier_high;
} plane_keys[] = {
#define PLANE_KEYS(n)                                                                              \
    {EGL_DMA_BUF_PLANE##n##_FD_EXT, EGL_DMA_BUF_PLANE##n##_OFFSET_EXT,                             \
     EGL_DMA_BUF_PLANE##n##_PITCH_EXT, EGL_DMA_BUF_PLANE##n##_MODIFIER_LO_EXT,                     \
     EGL_DMA_BUF_PLANE##n##_MODIFIER_HI_EXT}
    PLANE_KEYS(0), PLANE_KEYS(1), PLANE_KEYS(2), PLANE_KEYS(3)};

// Returns the new end of the list.
static EGLAttrib *append_attribute(EGLAttrib *end, EGLAttrib key, uint32_t value) {
    end[0] = key;
    end[1] = (EGLint)value;
    end[2] = EGL_NONE;
    return end + 2;
}

static EGLImage import_dma_buf(const struct gl_context *gl, int drm_fd,
                               const drmModeFB2 *framebuffer) {
    EGLAttrib attributes[64], *end = attributes;
    end = append_attribute(end, EGL_WIDTH, framebuffer->width);
    end = append_attribute(end, EGL_HEIGHT, framebuffer->height);
    end = append_attribute(end, EGL_LINUX_DRM_FOURCC_EXT, framebuffer->pixel_format);
    int fds[4], plane = 0;
    for (; plane < 4 && framebuffer->handles[plane]; plane++) {
        if (drmPrimeHandleToFD(drm_fd, framebuffer->handles[plane], DRM_CLOEXEC, &fds[plane]) != 0)
            break;
        end = append_attribute(end, plane_keys[plane].fd, fds[plane]);
        end = append_attribute(end, plane_keys[plane].offset, framebuffer->offsets[plane]);
        end = append_attribute(end, plane_keys[plane].pitch, framebuffer->pitches[plane]);
        if (framebuffer->flags & DRM_MODE_FB_MODIFIERS) {
            uint64_t modifier = framebuffer->modifier;
            end = append_attribute(end, plane_keys[plane].modifier_low, (uint32_t)modifier);
            end = append_attribute(end, plane_keys[plane].modifier_high, modifier >> 32);
        }
    }
    EGLImage image =
        eglCreateImage(gl->display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, nullptr, attributes);
    while (plane > 0)
        close(fds[--plane]);
    return image;
}

// The texture keeps the image's memory.
static GLuint convert_to_texture(const struct gl_context *gl, EGLImage egl_image) {
    if (!egl_image)
        return 0;
    PFNGLEGLIMAGETARGETTEXTURE2DOESPROC bind_image =
        (PFNGLEGLIMAGETARGETTEXTURE2DOESPROC)eglGetProcAddress("glEGLImageTargetTexture2DOES");
    GLuint texture = texture_create(GL_LINEAR);
    bind_image(GL_TEXTURE_2D, egl_image);
    eglDestroyImage(gl->display, egl_image);
    return texture;
}

GLuint gl_import_bo(const struct gl_context *gl, struct gbm_bo *bo) {
    return bo ? convert_to_texture(gl, eglCreateImage(gl->display, EGL_NO_CONTEXT,
                                                      EGL_NATIVE_PIXMAP_KHR, bo, nullptr))
              : 0;
}

struct image gl_import_framebuffer(const struct gl_context *gl, int drm_fd,
                                   const drmModeFB2 *framebuffer) {
    struct size size = {(int)framebuffer->width, (int)framebuffer->height};
    struct image image = {};
    GLuint texture = convert_to_texture(gl, import_dma_buf(gl, drm_fd, framebuffer));
    if (!texture)
        return image;
    struct error error = {};
    GLuint program = blit_create_program(&error);
    struct render_target target = {};
    if (program && render_target_bind(&target, size, false, &error)) {
        glViewport(0, 0, size.width, size.height);
        blit_texture_area(program, texture, size, size, ROTATE_0);
        if (glGetError() == GL_NO_ERROR)
            image = gl_read_image(size);
    }
    render_target_finish(&target);
    glDeleteTextures(1, &texture);
    glDeleteProgram(program);
    return image;
}
