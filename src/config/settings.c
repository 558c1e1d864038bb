#include "config/settings.h"

#include <string.h>

char *settings_keep_string(struct settings *settings, char *string) {
    ARRAY_APPEND(&settings->strings, string);
    return string;
}

bool settings_locate_error(const struct settings *settings, int line, struct error *error) {
    return line && error_fail(error, "%s:%d: %s", settings->file_path, line, error->message);
}

static bool has_same_scope(const struct setting *a, const struct setting *b) {
    return a->item_index == b->item_index && !a->line == !b->line &&
           strcasecmp(a->connector ?: "", b->connector ?: "") == 0;
}

bool settings_add(struct settings *settings, struct setting setting, struct error *error) {
    if (setting.value && !option_set_value(setting.spec, &(struct config){}, setting.value, error))
        return false;
    // An item's settings are contiguous, so the search ends at another item's.
    for (int i = settings->list.count - 1; i >= 0 && setting.spec->type != OPTION_LIST; i--) {
        const struct setting *other = &settings->list.items[i];
        if (setting.item_index != NO_ITEM && other->item_index != setting.item_index)
            break;
        if (other->spec != setting.spec || !has_same_scope(other, &setting))
            continue;
        if (strcmp(other->value ?: "no", setting.value ?: "no") == 0)
            return true;
        return error_fail(error, "--%s is given twice, as \"%s\" and \"%s\"; remove one",
                          setting.spec->name, other->value ?: "", setting.value ?: "");
    }
    ARRAY_APPEND(&settings->list, setting);
    return true;
}

const struct setting *settings_find(const struct settings *settings, int item_index,
                                    const struct option_spec *spec) {
    for (int i = 0; i < settings->list.count; i++) {
        const struct setting *setting = &settings->list.items[i];
        if (setting->spec == spec && setting->item_index == item_index && setting->value)
            return setting;
    }
    return nullptr;
}

void settings_release(struct settings *settings) {
    if (!settings || --settings->reference_count > 0)
        return;
    for (int i = 0; i < settings->strings.count; i++)
        free(settings->strings.items[i]);
    free((void *)settings->strings.items);
    free(settings->list.items);
    free(settings);
}
