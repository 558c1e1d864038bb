#include "util/path_check.h"

#include "util/macros.h"
#include "util/output_target.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

// Other suffixes, as in "tmp.Xa81Qz" or "run-1.5", do not name a format.
static const char *const format_extensions[] = {
    "apng", "avi",  "avif", "bmp", "csv",  "dds",  "eps", "exr",  "frag", "gif",  "glsl", "gz",
    "hdr",  "heic", "heif", "htm", "html", "ico",  "jp2", "jpeg", "jpg",  "json", "jxl",  "ktx",
    "mkv",  "mov",  "mp4",  "otf", "pam",  "pbm",  "pdf", "pgm",  "png",  "pnm",  "ppm",  "ps",
    "psd",  "qoi",  "raw",  "svg", "svgz", "tga",  "tif", "tiff", "tsv",  "ttf",  "vert", "webm",
    "webp", "xls",  "xlsx", "xml", "xpm",  "yaml", "yml", "yuv",  "zip",
};

// An existing file, or a name in an existing directory.
struct file_identity {
    struct output_target target;
    struct stat status; // of the directory if `name` is not empty
    const char *name;
};

static bool get_file_identity(const char *output_path, struct file_identity *identity) {
    identity->name = "";
    if (!output_path || !output_target_resolve(&identity->target, output_path))
        return false;
    if (identity->target.descriptor >= 0)
        return fstat(identity->target.descriptor, &identity->status) == 0;
    if (stat(output_path, &identity->status) == 0)
        return true;
    identity->name = strrchr(identity->target.path, '/');
    return stat(identity->target.directory, &identity->status) == 0;
}

static bool is_same_inode(const struct stat *first, const struct stat *second) {
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

static bool is_same_output(const char *first_path, const char *second_path) {
    struct file_identity first, second;
    if (!get_file_identity(first_path, &first) || !get_file_identity(second_path, &second))
        return false;
    // A terminal or /dev/null may be shared, unless one path or descriptor is given twice.
    if (S_ISCHR(first.status.st_mode))
        return strcmp(first_path, second_path) == 0 ||
               (first.target.descriptor >= 0 &&
                first.target.descriptor == second.target.descriptor);
    return is_same_inode(&first.status, &second.status) && strcmp(first.name, second.name) == 0;
}

// A terminal or a socket can be both read and written without loss.
static bool overwrites_input(const char *output_path, const char *input_path) {
    struct file_identity output;
    struct stat input;
    return input_path && stat(input_path, &input) == 0 && S_ISREG(input.st_mode) &&
           get_file_identity(output_path, &output) && is_same_inode(&output.status, &input);
}

static bool has_wrong_extension(const struct path_option *output) {
    const char *dot = strrchr(output->path, '.');
    struct stat status;
    if (!dot || !output->extension || strcasecmp(dot + 1, output->extension) == 0 ||
        (stat(output->path, &status) == 0 && !S_ISREG(status.st_mode)))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(format_extensions); i++)
        if (strcasecmp(dot + 1, format_extensions[i]) == 0)
            return true;
    // Every output format but PNG is text.
    return strcasecmp(dot + 1, "txt") == 0 && strcmp(output->extension, "png") == 0;
}

bool path_check_outputs(const struct path_option *outputs, size_t output_count,
                        const struct path_option *inputs, size_t input_count, struct error *error) {
    for (const struct path_option *output = outputs; output < outputs + output_count; output++) {
        if (!output->path)
            continue;
        for (size_t i = 0; i < input_count; i++)
            if (overwrites_input(output->path, inputs[i].path))
                return error_fail(error, "%s would overwrite the input %s %s; choose another path",
                                  output->name, inputs[i].name, inputs[i].path);
        for (const struct path_option *other = outputs; other < output; other++)
            if (is_same_output(other->path, output->path))
                return error_fail(error,
                                  "%s and %s would both write to %s; give each a path of its own",
                                  other->name, output->name,
                                  strcmp(other->path, "-") == 0 ? "standard output" : other->path);
        if (has_wrong_extension(output))
            return error_fail(error, "%s %s has the extension of another format; use .%s",
                              output->name, output->path, output->extension);
    }
    return true;
}

bool path_is_stdout(const char *path) {
    return is_same_output(path, "-");
}
