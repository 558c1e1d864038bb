// kmstri check: validates a configuration file, and loads each of its items as the kiosk would.
#include "cli/commands.h"

#include "app/item.h"
#include "config/arguments.h"
#include "gl/context.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#define SERVICE_DIRECTORY "/etc/kmstri"
#define SERVICE_CONFIG_PATH SERVICE_DIRECTORY "/kmstri.conf"

static const struct size ASSUMED_DISPLAY_SIZE = {1920, 1080};

// The service runs as a user of its own, with ProtectHome=.
static bool check_access(const char *path, struct error *error) {
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(path, real_path) || stat(real_path, &status) != 0)
        return true;
    if (strncmp(real_path, "/home/", 6) == 0 || strncmp(real_path, "/root/", 6) == 0)
        return error_fail(error, "the service cannot see %s; copy it to /etc/kmstri", real_path);
    if (!(status.st_mode & S_IROTH))
        return error_fail(error, "the service cannot read %s; run chmod a+rX on it", path);
    for (char *parent = dirname(real_path); strcmp(parent, "/") != 0; parent = dirname(parent))
        if (stat(parent, &status) == 0 && !(status.st_mode & S_IXOTH))
            return error_fail(error, "the service cannot enter %s; run chmod a+x on it", parent);
    return true;
}

static bool check_item(const struct config *config, struct playlist_position position,
                       bool is_service) {
    struct item *item = item_create(config, position, SCENE_OF_ITEM);
    item->options.canvas_size = item->options.output_size = ASSUMED_DISPLAY_SIZE;
    struct error error = {};
    struct scene *scene =
        item_read_files(item, &error) ? content_create_scene(&item->content, &error) : nullptr;
    bool is_valid = scene != nullptr;
    for (int i = 0; is_valid && is_service && i < item->content.files.files.count; i++)
        is_valid = check_access(item->content.files.files.items[i]->path, &error);
    scene_destroy(scene);
    log_error(&error);
    printf("%-7s ", is_valid ? "ok" : "failed");
    print_escaped(stdout, item_get_name(item));
    putchar('\n');
    fflush(stdout);
    item_destroy(item);
    return is_valid;
}

static bool check_items(const struct config *config, bool is_service) {
    struct error error = {};
    bool all_valid = true;
    for (int i = 0; i < config_count_items(config); i++) {
        const char *directory = config_get_for_item(config, i).directory;
        struct stat status;
        if (directory && (stat(directory, &status) != 0 || !S_ISDIR(status.st_mode)))
            all_valid = error_add_line(&error, "%s is not a directory", directory);
        else if (directory && is_service && all_valid)
            all_valid = check_access(directory, &error);
    }
    if (all_valid && !playlist_advance(config, &PLAYLIST_START))
        all_valid = error_fail(&error, "%s has no png, jpg, jpeg, glsl, frag or json file",
                               config_get_for_item(config, 0).directory);
    struct gl_context *gl = gl_context_create(GL_HEADLESS, &error);
    log_error(&error);
    if (!gl)
        return false;
    struct playlist_position position = PLAYLIST_START, previous = position;
    // The order ascends until it wraps.
    while (playlist_advance(config, &position) &&
           (position.item_index - previous.item_index
                ?: strverscmp(position.file_name, previous.file_name)) > 0) {
        all_valid &= check_item(config, position, is_service);
        previous = position;
    }
    gl_context_destroy(gl);
    return all_valid;
}

int run_check(const struct config *arguments) {
    const char *path =
        arguments->operand_count ? config_get_operand(arguments, 0) : SERVICE_CONFIG_PATH;
    char real_path[PATH_MAX];
    bool is_service = realpath(path, real_path) && strcmp(real_path, SERVICE_CONFIG_PATH) == 0;
    // Relative paths in KMSTRI_OPTIONS start at the service's working directory.
    if (is_service && chdir(SERVICE_DIRECTORY) == 0)
        path = SERVICE_CONFIG_PATH;
    char *options = is_service ? arguments_read_service_options() : nullptr;
    if (options)
        setenv("KMSTRI_OPTIONS", options, 0);
    free(options);

    struct config config;
    struct error error = {};
    if (!config_parse(&config,
                      (char *[]){(char[]){"kmstri"}, (char[]){"--kiosk"}, (char[]){"--config"},
                                 (char *)path, nullptr},
                      &error))
        return report_failure(&error, EXIT_FAILURE);
    const struct settings *settings = config.settings;
    log_warning_lines(&settings->overrides);
    log_error(&settings->environment_error);
    log_error(&settings->file_error);
    bool is_valid = !settings->file_error.code && (!is_service || check_access(path, &error)) &&
                    check_items(&config, is_service) && !settings->environment_error.code;
    log_error(&error);
    config_release(&config);
    return is_valid ? EXIT_SUCCESS : EXIT_FAILURE;
}
