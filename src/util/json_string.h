// JSON strings from names that may hold any bytes.
#pragma once

#include <jansson.h>

// Bytes that are not UTF-8 become U+FFFD; json_string would reject the whole string.
json_t *json_create_sanitized_string(const char *text);
