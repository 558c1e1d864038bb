#include "bench/sensors.h"

#include "util/macros.h"
#include "util/sysfs.h"
#include "util/text.h"

#include <dirent.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void read_board_model(struct sensors *sensors) {
    char *board = sensors->board, vendor[64], product[64];
    size_t size = sizeof sensors->board;
    if (sysfs_read_line(board, size, "%s/proc/device-tree/model", sensors->root))
        return;
    sysfs_read_line(vendor, sizeof vendor, "%s/sys/class/dmi/id/sys_vendor", sensors->root);
    sysfs_read_line(product, sizeof product, "%s/sys/class/dmi/id/product_name", sensors->root);
    string_append(board, size, "%s%s%s", vendor, *vendor && *product ? " " : "", product);
}

// hwmon indexes depend on the probe order, so search by name.
static void find_voltage_alarm(struct sensors *sensors) {
    char path[PATH_MAX], name[32];
    snprintf(path, sizeof path, "%s/sys/class/hwmon", sensors->root);
    DIR *directory = opendir(path);
    if (!directory)
        return;
    for (const struct dirent *entry; !*sensors->alarm_path && (entry = readdir(directory));)
        if (sysfs_read_line(name, sizeof name, "%s/%s/name", path, entry->d_name) &&
            strcmp(name, "rpi_volt") == 0)
            string_append(sensors->alarm_path, sizeof sensors->alarm_path, "%s/%s/in0_lcrit_alarm",
                          path, entry->d_name);
    closedir(directory);
}

static double read_temperature_c(const struct sensors *sensors) {
    char line[32], *rest;
    sysfs_read_line(line, sizeof line, "%s/sys/class/thermal/thermal_zone0/temp", sensors->root);
    long millidegrees = strtol(line, &rest, 10);
    return rest != line && !*rest ? (double)millidegrees / 1000 : NAN;
}

void sensors_init(struct sensors *sensors, const char *root) {
    *sensors = (struct sensors){.root = root,
                                .peak_c = NAN,
                                .throttle_flags = THROTTLE_UNKNOWN,
                                .min_cpu_mhz = NAN,
                                .max_cpu_mhz = NAN,
                                .gpu_counters = {NAN, NAN}};
    read_board_model(sensors);
    bool has_soft_limit = strstr(sensors->board, "Raspberry Pi 3 Model A Plus") ||
                          strstr(sensors->board, "Raspberry Pi 3 Model B Plus");
    sensors->throttle_c = has_soft_limit ? 60 : 80;
    sysfs_read_line(sensors->governor, sizeof sensors->governor,
                    "%s/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", root);
    find_voltage_alarm(sensors);
    sensors_read_sample(sensors);
    sensors->start_c = sensors->peak_c;
}

void sensors_read_sample(struct sensors *sensors) {
    sensors->peak_c = fmax(sensors->peak_c, read_temperature_c(sensors));
    int flags = firmware_read_throttle_flags(sensors->root);
    if (flags != THROTTLE_UNKNOWN)
        sensors->throttle_flags = flags | MAX(sensors->throttle_flags, 0);
    // Latch VOLTAGE_LOW, because the alarm clears when the supply recovers.
    char alarm[8];
    if (sensors->voltage != VOLTAGE_LOW && *sensors->alarm_path &&
        sysfs_read_line(alarm, sizeof alarm, "%s", sensors->alarm_path))
        sensors->voltage = strcmp(alarm, "1") == 0 ? VOLTAGE_LOW : VOLTAGE_NORMAL;
}

// v3d's table has the columns queue, timestamp, jobs and runtime. Binning overlaps rendering, so
// only the render queue counts.
static struct gpu_counters read_gpu_counters(const char *root) {
    struct gpu_counters counters = {NAN, NAN};
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/sys/class/drm/renderD*/device/gpu_stats", root);
    glob_t paths = {};
    FILE *file = glob(pattern, 0, nullptr, &paths) == 0 ? fopen(*paths.gl_pathv, "re") : nullptr;
    globfree(&paths);
    if (!file)
        return counters;
    static const char queue[] = "render\t";
    for (char line[128]; fgets(line, sizeof line, file);)
        if (strncmp(line, queue, strlen(queue)) == 0) {
            counters.clock_ns = strtod(line + strlen(queue), nullptr);
            counters.busy_ns = strtod(strrchr(line, '\t'), nullptr);
        }
    fclose(file);
    return counters;
}

void sensors_read_load(struct sensors *sensors, bool is_measuring) {
    struct gpu_counters previous = sensors->gpu_counters;
    sensors->gpu_counters = read_gpu_counters(sensors->root);
    if (!is_measuring)
        return;
    if (sensors->gpu_counters.clock_ns > previous.clock_ns) {
        sensors->gpu_elapsed_ns += sensors->gpu_counters.clock_ns - previous.clock_ns;
        sensors->gpu_busy_ns += sensors->gpu_counters.busy_ns - previous.busy_ns;
    }
    char khz[32];
    if (sysfs_read_line(khz, sizeof khz, "%s/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq",
                        sensors->root)) {
        sensors->min_cpu_mhz = fmin(sensors->min_cpu_mhz, strtod(khz, nullptr) / 1000);
        sensors->max_cpu_mhz = fmax(sensors->max_cpu_mhz, strtod(khz, nullptr) / 1000);
    }
}

double sensors_get_gpu_busy_percent(const struct sensors *sensors) {
    return sensors->gpu_elapsed_ns > 0 ? 100 * sensors->gpu_busy_ns / sensors->gpu_elapsed_ns : NAN;
}

bool sensors_has_reached_thermal_limit(const struct sensors *sensors) {
    return sensors->peak_c >= sensors->throttle_c;
}
