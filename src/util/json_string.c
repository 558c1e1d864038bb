#include "util/json_string.h"

#include "util/alloc.h"

#include <string.h>

// The bytes in the character at the start of `text`; 0 if jansson would reject it.
static size_t get_character_length(const char *text) {
    for (size_t length = 1; length <= 4 && text[length - 1]; length++) {
        json_t *character = json_stringn(text, length);
        bool is_valid = character != nullptr;
        json_decref(character);
        if (is_valid)
            return length;
    }
    return 0;
}

json_t *json_create_sanitized_string(const char *text) {
    static const char replacement[] = "\xef\xbf\xbd";
    char *valid = xcalloc(strlen(text) + 1, strlen(replacement)), *end = valid;
    while (*text) {
        size_t length = get_character_length(text);
        end = length ? mempcpy(end, text, length) : stpcpy(end, replacement);
        text += MAX(length, 1);
    }
    json_t *string = json_string(valid);
    free(valid);
    return string;
}
