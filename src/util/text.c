#include "util/text.h"

#include "util/alloc.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { ESCAPE_CAPACITY = sizeof "\\u0000" };

int string_list_find(const struct string_list *names, const char *name) {
    for (int i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            return i;
    return -1;
}

bool string_is_among(const char *word, const char *words) {
    for (size_t length; *words; words += length + strspn(words + length, " ")) {
        length = strcspn(words, " ");
        if (strncasecmp(words, word, length) == 0 && !word[length])
            return true;
    }
    return false;
}

bool path_has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    return dot && string_is_among(dot + 1, extensions);
}

char *string_trim(char *text) {
    static const char whitespace[] = " \t\r\n";
    text += strspn(text, whitespace);
    for (size_t length = strlen(text); length > 0 && strchr(whitespace, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

char *string_unquote(char *text) {
    char *closing_quote = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : nullptr;
    // An apostrophe inside a word closes nothing.
    while (closing_quote && *text == '\'' && isalpha((unsigned char)closing_quote[1]))
        closing_quote = strchr(closing_quote + 1, '\'');
    if (!closing_quote || closing_quote[1])
        return text;
    *closing_quote = '\0';
    return text + 1;
}

char *string_format(const char *format, ...) {
    char *string;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return check_allocation(length < 0 ? nullptr : string);
}

void string_append(char *string, size_t capacity, const char *format, ...) {
    size_t length = strlen(string);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(string + length, capacity - length, format, arguments);
    va_end(arguments);
}

// Escapes the first character of `text`, and returns the rest of `text`.
static const char *escape_character(const char *text, char escaped[ESCAPE_CAPACITY]) {
    const unsigned char *bytes = (const unsigned char *)text;
    bool is_c1_control = bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] <= 0x9f;
    if (is_c1_control)
        snprintf(escaped, ESCAPE_CAPACITY, "\\u%04x", bytes[1]);
    else
        snprintf(escaped, ESCAPE_CAPACITY, *bytes < ' ' || *bytes == 0x7f ? "\\x%02x" : "%c",
                 *bytes);
    return text + 1 + is_c1_control;
}

void string_append_escaped(char *string, size_t capacity, const char *text) {
    for (size_t length = strlen(string); *text && length + ESCAPE_CAPACITY <= capacity;) {
        text = escape_character(text, string + length);
        length += strlen(string + length);
    }
}

void print_escaped(FILE *stream, const char *text) {
    for (char escaped[ESCAPE_CAPACITY]; *text; fputs(escaped, stream))
        text = escape_character(text, escaped);
}
