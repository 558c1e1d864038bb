#include "config/config.h"

#include "config/arguments.h"
#include "config/file.h"
#include "config/validation.h"

#include <string.h>
#include <unistd.h>

static bool apply_setting(struct config *config, const struct setting *setting,
                          struct error *error) {
    config->styles_text |= option_styles_text(setting->spec);
    config->selects_scene |= option_selects_scene(setting->spec) && setting->value;
    if (!setting->value) {
        option_set_default(setting->spec, config);
        return true;
    }
    return option_set_value(setting->spec, config, setting->value, error) ||
           settings_locate_error(config->settings, setting->line, error);
}

static void resolve_scene(struct config *config) {
    if (config->shader)
        config->scene = SCENE_USER_SHADER;
    else if (config->image)
        config->scene = SCENE_IMAGE;
    else if (config->suite || config->workload != CHOICE_UNSET)
        config->scene = SCENE_WORKLOAD;
    else if (!config->selects_scene)
        config->scene = config->text || config->styles_text ? SCENE_TEXT : SCENE_TRIANGLE;
}

static bool apply_global_settings(struct config *config, struct error *error) {
    for (int i = 0; i < OPTION_SPEC_COUNT; i++)
        option_set_default(&option_specs[i], config);
    for (int i = 0; i < config->settings->list.count; i++) {
        const struct setting *setting = &config->settings->list.items[i];
        if (setting->item_index == NO_ITEM && !setting->connector &&
            !apply_setting(config, setting, error))
            return false;
    }
    resolve_scene(config);
    return true;
}

// bench and render draw one scene, so the file's first item joins the global settings.
static void merge_first_item(struct settings *settings) {
    for (int i = 0; i < settings->list.count; i++)
        if (settings->list.items[i].line)
            settings->list.items[i].item_index = NO_ITEM;
}

static bool try_parse(struct config *config, char **argv, const char *environment, bool reads_file,
                      struct error *error) {
    struct settings *settings = xcalloc(1, sizeof *settings);
    settings->reference_count = 1;
    *config = (struct config){.settings = settings, .argv = argv};
    bool is_valid =
        arguments_parse(config, argv, environment, error) && apply_global_settings(config, error);
    settings->file_path = config->config_path;
    if (is_valid && !config->help && !config->version) {
        if (reads_file && config->config_path && FOR_DRAWING >> config->command & 1)
            is_valid = config_file_read(settings, config->command, error);
        if (config->command != COMMAND_SHOW)
            merge_first_item(settings);
        is_valid =
            is_valid && apply_global_settings(config, error) && config_validate(config, error);
    }
    // Validation has rejected this on the command line; in a file it is meant for the kiosk.
    if (config->command == COMMAND_RENDER && config->scale == NUMBER_AUTO)
        config->scale = 1;
    if (!is_valid)
        config_release(config);
    return is_valid;
}

// `config` has the arguments alone. Returns the text of KMSTRI_OPTIONS if that is valid.
static const char *check_environment(const struct config *config, struct error *error) {
    const char *text = getenv("KMSTRI_OPTIONS");
    if (!text && getenv("NOTIFY_SOCKET") && access(DEFAULTS_PATH, F_OK) == 0)
        error_fail(error, "it is not set in " DEFAULTS_PATH
                          ", which systemd reads only as UTF-8 without a byte-order mark");
    struct config parsed;
    // An option such as --fit is valid only together with the file.
    if (text && (try_parse(&parsed, config->argv, text, true, &(struct error){}) ||
                 try_parse(&parsed, config->argv, text, false, error))) {
        if (parsed.help || parsed.version || parsed.frame_count != config->frame_count ||
            parsed.duration_s != config->duration_s)
            error_fail(error, "--count, --duration, --help and --version would end the kiosk");
        config_release(&parsed);
    }
    if (error->code)
        error_fail(error, "ignoring KMSTRI_OPTIONS: %s", error->message);
    return error->code ? nullptr : text;
}

// Whether the arguments have --kiosk. They may be valid only together with the file.
static bool parse_kiosk_arguments(struct config *config, char **argv) {
    if (!try_parse(config, argv, nullptr, false, &(struct error){}))
        return false;
    if (!config->kiosk)
        config_release(config);
    return config->kiosk;
}

bool config_parse(struct config *config, char **argv, struct error *error) {
    if (!parse_kiosk_arguments(config, argv))
        return try_parse(config, argv, nullptr, true, error);
    struct error environment_error = {}, file_error = {};
    const char *environment = check_environment(config, &environment_error);
    config_release(config);
    if (!try_parse(config, argv, environment, true, &file_error) &&
        !try_parse(config, argv, environment, false, error))
        return false;
    config->settings->environment_error = environment_error;
    config->settings->file_error = file_error;
    return true;
}

struct config config_retain(struct config config) {
    config.settings->reference_count++;
    return config;
}

void config_release(struct config *config) {
    settings_release(config->settings);
    config->settings = nullptr;
}

const char *config_get_operand(const struct config *config, int index) {
    return config->settings->strings.items[config->operand_index + index];
}

int config_count_items(const struct config *config) {
    return MAX(config->settings->item_count, 1);
}

struct config config_get_for_item(const struct config *config, int item_index) {
    struct config item = *config;
    for (int i = 0; item_index != NO_ITEM && i < config->settings->list.count; i++)
        if (config->settings->list.items[i].item_index == item_index)
            apply_setting(&item, &config->settings->list.items[i], &(struct error){});
    resolve_scene(&item);
    return item;
}

struct config config_get_for_path(const struct config *item, const char *path) {
    struct config file_config = *item;
    *(arguments_classify_path(path) == OPTION_SPEC(image) ? &file_config.image
                                                          : &file_config.shader) = path;
    resolve_scene(&file_config);
    return file_config;
}

struct config config_get_for_connector(const struct config *config, const char *name) {
    struct config output_config = *config;
    output_config.mode = (struct mode_spec){};
    output_config.modeline = (drmModeModeInfo){};
    for (int i = 0; i < config->settings->list.count; i++) {
        const struct setting *setting = &config->settings->list.items[i];
        if (setting->connector && strcasecmp(setting->connector, name) == 0)
            apply_setting(&output_config, setting, &(struct error){});
    }
    output_config.has_shared_mode = !output_config.mode.size.width && !output_config.modeline.clock;
    if (output_config.has_shared_mode) {
        output_config.mode = config->mode;
        output_config.modeline = config->modeline;
    }
    output_config.mode.timings = output_config.modeline;
    return output_config;
}

bool config_is_headless(const struct config *config) {
    return config->offscreen || config->command == COMMAND_RENDER;
}

struct scene_options config_get_scene_options(const struct config *config) {
    return (struct scene_options){.background = config->background,
                                  .workload = MAX(config->workload, 0),
                                  .load = config->load,
                                  .text = config->text,
                                  .font = config->font,
                                  .text_color = config->color,
                                  .glitch = config->glitch,
                                  .has_text_layer = config->text && config->scene != SCENE_TEXT,
                                  .image_path = config->image,
                                  .logo_path = config->logo,
                                  .fit = config->fit,
                                  .fragment_path = config->shader,
                                  .vertex_path = config->vertex,
                                  .textures = config->textures,
                                  .uniforms = config->uniforms,
                                  .include_directories = config->include_directories,
                                  .media_directory = config->media_directory};
}
