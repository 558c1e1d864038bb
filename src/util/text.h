// String formatting and escaping of untrusted text.
#pragma once

#include "util/macros.h"

#include <stdio.h>

enum { MAX_LIST_LENGTH = 16 };

struct string_list {
    const char *items[MAX_LIST_LENGTH];
    int count;
};

// The index of `name` in `names`, ignoring case, or -1.
int string_list_find(const struct string_list *names, const char *name);

// Whether `word` is one of `words`, which are separated by spaces, ignoring case.
bool string_is_among(const char *word, const char *words);
bool path_has_extension(const char *path, const char *extensions);

// Both shorten `text` in place. Quotes are removed only if they are one pair around all of it.
char *string_trim(char *text);
char *string_unquote(char *text);

// The caller frees the result.
[[nodiscard]] PRINTF_FORMAT(1) char *string_format(const char *format, ...);

// Appends to `string`, whose buffer has `capacity` bytes, and truncates what does not fit.
PRINTF_FORMAT(3) void string_append(char *string, size_t capacity, const char *format, ...);

// Both replace control characters with \xNN or \uNNNN, so that `text` cannot start a line or
// command a terminal.
void string_append_escaped(char *string, size_t capacity, const char *text);
void print_escaped(FILE *stream, const char *text);
