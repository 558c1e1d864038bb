// Connects a pass's uniforms and samplers. pass_draw.c draws it.
#include "scenes/shader/pass.h"

#include "scenes/shader/diagnostics.h"
#include "util/log.h"

#include <string.h>

struct binder {
    struct pass_set *set;
    struct pass *pass;
    int pass_index;
    const struct user_program *program;
    const struct string_list *uniforms;
    struct error *error;
};

static bool report_input(const struct binder *binder, const char *name, const char *error_text) {
    return diagnostics_add_input_error(user_program_find_owner(binder->program, name), name,
                                       error_text, binder->error);
}

static GLenum get_texture_target(GLenum type) {
    return type == GL_SAMPLER_2D     ? GL_TEXTURE_2D
           : type == GL_SAMPLER_3D   ? GL_TEXTURE_3D
           : type == GL_SAMPLER_CUBE ? GL_TEXTURE_CUBE_MAP
                                     : GL_NONE;
}

// Passes share a texture that they read in the same way.
static const struct sampler *find_equal_sampler(const struct pass_set *set,
                                                const struct sampler *sampler) {
    const struct channel *channel = sampler->channel;
    for (const struct pass *pass = set->passes; pass < set->passes + MAX_PASSES; pass++)
        for (int i = 0; i < pass->samplers.count; i++) {
            const struct sampler *other = &pass->samplers.items[i];
            if (other->owns_texture && other->target == sampler->target &&
                other->channel->files[0] == channel->files[0] &&
                other->channel->index == channel->index &&
                other->channel->flips == channel->flips &&
                other->channel->sampling.filter == channel->sampling.filter)
                return other;
        }
    return nullptr;
}

// Returns the texture unit, or -1.
static int add_sampler(const struct binder *binder, const struct channel *channel, GLenum target) {
    struct pass *pass = binder->pass;
    for (int i = 0; i < pass->samplers.count; i++)
        if (pass->samplers.items[i].channel == channel && pass->samplers.items[i].target == target)
            return i;
    if (channel->kind == CHANNEL_UNAVAILABLE) {
        report_input(binder, channel->name, channel->error_text);
        return -1;
    }
    struct sampler sampler = {.channel = channel, .target = target, .info_location = -1};
    bool is_loaded = true;
    if (channel->kind == CHANNEL_FILE || channel->kind == CHANNEL_STOCK) {
        const struct sampler *other = find_equal_sampler(binder->set, &sampler);
        sampler.owns_texture = !other;
        if (other)
            sampler.texture = other->texture;
        else
            is_loaded = texture_load_channel(&sampler.texture, channel, target, binder->error);
    }
    ARRAY_APPEND(&pass->samplers, sampler);
    return is_loaded ? pass->samplers.count - 1 : -1;
}

