#include "util/sysfs.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool sysfs_read_line(char *line, size_t capacity, const char *path_format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    FILE *file = fopen(path, "re");
    bool has_line = file && fgets(line, (int)capacity, file);
    if (file)
        fclose(file);
    char *end = has_line ? strchrnul(line, '\n') : line;
    *end = '\0';
    return has_line;
}
