#include "input/discovery.h"

#include "util/alloc.h"
#include "util/sysfs.h"
#include "util/uevent_monitor.h"

#include <dirent.h>
#include <errno.h>
#include <libudev.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define INPUT_DIRECTORY "/dev/input"

static void read_attribute(dev_t devnum, const char *attribute, char *value, size_t capacity) {
    sysfs_read_line(value, capacity, "/sys/dev/char/%u:%u/device/%s", major(devnum), minor(devnum),
                    attribute);
}

void discovery_read_name(dev_t devnum, char *name, size_t capacity) {
    read_attribute(devnum, "name", name, capacity);
}

static struct code_bitmap read_bitmap(dev_t devnum, const char *attribute) {
    char text[512];
    read_attribute(devnum, attribute, text, sizeof text);
    return code_bitmap_parse(text);
}

static bool property_differs(struct udev_device *device, const char *key, const char *expected) {
    const char *value = udev_device_get_property_value(device, key);
    return value && strcmp(value, expected) != 0;
}

static void read_udev_properties(struct udev *udev, struct discovered_device *device) {
    struct udev_device *record = udev_device_new_from_devnum(udev, 'c', device->devnum);
    if (!record)
        return;
    device->awaits_udevd = udev_device_get_is_initialized(record) <= 0;
    device->is_ignored = property_differs(record, "LIBINPUT_IGNORE_DEVICE", "0") ||
                         property_differs(record, "ID_SEAT", "seat0");
    device->calibration =
        calibration_parse(udev_device_get_property_value(record, "LIBINPUT_CALIBRATION_MATRIX"));
    snprintf(device->mapping.screen_name, sizeof device->mapping.screen_name, "%s",
             udev_device_get_property_value(record, "WL_OUTPUT") ?: "");
    udev_device_unref(record);
}

// `udev` is nullptr if udevd is not running.
static void probe_node(struct udev *udev, const char *path, discovery_visitor *visit, void *data) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISCHR(status.st_mode))
        return;
    dev_t devnum = status.st_rdev;
    struct discovered_device device = {
        .path = path,
        .devnum = devnum,
        .capabilities = {.keys = read_bitmap(devnum, "capabilities/key"),
                         .relative_axes = read_bitmap(devnum, "capabilities/rel"),
                         .absolute_axes = read_bitmap(devnum, "capabilities/abs"),
                         .properties = read_bitmap(devnum, "properties")},
        .calibration = calibration_parse(nullptr),
    };
    if (!capabilities_has_keys(&device.capabilities) &&
        capabilities_get_pointer_type(&device.capabilities) == POINTER_NONE)
        return;
    device.mapping.is_touchscreen =
        capabilities_get_pointer_type(&device.capabilities) == POINTER_TOUCHSCREEN;
    if (udev)
        read_udev_properties(udev, &device);
    visit(data, &device);
}

static int is_event_node(const struct dirent *entry) {
    return strncmp(entry->d_name, "event", strlen("event")) == 0;
}

// udev_enumerate would resolve the sysfs path of every input device, which slows start-up.
bool discovery_scan_devices(discovery_visitor *visit, void *data, struct error *error) {
    struct dirent **entries;
    int entry_count = scandir(INPUT_DIRECTORY, &entries, is_event_node, versionsort);
    if (entry_count < 0)
        return errno == ENOENT || error_fail(error, "cannot list " INPUT_DIRECTORY ": %m");
    struct udev *udev = udevd_is_running() ? check_allocation(udev_new()) : nullptr;
    for (int i = 0; i < entry_count; i++) {
        char path[sizeof INPUT_DIRECTORY + sizeof entries[i]->d_name];
        snprintf(path, sizeof path, INPUT_DIRECTORY "/%s", entries[i]->d_name);
        probe_node(udev, path, visit, data);
        free(entries[i]);
    }
    free((void *)entries);
    udev_unref(udev);
    return true;
}
