#include "util/error.h"

#include "util/text.h"

#include <grp.h>
#include <stdarg.h>
#include <sys/stat.h>

// Sets `text` from the variadic arguments that follow `format`.
#define FORMAT_ARGUMENTS(text, format)                                                             \
    char text[ERROR_MESSAGE_CAPACITY];                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof(text), format, arguments);                                              \
    va_end(arguments)

bool error_set(struct error *error, enum error_code code, const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    error->code = code;
    *error->message = '\0';
    string_append_escaped(error->message, sizeof error->message, text);
    return false;
}

bool error_fail(struct error *error, const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    return error_set(error, ERROR_FAILED, "%s", text);
}

void error_append(struct error *error, const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    string_append_escaped(error->message, sizeof error->message, text);
}

bool error_add_line(struct error *error, const char *format, ...) {
    FORMAT_ARGUMENTS(text, format);
    if (!error->code)
        return error_fail(error, "%s", text);
    string_append(error->message, sizeof error->message, "\n");
    error_append(error, "%s", text);
    return false;
}

void error_merge(struct error *error, const struct error *other) {
    if (other->code > error->code)
        *error = *other;
}

bool error_set_permission_denied(struct error *error, const char *node_path) {
    struct stat status;
    const struct group *group = stat(node_path, &status) == 0 ? getgrgid(status.st_gid) : nullptr;
    if (!group || group->gr_gid == 0)
        return error_set(error, ERROR_PERMISSION,
                         "no permission to open %s, which has no group; start systemd-udevd, or "
                         "run as root",
                         node_path);
    return error_set(error, ERROR_PERMISSION,
                     "no permission to open %s, which belongs to group %s; run "
                     "\"sudo usermod -aG %s $USER\" and log in again",
                     node_path, group->gr_name, group->gr_name);
}
