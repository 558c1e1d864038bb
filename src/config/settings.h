// The options as they were given, on the command line or in the configuration file.
#pragma once

#include "config/table.h"
#include "util/array.h"

enum { NO_ITEM = -1, MAX_ITEMS = 4096 };

struct setting {
    const struct option_spec *spec;
    const char *value;     // for a flag, "" or nullptr (off)
    const char *connector; // nullptr for every output
    int item_index;        // of the playlist item, or NO_ITEM
    int line;              // in the configuration file; 0 on the command line
};

// All zero is an empty list. A config and its copies share one.
struct settings {
    int reference_count;
    ARRAY_OF(struct setting) list;
    int item_count;
    ARRAY_OF(char *) strings; // all that the settings own; the arguments come first
    const char *file_path;
    bool has_scene_argument; // the command line replaces the file's content

    // Why a kiosk ignores KMSTRI_OPTIONS or the file, and which of the file's keys are overridden.
    struct error environment_error, file_error, overrides;
};

// Takes ownership of `string`, and returns it.
char *settings_keep_string(struct settings *settings, char *string);

// Fails if the same scope has the option already, with another value.
bool settings_add(struct settings *settings, struct setting setting, struct error *error);

// The setting of a scope, which is NO_ITEM or an item; nullptr if there is none.
const struct setting *settings_find(const struct settings *settings, int item_index,
                                    const struct option_spec *spec);

// Prefixes the error with the setting's line, if it is from the file. Returns false.
bool settings_locate_error(const struct settings *settings, int line, struct error *error);

void settings_release(struct settings *settings);
