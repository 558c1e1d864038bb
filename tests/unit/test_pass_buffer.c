// A feedback buffer across a change of size, as after a hotplug or under --scale auto.
#include "gl_fixture.h"
#include "testing.h"

#include "scenes/shader/pass_buffer.h"

static const uint32_t RED = 0xff0000ff;

static bool is_pixel_red(const struct pass_buffer *buffer, int x, int y) {
    glBindFramebuffer(GL_FRAMEBUFFER, pass_buffer_get_front(buffer)->framebuffer);
    if (buffer->is_float) {
        float pixel[4] = {};
        glReadPixels(x, y, 1, 1, GL_RGBA, GL_FLOAT, pixel);
        return pixel[0] == 1 && pixel[1] == 0;
    }
    uint32_t pixel = 0;
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    return pixel == RED;
}

static void test_resize_resamples_previous_frame(void **) {
    struct error error;
    GLuint blit_program = blit_create_program(&error);
    for (int is_float = 0; is_float < 2; is_float++) {
        struct pass_buffer buffer = {.is_float = is_float, .is_double = true};
        assert_true(pass_buffer_resize(&buffer, (struct size){8, 8}, blit_program, &error));
        pass_buffer_bind(&buffer);
        glEnable(GL_SCISSOR_TEST);
        glScissor(0, 0, 4, 4);
        glClearColor(1, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        glDisable(GL_SCISSOR_TEST);
        assert_true(pass_buffer_swap(&buffer, &error));

        assert_true(pass_buffer_resize(&buffer, (struct size){32, 16}, blit_program, &error));
        assert_true(is_pixel_red(&buffer, 12, 5));
        assert_false(is_pixel_red(&buffer, 19, 5));
        assert_false(is_pixel_red(&buffer, 12, 10));
        pass_buffer_finish(&buffer);
    }
    glDeleteProgram(blit_program);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_resize_resamples_previous_frame)};
    return cmocka_run_group_tests(tests, create_gl_context, nullptr);
}
