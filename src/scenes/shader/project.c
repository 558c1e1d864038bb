#include "scenes/shader/project.h"

#include "scenes/shader/shadertoy.h"
#include "util/file.h"
#include "util/image_file/image_file.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

struct loader {
    struct shader_project *project;
    struct file_set *files;
    const struct scene_options *options;
    struct error *error;
    int include_count;
};

struct source *project_add_source(struct shader_project *project, char *name, const char *text) {
    struct source *source = xcalloc(1, sizeof *source);
    *source = (struct source){.name = name, .text = text};
    ARRAY_APPEND(&project->sources, source);
    return source;
}

static const struct source *add_file(struct loader *loader, const struct content_file *file) {
    if (!file)
        return nullptr;
    for (int i = 0; i < loader->project->sources.count; i++)
        if (loader->project->sources.items[i]->text == file->data)
            return loader->project->sources.items[i];
    if (memchr(file->data, '\0', file->size))
        error_fail(loader->error, "%s is binary or UTF-16; expected GLSL source in UTF-8",
                   file->path);
    else if (file->size > MAX_SOURCE_MIB << 20)
        error_fail(loader->error, "%s exceeds the size limit of %d MiB; check the path", file->path,
                   MAX_SOURCE_MIB);
    else
        return project_add_source(loader->project, string_format("%s", file->path), file->data);
    return nullptr;
}

// An include that is not found is an error only if its directive is active.
static bool resolve_include(struct loader *loader, const struct source *parent,
                            struct include *include) {
    const struct string_list *directories = &loader->options->include_directories;
    for (int i = -1; i < directories->count; i++) {
        char *path = i < 0 ? path_resolve_sibling(parent->name, include->name)
                           : string_format("%s/%s", directories->items[i], include->name);
        bool exists = access(path, F_OK) == 0;
        if (exists)
            include->source = add_file(loader, file_set_read(loader->files, "#include", path,
                                                             MAX_SOURCE_MIB, loader->error));
        else
            file_set_add_path(loader->files, "#include", path);
        free(path);
        if (exists)
            return include->source != nullptr;
    }
    return true;
}

static bool load_includes(struct loader *loader, struct source *source) {
    char *code = lexer_strip_comments(source->text, false);
    token_list tokens = lexer_tokenize(code, source);
    bool is_loaded = true;
    for (struct token_range rest = token_list_get_range(tokens);
         is_loaded && rest.start != rest.end;) {
        struct token_range line = token_range_get_line(rest);
        struct token name = token_range_get_include_name(line);
        rest.start = line.end;
        if (!name.length)
            continue;
        struct include include = {.name = string_format("%.*s", name.length, name.text)};
        is_loaded = ++loader->include_count <= MAX_INCLUDES
                        ? resolve_include(loader, source, &include)
                        : error_fail(loader->error,
                                     "%s:%d: the shader exceeds the limit of %d #include lines",
                                     source->name, name.line, MAX_INCLUDES);
        ARRAY_APPEND(&source->includes, include);
    }
    free(tokens.items);
    free(code);
    return is_loaded;
}

static bool is_in_line_comment(const char *text, const char *position) {
    while (position > text && position[-1] != '\n')
        if (strncmp(--position, "//", 2) == 0)
            return true;
    return false;
}

// glslViewer takes a buffer's size from a comment after its sampler: "// 512x512" or "// 0.5".
static void read_buffer_size(const char *text, const char *name, struct pass_spec *pass) {
    for (const char *match = text; (match = strstr(match, name));) {
        match += strlen(name);
        match += strspn(match, " \t");
        const char *comment = *match == ';' ? match + 1 + strspn(match + 1, " \t") : "";
        if (strncmp(comment, "//", 2) != 0 || is_in_line_comment(text, match))
            continue;
        comment += 2 + strspn(comment + 2, " \t");
        char *end;
        double number = strtod(comment, &end);
        double height = *end == 'x' ? strtod(end + 1, &end) : 0;
        if (strchr(" \t\r\n", *end) && height >= 1 && number >= 1 && MAX(number, height) <= 16384)
            pass->size = (struct size){(int)number, (int)height};
        else if (strchr("\r\n", end[strspn(end, " \t")]) && number > 0 && number <= 16 &&
                 *comment > ' ')
            pass->scale = number;
    }
}

