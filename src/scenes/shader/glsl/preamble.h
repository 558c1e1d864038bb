// Everything that precedes the user's code in a translation.
#pragma once

#include "scenes/shader/glsl/translation.h"

// Declares only what the code uses and `symbols` lacks. Appends an origin for each #extension.
void preamble_write(FILE *stream, struct translation *translation,
                    const struct translation_options *options, const struct symbol_table *symbols);
