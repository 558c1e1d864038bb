#include "util/uevent_monitor.h"

#include "util/alloc.h"
#include "util/clock.h"

#include <errno.h>
#include <libudev.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

// mdev receives a kernel uevent at the same time, and only then sets the node's group.
static const int64_t DEBOUNCE_NS = 250 * NS_PER_MS;

bool udevd_is_running(void) {
    return access("/run/udev/control", F_OK) == 0;
}

static bool add_to_epoll(int epoll_fd, int fd) {
    return epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}) == 0;
}

static struct udev_monitor *open_group(const struct uevent_monitor *owner, const char *group,
                                       const char *subsystem, struct error *error) {
    struct udev_monitor *monitor = udev_monitor_new_from_netlink(owner->udev, group);
    if (monitor &&
        udev_monitor_filter_add_match_subsystem_devtype(monitor, subsystem, nullptr) >= 0 &&
        udev_monitor_enable_receiving(monitor) >= 0 &&
        add_to_epoll(owner->fd, udev_monitor_get_fd(monitor)))
        return monitor;
    error_fail(error, "cannot receive uevents from netlink group \"%s\": %m", group);
    udev_monitor_unref(monitor);
    return nullptr;
}

bool uevent_monitor_init(struct uevent_monitor *monitor, const char *subsystem,
                         struct error *error) {
    *monitor = (struct uevent_monitor){.fd = epoll_create1(EPOLL_CLOEXEC),
                                       .udev = check_allocation(udev_new()),
                                       .debounce_fd = -1};
    monitor->udevd_monitor = open_group(monitor, "udev", subsystem, error);
    if (udevd_is_running())
        return monitor->udevd_monitor != nullptr;
    monitor->debounce_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (monitor->debounce_fd < 0 || !add_to_epoll(monitor->fd, monitor->debounce_fd))
        return error_fail(error, "cannot create the debounce timer: %m");
    monitor->kernel_monitor = open_group(monitor, "kernel", subsystem, error);
    return monitor->kernel_monitor != nullptr;
}

void uevent_monitor_finish(struct uevent_monitor *monitor) {
    if (monitor->debounce_fd >= 0)
        close(monitor->debounce_fd);
    udev_monitor_unref(monitor->kernel_monitor);
    udev_monitor_unref(monitor->udevd_monitor);
    udev_unref(monitor->udev);
    close(monitor->fd);
}

// Returns whether there was a uevent. ENOBUFS means that some were lost.
static bool drain_monitor(struct udev_monitor *monitor) {
    if (!monitor)
        return false;
    bool has_event = false;
    for (struct udev_device *device; (device = udev_monitor_receive_device(monitor));) {
        udev_device_unref(device);
        has_event = true;
    }
    return has_event || errno == ENOBUFS;
}

bool uevent_monitor_read_events(struct uevent_monitor *monitor) {
    uint64_t expiration_count;
    bool has_expired = monitor->debounce_fd >= 0 &&
                       read(monitor->debounce_fd, &expiration_count, sizeof expiration_count) > 0;
    if (drain_monitor(monitor->kernel_monitor))
        timerfd_settime(monitor->debounce_fd, 0,
                        &(struct itimerspec){.it_value.tv_nsec = DEBOUNCE_NS}, nullptr);
    return drain_monitor(monitor->udevd_monitor) || has_expired;
}
