#include "config/table.h"

#include "kms/modeline.h"
#include "scenes/shader/uniforms.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

const struct command_spec command_specs[COMMAND_COUNT] = {
    [COMMAND_SHOW] = {"", "[FILE|DIRECTORY]...", "Show a scene fullscreen until Esc, q or Ctrl+C",
                      0, 0},
    [COMMAND_BENCH] = {"bench", "[FILE]", "Measure frame times and print a report", 0, 0},
    [COMMAND_COMPARE] = {"compare", "A.json B.json...", "Show reports side by side", 2, 64},
    [COMMAND_RENDER] = {"render", "-o F.png [FILE]", "Draw a frame or a sequence, with no display",
                        0, 0},
    [COMMAND_CHECK] = {"check", "[F.conf]", "Validate a configuration file and its items", 0, 1},
    [COMMAND_INFO] = {"info", "", "List devices, modes, input and problems", 0, 0},
    [COMMAND_SCREENSHOT] = {"screenshot", "F.png", "As root, save what the display shows", 1, 1},
};

const struct option_spec option_specs[OPTION_SPEC_COUNT] = {
#define OPTION(field, option_type, option_name, option_commands, option_help, ...)                 \
    {.offset = offsetof(struct config, field),                                                     \
     .size = sizeof(FIELD_TYPE_##option_type),                                                     \
     .type = OPTION_##option_type,                                                                 \
     .name = (option_name),                                                                        \
     .commands = (option_commands),                                                                \
     .help = (option_help),                                                                        \
     __VA_ARGS__},
#include "config/options.def"
#undef OPTION
};

const struct option_spec *option_find_spec(const char *name) {
    for (int i = 0; name && i < OPTION_SPEC_COUNT; i++)
        if (strcasecmp(option_specs[i].name, name) == 0)
            return &option_specs[i];
    return nullptr;
}

bool option_selects_scene(const struct option_spec *spec) {
    return spec == OPTION_SPEC(scene) || spec == OPTION_SPEC(shader) ||
           spec == OPTION_SPEC(image) || spec == OPTION_SPEC(directory);
}

bool option_styles_text(const struct option_spec *spec) {
    return spec == OPTION_SPEC(font) || spec == OPTION_SPEC(color) || spec == OPTION_SPEC(glitch);
}

bool option_sets_mode(const struct option_spec *spec) {
    return spec == OPTION_SPEC(mode) || spec == OPTION_SPEC(modeline);
}

bool option_excludes_other(const struct option_spec *spec, const struct option_spec *other) {
    return spec->excludes && string_is_among(other->name, spec->excludes);
}

struct value_name option_get_value_name(const struct option_spec *spec) {
    struct value_name name = {};
    string_append(name.text, sizeof name.text, "%s", spec->value_name ?: "");
    for (int i = 0; spec->type == OPTION_SCENE && i < scene_get_count(); i++)
        string_append(name.text, sizeof name.text, "%s%s", i ? "|" : "", scene_get_name(i));
    return name;
}

// The number must be followed by `terminator`. Returns the text after that, or nullptr.
static const char *parse_number(const struct option_spec *spec, const char *text, char terminator,
                                double *number) {
    char *rest;
    *number = strtod(text, &rest);
    bool is_valid =
        rest != text && *rest == terminator && *number >= spec->min && *number <= spec->max;
    return is_valid ? rest + 1 : nullptr;
}

static bool parse_integer(const struct option_spec *spec, const char *text, uint64_t *integer) {
    double number;
    if (!parse_number(spec, text, '\0', &number) || number != floor(number))
        return false;
    *integer = (uint64_t)number;
    return true;
}

static bool parse_point(const struct option_spec *spec, const char *text, struct vec2 *point) {
    double x, y;
    const char *rest = parse_number(spec, text, ',', &x);
    if (!rest || !parse_number(spec, rest, '\0', &y))
        return false;
    *point = (struct vec2){(float)x, (float)y};
    return true;
}

static bool parse_size(const struct option_spec *spec, const char *text, struct size *size) {
    struct mode_spec mode;
    bool is_valid = mode_spec_parse(text, &mode) && mode.refresh_hz == 0 && !mode.is_interlaced;
    *size = mode.size;
    return is_valid && MAX(size->width, size->height) <= spec->max;
}

// The # is optional, because a shell takes it for a comment.
static bool parse_color(const char *text, struct color *color) {
    text += *text == '#';
    unsigned long rgb = strtoul(text, nullptr, 16);
    *color =
        (struct color){(rgb >> 16 & 255) / 255.0f, (rgb >> 8 & 255) / 255.0f, (rgb & 255) / 255.0f};
    return strlen(text) == 6 && strspn(text, "0123456789abcdefABCDEF") == 6;
}

static bool parse_choice(const struct option_spec *spec, const char *text, int *index) {
    struct value_name choices = option_get_value_name(spec);
    *index = 0;
    for (char *rest = choices.text; rest; ++*index)
        if (strcmp(strsep(&rest, "|"), text) == 0)
            return true;
    return false;
}

static bool is_valid_item(const struct option_spec *spec, const char *text) {
    if (!spec->is_key_value)
        return true;
    const char *value = strchr(text, '=');
    return value && value > text && value[1] &&
           (spec != OPTION_SPEC(uniforms) ||
            uniform_parse_values(value + 1, (double[MAX_UNIFORM_VALUES]){}));
}

static bool append_item(const char *text, struct string_list *list) {
    if (list->count == MAX_LIST_LENGTH)
        return false;
    list->items[list->count++] = text;
    return true;
}

static bool parse_value(const struct option_spec *spec, const char *text, void *field) {
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_STRING:
        *(const char **)field = text;
        return true;
    case OPTION_LIST:
        return is_valid_item(spec, text) && append_item(text, field);
    case OPTION_NUMBER:
        *(double *)field = NUMBER_AUTO;
        return (spec->accepts_auto && strcmp(text, "auto") == 0) ||
               parse_number(spec, text, '\0', field);
    case OPTION_INTEGER:
        return parse_integer(spec, text, field);
    case OPTION_CHOICE:
    case OPTION_SCENE:
        return parse_choice(spec, text, field);
    case OPTION_POINT:
        return parse_point(spec, text, field);
    case OPTION_SIZE:
        return parse_size(spec, text, field);
    case OPTION_MODE:
        return mode_spec_parse(text, field);
    case OPTION_MODELINE:
        return modeline_parse(text, field);
    case OPTION_COLOR:
        return parse_color(text, field);
    case OPTION_TIMES:
        return daily_range_parse(text, field);
    }
    return false;
}

bool option_set_value(const struct option_spec *spec, struct config *config, const char *value,
                      struct error *error) {
    return parse_value(spec, value, (char *)config + spec->offset) ||
           error_fail(error, "--%s accepts %s, not \"%s\"", spec->name,
                      spec->expected ?: option_get_value_name(spec).text, value);
}

void option_set_default(const struct option_spec *spec, struct config *config) {
    void *field = (char *)config + spec->offset;
    memset(field, 0, spec->size);
    if (spec->default_value)
        parse_value(spec, spec->default_value, field);
    else if (spec->type == OPTION_CHOICE)
        *(int *)field = CHOICE_UNSET;
    else if (spec->type == OPTION_COLOR)
        *(struct color *)field = COLOR_UNSET;
    else if (spec->type == OPTION_NUMBER && spec->min == 0)
        *(double *)field = NUMBER_UNSET;
}
