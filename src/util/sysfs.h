// The one-line files of /sys and /proc.
#pragma once

#include "util/macros.h"

// Reads the first line of the file at the formatted path. On failure, `line` is empty.
PRINTF_FORMAT(3) bool sysfs_read_line(char *line, size_t capacity, const char *path_format, ...);
