// Writes GLSL for the driver, and records where each of its lines came from.
#pragma once

#include "scenes/shader/glsl/lexer.h"

#include <stdio.h>

enum { MAX_TRANSLATED_MIB = 16 };

typedef ARRAY_OF(struct origin {
    struct token token; // the first on the line
    bool is_generated;  // the line follows the user's code, and `token` is its last
    bool has_invalid_byte;
}) origin_list; // by line number, from 1

struct code_writer {
    FILE *stream;
    origin_list origins;
};

// Whether the output has exceeded MAX_TRANSLATED_MIB. If so, nothing more is written.
bool writer_is_full(const struct code_writer *writer);

// Starts a new line if the token's differs.
void writer_add_token(struct code_writer *writer, struct token token);
void writer_add_range(struct code_writer *writer, struct token_range range);

// Continues the current line.
PRINTF_FORMAT(2) void writer_add_text(struct code_writer *writer, const char *format, ...);

void writer_start_generated_line(struct code_writer *writer, struct token last_token);
