#include "scenes/shader/shadertoy.h"

#include "scenes/shader/glsl/translation.h"
#include "scenes/shader/stock.h"
#include "util/image_file/image_file.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

// The four buffers, the image, Common, Cube A and Sound.
enum { BUFFER_COUNT = 4, MAX_TABS = 8 };

struct export {
    struct shader_project *project;
    struct file_set *files;
    const char *path, *media_directory;
    struct error *error;
    const json_t *tabs[BUFFER_COUNT + 1]; // by pass index
    int buffer_passes[BUFFER_COUNT];      // -1 if there is no such buffer
};

// "" if it is missing. The API and the site differ in some keys.
static const char *get_string(const json_t *object, const char *key, const char *site_key) {
    return json_string_value(json_object_get(object, key) ?: json_object_get(object, site_key))
               ?: "";
}

static bool has_type(const json_t *object, const char *type) {
    return strcmp(get_string(object, "ctype", "type"), type) == 0;
}

// 0 to 3 for Buffer A to D, or -1.
static int get_buffer_index(const json_t *connection) {
    static const char *const site_ids[BUFFER_COUNT] = {"4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"};
    enum { FIRST_API_ID = 257 };
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (json_number_value(json_object_get(connection, "id")) == FIRST_API_ID + i ||
            strcmp(get_string(connection, "id", "id"), site_ids[i]) == 0)
            return i;
    return -1;
}

