// Embedding levels from the Unicode Bidirectional Algorithm.
#pragma once

#include <stdint.h>

// Sets one level per code point, odd for right-to-left, and returns the highest. The first strong
// character sets the base direction. `length` is at most MAX_TEXT_LENGTH.
int bidi_get_levels(const uint32_t *code_points, int length, int8_t *levels);
