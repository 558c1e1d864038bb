// The GLSL preprocessor, with #include. The driver's own gives no access to its output, which the
// translation needs. Each source is included at most once, as in glslViewer.
#pragma once

#include "scenes/shader/glsl/macros.h"

enum { MAX_INCLUDE_DEPTH = 32 };

// All zero, but for `line_continuation`, is the initial state.
struct preprocessor {
    bool line_continuation; // as in lexer_strip_comments
    token_list output;
    ARRAY_OF(struct token_range) extensions; // each follows the word "extension"

    struct macro_table macros;
    token_list pending; // not yet expanded, because a macro call may span an #if
    int include_depth;
    ARRAY_OF(struct lexed_source {
        const struct source *source;
        char *code;
        struct token *tokens;
    })
    sources;
};

void preprocessor_finish(struct preprocessor *preprocessor);

// Appends to `output`. Macros remain defined for the next call. `source` must outlive the output.
bool preprocessor_add_source(struct preprocessor *preprocessor, const struct source *source,
                             struct error *error);
