#include "input/evdev.h"

#include "input/discovery.h"
#include "input/keyboard.h"
#include "input/translator.h"
#include "util/alloc.h"
#include "util/log.h"
#include "util/uevent_monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

struct evdev_device {
    LIST_ENTRY(evdev_device) link;
    dev_t devnum;
    int fd;
    struct libevdev *evdev;
    struct translator translator;
    bool is_grabbed;
};

struct evdev_input {
    struct pointer *pointer;
    action_handler *on_action;
    void *data;
    int epoll_fd; // data.ptr is a device, or nullptr for hotplug
    struct uevent_monitor hotplug;
    LIST_HEAD(, evdev_device) devices;
    struct evdev_device *vt_switch_device; // source of the last ACTION_SWITCH_VT, or nullptr
    modifier_mask modifiers;
    bool has_permission_warning;
};

static void close_device(struct evdev_input *input, struct evdev_device *device) {
    if (input->vt_switch_device == device)
        input->vt_switch_device = nullptr;
    if (device->is_grabbed)
        keyboard_ungrab(device->fd);
    translator_finish(&device->translator);
    libevdev_free(device->evdev);
    // close() does not remove it while a forked child has a copy of the descriptor.
    epoll_ctl(input->epoll_fd, EPOLL_CTL_DEL, device->fd, nullptr);
    close(device->fd);
    LIST_REMOVE(device, link);
    free(device);
}

static void report_open_failure(struct evdev_input *input, const struct discovered_device *node) {
    if ((errno != EACCES && errno != EPERM) || node->awaits_udevd ||
        input->has_permission_warning) {
        log_debug("cannot open %s: %m", node->path);
        return;
    }
    struct error error = {};
    error_set_permission_denied(&error, node->path);
    log_warning("running without input, so key presses reach the console: %s", error.message);
    input->has_permission_warning = true;
}

static void apply_udev_properties(struct evdev_device *device,
                                  const struct discovered_device *node) {
    device->translator.calibration = node->calibration;
    device->translator.mapping = node->mapping;
}

static void open_device(struct evdev_input *input, const struct discovered_device *node) {
    // Write access is for the key events that keyboard.c injects.
    int fd = open(node->path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        report_open_failure(input, node);
        return;
    }
    struct evdev_device *device = xcalloc(1, sizeof *device);
    *device = (struct evdev_device){.devnum = node->devnum, .fd = fd};
    if (libevdev_new_from_fd(fd, &device->evdev) < 0 ||
        libevdev_set_clock_id(device->evdev, CLOCK_MONOTONIC) < 0 ||
        epoll_ctl(input->epoll_fd, EPOLL_CTL_ADD, fd,
                  &(struct epoll_event){EPOLLIN, {.ptr = device}}) != 0) {
        log_debug("cannot initialize %s: %m", node->path);
        libevdev_free(device->evdev);
        free(device);
        close(fd);
        return;
    }
    LIST_INSERT_HEAD(&input->devices, device, link);
    translator_init(&device->translator, device->evdev,
                    capabilities_get_pointer_type(&node->capabilities), input->pointer,
                    &input->modifiers);
    apply_udev_properties(device, node);
    // If another process has the grab, the VT receives no keys either.
    device->is_grabbed = capabilities_has_text_keys(&node->capabilities) && keyboard_grab(fd);
    log_debug("opened %s (%s)%s", node->path, libevdev_get_name(device->evdev),
              device->is_grabbed ? " with a grab" : "");
}

// Returns false if the device has been removed.
static bool read_device_events(struct evdev_input *input, struct evdev_device *device) {
    for (bool is_resynchronizing = false;;) {
        struct input_event event;
        int status = libevdev_next_event(
            device->evdev, is_resynchronizing ? LIBEVDEV_READ_FLAG_SYNC : LIBEVDEV_READ_FLAG_NORMAL,
            &event);
        if (status < 0 && !(status == -EAGAIN && is_resynchronizing))
            return status == -EAGAIN || status == -EINTR;
        // After SYN_DROPPED, libevdev generates the events that lead to the current state.
        is_resynchronizing = status == LIBEVDEV_READ_STATUS_SYNC;
        if (status < 0)
            continue;
        struct action action = translator_handle_event(&device->translator, &event);
        if (action.kind == ACTION_SWITCH_VT)
            input->vt_switch_device = device;
        if (action.kind != ACTION_NONE || action.key_code)
            input->on_action(input->data, action);
    }
}

