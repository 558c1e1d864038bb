#include "config/conditions.h"

#include "kms/modeline.h"
#include "util/alloc.h"
#include "util/json_string.h"

#include <math.h>
#include <string.h>

struct option_key {
    char text[64];
};

static struct option_key get_key(const struct option_spec *spec) {
    struct option_key key;
    snprintf(key.text, sizeof key.text, "%s", spec->name);
    for (char *dash = key.text; (dash = strchr(dash, '-'));)
        *dash = '_';
    return key;
}

static json_t *export_string(const char *string) {
    return string && *string ? json_create_sanitized_string(string) : json_null();
}

static json_t *export_list(const struct string_list *list) {
    json_t *items = list->count ? json_array() : json_null();
    for (int i = 0; i < list->count; i++)
        json_array_append_new(items, json_create_sanitized_string(list->items[i]));
    return items;
}

// A numeric choice, such as --rotate 90, becomes an integer.
static json_t *export_choice(const struct option_spec *spec, int index) {
    if (index == CHOICE_UNSET)
        return json_null();
    struct value_name choices = option_get_value_name(spec);
    char *rest = choices.text, *choice = strsep(&rest, "|"), *end;
    for (int i = 0; i < index && rest; i++)
        choice = strsep(&rest, "|");
    long integer = strtol(choice, &end, 10);
    return *end ? json_string(choice) : json_integer(integer);
}

static json_t *export_mode(struct size size, double refresh_hz) {
    if (size.width == 0)
        return json_null();
    return refresh_hz > 0 ? json_sprintf("%dx%d@%g", size.width, size.height, refresh_hz)
                          : json_sprintf("%dx%d", size.width, size.height);
}

static json_t *export_value(const struct option_spec *spec, const struct config *config) {
    const void *field = (const char *)config + spec->offset;
    switch (spec->type) {
    case OPTION_FLAG:
        return json_boolean(*(const bool *)field);
    case OPTION_STRING:
        return export_string(*(const char *const *)field);
    case OPTION_LIST:
        return export_list(field);
    case OPTION_NUMBER: {
        if (spec->accepts_auto && *(const double *)field == NUMBER_AUTO)
            return json_string("auto");
        double number = round(*(const double *)field * 1e6) / 1e6; // as every number in a report
        return number != 0 || spec->default_value ? json_real(number) : json_null();
    }
    case OPTION_INTEGER: {
        json_int_t integer = (json_int_t)(*(const uint64_t *)field);
        return integer || spec->default_value ? json_integer(integer) : json_null();
    }
    case OPTION_CHOICE:
        return export_choice(spec, *(const int *)field);
    case OPTION_SCENE:
        return json_string(scene_get_name(*(const int *)field));
    case OPTION_POINT: {
        const struct vec2 *point = field;
        return json_sprintf("%g,%g", point->x, point->y);
    }
    case OPTION_SIZE:
        return export_mode(*(const struct size *)field, 0);
    case OPTION_MODELINE:
        return json_string(modeline_format(field).text);
    case OPTION_COLOR: {
        const struct color *color = field;
        if (color->red < 0)
            return json_null();
        return json_sprintf("#%02lx%02lx%02lx", lroundf(255 * color->red),
                            lroundf(255 * color->green), lroundf(255 * color->blue));
    }
    case OPTION_MODE: {
        const struct mode_spec *mode = field;
        return export_mode(mode->size, mode->refresh_hz);
    }
    case OPTION_TIMES:
        break;
    }
    return json_null();
}

static json_t *export_default(const struct option_spec *spec) {
    struct config defaults = {};
    option_set_default(spec, &defaults);
    return export_value(spec, &defaults);
}

static bool is_default_value(const struct option_spec *spec, const json_t *value) {
    json_t *default_value = export_default(spec);
    bool is_default = !value || json_is_null(value) || json_equal(value, default_value);
    json_decref(default_value);
    return is_default;
}

static bool is_set(const struct option_spec *spec, const struct config *config) {
    json_t *value = export_value(spec, config);
    bool is_default = is_default_value(spec, value);
    json_decref(value);
    return !is_default;
}

// An option that is set applies regardless: --shader excludes --scene, but also sets the scene.
static bool is_excluded(const struct option_spec *spec, const struct config *config) {
    for (int i = 0; i < OPTION_SPEC_COUNT; i++) {
        const struct option_spec *other = &option_specs[i];
        if (option_excludes_other(spec, other) && is_set(other, config) && !is_set(spec, config))
            return true;
    }
    return false;
}

json_t *conditions_create(const struct config *config) {
    json_t *conditions = check_allocation(json_object());
    for (int i = 0; i < OPTION_SPEC_COUNT; i++) {
        const struct option_spec *spec = &option_specs[i];
        if (!spec->is_condition)
            continue;
        json_t *value = is_excluded(spec, config) ? json_null() : export_value(spec, config);
        json_object_set_new(conditions, get_key(spec).text, check_allocation(value));
    }
    return conditions;
}

void conditions_add_missing_defaults(json_t *conditions) {
    for (const struct option_spec *spec = option_specs; spec < option_specs + OPTION_SPEC_COUNT;
         spec++)
        if (conditions && spec->is_condition && !conditions_get_value(conditions, spec))
            json_object_set_new(conditions, get_key(spec).text, export_default(spec));
}

const json_t *conditions_get_value(const json_t *conditions, const struct option_spec *spec) {
    return json_object_get(conditions, get_key(spec).text);
}

bool conditions_is_implied(const json_t *conditions, const struct option_spec *spec) {
    for (int i = 0; i < OPTION_SPEC_COUNT; i++) {
        const struct option_spec *other = &option_specs[i];
        if (option_excludes_other(other, spec) &&
            !is_default_value(other, conditions_get_value(conditions, other)))
            return true;
    }
    const json_t *value = conditions_get_value(conditions, spec);
    if ((spec->type == OPTION_CHOICE && !spec->needs) || spec->type == OPTION_SCENE)
        return !value || json_is_null(value);
    return is_default_value(spec, value);
}
