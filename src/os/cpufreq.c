#include "os/cpufreq.h"

#include "util/sysfs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define POLICY_PATH "%s/sys/devices/system/cpu/cpufreq/policy0/"

void cpufreq_init(struct cpufreq *cpufreq, const char *sysfs_root) {
    char governor[32], min_khz[32], path[PATH_MAX];
    sysfs_read_line(governor, sizeof governor, POLICY_PATH "scaling_governor", sysfs_root);
    sysfs_read_line(min_khz, sizeof min_khz, POLICY_PATH "scaling_min_freq", sysfs_root);
    *cpufreq = (struct cpufreq){.current_fd = -1, .min_khz = strtod(min_khz, nullptr)};
    bool is_dynamic = strcmp(governor, "ondemand") == 0 || strcmp(governor, "schedutil") == 0 ||
                      strcmp(governor, "conservative") == 0;
    snprintf(path, sizeof path, POLICY_PATH "scaling_cur_freq", sysfs_root);
    if (is_dynamic && cpufreq->min_khz > 0)
        cpufreq->current_fd = open(path, O_RDONLY | O_CLOEXEC);
}

void cpufreq_finish(struct cpufreq *cpufreq) {
    if (cpufreq->current_fd >= 0)
        close(cpufreq->current_fd);
}

double cpufreq_get_max_slowdown(const struct cpufreq *cpufreq) {
    char current_khz[32] = "";
    if (cpufreq->current_fd < 0 ||
        pread(cpufreq->current_fd, current_khz, sizeof current_khz - 1, 0) <= 0)
        return 1;
    return MAX(strtod(current_khz, nullptr) / cpufreq->min_khz, 1);
}
