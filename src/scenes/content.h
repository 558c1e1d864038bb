// Content is a scene with a snapshot of its files, from which an instance can be created in any GL
// context, even after those files have changed.
#pragma once

#include "scenes/file_set.h"
#include "scenes/scene.h"

struct content {
    int scene_index;
    struct scene_options options; // owns the project
    uint64_t hash;                // for the content guard
    struct file_set files;        // also after a failure, because saving one may fix it
};

// Reads the scene's files. Finish the content even if this fails.
bool content_init(struct content *content, int scene_index, const struct scene_options *options,
                  struct error *error);
void content_finish(struct content *content);

enum { CONTENT_HASH_SIZE = 17 };

// Writes the hash of the files in hexadecimal, or "" if none is a regular file. Benchmark reports
// store it, so the algorithm must not change.
void content_hash_files(const struct content *content, char text[CONTENT_HASH_SIZE]);

// Whether an instance is made for the sizes in its options.
bool content_depends_on_size(const struct content *content);

// Makes the content guard attribute this thread's driver faults to this content.
void content_set_guarded(const struct content *content);

// Does that, and creates an instance in the current context. The content must outlive it.
struct scene *content_create_scene(const struct content *content, struct error *error);
