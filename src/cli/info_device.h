// The part of kmstri info about one DRM device: its connectors, modes and primary planes.
#pragma once

#include <jansson.h>

json_t *info_describe_device(const char *path);
void info_print_device(const json_t *device);

// nullptr if `key` is missing or null.
const char *info_get_string(const json_t *object, const char *key);
// Escapes control characters in `text`.
void info_print_line(const char *prefix, const char *text);
