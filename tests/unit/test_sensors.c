// The sensors, on a fake /sys and /proc.
#include "testing.h"

#include "bench/sensors.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODEL "proc/device-tree/model"
#define TEMPERATURE "sys/class/thermal/thermal_zone0/temp"
#define ALARM "sys/class/hwmon/hwmon2/in0_lcrit_alarm"

static char root[64];

static int create_root(void **) {
    snprintf(root, sizeof root, "/tmp/kmstri-sensors-XXXXXX");
    return mkdtemp(root) == nullptr;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

static int remove_root(void **) {
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

// Like the kernel, terminates a device tree string with NUL and a sysfs value with a newline.
static void write_file(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fprintf(file, "%s%c", text, strcmp(name, MODEL) == 0 ? '\0' : '\n');
    fclose(file);
}

static void test_missing_files_leave_values_unknown(void **) {
    struct sensors sensors;
    sensors_init(&sensors, root);
    sensors_read_sample(&sensors);
    assert_string_equal(sensors.board, "");
    assert_string_equal(sensors.governor, "");
    assert_true(isnan(sensors.start_c) && isnan(sensors.peak_c));
    assert_false(sensors_has_reached_thermal_limit(&sensors));
    assert_int_equal(sensors.voltage, VOLTAGE_UNKNOWN);
}

static void test_board_prefers_device_tree_to_dmi(void **) {
    write_file("sys/class/dmi/id/sys_vendor", "QEMU");
    write_file("sys/class/dmi/id/product_name", "Standard PC");
    write_file("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "ondemand");
    struct sensors sensors;
    sensors_init(&sensors, root);
    assert_string_equal(sensors.board, "QEMU Standard PC");
    assert_string_equal(sensors.governor, "ondemand");
    write_file(MODEL, "Raspberry Pi 5 Model B Rev 1.0");
    sensors_init(&sensors, root);
    assert_string_equal(sensors.board, "Raspberry Pi 5 Model B Rev 1.0");
}

static void test_temperature_records_start_and_peak(void **) {
    write_file(MODEL, "Raspberry Pi 4 Model B Rev 1.4");
    write_file(TEMPERATURE, "79999");
    struct sensors sensors;
    sensors_init(&sensors, root);
    assert_false(sensors_has_reached_thermal_limit(&sensors));
    static const char *const readings[] = {"80500", "", "99999 degrees", "50000"};
    for (int i = 0; i < 4; i++) {
        write_file(TEMPERATURE, readings[i]);
        sensors_read_sample(&sensors);
    }
    assert_float_equal(sensors.start_c, 79.999, 1e-4);
    assert_float_equal(sensors.peak_c, 80.5, 1e-4);
    assert_true(sensors_has_reached_thermal_limit(&sensors));
}

static void test_pi_3b_plus_has_lower_thermal_limit(void **) {
    write_file(TEMPERATURE, "60000");
    struct sensors sensors;
    write_file(MODEL, "Raspberry Pi 3 Model B Rev 1.2");
    sensors_init(&sensors, root);
    assert_false(sensors_has_reached_thermal_limit(&sensors));
    write_file(MODEL, "Raspberry Pi 3 Model B Plus Rev 1.3");
    sensors_init(&sensors, root);
    assert_true(sensors_has_reached_thermal_limit(&sensors));
}

static void test_under_voltage_is_latched(void **) {
    write_file("sys/class/hwmon/hwmon0/name", "another");
    write_file("sys/class/hwmon/hwmon0/in0_lcrit_alarm", "1");
    write_file("sys/class/hwmon/hwmon2/name", "rpi_volt");
    write_file(ALARM, "0");
    struct sensors sensors;
    sensors_init(&sensors, root);
    assert_int_equal(sensors.voltage, VOLTAGE_NORMAL);
    write_file(ALARM, "1");
    sensors_read_sample(&sensors);
    write_file(ALARM, "0");
    sensors_read_sample(&sensors);
    assert_int_equal(sensors.voltage, VOLTAGE_LOW);
}

static void test_clock_and_gpu_time_count_only_while_measuring(void **) {
    struct sensors sensors;
    sensors_init(&sensors, root);
    static const char *const samples[][2] = {{"1800000", "render\t1000\t1\t900"},
                                             {"600000", "render\t2000\t2\t1000"},
                                             {"700000", "render\t3000\t3\t1400\ntfu\t1\t2\t3"}};
    for (int i = 0; i < 3; i++) {
        write_file("sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", samples[i][0]);
        write_file("sys/class/drm/renderD128/device/gpu_stats", samples[i][1]);
        sensors_read_load(&sensors, i > 0);
    }
    assert_float_equal(sensors.min_cpu_mhz, 600, 0);
    assert_float_equal(sensors.max_cpu_mhz, 700, 0);
    assert_float_equal(sensors_get_gpu_busy_percent(&sensors), 25, 1e-9);
}

// The firmware's mailbox, which replies with the content of the device node.
int ioctl(int fd, unsigned long, char *message); // NOLINT(misc-use-internal-linkage)
// NOLINTNEXTLINE(misc-use-internal-linkage): it replaces the C library's
int ioctl(int fd, unsigned long, char *message) {
    enum { TEXT_OFFSET = 24 };
    assert_string_equal(message + TEXT_OFFSET, "get_throttled");
    return read(fd, message + TEXT_OFFSET, 32) > 0 ? 0 : -1;
}

static void test_current_throttle_flags_are_latched(void **) {
    struct sensors sensors;
    sensors_init(&sensors, root);
    assert_int_equal(sensors.throttle_flags, THROTTLE_UNKNOWN);
    write_file("dev/vcio", "throttled=0x50002");
    sensors_read_sample(&sensors);
    write_file("dev/vcio_gencmd", "throttled=0x8");
    sensors_read_sample(&sensors);
    assert_int_equal(sensors.throttle_flags,
                     THROTTLE_FREQUENCY_CAPPED | THROTTLE_SOFT_TEMPERATURE_LIMIT);
}

#define TEST_WITH_ROOT(test) cmocka_unit_test_setup_teardown(test, create_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_ROOT(test_missing_files_leave_values_unknown),
        TEST_WITH_ROOT(test_board_prefers_device_tree_to_dmi),
        TEST_WITH_ROOT(test_temperature_records_start_and_peak),
        TEST_WITH_ROOT(test_pi_3b_plus_has_lower_thermal_limit),
        TEST_WITH_ROOT(test_under_voltage_is_latched),
        TEST_WITH_ROOT(test_clock_and_gpu_time_count_only_while_measuring),
        TEST_WITH_ROOT(test_current_throttle_flags_are_latched),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
