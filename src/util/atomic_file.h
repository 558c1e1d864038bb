// Writes an output where a shell redirect would, but stages a regular file in an unnamed temporary
// file: until the commit, neither a failure nor a signal changes the file system.
#pragma once

#include "util/error.h"
#include "util/output_target.h"

#include <stdio.h>

struct atomic_file {
    FILE *stream;     // set by open; nullptr after commit or discard
    const char *path; // as the user gave it, for messages
    struct output_target target;
    bool is_staged;   // false for a descriptor, a device or a pipe, which is written directly
    bool is_linkable; // the staging file was opened with O_TMPFILE in the target's directory
};

// "-" is standard output.
bool atomic_file_open(struct atomic_file *file, const char *path, struct error *error);

// Publishes and closes the file, or fails with any write error since it was opened. The target
// keeps its owner, group, mode, extended attributes and hard links: if rename() cannot preserve
// them, or is not permitted, the target is overwritten in place instead.
bool atomic_file_commit(struct atomic_file *file, struct error *error);

// Drops the staged data. Does nothing if `file` is zeroed or committed.
void atomic_file_discard(struct atomic_file *file);
