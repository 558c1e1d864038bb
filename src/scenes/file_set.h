// A snapshot of the files that some content consists of. It also lists the paths that could not be
// read, because creating one of them is a reason to reload.
#pragma once

#include "util/array.h"
#include "util/error.h"

#include <sys/stat.h>

enum { MAX_CONTENT_FILES = 4096, MAX_CONTENT_MIB = 256 };

struct content_file {
    char *path;
    const char *role; // for messages, such as "--shader"
    char *data;       // followed by NUL; nullptr if it was not read
    size_t size;
    dev_t device;
    ino_t inode;
};

// All zero is an empty set.
struct file_set {
    ARRAY_OF(struct content_file *) files;
    size_t total_size;
};

void file_set_finish(struct file_set *set);

// Reads the file, unless the set has it already under any path. The result lives as long as the
// set.
const struct content_file *file_set_read(struct file_set *set, const char *role, const char *path,
                                         int max_mib, struct error *error);

// Lists a path without reading it.
void file_set_add_path(struct file_set *set, const char *role, const char *path);
