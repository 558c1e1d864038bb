// The expression of an #if or #elif.
#pragma once

#include "scenes/shader/glsl/macros.h"

// `directive` starts with the word "if" or "elif". An undefined name is 0, as on a desktop.
bool condition_evaluate(struct macro_table *macros, struct token_range directive, bool *is_true,
                        struct error *error);
