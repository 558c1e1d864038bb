#include "scenes/content.h"

#include "os/content_guard.h"
#include "scenes/shader/project.h"
#include "util/hash.h"
#include "util/image_file/image_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// Bounds the delay if a path names a disk image by mistake; the scene rejects it afterwards.
enum { MAX_HASHED_BYTES = 64 << 20 };

static bool read_image(struct content *content, const char *role, const char *path,
                       const struct content_file **file, struct error *error) {
    return !path || (*file = file_set_read(&content->files, role, path, MAX_IMAGE_FILE_MIB, error));
}

static bool read_project(struct content *content, struct error *error) {
    content->options.project = xcalloc(1, sizeof *content->options.project);
    return project_init(content->options.project, &content->files, &content->options, error);
}

bool content_init(struct content *content, int scene_index, const struct scene_options *options,
                  struct error *error) {
    *content = (struct content){.scene_index = scene_index, .options = *options};
    if (options->font)
        file_set_add_path(&content->files, "--font", options->font);
    bool is_read =
        (scene_index != SCENE_USER_SHADER || read_project(content, error)) &&
        (scene_index != SCENE_IMAGE ||
         read_image(content, "--image", options->image_path, &content->options.image, error)) &&
        read_image(content, "--logo", options->logo_path, &content->options.logo, error);
    content->hash = hash_append(HASH_SEED, options->text, strlen(options->text ?: ""));
    for (int i = 0; i < content->files.files.count; i++) {
        const struct content_file *file = content->files.files.items[i];
        content->hash = hash_append(hash_append(content->hash, file->path, strlen(file->path)),
                                    file->data, file->size);
    }
    return is_read;
}

void content_finish(struct content *content) {
    if (content->options.project)
        project_finish(content->options.project);
    free(content->options.project);
    file_set_finish(&content->files);
    *content = (struct content){};
}

static bool hash_file(uint64_t *hash, const char *path) {
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    // The size separates one file from the next. As text, it is independent of byte order.
    char buffer[4096];
    size_t size = snprintf(buffer, sizeof buffer, "%jd:", (intmax_t)status.st_size);
    *hash = hash_append(*hash, buffer, size);
    for (size_t offset = 0; offset < MAX_HASHED_BYTES && !feof(stream) && !ferror(stream);
         offset += size) {
        size = fread(buffer, 1, sizeof buffer, stream);
        *hash = hash_append(*hash, buffer, size);
    }
    fclose(stream);
    return true;
}

void content_hash_files(const struct content *content, char text[CONTENT_HASH_SIZE]) {
    uint64_t hash = HASH_SEED;
    *text = '\0';
    for (int i = 0; i < content->files.files.count; i++)
        if (hash_file(&hash, content->files.files.items[i]->path))
            snprintf(text, CONTENT_HASH_SIZE, "%016" PRIx64, hash);
}

// nullptr if nothing in the scene comes from the user.
static const char *get_name(const struct content *content) {
    const struct scene_options *options = &content->options;
    if (content->scene_index == SCENE_USER_SHADER)
        return options->fragment_path;
    if (content->scene_index == SCENE_IMAGE)
        return options->image_path;
    return content->scene_index == SCENE_TEXT || options->has_text_layer ? options->font ?: "--text"
                                                                         : options->logo_path;
}

bool content_depends_on_size(const struct content *content) {
    return content->scene_index == SCENE_IMAGE || content->options.logo ||
           content->options.has_text_layer ||
           (content->scene_index == SCENE_TEXT && content->options.text);
}

void content_set_guarded(const struct content *content) {
    content_guard_set_content(get_name(content), content->hash);
}

struct scene *content_create_scene(const struct content *content, struct error *error) {
    content_set_guarded(content);
    if (!content_guard_check_history(error))
        return nullptr;
    content_guard_enter(GUARD_LOADING, -1);
    struct scene *scene = scene_create(content->scene_index, &content->options, error);
    content_guard_leave();
    return scene;
}