static const char *skip_byte_order_mark(const struct content_file *file) {
    return file->data + (strncmp(file->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

bool shadertoy_is_export(const struct content_file *file) {
    const char *text = skip_byte_order_mark(file);
    text += strspn(text, " \t\r\n");
    return *text == '{' || *text == '[';
}

// The faces of a cube map are NAME.png and NAME_1.png to NAME_5.png.
static bool read_media(struct export *export, struct channel *channel, const char *name,
                       int file_count) {
    const char *extension = strrchr(name, '.') ?: strchr(name, '\0');
    for (int i = 0; i < file_count; i++) {
        char *file_name = string_format("%.*s%.*s%s", (int)(extension - name), name, i ? 2 : 0,
                                        (char[]){'_', (char)('0' + i)}, extension);
        char *path = string_format("%s/%s", export->media_directory ?: ".", file_name);
        bool exists = export->media_directory && access(path, F_OK) == 0;
        if (exists)
            channel->files[i] = file_set_read(export->files, "--media-dir", path,
                                              MAX_IMAGE_FILE_MIB, export->error);
        else if (export->media_directory)
            file_set_add_path(export->files, "--media-dir", path);
        if (!exists)
            channel->error_text = string_format(
                "needs Shadertoy's file %s; save it from https://www.shadertoy.com/media/a/ in %s",
                file_name, export->media_directory ?: "a directory, and give that as --media-dir");
        free(path);
        free(file_name);
        if (!channel->files[i])
            return !exists;
    }
    return true;
}

static bool connect_media(struct export *export, struct channel *channel, const json_t *input) {
    const char *address = get_string(input, "src", "filepath");
    const char *name = strrchr(address, '/') ? strrchr(address, '/') + 1 : address;
    bool is_cube = has_type(input, "cubemap");
    channel->sampler_type = is_cube                     ? "samplerCube"
                            : has_type(input, "volume") ? "sampler3D"
                                                        : nullptr;
    channel->is_red_only = stock_is_red_only(name);
    if (is_cube && strcmp(name, "cubemap00.png") == 0)
        channel->error_text = string_format("reads Cube A, which kmstri does not run");
    else if (!read_media(export, channel, name, is_cube ? 6 : 1))
        return false;
    channel->index = channel->sampler_type ? -1 : stock_find_texture(name);
    channel->kind = !channel->error_text  ? CHANNEL_FILE
                    : channel->index >= 0 ? CHANNEL_STOCK
                                          : CHANNEL_UNAVAILABLE;
    return true;
}

static bool connect_input(struct export *export, struct channel *channel, const json_t *input) {
    const json_t *sampler = json_object_get(input, "sampler");
    const char *filter = get_string(sampler, "filter", "filter");
    channel->sampling =
        (struct sampling){strcmp(filter, "nearest") == 0  ? FILTER_NEAREST
                          : strcmp(filter, "mipmap") == 0 ? FILTER_MIPMAP
                                                          : FILTER_LINEAR,
                          strcmp(get_string(sampler, "wrap", "wrap"), "clamp") != 0};
    channel->flips = strcmp(get_string(sampler, "vflip", "vflip"), "true") == 0;
    if (has_type(input, "texture") || has_type(input, "cubemap") || has_type(input, "volume"))
        return connect_media(export, channel, input);
    if (has_type(input, "buffer")) {
        int buffer_index = get_buffer_index(input);
        channel->index = buffer_index < 0 ? -1 : export->buffer_passes[buffer_index];
        channel->kind = channel->index < 0 ? CHANNEL_EMPTY : CHANNEL_BUFFER;
    } else if (has_type(input, "keyboard")) {
        channel->kind = CHANNEL_KEYBOARD;
        channel->sampling.filter = MIN(channel->sampling.filter, FILTER_LINEAR);
    } else {
        channel->kind = CHANNEL_UNAVAILABLE;
        channel->error_text = string_format("is a %s input, and kmstri has no video or audio",
                                            get_string(input, "ctype", "type"));
    }
    return true;
}

static bool connect_channel(struct export *export, int pass_index, int channel_index) {
    struct channel channel = {.pass_index = pass_index};
    snprintf(channel.name, sizeof channel.name, "iChannel%d", channel_index);
    size_t index;
    const json_t *input, *found = nullptr;
    json_array_foreach (json_object_get(export->tabs[pass_index], "inputs"), index, input)
        if (json_number_value(json_object_get(input, "channel")) == channel_index)
            found = input;
    bool is_connected = !found || connect_input(export, &channel, found);
    ARRAY_APPEND(&export->project->channels, channel);
    return is_connected;
}

static const struct source *add_tab(const struct export *export, const json_t *tab,
                                    const char *name) {
    return project_add_source(export->project, string_format("%s (%s)", export->path, name),
                              get_string(tab, "code", "code"));
}

static void add_pass(struct export *export, const json_t *tab, const char *name) {
    struct shader_project *project = export->project;
    export->tabs[project->pass_count] = tab;
    project->passes[project->pass_count++] =
        (struct pass_spec){.source = add_tab(export, tab, name), .scale = 1};
}

// The buffers are drawn in the order in which they are listed. A tab's name is not reliable.
static bool add_passes(struct export *export, const json_t *tabs) {
    struct shader_project *project = export->project;
    size_t index;
    const json_t *tab, *image = nullptr;
    if (json_array_size(tabs) > MAX_TABS)
        return error_fail(export->error, "%s exceeds the limit of %d passes", export->path,
                          MAX_TABS);
    json_array_foreach (tabs, index, tab) {
        int buffer_index = get_buffer_index(json_array_get(json_object_get(tab, "outputs"), 0));
        if (has_type(tab, "image")) {
            image = tab;
        } else if (has_type(tab, "common")) {
            project->common = add_tab(export, tab, "Common");
        } else if (has_type(tab, "sound")) {
            string_append(project->note, sizeof project->note, "skipping the Sound pass; ");
        } else if (has_type(tab, "buffer") && buffer_index >= 0 &&
                   export->buffer_passes[buffer_index] < 0) {
            char name[] = "Buffer A";
            name[strlen("Buffer ")] += buffer_index;
            export->buffer_passes[buffer_index] = project->pass_count;
            add_pass(export, tab, name);
        }
    }
    if (!image)
        return error_fail(export->error, "%s has no Image pass; expected a Shadertoy export",
                          export->path);
    add_pass(export, image, "Image");
    return true;
}

bool shadertoy_load_export(struct shader_project *project, struct file_set *files,
                           const struct content_file *file, const char *media_directory,
                           struct error *error) {
    const char *text = skip_byte_order_mark(file);
    json_error_t cause;
    json_t *root = project->document = json_loadb(text, file->data + file->size - text, 0, &cause);
    if (!root)
        return error_fail(error, "%s:%d: invalid JSON: %s", file->path, cause.line, cause.text);
    if (json_object_get(root, "Error"))
        return error_fail(error, "%s is an error message from Shadertoy's API: %s", file->path,
                          get_string(root, "Error", "Error"));
    const json_t *list = json_object_get(root, "shaders") ?: root;
    const json_t *shader = json_array_get(list, 0) ?: json_object_get(root, "Shader") ?: root;
    if (json_array_size(list) > 1)
        string_append(project->note, sizeof project->note, "using the first of %zu shaders; ",
                      json_array_size(list));
    struct export export = {project, files, file->path,      media_directory,
                            error,   {},    {-1, -1, -1, -1}};
    if (!add_passes(&export, json_object_get(shader, "renderpass")))
        return false;
    for (int i = 0; i < project->pass_count * CHANNEL_COUNT; i++)
        if (!connect_channel(&export, i / CHANNEL_COUNT, i % CHANNEL_COUNT))
            return false;
    return true;
}
