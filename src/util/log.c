#include "util/log.h"

#include "util/text.h"

#include <stdarg.h>
#include <string.h>

static bool is_verbose;

// Prints the variadic arguments that follow `format`.
#define LOG_ARGUMENTS(prefix, format)                                                              \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    print_line(prefix, format, arguments);                                                         \
    va_end(arguments)

[[gnu::format(printf, 2, 0)]] static void print_line(const char *prefix, const char *format,
                                                     va_list arguments) {
    char message[ERROR_MESSAGE_CAPACITY];
    vsnprintf(message, sizeof message, format, arguments);
    flockfile(stderr);
    fprintf(stderr, "kmstri: %s", prefix);
    print_escaped(stderr, message);
    fputc('\n', stderr);
    funlockfile(stderr);
}

static void print_lines(const char *prefix, const struct error *error) {
    for (const char *line = error->message, *end; *line; line = *end ? end + 1 : end) {
        end = strchrnul(line, '\n');
        fprintf(stderr, "kmstri: %s: %.*s\n", prefix, (int)(end - line), line);
    }
}

bool log_error(const struct error *error) {
    print_lines("error", error);
    return false;
}

void log_warning_lines(const struct error *error) {
    print_lines("warning", error);
}

void log_fatal(const char *format, ...) {
    LOG_ARGUMENTS("error: ", format);
    exit(EXIT_FAILURE);
}

void log_warning(const char *format, ...) {
    LOG_ARGUMENTS("warning: ", format);
}

void log_info(const char *format, ...) {
    LOG_ARGUMENTS("", format);
}

void log_debug(const char *format, ...) {
    if (!is_verbose)
        return;
    LOG_ARGUMENTS("debug: ", format);
}

void log_set_verbose(bool verbose) {
    is_verbose = verbose;
}
