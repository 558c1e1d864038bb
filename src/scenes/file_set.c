#include "scenes/file_set.h"

#include "util/file.h"

#include <string.h>

void file_set_finish(struct file_set *set) {
    for (int i = 0; i < set->files.count; i++) {
        free(set->files.items[i]->path);
        free(set->files.items[i]->data);
        free(set->files.items[i]);
    }
    free((void *)set->files.items);
    *set = (struct file_set){};
}

void file_set_add_path(struct file_set *set, const char *role, const char *path) {
    if (set->files.count >= MAX_CONTENT_FILES)
        return;
    struct content_file *file = xcalloc(1, sizeof *file);
    *file = (struct content_file){.path = check_allocation(strdup(path)), .role = role};
    ARRAY_APPEND(&set->files, file);
}

const struct content_file *file_set_read(struct file_set *set, const char *role, const char *path,
                                         int max_mib, struct error *error) {
    struct stat status = {};
    stat(path, &status);
    for (int i = 0; i < set->files.count; i++) {
        const struct content_file *file = set->files.items[i];
        if (file->data && file->device == status.st_dev && file->inode == status.st_ino)
            return file;
    }
    if (set->files.count >= MAX_CONTENT_FILES || set->total_size > (size_t)MAX_CONTENT_MIB << 20) {
        error_fail(error, "%s exceeds the limit of %d files or %d MiB for one scene", path,
                   MAX_CONTENT_FILES, MAX_CONTENT_MIB);
        return nullptr;
    }
    file_set_add_path(set, role, path);
    struct content_file *file = set->files.items[set->files.count - 1];
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->data = file_read(path, max_mib, &file->size, error);
    set->total_size += file->size;
    return file->data ? file : nullptr;
}
