// Resolves an output path to the file or descriptor that a write would reach.
#pragma once

#include <limits.h>

struct output_target {
    int descriptor;           // for "-", /dev/stdout, /dev/fd/N and links to them; otherwise -1
    char directory[PATH_MAX]; // canonical
    char path[PATH_MAX];      // in `directory`; not a symlink, and need not exist
};

// Follows dangling symlinks too. Sets errno and returns false if `path` cannot be resolved.
bool output_target_resolve(struct output_target *target, const char *path);