static struct evdev_device *find_device(const struct evdev_input *input, dev_t devnum) {
    struct evdev_device *device;
    LIST_FOREACH (device, &input->devices, link) {
        if (device->devnum == devnum)
            return device;
    }
    return nullptr;
}

static void on_device_discovered(void *data, const struct discovered_device *node) {
    struct evdev_input *input = data;
    struct evdev_device *device = find_device(input, node->devnum);
    // The read detects a removed device whose devnum has been reused.
    if (device && !node->is_ignored && read_device_events(input, device)) {
        apply_udev_properties(device, node);
        return;
    }
    if (device)
        close_device(input, device);
    if (!node->is_ignored)
        open_device(input, node);
}

static void scan_devices(struct evdev_input *input) {
    struct error error = {};
    if (!discovery_scan_devices(on_device_discovered, input, &error))
        log_warning("running without input: %s", error.message);
}

struct evdev_input *evdev_input_create(struct pointer *pointer, action_handler *on_action,
                                       void *data) {
    struct evdev_input *input = xcalloc(1, sizeof *input);
    *input = (struct evdev_input){.pointer = pointer,
                                  .on_action = on_action,
                                  .data = data,
                                  .epoll_fd = epoll_create1(EPOLL_CLOEXEC)};
    if (input->epoll_fd < 0)
        log_fatal("epoll_create1 failed for the input devices: %m");
    // Before the scan, so that no device is missed in between.
    struct error error = {};
    if (!uevent_monitor_init(&input->hotplug, "input", &error))
        log_warning("input hotplug is disabled: %s", error.message);
    epoll_ctl(input->epoll_fd, EPOLL_CTL_ADD, input->hotplug.fd,
              &(struct epoll_event){.events = EPOLLIN});
    scan_devices(input);
    return input;
}

void evdev_input_destroy(struct evdev_input *input) {
    for (struct evdev_device *device = LIST_FIRST(&input->devices), *next; device; device = next) {
        next = LIST_NEXT(device, link);
        close_device(input, device);
    }
    uevent_monitor_finish(&input->hotplug);
    close(input->epoll_fd);
    free(input);
}

int evdev_input_get_fd(const struct evdev_input *input) {
    return input->epoll_fd;
}

void evdev_input_dispatch_events(struct evdev_input *input) {
    // One source per call, because a scan can free a device that a second event would point to.
    struct epoll_event event;
    if (epoll_wait(input->epoll_fd, &event, 1, 0) != 1)
        return;
    struct evdev_device *device = event.data.ptr;
    if (!device) {
        if (uevent_monitor_read_events(&input->hotplug))
            scan_devices(input);
    } else if (!read_device_events(input, device) || event.events & (EPOLLHUP | EPOLLERR)) {
        close_device(input, device);
    }
}

void evdev_input_forward_vt_switch(struct evdev_input *input, int vt) {
    struct evdev_device *device = input->vt_switch_device;
    if (!device || !device->is_grabbed)
        return;
    keyboard_forward_vt_switch(device->fd, action_get_vt_key(vt));
    close_device(input, device); // or the injected keys would be read as another switch
}

struct enumeration {
    input_device_visitor *visit;
    void *data;
};

static void on_device_enumerated(void *data, const struct discovered_device *node) {
    const struct enumeration *enumeration = data;
    const char *kind = capabilities_get_kind_name(&node->capabilities);
    if (!kind || node->is_ignored)
        return;
    char name[256];
    discovery_read_name(node->devnum, name, sizeof name);
    enumeration->visit(enumeration->data, (struct input_device_info){node->path, name, kind});
}

bool enumerate_input_devices(input_device_visitor *visit, void *data, struct error *error) {
    return discovery_scan_devices(on_device_enumerated, &(struct enumeration){visit, data}, error);
}
