#include "util/file.h"

#include "util/alloc.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *read_stream(const char *path, FILE *stream, int max_mib, size_t *size,
                         struct error *error) {
    struct stat status = {};
    fstat(fileno(stream), &status);
    if (!S_ISREG(status.st_mode)) {
        error_fail(error, "%s is a %s; specify a regular file", path,
                   S_ISDIR(status.st_mode)    ? "directory"
                   : S_ISFIFO(status.st_mode) ? "pipe"
                                              : "device");
        return nullptr;
    }
    if (status.st_size > (off_t)max_mib << 20) {
        error_fail(error, "%s exceeds the size limit of %d MiB; check the path", path, max_mib);
        return nullptr;
    }
    char *data = xcalloc(status.st_size + 1, 1);
    *size = fread(data, 1, status.st_size, stream);
    if (*size > 0 && !ferror(stream))
        return data;
    if (ferror(stream))
        error_fail(error, "cannot read %s: %m", path);
    else
        error_fail(error, "%s is empty", path);
    free(data);
    return nullptr;
}

char *file_read(const char *path, int max_mib, size_t *size, struct error *error) {
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) {
        error_fail(error, "cannot read %s: %m; check the path and its permissions", path);
        return nullptr;
    }
    FILE *stream = check_allocation(fdopen(fd, "r"));
    char *data = read_stream(path, stream, max_mib, size, error);
    fclose(stream);
    return data;
}

char *path_resolve_sibling(const char *path, const char *name) {
    const char *slash = *name == '/' ? nullptr : strrchr(path, '/');
    return string_format("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}
