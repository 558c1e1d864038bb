#include "app/playlist.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// rsync and many editors write a hidden file first.
static bool is_content_file(const struct dirent *entry) {
    return *entry->d_name != '.' && entry->d_type != DT_DIR &&
           path_has_extension(entry->d_name, "png jpg jpeg glsl frag json");
}

// Replaces `name` with the next in the directory. 2 comes before 10.
static bool find_next_file(const char *path, char name[NAME_MAX + 1]) {
    char next[NAME_MAX + 1] = "";
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (is_content_file(entry) && strverscmp(entry->d_name, name) > 0 &&
            (!*next || strverscmp(entry->d_name, next) < 0))
            snprintf(next, sizeof next, "%s", entry->d_name);
    if (directory)
        closedir(directory);
    memcpy(name, next, sizeof next);
    return *next;
}

bool playlist_advance(const struct config *config, struct playlist_position *position) {
    int item_count = config_count_items(config);
    for (int step = *position->file_name ? 0 : 1; step <= item_count; step++) {
        if (step > 0)
            *position =
                (struct playlist_position){.item_index = (position->item_index + 1) % item_count};
        const char *directory = config_get_for_item(config, position->item_index).directory;
        if (directory ? find_next_file(directory, position->file_name) : step > 0)
            return true;
    }
    return false;
}

bool playlist_has_position(const struct config *config, const struct playlist_position *position) {
    if (position->item_index < 0 || position->item_index >= config_count_items(config))
        return false;
    const char *directory = config_get_for_item(config, position->item_index).directory;
    if (!directory || !*position->file_name)
        return !directory && !*position->file_name;
    char *path = string_format("%s/%s", directory, position->file_name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool playlist_position_equal(const struct playlist_position *a, const struct playlist_position *b) {
    return a->item_index == b->item_index && strcmp(a->file_name, b->file_name) == 0;
}

bool playlist_can_advance(const struct config *config) {
    return config_count_items(config) > 1 || config_get_for_item(config, 0).directory;
}