// On glslsandbox every sampler reads the previous frame, because that is on texture unit 0.
static bool is_sandbox_shader(const struct user_program *program) {
    static const char *const names[] = {"time", "resolution", "mouse", "surfaceSize", "backbuffer"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (glGetUniformLocation(program->id, names[i]) >= 0)
            return true;
    return translation_find_name(&program->fragment, "surfacePosition");
}

static bool bind_sampler(const struct binder *binder, const struct uniform *uniform) {
    char name[sizeof uniform->name], text[sizeof name + 64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(uniform->name, "."), uniform->name);
    if (uniform->array_size > 1)
        return report_input(binder, name, "is an array of samplers; declare each one separately");
    GLenum target = get_texture_target(uniform->type);
    const struct channel *channel =
        project_find_channel(binder->set->project, binder->pass_index, name);
    if (!channel && target == GL_TEXTURE_2D && is_sandbox_shader(binder->program))
        channel = &binder->set->previous_frame;
    if (!channel) {
        snprintf(text, sizeof text, "has no input; add --texture %s=FILE", name);
        return report_input(binder, name, text);
    }
    if (channel->kind == CHANNEL_BUFFER && target != GL_TEXTURE_2D)
        return report_input(binder, name, "is a buffer, so it must be a sampler2D");
    int unit = add_sampler(binder, channel, target);
    if (unit < 0)
        return false;
    glUniform1i(uniform->location, unit);
    // Mesa finds a plain sampler under the name of any member.
    if (!strchr(uniform->name, '.'))
        return true;
    snprintf(text, sizeof text, "%s" SAMPLER_INFO_MEMBER, name);
    binder->pass->samplers.items[unit].info_location =
        glGetUniformLocation(binder->pass->program, text);
    return true;
}

static bool bind_size(const struct binder *binder, const struct uniform *uniform,
                      const char *sampler_name) {
    const struct channel *channel =
        project_find_channel(binder->set->project, binder->pass_index, sampler_name);
    if (!channel)
        return true;
    GLenum target = !channel->sampler_type                            ? GL_TEXTURE_2D
                    : strcmp(channel->sampler_type, "sampler3D") == 0 ? GL_TEXTURE_3D
                                                                      : GL_TEXTURE_CUBE_MAP;
    int index = 0;
    while (index < binder->pass->samplers.count &&
           binder->pass->samplers.items[index].channel != channel)
        index++;
    if (index == binder->pass->samplers.count)
        index = add_sampler(binder, channel, target);
    if (index >= 0)
        ARRAY_APPEND(&binder->pass->sizes, (struct size_binding){*uniform, index});
    return index >= 0;
}

// A driver reports a whole array as active, so the code must show which elements it reads.
static bool may_read_channel_size(const struct translation *translation, int index) {
    char digit[] = {(char)('0' + index), '\0'}, element[32];
    snprintf(element, sizeof element, "iChannelResolution[%d]", index);
    struct token_range code = token_list_get_range(translation->preprocessor.output);
    for (; (code.start = token_range_find(code, "iChannelResolution")); code.start++)
        if (code.end - code.start < 3 || !token_is_among(code.start[2], "0 1 2 3") ||
            token_equals(code.start[2], digit))
            return true;
    return translation_find_name(translation, element);
}

static bool bind_channel_sizes(const struct binder *binder, struct uniform element) {
    element.array_size = 1;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "iChannelResolution[%d]", i);
        element.location = glGetUniformLocation(binder->pass->program, name);
        snprintf(name, sizeof name, "iChannel%d", i);
        if (element.location >= 0 && may_read_channel_size(&binder->program->fragment, i) &&
            !bind_size(binder, &element, name))
            return false;
    }
    return true;
}

static bool set_constant(const struct binder *binder, const struct uniform *uniform,
                         const char *text) {
    double values[MAX_UNIFORM_VALUES];
    int count = uniform_parse_values(text, values);
    int expected_count = uniform->array_size * uniform_count_components(uniform->type);
    // An array is shorter than it is declared if its last elements are unused.
    if (expected_count == 0 || count < expected_count ||
        (count > expected_count && !uniform->is_array))
        return error_add_line(binder->error, "--uniform %s has %d values, but its type takes %d",
                              uniform->name, count, expected_count);
    uniform_set_values(uniform, values);
    return true;
}

static bool bind_input(const struct binder *binder, const struct uniform *uniform,
                       enum shader_input input) {
    int component_count = uniform_count_components(uniform->type);
    if (uniform->is_array || component_count == 0 || component_count > 4 ||
        shader_input_is_scalar(input) != (component_count == 1))
        return report_input(binder, uniform->name,
                            "is declared with an incompatible type; use float for a time or a "
                            "count, and vec2 to vec4 for other inputs");
    ARRAY_APPEND(&binder->pass->inputs, (struct input_binding){*uniform, input});
    binder->pass->is_animated |= shader_input_is_animated(input);
    binder->pass->uses_pointer |= shader_input_is_pointer(input);
    return true;
}

