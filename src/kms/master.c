#include "kms/master.h"

#include "util/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// In increasing order. Only root can list another user's descriptors, so process names count too.
enum match_confidence { MATCH_NONE, MATCH_NAME, MATCH_OPEN_DEVICE, MATCH_NAME_AND_OPEN_DEVICE };

struct candidate_process {
    enum match_confidence confidence;
    long pid;
    char name[32];
};

static bool is_known_drm_client(const char *name) {
    static const char *const names[] = {
        "kmstri", "plymouthd", "Xorg",        "labwc",        "wayfire",  "weston",
        "sway",   "cage",      "gnome-shell", "kwin_wayland", "kodi.bin", "kmscube",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static enum match_confidence match_process(long pid, const char *name, dev_t devnum) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%ld/fd", pid);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return is_known_drm_client(name) ? MATCH_NAME : MATCH_NONE;
    bool has_device_open = false;
    struct stat status;
    for (struct dirent *entry; !has_device_open && (entry = readdir(descriptors));)
        // NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): dirfd cannot fail on Linux
        has_device_open = fstatat(dirfd(descriptors), entry->d_name, &status, 0) == 0 &&
                          S_ISCHR(status.st_mode) && status.st_rdev == devnum;
    closedir(descriptors);
    if (!has_device_open)
        return MATCH_NONE;
    return is_known_drm_client(name) ? MATCH_NAME_AND_OPEN_DEVICE : MATCH_OPEN_DEVICE;
}

static struct candidate_process find_master_process(dev_t devnum) {
    struct candidate_process best = {};
    DIR *processes = opendir("/proc");
    if (!processes)
        return best;
    for (struct dirent *entry; (entry = readdir(processes));) {
        struct candidate_process process = {.pid = strtol(entry->d_name, nullptr, 10)};
        // PID 1 and logind only store descriptors for a compositor.
        if (process.pid <= 1 || process.pid == getpid() ||
            !sysfs_read_line(process.name, sizeof process.name, "/proc/%ld/comm", process.pid) ||
            strcmp(process.name, "systemd-logind") == 0)
            continue;
        process.confidence = match_process(process.pid, process.name, devnum);
        if (process.confidence > best.confidence)
            best = process;
    }
    closedir(processes);
    return best;
}

bool kms_describe_busy_master(const struct kms_device *device, struct error *error) {
    struct candidate_process process = find_master_process(device->devnum);
    char cgroup[256], description[80] = "";
    sysfs_read_line(cgroup, sizeof cgroup, "/proc/%ld/cgroup", process.pid);
    if (strstr(cgroup, "/kmstri.service"))
        return error_set(error, ERROR_MASTER_BUSY,
                         "the kmstri service is DRM master of %s; stop it with "
                         "\"sudo systemctl stop kmstri\"",
                         device->path);
    if (process.confidence)
        snprintf(description, sizeof description, " (%s%s, process %ld)",
                 process.confidence == MATCH_NAME ? "probably " : "", process.name, process.pid);
    return error_set(error, ERROR_MASTER_BUSY,
                     "another program%s is DRM master of %s; stop it (for a desktop, "
                     "\"sudo systemctl stop display-manager\") or switch to a free VT with "
                     "Ctrl+Alt+F3; running as root does not help",
                     description, device->path);
}
