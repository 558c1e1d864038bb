// Messages on standard error, one line per call, with control characters escaped.
#pragma once

#include "util/error.h"

// One line for each line of the message. Returns false, for the caller to return.
bool log_error(const struct error *error);
void log_warning_lines(const struct error *error);

// For resource exhaustion, after which no caller could continue. Exits with EXIT_FAILURE.
[[gnu::noreturn]] PRINTF_FORMAT(1) void log_fatal(const char *format, ...);
PRINTF_FORMAT(1) void log_warning(const char *format, ...);
PRINTF_FORMAT(1) void log_info(const char *format, ...);

// Does nothing unless --verbose is given.
PRINTF_FORMAT(1) void log_debug(const char *format, ...);
void log_set_verbose(bool verbose);
