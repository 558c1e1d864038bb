// A daily range of local time, and a timer for it that follows the wall clock.
#pragma once

#include "os/event_loop.h"

#include <time.h>

// In minutes after midnight. It wraps if `end` is before `start`; all zero is never.
struct daily_range {
    int start, end;
};

// "HH:MM-HH:MM".
bool daily_range_parse(const char *text, struct daily_range *range);
bool daily_range_contains(struct daily_range range, time_t time);

// Fires at each full minute, and when the clock is set. Testing the range that often is right
// across daylight saving and a change of time zone, with no date arithmetic.
struct minute_timer {
    int fd;
    struct event_source source;
    event_handler *on_minute;
    void *data;
};

void minute_timer_init(struct minute_timer *timer, struct event_loop *loop,
                       event_handler *on_minute, void *data);
// Accepts a zeroed timer.
void minute_timer_finish(struct minute_timer *timer);
