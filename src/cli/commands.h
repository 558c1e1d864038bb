// The commands, each in the file of its name. Each returns the exit status.
#pragma once

#include "config/config.h"
#include "util/log.h"

int run_show(const struct config *config);
int run_bench(const struct config *config);
int run_compare(const struct config *config);
int run_render(const struct config *config);
int run_check(const struct config *arguments);
int run_info(const struct config *config);
int run_screenshot(const struct config *config);

// For COMMAND_SHOW it lists every command and option.
int print_help(enum command command);

// Logs `error` and returns `status`.
static inline int report_failure(const struct error *error, int status) {
    log_error(error);
    return status;
}
