#include "app/item.h"

struct item *item_create(const struct config *config, struct playlist_position position,
                         int scene_index) {
    struct item *item = xcalloc(1, sizeof *item);
    item->position = position;
    item->is_playlist_item = scene_index == SCENE_OF_ITEM;
    item->config = config_retain(config_get_for_item(config, position.item_index));
    if (item->config.directory && *position.file_name) {
        item->path = string_format("%s/%s", item->config.directory, position.file_name);
        item->config = config_get_for_path(&item->config, item->path);
    }
    item->scene_index = item->is_playlist_item ? item->config.scene : scene_index;
    item->options = config_get_scene_options(&item->config);
    return item;
}

void item_destroy(struct item *item) {
    if (!item)
        return;
    content_finish(&item->content);
    config_release(&item->config);
    free(item->path);
    free(item);
}

bool item_read_files(struct item *item, struct error *error) {
    return content_init(&item->content, item->scene_index, &item->options, error);
}

const char *item_get_name(const struct item *item) {
    return item->scene_index == SCENE_USER_SHADER ? item->config.shader
           : item->scene_index == SCENE_IMAGE     ? item->config.image
                                                  : scene_get_name(item->scene_index);
}
