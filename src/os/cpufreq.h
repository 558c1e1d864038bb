// How much slower the CPU could suddenly become. Raspberry Pi OS's ondemand governor drops the
// clock to as little as a third, 5 s after the last heavy load.
#pragma once

struct cpufreq {
    int current_fd; // -1 unless the governor changes the clock by itself
    double min_khz;
};

// `sysfs_root` is "" except in tests.
void cpufreq_init(struct cpufreq *cpufreq, const char *sysfs_root);
void cpufreq_finish(struct cpufreq *cpufreq);

// The current clock over the lowest that the governor may choose: 1 or more.
double cpufreq_get_max_slowdown(const struct cpufreq *cpufreq);
