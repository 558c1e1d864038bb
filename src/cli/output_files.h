// The optional files that a command writes besides its text.
#pragma once

#include "config/config.h"
#include "scenes/content.h"
#include "util/atomic_file.h"
#include "util/path_check.h"

enum { MAX_OUTPUT_FILES = 5 };

struct output_files {
    struct atomic_file files[MAX_OUTPUT_FILES]; // a stream is nullptr if its path is
    FILE *text_stream;                          // stderr if a file takes stdout
};

// Every file that the command reads, which no output may replace. The caller frees the result.
struct path_option *list_input_files(const struct config *config, const struct content *content,
                                     int *count);

// Checks the paths against each other and `inputs`, and opens them. Returns the exit status.
int output_files_open(struct output_files *outputs, const struct path_option paths[],
                      int path_count, const struct path_option inputs[], size_t input_count);

// Logs each failure; one does not prevent the other files.
bool output_files_commit(struct output_files *outputs);

// Also orders the text before later messages.
bool output_files_flush_text(struct output_files *outputs);

void output_files_discard(struct output_files *outputs);
