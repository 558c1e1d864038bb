#include "config/file.h"

#include "util/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_MIB = 1 };

struct parser {
    struct settings *settings;
    enum command command;
    struct error *error;
    int argument_count; // of the settings
    bool replaces_items;
    int item_count;
    struct setting scope; // the current section and line
};

static bool parse_section(struct parser *parser, char *line) {
    char *name = line + 1, *end = strchr(name, ']');
    if (!end || !strchr("#;", *string_trim(end + 1)))
        return error_fail(parser->error, "a section's name must end with ]");
    *end = '\0';
    name = string_trim(name);
    parser->scope.connector = nullptr;
    parser->scope.item_index = NO_ITEM;
    if (strncasecmp(name, "output ", strlen("output ")) == 0)
        parser->scope.connector = string_trim(name + strlen("output "));
    else if (strcasecmp(name, "item") != 0)
        return error_fail(parser->error, "unknown section [%s]; use [item] or [output NAME]", name);
    else
        parser->scope.item_index = parser->item_count++;
    return parser->item_count <= MAX_ITEMS ||
           error_fail(parser->error, "the items exceed the limit of %d; use a directory",
                      MAX_ITEMS);
}

static bool check_scope(const struct parser *parser, const struct option_spec *spec) {
    if (spec->scope == SCOPE_PROCESS || !(spec->commands & FOR_SHOW))
        return error_fail(parser->error, "%s is not allowed in a configuration file", spec->name);
    bool is_in_item = parser->scope.item_index != NO_ITEM;
    if ((is_in_item && spec->scope != SCOPE_ITEM) ||
        (parser->scope.connector && spec->scope != SCOPE_OUTPUT))
        return error_fail(parser->error,
                          "%s is not allowed in [%s]; move it above the first section", spec->name,
                          is_in_item ? "item" : "output");
    return true;
}

// A font may be a name, and is a path only if it looks like one.
static const char *resolve_path(struct parser *parser, const struct option_spec *spec,
                                const char *value) {
    const char *name =
        spec == OPTION_SPEC(textures) && strchr(value, '=') ? strchr(value, '=') + 1 : value;
    char *path = path_resolve_sibling(parser->settings->file_path, name);
    bool is_name = spec == OPTION_SPEC(font) && !strchr(name, '/') && access(path, F_OK) != 0;
    char *resolved = string_format("%.*s%s", (int)(name - value), value, is_name ? name : path);
    free(path);
    return settings_keep_string(parser->settings, resolved);
}

// Text and paths may contain # and ;, so only other values can be followed by a comment.
static bool parse_value(struct parser *parser, struct setting *setting, char *text) {
    const struct option_spec *spec = setting->spec;
    bool is_text = spec->type == OPTION_STRING || spec->is_path;
    for (char *cursor = text; !is_text && *cursor; cursor++)
        if (strchr(" \t", *cursor) && cursor[1] && strchr("#;", cursor[1]))
            cursor[1] = '\0';
    setting->value = text = string_unquote(string_trim(text));
    if (spec->type == OPTION_STRING && !*text)
        setting->value = nullptr;
    else if (spec->is_path)
        setting->value = resolve_path(parser, spec, text);
    if (spec->type != OPTION_FLAG)
        return true;
    setting->value = string_is_among(text, "no false off 0") ? nullptr : "";
    return !setting->value || !*text || string_is_among(text, "yes true on 1") ||
           error_fail(parser->error, "%s accepts yes or no, not \"%s\"", spec->name, text);
}

static bool is_overridden(const struct parser *parser, const struct setting *setting) {
    const struct option_spec *spec = setting->spec;
    if ((parser->replaces_items && setting->item_index != NO_ITEM) ||
        (parser->settings->has_scene_argument &&
         (option_selects_scene(spec) || option_find_spec(spec->needs) == OPTION_SPEC(shader))))
        return true;
    for (int i = 0; i < parser->argument_count; i++) {
        const struct setting *argument = &parser->settings->list.items[i];
        bool is_mode = option_sets_mode(spec) && option_sets_mode(argument->spec);
        if ((argument->spec == spec || is_mode) &&
            (!argument->connector ||
             strcasecmp(argument->connector, setting->connector ?: "") == 0))
            return true;
    }
    return false;
}

static bool parse_key(struct parser *parser, char *line) {
    // A flag with no value may be followed by a comment.
    char *separator = line + strcspn(line, "=#;");
    char *value = *separator == '=' ? separator + 1 : separator;
    *separator = '\0';
    const char *name = string_trim(line);
    struct setting setting = parser->scope;
    setting.spec = option_find_spec(name + strspn(name, "-"));
    if (!setting.spec)
        return error_fail(parser->error,
                          "unknown key \"%s\"; the keys are the long options of kmstri --help",
                          name);
    if (!check_scope(parser, setting.spec) || !parse_value(parser, &setting, string_trim(value)))
        return false;
    if (is_overridden(parser, &setting)) {
        error_add_line(&parser->settings->overrides,
                       "%s:%d: the command line or KMSTRI_OPTIONS overrides %s",
                       parser->settings->file_path, setting.line, setting.spec->name);
        return true;
    }
    // bench and render use the first item, and skip what only the demo does.
    if (parser->command != COMMAND_SHOW && setting.item_index > 0)
        return true;
    if (setting.spec->commands >> parser->command & 1)
        return settings_add(parser->settings, setting, parser->error);
    return setting.spec != OPTION_SPEC(directory) ||
           error_fail(parser->error, "%s cannot draw a directory; give one file as an argument",
                      command_specs[parser->command].name);
}

// As strsep, with LF, CRLF or CR as the separator.
static char *split_line(char **rest) {
    char *line = *rest;
    bool has_crlf = strncmp(line + strcspn(line, "\r\n"), "\r\n", 2) == 0;
    strsep(rest, "\r\n");
    if (has_crlf)
        ++*rest;
    return line;
}

static bool parse_lines(struct parser *parser, char *text) {
    for (char *rest = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0); rest;) {
        char *line = string_trim(split_line(&rest));
        parser->scope.line++;
        if (!*line || *line == '#' || *line == ';')
            continue;
        bool is_valid = *line == '[' ? parse_section(parser, line) : parse_key(parser, line);
        if (!is_valid)
            return settings_locate_error(parser->settings, parser->scope.line, parser->error);
    }
    return true;
}

bool config_file_read(struct settings *settings, enum command command, struct error *error) {
    struct stat status;
    if (stat(settings->file_path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0)
        return true;
    size_t size;
    char *text =
        settings_keep_string(settings, file_read(settings->file_path, MAX_FILE_MIB, &size, error));
    if (!text)
        return false;
    if (memchr(text, '\0', size))
        return error_fail(error, "%s is binary or UTF-16; save it as UTF-8", settings->file_path);
    struct parser parser = {.settings = settings,
                            .command = command,
                            .error = error,
                            .argument_count = settings->list.count,
                            .scope.item_index = NO_ITEM};
    for (int i = 0; i < settings->list.count; i++)
        settings->has_scene_argument |= option_selects_scene(settings->list.items[i].spec);
    parser.replaces_items =
        settings->has_scene_argument || settings_find(settings, NO_ITEM, OPTION_SPEC(text));
    bool is_valid = parse_lines(&parser, text);
    if (!parser.replaces_items && command == COMMAND_SHOW)
        settings->item_count = parser.item_count;
    return is_valid;
}
