// Comment stripping and tokenization of GLSL.
#pragma once

#include "util/array.h"

// Replaces each byte outside the GLSL character set. Mesa reports this byte as an error, but treats
// a byte above 127 as the end of the file.
#define INVALID_BYTE_MARKER '`'

// A file, or a tab of a Shadertoy export.
struct source {
    char *name;
    const char *text;
    // Each #include in the text, active or not.
    ARRAY_OF(struct include {
        char *name;
        const struct source *source; // nullptr if it was not found
    })
    includes;
};

// Returns `text` without comments, byte-order marks, line continuations and a first line that
// starts with #!, and with "\n" as the line ending; the caller frees it. Line numbers are
// preserved. Comments are not decoded, so their encoding does not matter.
//
// If `line_continuation` is set, a // comment that ends in a backslash includes the next line, as
// in GLSL ES 3.00 but not 1.00.
char *lexer_strip_comments(const char *text, bool line_continuation);

struct token {
    const char *text; // not NUL-terminated
    const struct source *source;
    int length, line;
    bool starts_line;
    bool is_final; // the preprocessor must not expand it
};

typedef ARRAY_OF(struct token) token_list;

// A part of a list. `end` is excluded.
struct token_range {
    const struct token *start, *end;
};

// The tokens point into `code`, which has been stripped.
token_list lexer_tokenize(const char *code, const struct source *source);

bool token_equals(struct token token, const char *text);
// `words` are separated by spaces.
bool token_is_among(struct token token, const char *words);
bool token_is_identifier(struct token token);
// For tsearch, on structs that start with a token.
int token_compare(const void *left, const void *right);

struct token_range token_list_get_range(token_list list);
// The rest of the line, from `range.start`.
struct token_range token_range_get_line(struct token_range range);
// The first token that equals `text`, or nullptr.
const struct token *token_range_find(struct token_range range, const char *text);

// The name in an #include or "#pragma include" line, or a token of length 0.
struct token token_range_get_include_name(struct token_range line);
