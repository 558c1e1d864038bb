// A headless GL context for a test program.
#pragma once

#include "gl/context.h"

// Mesa 25's compiler leaks a few bytes per shader. test_shader_scene.c checks for GL object leaks.
// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-internal-linkage,misc-definitions-in-headers)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libgallium";
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,*-internal-linkage,misc-definitions-in-headers)

// Never destroyed: Mesa leaks when it is unloaded, and LeakSanitizer would report that.
static struct gl_context *volatile gl;

static int create_gl_context(void **) {
    gl = gl_context_create(GL_HEADLESS, &(struct error){});
    return !gl;
}
