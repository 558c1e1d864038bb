// CLOCK_MONOTONIC, which is also the clock of page-flip and input event timestamps.
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1'000'000)
#define NS_PER_S INT64_C(1'000'000'000)

static inline int64_t get_clock_ns(clockid_t clock) {
    struct timespec time = {};
    clock_gettime(clock, &time);
    return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static inline int64_t get_time_ns(void) {
    return get_clock_ns(CLOCK_MONOTONIC);
}

static inline double ns_to_ms(int64_t ns) {
    return (double)ns / NS_PER_MS;
}

static inline double ns_to_s(int64_t ns) {
    return (double)ns / NS_PER_S;
}
