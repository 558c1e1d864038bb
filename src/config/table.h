// The tables of commands and options, for the parser, the help and the benchmark report.
#pragma once

#include "config/config.h"

// Sets of commands.
enum {
    FOR_SHOW = 1 << COMMAND_SHOW,
    FOR_BENCH = 1 << COMMAND_BENCH,
    FOR_COMPARE = 1 << COMMAND_COMPARE,
    FOR_RENDER = 1 << COMMAND_RENDER,
    FOR_INFO = 1 << COMMAND_INFO,
    FOR_RUNS = FOR_SHOW | FOR_BENCH,
    FOR_DRAWING = FOR_RUNS | FOR_RENDER,
    FOR_DISPLAYS = FOR_RUNS | FOR_INFO | 1 << COMMAND_SCREENSHOT,
    FOR_ALL = (1 << COMMAND_COUNT) - 1,
};

struct command_spec {
    const char *name, *operand_names, *help;
    int min_operands, max_operands;
};
extern const struct command_spec command_specs[COMMAND_COUNT];

enum option_type {
    OPTION_FLAG,
    OPTION_STRING,
    OPTION_LIST, // the only type that may be repeated with different values
    OPTION_NUMBER,
    OPTION_INTEGER,
    OPTION_CHOICE,
    OPTION_SCENE,
    OPTION_POINT,
    OPTION_SIZE,
    OPTION_MODE,
    OPTION_MODELINE,
    OPTION_COLOR,
    OPTION_TIMES,
};

// Where else than in the global scope an option may be given.
enum option_scope {
    SCOPE_GLOBAL,
    SCOPE_OUTPUT,  // after a --connector, or in [output NAME]
    SCOPE_ITEM,    // in [item]
    SCOPE_PROCESS, // only on the command line
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are grouped by purpose
struct option_spec {
    size_t offset, size; // of its field in struct config
    enum option_type type;
    const char *name;
    unsigned commands; // that accept it
    const char *help;

    const char *section; // starts a section of the help
    char letter;
    const char *value_name;
    const char *default_value;
    double min, max;      // of each number in the value
    bool accepts_auto;    // a NUMBER that may be "auto", which gives NUMBER_AUTO
    bool is_key_value;    // a LIST whose items have the form NAME=VALUE
    const char *expected; // describes the valid values, for the error message
    const char *excludes; // options that cannot be given with it, separated by spaces
    const char *needs;    // an option that must be given with it, if the command has that one
    enum option_scope scope;
    bool is_path;      // relative to the configuration file, if it is given there
    bool is_condition; // affects a benchmark's result
};

enum {
#define OPTION(field, ...) OPTION_INDEX_##field,
#include "config/options.def"
#undef OPTION
    OPTION_SPEC_COUNT
};
extern const struct option_spec option_specs[OPTION_SPEC_COUNT];

#define OPTION_SPEC(field) (&option_specs[OPTION_INDEX_##field])

// nullptr if there is no option of that name, ignoring case.
const struct option_spec *option_find_spec(const char *name);

struct value_name {
    char text[128]; // empty for a flag; the choices are separated by |
};
struct value_name option_get_value_name(const struct option_spec *spec);

bool option_selects_scene(const struct option_spec *spec);
bool option_styles_text(const struct option_spec *spec);
bool option_sets_mode(const struct option_spec *spec);
bool option_excludes_other(const struct option_spec *spec, const struct option_spec *other);

void option_set_default(const struct option_spec *spec, struct config *config);

// Parses `value` into the option's field.
bool option_set_value(const struct option_spec *spec, struct config *config, const char *value,
                      struct error *error);
