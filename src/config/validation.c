#include "config/validation.h"

#include "config/settings.h"

#include <string.h>

static bool check_command(const struct config *config, const struct option_spec *spec,
                          struct error *error) {
    const char *name = command_specs[config->command].name;
    return spec->commands >> config->command & 1 ||
           error_fail(error, "--%s is not an option of \"kmstri%s%s\"; see kmstri --help",
                      spec->name, *name ? " " : "", name);
}

static bool check_exclusions(const struct settings *settings, const struct setting *setting,
                             struct error *error) {
    const struct option_spec *spec = setting->spec;
    if (option_selects_scene(spec) && setting->item_index == NO_ITEM && settings->item_count > 0)
        return error_fail(error, "--%s cannot be combined with a playlist; make it an item",
                          spec->name);
    for (const struct option_spec *other = option_specs; other < option_specs + OPTION_SPEC_COUNT;
         other++)
        if ((option_excludes_other(spec, other) ||
             (other < spec && option_selects_scene(spec) && option_selects_scene(other))) &&
            settings_find(settings, setting->item_index, other))
            return error_fail(error, "--%s and --%s are mutually exclusive; remove one", spec->name,
                              other->name);
    return true;
}

// `item` is the config that the setting applies to.
static bool check_effect(const struct config *item, const struct setting *setting,
                         struct error *error) {
    const struct option_spec *spec = setting->spec, *needed = option_find_spec(spec->needs);
    if (needed && needed->commands >> item->command & 1 &&
        !settings_find(item->settings, setting->item_index, needed))
        return error_fail(error, "--%s requires --%s", spec->name, spec->needs);
    if (option_styles_text(spec) && !item->text && item->scene != SCENE_TEXT)
        return error_fail(error, "--%s applies only to text; remove it or add --text", spec->name);
    if (spec == OPTION_SPEC(background) &&
        (item->scene == SCENE_TESTCARD || (item->scene == SCENE_USER_SHADER && !item->vertex)))
        return error_fail(error, "--background does not apply to the %s scene; remove it",
                          scene_get_name(item->scene));
    return spec != OPTION_SPEC(item_duration_s) || item->settings->item_count > 0 ||
           setting->line ||
           error_fail(error, "--item-duration requires several files or a directory");
}

// A setting for several items may apply to only some of them. So may the file's, when the command
// draws one item or its own content.
static bool check_setting(const struct config *config, const struct setting *setting,
                          struct error *error) {
    const struct settings *settings = config->settings;
    if (!check_command(config, setting->spec, error) || !check_exclusions(settings, setting, error))
        return false;
    if (setting->line && (config->command != COMMAND_SHOW || settings->has_scene_argument))
        return true;
    struct config item = config_get_for_item(config, setting->item_index);
    return item.directory || (setting->item_index == NO_ITEM && settings->item_count > 0) ||
           check_effect(&item, setting, error);
}

static bool check_mode(const struct config *config, const struct setting *setting,
                       struct error *error) {
    struct config output_config = config_get_for_connector(config, setting->connector ?: "");
    return !output_config.modeline.clock || !output_config.mode.size.width ||
           error_fail(error, "--mode and --modeline are mutually exclusive; remove one");
}

static bool check_operands(const struct config *config, struct error *error) {
    const struct command_spec *command = &command_specs[config->command];
    if ((config->command == COMMAND_RENDER && !config->output) ||
        config->operand_count < command->min_operands ||
        config->operand_count > command->max_operands ||
        (config->command != COMMAND_SHOW && config->settings->item_count > 0))
        return error_fail(error, "usage: kmstri %s [OPTION]... %s", command->name,
                          command->operand_names);
    return true;
}

bool config_validate(const struct config *config, struct error *error) {
    const struct settings *settings = config->settings;
    for (int i = 0; i < settings->list.count; i++) {
        const struct setting *setting = &settings->list.items[i];
        if (setting->value &&
            (!check_setting(config, setting, error) ||
             (option_sets_mode(setting->spec) && !check_mode(config, setting, error))))
            return settings_locate_error(settings, setting->line, error);
    }
    for (int i = 0; i < config->connectors.count; i++)
        if (string_list_find(&config->connectors, config->connectors.items[i]) != i)
            return error_fail(error, "--connector %s is given twice; remove one",
                              config->connectors.items[i]);
    if (config->scale == NUMBER_AUTO && config->command == COMMAND_RENDER &&
        !settings_find(settings, NO_ITEM, OPTION_SPEC(scale))->line)
        return error_fail(error, "render does not support --scale auto; give a fraction");
    return check_operands(config, error);
}
