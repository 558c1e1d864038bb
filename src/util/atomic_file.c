#include "util/atomic_file.h"

#include "util/alloc.h"
#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { TEMPORARY_PATH_SIZE = PATH_MAX + 64 };

static bool report_failure(struct atomic_file *file, struct error *error) {
    error_fail(error, "cannot write %s: %s; choose another path", file->path, strerror(errno));
    atomic_file_discard(file);
    return false;
}

// Signals are blocked while a temporary file has a name. Returns the previous mask.
static sigset_t block_signals(void) {
    sigset_t all_signals, previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask);
    return previous_mask;
}

static void format_temporary_path(const struct atomic_file *file, char path[TEMPORARY_PATH_SIZE]) {
    snprintf(path, TEMPORARY_PATH_SIZE, "%s/.kmstri-%d-%" PRId64, file->target.directory, getpid(),
             get_time_ns());
}

static FILE *open_descriptor(int fd) {
    if (fd == STDOUT_FILENO)
        return stdout;
    // An inherited descriptor never has FD_CLOEXEC; one that has it belongs to another output.
    if (fcntl(fd, F_GETFD) != 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        return nullptr;
    }
    int duplicate_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return duplicate_fd < 0 ? nullptr : fdopen(duplicate_fd, "w");
}

static FILE *open_temporary_file(struct atomic_file *file) {
    int fd = open(file->target.directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    file->is_linkable = fd >= 0;
    if (fd < 0) { // FAT, 9p and NFS lack O_TMPFILE
        char path[TEMPORARY_PATH_SIZE];
        format_temporary_path(file, path);
        sigset_t previous_mask = block_signals();
        fd = open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
        if (fd >= 0)
            unlink(path);
        pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    }
    return fd < 0 ? nullptr : fdopen(fd, "w");
}

// Whether errno rules out a replacement file, but not an overwrite. EBUSY: a bind mount. EINVAL: an
// owner outside the user namespace.
static bool is_replacement_denied(void) {
    return errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY ||
           errno == EINVAL || errno == ENOTSUP;
}

static FILE *open_stream(struct atomic_file *file) {
    if (!output_target_resolve(&file->target, file->path))
        return nullptr;
    if (file->target.descriptor >= 0)
        return open_descriptor(file->target.descriptor);
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return fopen(file->path, "we");
    if (exists && access(file->path, W_OK) != 0)
        return nullptr;
    file->is_staged = true;
    FILE *stream = open_temporary_file(file);
    if (stream || !exists || !is_replacement_denied())
        return stream;
    stream = tmpfile(); // the target is writable, but its directory is not
    if (stream)
        fcntl(fileno(stream), F_SETFD, FD_CLOEXEC);
    return stream;
}

bool atomic_file_open(struct atomic_file *file, const char *path, struct error *error) {
    *file = (struct atomic_file){.path = path};
    file->stream = open_stream(file);
    return file->stream || report_failure(file, error);
}

static bool copy_extended_attributes(const char *path, int fd) {
    // The directory's default ACL applies to new files only.
    fremovexattr(fd, "system.posix_acl_access");
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t names_size = listxattr(path, names, sizeof names);
    for (ssize_t offset = 0; offset < names_size; offset += (ssize_t)strlen(names + offset) + 1) {
        ssize_t value_size = getxattr(path, names + offset, value, sizeof value);
        if (value_size < 0 || fsetxattr(fd, names + offset, value, value_size, 0) != 0)
            return false;
    }
    return true;
}

static bool copy_metadata(const char *path, int fd) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT;
    return copy_extended_attributes(path, fd) && fchmod(fd, status.st_mode & 0777) == 0 &&
           fchown(fd, status.st_uid, status.st_gid) == 0;
}

static bool copy_staged_data(const struct atomic_file *file, int fd) {
    char buffer[1 << 16];
    for (off_t offset = 0;;) {
        ssize_t size = pread(fileno(file->stream), buffer, sizeof buffer, offset);
        if (size <= 0)
            return size == 0 && ftruncate(fd, offset) == 0 && fsync(fd) == 0;
        size = write(fd, buffer, size);
        if (size < 0)
            return false;
        offset += size;
    }
}

// Creates `path` with the staged data and the target's metadata.
static bool create_replacement(const struct atomic_file *file, const char *path) {
    if (file->is_linkable) {
        int staging_fd = fileno(file->stream);
        char staging_path[32];
        snprintf(staging_path, sizeof staging_path, "/proc/self/fd/%d", staging_fd);
        if (!copy_metadata(file->target.path, staging_fd) || fsync(staging_fd) != 0)
            return false;
        if (linkat(AT_FDCWD, staging_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
            return true;
    }
    int fd = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool is_created = copy_metadata(file->target.path, fd) && copy_staged_data(file, fd);
    return close(fd) == 0 && is_created;
}

static bool replace_target(const struct atomic_file *file) {
    char path[TEMPORARY_PATH_SIZE];
    format_temporary_path(file, path);
    if (create_replacement(file, path) && rename(path, file->target.path) == 0)
        return true;
    int error = errno;
    unlink(path);
    errno = error;
    return false;
}

static bool overwrite_target(const struct atomic_file *file) {
    int fd = open(file->target.path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    // Reserving the space first makes a full disk fail before any old data is overwritten.
    bool has_space = fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, ftello(file->stream)) == 0 ||
                     (errno != ENOSPC && errno != EDQUOT);
    bool is_written = has_space && copy_staged_data(file, fd);
    return close(fd) == 0 && is_written;
}

static bool publish_staged_data(const struct atomic_file *file) {
    struct stat status;
    if (stat(file->target.path, &status) != 0)
        return replace_target(file);
    if (status.st_nlink > 1)
        return overwrite_target(file);
    return replace_target(file) || (is_replacement_denied() && overwrite_target(file));
}

bool atomic_file_commit(struct atomic_file *file, struct error *error) {
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return report_failure(file, error);
    sigset_t previous_mask = block_signals();
    bool is_published = !file->is_staged || publish_staged_data(file);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    if (!is_published)
        return report_failure(file, error);
    atomic_file_discard(file);
    return true;
}

void atomic_file_discard(struct atomic_file *file) {
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    file->stream = nullptr;
}
