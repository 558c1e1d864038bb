#include "util/output_target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SYMLINK_DEPTH = 40 };

// An absolute `name` ignores `directory`.
static bool join_path(char result[PATH_MAX], const char *directory, const char *name) {
    errno = ENAMETOOLONG;
    return snprintf(result, PATH_MAX, "%s/%s", *name == '/' ? "" : directory, name) < PATH_MAX;
}

static bool is_descriptor_directory(const char *directory) {
    char descriptor_directory[PATH_MAX];
    return realpath("/proc/self/fd", descriptor_directory) &&
           strcmp(directory, descriptor_directory) == 0;
}

bool output_target_resolve(struct output_target *target, const char *path) {
    *target = (struct output_target){.descriptor = strcmp(path, "-") == 0 ? STDOUT_FILENO : -1};
    if (target->descriptor >= 0)
        return true;
    // The kernel goes first, because readlink() does not apply fs.protected_symlinks.
    struct stat status;
    if (stat(path, &status) != 0 && (errno != ENOENT || !*path))
        return false;

    char next_path[PATH_MAX];
    if (!join_path(next_path, ".", path))
        return false;
    for (int depth = 0; depth <= MAX_SYMLINK_DEPTH; depth++) {
        char *name = strrchr(next_path, '/');
        *name++ = '\0';
        if (!realpath(*next_path ? next_path : "/", target->directory) ||
            !join_path(target->path, target->directory, name))
            return false;
        char link_content[PATH_MAX] = "";
        if (readlink(target->path, link_content, sizeof link_content - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (is_descriptor_directory(target->directory)) {
            target->descriptor = (int)strtol(name, nullptr, 10);
            return true;
        }
        if (!join_path(next_path, target->directory, link_content))
            return false;
    }
    errno = ELOOP;
    return false;
}
