// Reads a whole regular file, up to a limit.
#pragma once

#include "util/error.h"

#include <stddef.h>

// A NUL follows the data, which the caller frees.
char *file_read(const char *path, int max_mib, size_t *size, struct error *error);

// `name` relative to the directory that holds `path`, unless it is absolute. The caller frees it.
char *path_resolve_sibling(const char *path, const char *name);