static bool bind_value(const struct binder *binder, const struct uniform *uniform,
                       int *unset_count) {
    const char *name = uniform->name;
    size_t length = strlen(name), stem_length = length - MIN(length, strlen("Resolution"));
    if (uniform->location < 0)
        return report_input(binder, name, "is in a uniform buffer, which kmstri does not supply");
    // The last value wins, so that an item can override a default.
    for (int i = binder->uniforms->count - 1; i >= 0; i--) {
        const char *assignment = binder->uniforms->items[i];
        if (strncmp(assignment, name, length) == 0 && assignment[length] == '=')
            return set_constant(binder, uniform, assignment + length + 1);
    }
    enum shader_input input = shader_input_find(name, binder->set->project->vertex);
    if (input != INPUT_NONE)
        return bind_input(binder, uniform, input);
    if (strcmp(name, "iChannelResolution") == 0 && uniform->type == GL_FLOAT_VEC3)
        return bind_channel_sizes(binder, *uniform);
    char stem[sizeof uniform->name];
    snprintf(stem, sizeof stem, "%.*s", (int)stem_length, name);
    if (strcmp(name + stem_length, "Resolution") == 0 && !uniform->is_array &&
        uniform->type >= GL_FLOAT_VEC2 && uniform->type <= GL_INT_VEC4 &&
        project_find_channel(binder->set->project, binder->pass_index, stem))
        return bind_size(binder, uniform, stem);
    // An array of structs can be thousands of uniforms.
    if (strcmp(name, "iChannelTime") != 0 && !strstr(name, SAMPLER_INFO_MEMBER) &&
        ++*unset_count <= MAX_REPORTED_ERRORS)
        log_warning("%s: %s is not set, so it is zero; set it with --uniform %s=VALUE",
                    binder->set->project->passes[binder->pass_index].source->name, name, name);
    return true;
}

// The samplers are first, because a size refers to one.
static bool bind_uniforms(const struct binder *binder) {
    GLuint program = binder->pass->program;
    GLint active_count = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &active_count);
    glUseProgram(program);
    bool is_bound = true;
    for (int i = 0, unset_count = 0; i < 2 * active_count && is_bound; i++) {
        struct uniform uniform = {};
        glGetActiveUniform(program, i % active_count, sizeof uniform.name, nullptr,
                           &uniform.array_size, &uniform.type, uniform.name);
        uniform.location = glGetUniformLocation(program, uniform.name);
        char *suffix = strrchr(uniform.name, '[');
        uniform.is_array = suffix && strcmp(suffix, "[0]") == 0;
        if (uniform.is_array)
            *suffix = '\0';
        bool is_sampler = get_texture_target(uniform.type) != GL_NONE;
        if (strncmp(uniform.name, "gl_", 3) != 0 && is_sampler == (i < active_count))
            is_bound = is_sampler ? bind_sampler(binder, &uniform)
                                  : bind_value(binder, &uniform, &unset_count);
    }
    glUseProgram(0);
    return is_bound;
}

bool pass_init(struct pass_set *set, int pass_index, const struct string_list *uniforms,
               struct error *error) {
    struct pass *pass = &set->passes[pass_index];
    struct user_program program;
    bool is_built = user_program_init(&program, set->project, pass_index, error);
    const struct translation *fragment = &program.fragment;
    pass->program = program.id;
    pass->may_discard = translation_find_name(fragment, "discard");
    pass->reads_pixel_position =
        fragment->has_main_image || translation_find_name(fragment, "gl_FragCoord") ||
        translation_find_name(fragment, "dFdx") || translation_find_name(fragment, "dFdy");
    is_built = is_built &&
               bind_uniforms(&(struct binder){set, pass, pass_index, &program, uniforms, error}) &&
               attributes_find_locations(&pass->attributes, &program, error);
    user_program_finish(&program);
    return is_built;
}

void pass_finish(struct pass *pass) {
    glDeleteProgram(pass->program);
    for (int i = 0; i < pass->samplers.count; i++)
        if (pass->samplers.items[i].owns_texture)
            glDeleteTextures(1, &pass->samplers.items[i].texture.id);
    pass_buffer_finish(&pass->buffer);
    free(pass->inputs.items);
    free(pass->samplers.items);
    free(pass->sizes.items);
}
