// WebGL's initialization rules, which shaders rely on, as in "for (float i; i++ < 9.;)".
//
// A browser zeroes each variable, out parameter and missing numeric result; GLSL ES leaves them
// undefined, and Mesa optimizes accordingly. WebGL 1 also lets a global's initializer use uniforms.
#pragma once

#include "scenes/shader/glsl/declarations.h"
#include "scenes/shader/glsl/writer.h"

// All zero, but for the first two members, is the initial state.
struct initializer {
    struct code_writer *writer;
    bool has_array_length; // GLSL ES 3.00 has length()
    struct symbol_table symbols;
    // The globals that main must assign, in order.
    ARRAY_OF(struct deferred_global {
        struct variable variable;
        struct token_range value; // empty for zero
    })
    globals;
    struct type return_type; // of the current function
};

void initializer_finish(struct initializer *initializer);

// Writes `code` with those rules applied.
void initializer_write_code(struct initializer *self, struct token_range code);

// Then writes the statements with which main must start.
void initializer_write_globals(struct initializer *self);
