#include "cli/output_files.h"

#include "cli/commands.h"

struct path_option *list_input_files(const struct config *config, const struct content *content,
                                     int *count) {
    *count = 1 + content->files.files.count;
    struct path_option *paths = xcalloc(*count, sizeof *paths);
    paths[0] = (struct path_option){.name = "--config", .path = config->config_path};
    for (int i = 1; i < *count; i++) {
        const struct content_file *file = content->files.files.items[i - 1];
        paths[i] = (struct path_option){.name = file->role, .path = file->path};
    }
    return paths;
}

int output_files_open(struct output_files *outputs, const struct path_option paths[],
                      int path_count, const struct path_option inputs[], size_t input_count) {
    *outputs = (struct output_files){.text_stream = stdout};
    struct path_option all_paths[MAX_OUTPUT_FILES + 1];
    for (int i = 0; i < path_count; i++) {
        all_paths[i] = paths[i];
        if (path_is_stdout(paths[i].path))
            outputs->text_stream = stderr;
    }
    all_paths[path_count] = (struct path_option){
        "standard output", outputs->text_stream == stdout ? "-" : nullptr, nullptr};
    struct error error = {};
    if (!path_check_outputs(all_paths, path_count + 1, inputs, input_count, &error))
        return report_failure(&error, EXIT_USAGE);
    for (int i = 0; i < path_count; i++)
        if (paths[i].path && !atomic_file_open(&outputs->files[i], paths[i].path, &error))
            return report_failure(&error, EXIT_FAILURE);
    return EXIT_SUCCESS;
}

bool output_files_commit(struct output_files *outputs) {
    struct error error = {};
    bool all_written = true;
    for (int i = 0; i < MAX_OUTPUT_FILES; i++)
        if (outputs->files[i].stream && !atomic_file_commit(&outputs->files[i], &error))
            all_written = log_error(&error);
    return all_written;
}

bool output_files_flush_text(struct output_files *outputs) {
    struct error error = {};
    if (fflush(outputs->text_stream) != 0)
        error_fail(&error, "cannot print the report: %m");
    return !error.code || log_error(&error);
}

void output_files_discard(struct output_files *outputs) {
    for (int i = 0; i < MAX_OUTPUT_FILES; i++)
        atomic_file_discard(&outputs->files[i]);
}
