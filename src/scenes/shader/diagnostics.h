// Converts the driver's info logs into errors that refer to the user's file or tab, and line.
#pragma once

#include "scenes/shader/glsl/translation.h"

// Later errors mostly follow from the first, and would scroll it off a console.
enum { MAX_REPORTED_ERRORS = 8 };

// Adds "SOURCE:LINE: NAME PROBLEM", at the last occurrence of `name`, which is a use and not its
// declaration. Returns false.
bool diagnostics_add_input_error(const struct translation *translation, const char *name,
                                 const char *error_text, struct error *error);

// Fails if the shader uses one of the matrices that Three.js declares and supplies.
bool diagnostics_check_three_js(const struct translation *translation, struct error *error);

// Adds a line for each error in the compiler's `log`.
void diagnostics_add_compile_errors(const struct translation *translation, const char *log,
                                    struct error *error);

// `vertex_name` is nullptr for the built-in vertex shader.
void diagnostics_set_link_error(const char *vertex_name, const char *fragment_name, const char *log,
                                struct error *error);
