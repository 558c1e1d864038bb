// The shader scene's flags, errors and GL objects.
#include "gl_fixture.h"
#include "testing.h"

#include "gl/render_target.h"
#include "scenes/shader/project.h"
#include "scenes/shader/shader.h"
#include "util/alloc.h"

#include <GLES2/gl2.h>
#include <string.h>

#define SHADERTOY(color) "void mainImage(out vec4 o, vec2 coord) { o = vec4(" color "); }"
#define FRAGMENT(color) "uniform vec2 u_mouse; void main() { gl_FragColor = vec4(" color "); }"
#define VERTEX "attribute vec4 p; void main() { gl_Position = p; }"

static struct error last_error;

static struct scene *create_scene(const char *fragment, const char *vertex) {
    static struct source fragment_source, vertex_source;
    static struct shader_project project;
    fragment_source = (struct source){.name = (char *)"a.frag", .text = fragment};
    vertex_source = (struct source){.name = (char *)"a.vert", .text = vertex};
    project = (struct shader_project){.vertex = vertex ? &vertex_source : nullptr,
                                      .passes = {{.source = &fragment_source}},
                                      .pass_count = 1};
    return shader_scene_create(
        &(struct scene_options){.fragment_path = "a.frag", .project = &project}, &last_error);
}

static void test_scene_flags_match_used_inputs(void **) {
    static const struct {
        const char *fragment, *vertex;
        bool is_animated, needs_logical_orientation;
    } cases[] = {
        {SHADERTOY("iResolution.x"), nullptr, false, true},
        {"float unused() { return iTime; }" SHADERTOY("1"), nullptr, false, true},
        {SHADERTOY("iTime"), nullptr, true, true},
        {SHADERTOY("iFrame"), nullptr, true, true},
        {SHADERTOY("iMouse"), nullptr, true, true},
        {SHADERTOY("iDate"), nullptr, true, true},
        {FRAGMENT("1"), nullptr, false, true},
        {FRAGMENT("u_mouse.x"), nullptr, true, true},
        {FRAGMENT("1"), VERTEX, false, false},
        {FRAGMENT("gl_FragCoord"), VERTEX, false, true},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct scene *scene = create_scene(cases[i].fragment, cases[i].vertex);
        assert_non_null(scene);
        assert_int_equal(scene->is_animated, cases[i].is_animated);
        assert_int_equal(scene->needs_logical_orientation, cases[i].needs_logical_orientation);
        assert_int_equal(scene->requirements.multisampling, cases[i].vertex != nullptr);
        assert_int_equal(scene->uses_pointer, strstr(cases[i].fragment, "iMouse") ||
                                                  strstr(cases[i].fragment, "u_mouse.x"));
        assert_int_equal(scene->covers_viewport, !cases[i].vertex);
        scene_destroy(scene);
    }
}

static void test_create_and_destroy_leak_no_gl_objects(void **) {
    assert_null(create_scene("", nullptr));
    assert_null(create_scene(SHADERTOY("typo"), nullptr));
    assert_null(create_scene(SHADERTOY("texture2D(iChannel0, coord)"), nullptr));
    assert_null(create_scene(FRAGMENT("typo"), VERTEX));
    assert_null(create_scene("varying float v;" FRAGMENT("v"), VERTEX));
    struct scene *scene = create_scene(SHADERTOY("iTime"), nullptr);
    assert_non_null(scene);
    scene_destroy(scene);

    assert_int_equal(glGetError(), GL_NO_ERROR);
    for (GLuint name = 1; name < 256; name++)
        assert_false(glIsShader(name) || glIsProgram(name) || glIsTexture(name) ||
                     glIsFramebuffer(name));
}

static void test_surface_with_alpha_stays_opaque(void **) {
    EGLConfig config = nullptr;
    EGLint config_count = 0;
    eglChooseConfig(gl->display,
                    (EGLint[]){EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                               EGL_OPENGL_ES2_BIT, EGL_ALPHA_SIZE, 8, EGL_NONE},
                    &config, 1, &config_count);
    EGLSurface surface = eglCreatePbufferSurface(gl->display, config,
                                                 (EGLint[]){EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE});
    assert_true(surface && eglMakeCurrent(gl->display, surface, surface, gl->context));
    struct scene *scene = create_scene(FRAGMENT("1, 1, 1, 0"), nullptr);
    glViewport(0, 0, 1, 1);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    scene->draw(scene, &(struct scene_frame){.size = {1, 1}}, nullptr);
    uint32_t pixel = 0;
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    assert_int_equal(pixel, 0xffffffff);
    scene_destroy(scene);
}

static void test_error_lists_diagnostics_and_es2_hint(void **) {
    error_fail(&last_error, "earlier error");
    assert_null(create_scene("float a = b;\nfloat c = d;\n" SHADERTOY("1"), nullptr));
    assert_int_equal(last_error.code, ERROR_FAILED);
    assert_ptr_equal(strstr(last_error.message, "a.frag:1: "), last_error.message);
    assert_non_null(strstr(last_error.message, "\na.frag:2: "));
    assert_non_null(strstr(last_error.message, "\nShadertoy code is GLSL ES 3.00"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scene_flags_match_used_inputs),
        cmocka_unit_test(test_create_and_destroy_leak_no_gl_objects),
        cmocka_unit_test(test_error_lists_diagnostics_and_es2_hint),
        cmocka_unit_test(test_surface_with_alpha_stays_opaque),
    };
    setenv("MESA_GLES_VERSION_OVERRIDE", "2.0", 1); // enables the test draw
    return cmocka_run_group_tests(tests, create_gl_context, nullptr);
}
