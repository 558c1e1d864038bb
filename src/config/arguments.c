#include "config/arguments.h"

#include <getopt.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

// getopt_long returns an option's letter, or this plus its index.
enum { FIRST_LONG_CODE = 256 };

static const struct option_spec *find_spec_by_code(int code) {
    for (int i = 0; i < OPTION_SPEC_COUNT; i++)
        if (code == FIRST_LONG_CODE + i || (code != 0 && code == option_specs[i].letter))
            return &option_specs[i];
    return nullptr;
}

static bool describe_getopt_error(char **argv, struct error *error) {
    const struct option_spec *spec = find_spec_by_code(optopt);
    if (spec)
        return error_fail(error, "--%s accepts %s", spec->name,
                          spec->type == OPTION_FLAG ? "no value"
                                                    : option_get_value_name(spec).text);
    char short_option[] = {'-', (char)optopt, '\0'};
    return error_fail(error, "unknown option %s; see kmstri --help",
                      optopt ? short_option : argv[optind - 1]);
}

static bool parse_options(struct settings *settings, struct error *error) {
    struct option long_options[OPTION_SPEC_COUNT + 1] = {};
    char letters[2 * OPTION_SPEC_COUNT + 2] = ":", *end = letters + 1;
    for (int i = 0; i < OPTION_SPEC_COUNT; i++) {
        bool has_value = option_specs[i].type != OPTION_FLAG;
        long_options[i] =
            (struct option){option_specs[i].name, has_value, nullptr, FIRST_LONG_CODE + i};
        if (option_specs[i].letter) {
            *end++ = option_specs[i].letter;
            end = stpcpy(end, has_value ? ":" : "");
        }
    }
    optind = 0; // resets getopt_long
    const char *connector = nullptr;
    char **argv = settings->strings.items;
    for (int code; (code = getopt_long(settings->strings.count - 1, argv, letters, long_options,
                                       nullptr)) != -1;) {
        const struct option_spec *spec = find_spec_by_code(code);
        if (!spec)
            return describe_getopt_error(argv, error);
        struct setting setting = {spec, spec->type == OPTION_FLAG ? "" : optarg,
                                  spec->scope == SCOPE_OUTPUT ? connector : nullptr, NO_ITEM, 0};
        if (!settings_add(settings, setting, error))
            return false;
        if (spec == OPTION_SPEC(connectors))
            connector = optarg;
    }
    return true;
}

// A word that is not a command is a file, if it exists or looks like a path.
static bool parse_command(struct config *config, char *const operands[], struct error *error) {
    for (enum command command = COMMAND_SHOW + 1; *operands && command < COMMAND_COUNT; command++)
        if (strcmp(command_specs[command].name, *operands) == 0)
            config->command = command;
    config->operand_index = optind + (config->command != COMMAND_SHOW);
    config->operand_count = config->settings->strings.count - 1 - config->operand_index;
    return !*operands || config->command != COMMAND_SHOW || strpbrk(*operands, "./") ||
           access(*operands, F_OK) == 0 ||
           error_fail(error, "unknown command \"%s\"; see kmstri --help", *operands);
}

const struct option_spec *arguments_classify_path(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return OPTION_SPEC(directory);
    return path_has_extension(path, "png jpg jpeg") ? OPTION_SPEC(image) : OPTION_SPEC(shader);
}

static bool convert_operands(struct config *config, struct error *error) {
    struct settings *settings = config->settings;
    int count = config->operand_count;
    if (count > MAX_ITEMS)
        return error_fail(error, "%d files exceed the limit of %d; give their directory", count,
                          MAX_ITEMS);
    config->operand_count = 0;
    settings->item_count = count > 1 ? count : 0;
    for (int i = 0; i < count; i++) {
        const char *path = config_get_operand(config, i);
        struct setting setting = {arguments_classify_path(path), path, nullptr,
                                  count > 1 ? i : NO_ITEM, 0};
        if (!settings_add(settings, setting, error))
            return false;
    }
    return true;
}

// systemd's own splitting of $KMSTRI_OPTIONS drops backslashes and accepts unbalanced quotes.
static bool split_words(const char *text, wordexp_t *words, struct error *error) {
    switch (wordexp(text, words, WRDE_NOCMD | WRDE_UNDEF)) {
    case 0:
        return true;
    case WRDE_SYNTAX:
        return error_fail(error, "a quote is not closed");
    case WRDE_BADCHAR:
        return error_fail(error, "a quote is not closed, or one of |&;<>(){} is outside quotes");
    default:
        return error_fail(error, "a $ or ` cannot be expanded; put it in single quotes");
    }
}

static void copy_words(struct settings *settings, char *const words[]) {
    for (; words && *words; words++)
        settings_keep_string(settings, string_format("%s", *words));
}

bool arguments_parse(struct config *config, char *const argv[], const char *environment,
                     struct error *error) {
    struct settings *settings = config->settings;
    wordexp_t words;
    if (environment && !split_words(environment, &words, error))
        return false;
    copy_words(settings, argv);
    if (environment) {
        copy_words(settings, words.we_wordv);
        wordfree(&words);
    }
    settings_keep_string(settings, nullptr);
    return parse_options(settings, error) &&
           parse_command(config, settings->strings.items + optind, error) &&
           (!(FOR_DRAWING >> config->command & 1) || convert_operands(config, error));
}

char *arguments_read_service_options(void) {
    static const char prefix[] = "KMSTRI_OPTIONS=";
    FILE *file = fopen(DEFAULTS_PATH, "re");
    char *line = nullptr, *options = nullptr;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
        if (strncmp(line, prefix, strlen(prefix)) != 0)
            continue;
        free(options);
        options = string_format("%s", string_unquote(string_trim(line + strlen(prefix))));
    }
    free(line);
    if (file)
        fclose(file);
    return options;
}
