// The options of the command line and the configuration file. options.def lists the options.
#pragma once

#include "kms/mode.h"
#include "os/off_hours.h"
#include "scenes/scene.h"

enum command {
    COMMAND_SHOW,
    COMMAND_BENCH,
    COMMAND_COMPARE,
    COMMAND_RENDER,
    COMMAND_CHECK,
    COMMAND_INFO,
    COMMAND_SCREENSHOT,
    COMMAND_COUNT,
};

// The C type of each TYPE in options.def. An option with no value and no default is zero, or
// CHOICE_UNSET, or NUMBER_UNSET where zero is valid. A color is COLOR_UNSET.
#define FIELD_TYPE_FLAG bool
#define FIELD_TYPE_STRING const char *
#define FIELD_TYPE_LIST struct string_list
#define FIELD_TYPE_NUMBER double
#define FIELD_TYPE_INTEGER uint64_t
#define FIELD_TYPE_CHOICE int
#define FIELD_TYPE_SCENE int // an index for scene_create
#define FIELD_TYPE_POINT struct vec2
#define FIELD_TYPE_SIZE struct size
#define FIELD_TYPE_MODE struct mode_spec
#define FIELD_TYPE_MODELINE drmModeModeInfo
#define FIELD_TYPE_COLOR struct color
#define FIELD_TYPE_TIMES struct daily_range
enum { CHOICE_UNSET = -1, NUMBER_AUTO = -1, NUMBER_UNSET = -2 };

// The frame rate of a headless output without --fps.
enum { DEFAULT_FPS = 60 };

enum { REDRAW_DAMAGE, REDRAW_FULL };
enum { LAYOUT_MIRROR, LAYOUT_SPAN };

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are in the table's order
struct config {
#define OPTION(field, type, ...) FIELD_TYPE_##type field;
#include "config/options.def"
#undef OPTION

    bool has_shared_mode; // set by config_get_for_connector if the connector has no mode of its own
    bool selects_scene, styles_text; // whether such an option was given

    enum command command;
    int operand_index, operand_count; // of the arguments after the command that are not options
    char **argv;                      // with which a kiosk reloads, and executes itself again
    struct settings *settings;        // owns the strings
};

// Reads `argv`, which must outlive the config, and the file of --config. With --kiosk the words of
// KMSTRI_OPTIONS follow `argv`, and if they or the file are invalid they are ignored, with an error
// in the settings, because a kiosk must still show something.
bool config_parse(struct config *config, char **argv, struct error *error);

// A copy of a config is valid as long as the original, unless it is retained.
struct config config_retain(struct config config);
void config_release(struct config *config);

const char *config_get_operand(const struct config *config, int index);

// At least 1: without [item] sections or several files, the config is its own item.
int config_count_items(const struct config *config);

// Copies with the options of an item, with a file of that item's directory, and with the options of
// a connector. The last has --modeline in `mode`.
struct config config_get_for_item(const struct config *config, int item_index);
struct config config_get_for_path(const struct config *item, const char *path);
struct config config_get_for_connector(const struct config *config, const char *name);

// Whether frames go to pbuffers instead of a display.
bool config_is_headless(const struct config *config);

struct scene_options config_get_scene_options(const struct config *config);
