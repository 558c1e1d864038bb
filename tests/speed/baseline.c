// The baseline: the animated triangle in the loop that kmscube and the tutorials use
// (read input, clear everything, draw, flip, wait). No anti-aliasing, no error handling.
// usage: [POINTER=/dev/input/eventN] baseline WIDTHxHEIGHT
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <fcntl.h>
#include <gbm.h>
#include <linux/input.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

static const char *vertex_source =
    "attribute vec2 p; attribute vec3 c; uniform vec3 u; varying vec3 v;"
    "void main() { v = c; float a = u.z * .5; vec2 q = mat2(cos(a), sin(a), -sin(a), cos(a)) * p;"
    "  gl_Position = vec4(q * (.65 + .1 * sin(u.z * 2.)) + u.xy * .3, 0., 1.); }";
static const char *fragment_source =
    "precision highp float; uniform vec3 u; varying vec3 v;"
    "void main() { gl_FragColor = vec4(v * (.875 + .125 * sin(u.z * 3.)), 1.); }";
static const float vertices[] = {0, .8, 1, .25, .35, -.8, -.8, .25, .9, .5, .8, -.8, .3, .5, 1};

static double get_time_s(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static void attach_shader(GLuint program, GLenum type, const char *source) {
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static GLuint create_program(void) {
    GLuint program = glCreateProgram(), vbo;
    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glBindAttribLocation(program, 0, "p");
    glBindAttribLocation(program, 1, "c");
    glLinkProgram(program);
    glUseProgram(program);
    glGenBuffers(1, &vbo);
    glBindBuffer(GL_ARRAY_BUFFER, vbo);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 20, 0);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, 20, (void *)8);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glClearColor(.06, .07, .09, 1);
    return program;
}

static void read_pointer(int pointer, float *x, float *y) {
    struct input_event event;
    while (pointer >= 0 && read(pointer, &event, sizeof event) > 0) {
        if (event.type == EV_ABS && event.code == ABS_X)
            *x = event.value / 16383.5f - 1;
        if (event.type == EV_ABS && event.code == ABS_Y)
            *y = 1 - event.value / 16383.5f;
    }
}

int main(int argc, char **argv) {
    int drm_fd = open("/dev/dri/card0", O_RDWR);
    int pointer = open(getenv("POINTER") ?: "", O_RDONLY | O_NONBLOCK);
    drmModeRes *res = drmModeGetResources(drm_fd);
    drmModeConnector *connector = drmModeGetConnector(drm_fd, res->connectors[0]);
    drmModeModeInfo *mode = nullptr;
    for (int i = 0; argc == 2 && i < connector->count_modes && !mode; i++)
        if (strcmp(connector->modes[i].name, argv[1]) == 0)
            mode = &connector->modes[i];
    if (!mode)
        return 2;

    struct gbm_device *gbm = gbm_create_device(drm_fd);
    struct gbm_surface *buffers =
        gbm_surface_create(gbm, mode->hdisplay, mode->vdisplay, GBM_FORMAT_XRGB8888,
                           GBM_BO_USE_SCANOUT | GBM_BO_USE_RENDERING);
    EGLDisplay egl = eglGetPlatformDisplay(EGL_PLATFORM_GBM_KHR, gbm, nullptr);
    eglInitialize(egl, nullptr, nullptr);
    EGLConfig configs[128], config = nullptr;
    EGLint config_count, visual;
    eglChooseConfig(egl, (EGLint[]){EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE}, configs,
                    128, &config_count);
    for (int i = 0; i < config_count && !config; i++) {
        eglGetConfigAttrib(egl, configs[i], EGL_NATIVE_VISUAL_ID, &visual);
        if (visual == GBM_FORMAT_XRGB8888)
            config = configs[i];
    }
    EGLSurface surface = eglCreatePlatformWindowSurface(egl, config, buffers, nullptr);
    eglMakeCurrent(egl, surface, surface,
                   eglCreateContext(egl, config, nullptr,
                                    (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE}));

    GLuint program = create_program();
    GLint uniform = glGetUniformLocation(program, "u");

    float x = 0, y = 0;
    struct gbm_bo *scanout_bo = nullptr;
    for (double start = get_time_s();;) {
        read_pointer(pointer, &x, &y);
        glClear(GL_COLOR_BUFFER_BIT);
        glUniform3f(uniform, x, y, get_time_s() - start);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        eglSwapBuffers(egl, surface);

        struct gbm_bo *bo = gbm_surface_lock_front_buffer(buffers);
        uint32_t fb = (uintptr_t)gbm_bo_get_user_data(bo);
        if (!fb) {
            drmModeAddFB(drm_fd, mode->hdisplay, mode->vdisplay, 24, 32, gbm_bo_get_stride(bo),
                         gbm_bo_get_handle(bo).u32, &fb);
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            gbm_bo_set_user_data(bo, (void *)(uintptr_t)fb, nullptr);
        }
        if (scanout_bo) {
            if (drmModePageFlip(drm_fd, res->crtcs[0], fb, DRM_MODE_PAGE_FLIP_EVENT, nullptr))
                return 1;
            drmHandleEvent(drm_fd, &(drmEventContext){.version = 2});
            gbm_surface_release_buffer(buffers, scanout_bo);
        } else if (drmModeSetCrtc(drm_fd, res->crtcs[0], fb, 0, 0, &connector->connector_id, 1,
                                  mode)) {
            return 1;
        }
        scanout_bo = bo;
    }
}
