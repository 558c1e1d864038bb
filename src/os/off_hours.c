#include "os/off_hours.h"

#include "util/clock.h"
#include "util/log.h"

#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { MINUTES_PER_DAY = 24 * 60 };

// Returns the text after "H:MM", or nullptr.
static const char *parse_time(const char *text, int *minutes) {
    static const char digits[] = "0123456789";
    text += strspn(text, " ");
    size_t length = strspn(text, digits);
    if (length < 1 || length > 2 || text[length] != ':' || strspn(text + length + 1, digits) != 2)
        return nullptr;
    long minute = strtol(text + length + 1, nullptr, 10);
    *minutes = (int)(60 * strtol(text, nullptr, 10) + minute);
    text += length + 3;
    return minute < 60 && *minutes <= MINUTES_PER_DAY ? text + strspn(text, " ") : nullptr;
}

bool daily_range_parse(const char *text, struct daily_range *range) {
    text = parse_time(text, &range->start);
    text = text && *text == '-' ? parse_time(text + 1, &range->end) : nullptr;
    return text && !*text && range->start % MINUTES_PER_DAY != range->end % MINUTES_PER_DAY;
}

bool daily_range_contains(struct daily_range range, time_t time) {
    struct tm local = {};
    tzset(); // localtime_r does not notice a new time zone
    localtime_r(&time, &local);
    int minutes = 60 * local.tm_hour + local.tm_min;
    return range.start <= range.end ? minutes >= range.start && minutes < range.end
                                    : minutes >= range.start || minutes < range.end;
}

static void arm_timer(const struct minute_timer *timer) {
    time_t next_minute = (time_t)(get_clock_ns(CLOCK_REALTIME) / NS_PER_S / 60 + 1) * 60;
    timerfd_settime(timer->fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
                    &(struct itimerspec){.it_value.tv_sec = next_minute}, nullptr);
}

static void on_expiry(void *data) {
    const struct minute_timer *timer = data;
    (void)!read(timer->fd, &(uint64_t){0}, sizeof(uint64_t));
    arm_timer(timer);
    timer->on_minute(timer->data);
}

void minute_timer_init(struct minute_timer *timer, struct event_loop *loop,
                       event_handler *on_minute, void *data) {
    *timer = (struct minute_timer){.fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK),
                                   .on_minute = on_minute,
                                   .data = data};
    if (timer->fd < 0)
        log_fatal("timerfd_create failed: %m");
    arm_timer(timer);
    event_source_init_fd(&timer->source, loop, timer->fd, on_expiry, timer);
}

void minute_timer_finish(struct minute_timer *timer) {
    if (!timer->on_minute)
        return;
    event_source_finish(&timer->source);
    close(timer->fd);
    *timer = (struct minute_timer){};
}
