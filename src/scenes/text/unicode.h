// UTF-8 decoding, normalization and code point properties.
#pragma once

#include "util/error.h"

#include <stdint.h>

enum { MAX_TEXT_LENGTH = 1000 };

struct unicode_string {
    uint32_t code_points[MAX_TEXT_LENGTH]; // line breaks are normalized to '\n'
    int length;
};

// Fails if `utf8` is invalid or has more than MAX_TEXT_LENGTH code points.
bool unicode_decode_utf8(struct unicode_string *text, const char *utf8, struct error *error);

// A format character or variation selector: it affects shaping but needs no glyph.
bool unicode_is_ignorable(uint32_t code_point);
// A combining mark or an ignorable code point, which extends the preceding cluster.
bool unicode_is_cluster_extender(uint32_t code_point);
