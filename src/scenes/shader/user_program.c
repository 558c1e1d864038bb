#include "scenes/shader/user_program.h"

#include "gl/context.h"
#include "gl/program.h"
#include "scenes/shader/diagnostics.h"
#include "scenes/shader/pass_buffer.h"

#include <string.h>

static bool check_version(const struct source *source, struct version_directive directive,
                          struct error *error) {
    if (directive.version == GLSL_UNSUPPORTED)
        return error_fail(error,
                          "%s:%d: this #version is not GLSL ES; use \"#version 100\" or "
                          "\"#version 300 es\"",
                          source->name, directive.line);
    if (directive.version >= GLSL_300 && !gl_has_es3())
        return error_fail(error,
                          "%s:%d: the shader is GLSL ES 3.%02d, but this GPU (%s) has only ES 2.0; "
                          "rewrite it in GLSL ES 1.00, or use a Pi 4 or later",
                          source->name, directive.line, directive.version % 100,
                          (const char *)glGetString(GL_RENDERER));
    return true;
}

// The extensions whose macros shaders test.
static char *format_defines(const char *pass_defines, int version) {
    static const char *const extensions[] = {"GL_OES_standard_derivatives",
                                             "GL_EXT_shader_texture_lod"};
    char defines[256] = "";
    for (size_t i = 0; i < ARRAY_LENGTH(extensions) && version == GLSL_100; i++)
        if (gl_has_extension(extensions[i]))
            string_append(defines, sizeof defines, "#define %s 1\n", extensions[i]);
    return string_format("%s%s", defines, pass_defines);
}

static GLuint compile_source(struct translation *translation, struct translation_options options,
                             struct error *error) {
    char *defines = format_defines(options.defines, options.version), *log = nullptr;
    options.defines = defines;
    GLuint shader = 0;
    if (translation_init(translation, &options, error) &&
        (options.stage == STAGE_FRAGMENT || diagnostics_check_three_js(translation, error)))
        shader =
            shader_compile(options.stage == STAGE_VERTEX ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER,
                           translation->text, &log);
    if (log)
        diagnostics_add_compile_errors(translation, log, error);
    free(log);
    free(defines);
    return shader;
}

static bool try_build(struct user_program *program, const struct source *vertex_source,
                      struct translation_options options, struct error *error) {
    user_program_finish(program);
    // The vertex shader is first, because its errors identify a Three.js shader.
    GLuint vertex =
        !vertex_source
            ? shader_compile_fullscreen(options.version, error)
            : compile_source(&program->vertex,
                             (struct translation_options){
                                 .stage = STAGE_VERTEX,
                                 .source = vertex_source,
                                 .defines = options.defines,
                                 .version = source_find_version(vertex_source).version ?: GLSL_100,
                                 .line_continuation = options.line_continuation},
                             error);
    GLuint fragment = vertex ? compile_source(&program->fragment, options, error) : 0;
    char *log = nullptr;
    if (fragment)
        program->id = program_link(vertex, fragment, (const char *const[]){nullptr}, &log);
    if (log)
        diagnostics_set_link_error(vertex_source ? vertex_source->name : nullptr,
                                   options.source->name, log, error);
    free(log);
    glDeleteShader(vertex);
    glDeleteShader(fragment);
    return program->id != 0;
}

static bool has_continued_comment(const struct shader_project *project) {
    bool differs = false;
    for (int i = 0; i < project->sources.count && !differs; i++) {
        char *continued_code = lexer_strip_comments(project->sources.items[i]->text, true);
        char *plain_code = lexer_strip_comments(project->sources.items[i]->text, false);
        differs = strcmp(continued_code, plain_code) != 0;
        free(continued_code);
        free(plain_code);
    }
    return differs;
}

static bool is_shadertoy_code(const struct source *source) {
    char *code = lexer_strip_comments(source->text, false);
    bool has_main_image = strstr(code, "mainImage");
    free(code);
    return has_main_image;
}

// A backslash at the end of a comment may be ASCII art or a Windows path, not a line continuation.
static bool try_version(struct user_program *program, const struct shader_project *project,
                        struct translation_options options, int version, struct error *error) {
    options.version = version;
    options.line_continuation = version >= GLSL_300;
    if (try_build(program, project->vertex, options, error))
        return true;
    options.line_continuation = false;
    return version >= GLSL_300 && has_continued_comment(project) &&
           try_build(program, project->vertex, options, &(struct error){});
}

static struct translation_options get_options(const struct shader_project *project,
                                              int pass_index) {
    struct translation_options options = {.stage = STAGE_FRAGMENT,
                                          .common = project->common,
                                          .source = project->passes[pass_index].source,
                                          .defines = project->passes[pass_index].defines,
                                          .is_export = project->is_export,
                                          .is_buffer = pass_index < project->pass_count - 1};
    for (int i = 0; i < project->channels.count; i++) {
        const struct channel *channel = &project->channels.items[i];
        if (channel != project_find_channel(project, pass_index, channel->name))
            continue;
        if (channel->sampler_type)
            options.channel_types[channel->name[strlen("iChannel")] - '0'] = channel->sampler_type;
        options.emulates_filtering |= channel->kind == CHANNEL_BUFFER &&
                                      channel->sampling.filter != FILTER_NEAREST &&
                                      gl_can_render_floats() && !gl_can_filter_floats();
    }
    return options;
}

// Without a #version, the error is that of the likelier version. Shadertoy uses 3.00 and formerly
// used 1.00; the other programs use 1.00, or a desktop's GLSL, which has much of 3.00.
bool user_program_init(struct user_program *program, const struct shader_project *project,
                       int pass_index, struct error *error) {
    struct translation_options options = get_options(project, pass_index);
    *program = (struct user_program){};
    struct version_directive directive = source_find_version(options.source);
    if ((project->vertex &&
         !check_version(project->vertex, source_find_version(project->vertex), error)) ||
        !check_version(options.source, directive, error))
        return false;
    if (directive.line)
        return try_version(program, project, options, directive.version, error);
    bool is_shadertoy = project->is_export || is_shadertoy_code(options.source);
    bool prefers_es3 = is_shadertoy && gl_has_es3();
    struct error cause = {};
    if (try_version(program, project, options, prefers_es3 ? GLSL_300 : GLSL_100, &cause))
        return true;
    bool has_compile_error = program->fragment.text;
    if (gl_has_es3() && (prefers_es3 || (has_compile_error && !project->vertex)) &&
        try_version(program, project, options, prefers_es3 ? GLSL_100 : GLSL_300,
                    &(struct error){}))
        return true;
    *error = cause;
    if (is_shadertoy && has_compile_error && !gl_has_es3())
        error_add_line(
            error,
            "Shadertoy code is GLSL ES 3.00, but this GPU (%s) has only ES 2.0; if the shader "
            "runs in a browser, rewrite these lines in GLSL ES 1.00, or use a Pi 4 or later",
            (const char *)glGetString(GL_RENDERER));
    return false;
}

void user_program_finish(struct user_program *program) {
    translation_finish(&program->vertex);
    translation_finish(&program->fragment);
}

const struct translation *user_program_find_owner(const struct user_program *program,
                                                  const char *name) {
    return translation_find_name(&program->vertex, name) ? &program->vertex : &program->fragment;
}