// A buffer pass is the same file with a macro defined.
static void add_buffer_passes(struct shader_project *project, const struct source *source,
                              const char *macro, const char *sampler) {
    for (int i = 0; i < MAX_BUFFERS; i++) {
        struct channel channel = {.pass_index = ALL_PASSES,
                                  .kind = CHANNEL_BUFFER,
                                  .sampling = {FILTER_LINEAR, false},
                                  .index = project->pass_count};
        struct pass_spec pass = {.source = source, .scale = 1};
        char name[32];
        snprintf(name, sizeof name, "%s_%d", macro, i);
        snprintf(channel.name, sizeof channel.name, "%s%d", sampler, i);
        if (!strstr(source->text, name) || !strstr(source->text, channel.name))
            continue;
        snprintf(pass.defines, sizeof pass.defines, "#define %s\n", name);
        read_buffer_size(source->text, channel.name, &pass);
        project->passes[project->pass_count++] = pass;
        ARRAY_APPEND(&project->channels, channel);
    }
}

static bool load_sources(struct loader *loader, const struct content_file *file) {
    struct shader_project *project = loader->project;
    const struct source *source = add_file(loader, file);
    const char *vertex_path = loader->options->vertex_path;
    if (source && vertex_path)
        project->vertex = add_file(loader, file_set_read(loader->files, "--vertex", vertex_path,
                                                         MAX_SOURCE_MIB, loader->error));
    if (!source || (vertex_path && !project->vertex))
        return false;
    // The list grows while it is scanned.
    for (int i = 0; i < project->sources.count; i++)
        if (!load_includes(loader, project->sources.items[i]))
            return false;
    add_buffer_passes(project, source, "BUFFER", "u_buffer");
    add_buffer_passes(project, source, "DOUBLE_BUFFER", "u_doubleBuffer");
    project->passes[project->pass_count++] = (struct pass_spec){.source = source, .scale = 1};
    return true;
}

// Shadertoy and kms-glsl use mipmaps by default, and glslViewer does not.
static bool load_texture(struct loader *loader, const char *assignment) {
    const char *path = strchr(assignment, '=') + 1;
    struct channel channel = {
        .pass_index = ALL_PASSES,
        .kind = CHANNEL_FILE,
        .sampling = {strncmp(assignment, "iChannel", 8) == 0 ? FILTER_MIPMAP : FILTER_LINEAR, true},
        .files = {file_set_read(loader->files, "--texture", path, MAX_IMAGE_FILE_MIB,
                                loader->error)},
        .flips = true};
    snprintf(channel.name, sizeof channel.name, "%.*s", (int)(path - 1 - assignment), assignment);
    ARRAY_APPEND(&loader->project->channels, channel);
    return channel.files[0] != nullptr;
}

bool project_init(struct shader_project *project, struct file_set *files,
                  const struct scene_options *options, struct error *error) {
    *project = (struct shader_project){};
    struct loader loader = {project, files, options, error, 0};
    const struct content_file *file =
        file_set_read(files, "--shader", options->fragment_path, MAX_EXPORT_MIB, error);
    if (!file)
        return false;
    project->is_export = shadertoy_is_export(file);
    if (project->is_export && options->vertex_path)
        return error_fail(error, "%s is a Shadertoy export, which takes no --vertex", file->path);
    if (project->is_export
            ? !shadertoy_load_export(project, files, file, options->media_directory, error)
            : !load_sources(&loader, file))
        return false;
    for (int i = 0; i < options->textures.count; i++)
        if (!load_texture(&loader, options->textures.items[i]))
            return false;
    return true;
}

void project_finish(struct shader_project *project) {
    for (int i = 0; i < project->sources.count; i++) {
        struct source *source = project->sources.items[i];
        for (int include = 0; include < source->includes.count; include++)
            free(source->includes.items[include].name);
        free(source->includes.items);
        free(source->name);
        free(source);
    }
    free((void *)project->sources.items);
    for (int i = 0; i < project->channels.count; i++)
        free(project->channels.items[i].error_text);
    free(project->channels.items);
    json_decref(project->document);
    *project = (struct shader_project){};
}

// --texture comes last, and replaces anything but a buffer.
const struct channel *project_find_channel(const struct shader_project *project, int pass_index,
                                           const char *name) {
    const struct channel *found = nullptr;
    for (int i = 0; i < project->channels.count && !(found && found->kind == CHANNEL_BUFFER); i++) {
        const struct channel *channel = &project->channels.items[i];
        if ((channel->pass_index == pass_index || channel->pass_index == ALL_PASSES) &&
            strcmp(channel->name, name) == 0)
            found = channel;
    }
    return found;
}
