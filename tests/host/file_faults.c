// Preloaded by test_output_files.py. Each FAULT_* environment variable injects one fault.
#undef _FILE_OFFSET_BITS // would rename open() to open64()
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(*-parameter-name,*-reserved-identifier,cert-dcl*)
void *__libc_calloc(size_t count, size_t size);

int open64(const char *path, int flags, ...) {
    int is_tmpfile = (flags & O_TMPFILE) == O_TMPFILE;
    if (is_tmpfile && getenv("FAULT_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = is_tmpfile || (flags & O_CREAT) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat64(AT_FDCWD, path, flags, mode);
}

int rename(const char *old_path, const char *new_path) {
    if (getenv("FAULT_SIGTERM_IN_RENAME"))
        raise(SIGTERM);
    return renameat(AT_FDCWD, old_path, AT_FDCWD, new_path);
}

void *calloc(size_t count, size_t size) {
    if (count == (size_t)111 * 111 && size == 4 && getenv("FAULT_NO_MEMORY"))
        return NULL;
    return __libc_calloc(count, size);
}
// NOLINTEND(*-parameter-name,*-reserved-identifier,cert-dcl*)
