#include "scenes/shader/attributes.h"

#include "scenes/shader/diagnostics.h"

#include <string.h>

enum { MAX_ATTRIBUTES = 32 };

struct attribute {
    char name[128];
    GLint location, array_size;
    GLenum type;
};

static bool is_float_type(GLenum type) {
    return type == GL_FLOAT || (type >= GL_FLOAT_VEC2 && type <= GL_FLOAT_VEC4);
}

// Rules that identify the position and color attributes, most reliable first.
enum match_rule {
    MATCH_EXACT_NAME,
    MATCH_SINGLE_ATTRIBUTE,
    MATCH_SUBSTRING,
    MATCH_LOCATION,
    MATCH_RULE_COUNT
};

// Returns the unassigned location in `locations` that `rule` matches to `attribute`, or nullptr.
static GLint *match_attribute(struct attribute_locations *locations,
                              const struct attribute *attribute, enum match_rule rule,
                              int attribute_count, bool has_layout) {
    const char *name = attribute->name;
    bool is_position, is_color;
    if (rule == MATCH_EXACT_NAME) {
        is_position = strcmp(name, "a_position") == 0;
        is_color = strcmp(name, "a_color") == 0;
    } else if (rule == MATCH_SINGLE_ATTRIBUTE) {
        is_position = attribute_count == 1;
        is_color = false;
    } else if (rule == MATCH_SUBSTRING) {
        // Without a layout qualifier, the driver assigns the locations.
        is_position = !has_layout && strcasestr(name, "pos");
        is_color = !has_layout && strcasestr(name, "col");
    } else {
        bool is_other =
            strcasestr(name, "texc") || strcasestr(name, "uv") || strcasestr(name, "norm");
        is_position = has_layout ? attribute->location == 0 : !is_other;
        is_color = has_layout ? attribute->location == 1 : !is_other;
    }
    if (is_position && locations->position < 0)
        return &locations->position;
    return is_color && locations->color < 0 ? &locations->color : nullptr;
}

static int compare_locations(const void *a, const void *b) {
    return ((const struct attribute *)a)->location - ((const struct attribute *)b)->location;
}

static int list_attributes(GLuint program, struct attribute attributes[MAX_ATTRIBUTES]) {
    GLint active_count = 0;
    int attribute_count = 0;
    glGetProgramiv(program, GL_ACTIVE_ATTRIBUTES, &active_count);
    for (GLint i = 0; i < active_count && attribute_count < MAX_ATTRIBUTES; i++) {
        struct attribute *attribute = &attributes[attribute_count];
        glGetActiveAttrib(program, i, sizeof attribute->name, nullptr, &attribute->array_size,
                          &attribute->type, attribute->name);
        attribute->location = glGetAttribLocation(program, attribute->name);
        attribute_count += strncmp(attribute->name, "gl_", 3) != 0;
    }
    qsort(attributes, attribute_count, sizeof *attributes, compare_locations);
    return attribute_count;
}

bool attributes_find_locations(struct attribute_locations *locations,
                               const struct user_program *program, struct error *error) {
    struct attribute attributes[MAX_ATTRIBUTES];
    *locations = (struct attribute_locations){-1, -1};
    bool is_bound[MAX_ATTRIBUTES] = {};
    int attribute_count = list_attributes(program->id, attributes);
    bool has_layout = translation_find_name(&program->vertex, "layout");
    for (enum match_rule rule = 0; rule < MATCH_RULE_COUNT; rule++)
        for (int i = 0; i < attribute_count; i++) {
            GLint *location =
                match_attribute(locations, &attributes[i], rule, attribute_count, has_layout);
            if (location && !is_bound[i] && is_float_type(attributes[i].type)) {
                *location = attributes[i].location;
                is_bound[i] = true;
            }
        }
    for (int i = 0; i < attribute_count; i++)
        if (!is_bound[i])
            return diagnostics_add_input_error(&program->vertex, attributes[i].name,
                                               "is an attribute other than a float position or "
                                               "color, which kmstri does not supply",
                                               error);
    return true;
}
