// Reports built from synthetic frame records, for the run kinds that need a display.
#include "testing.h"

#include "bench/budget.h"
#include "bench/plot.h"
#include "bench/summary.h"
#include "bench/text.h"
#include "util/clock.h"
#include "util/macros.h"

#include <math.h>
#include <string.h>

// 50 Hz, for round numbers.
#define PERIOD_NS (20 * NS_PER_MS)

struct run {
    struct recording recording;
    int64_t flip_ns;
    json_t *report;
    char *text;
};

// The delay of each stage, in milliseconds.
struct delays {
    int plan, wake, render, commit, flip;
};

static struct run start_run(enum run_kind kind, bool has_hardware_vblank) {
    struct run run = {.flip_ns = NS_PER_S};
    run.recording = (struct recording){.statistics = statistics_create(), .duration_ns = NS_PER_S};
    run.recording.statistics->start_ns = run.flip_ns;
    run.recording.statistics->output =
        (struct output_info){.kind = kind,
                             .size = {1920, 1080},
                             .renderer = "V3D 4.2",
                             .driver = "vc4",
                             .connector = "HDMI-A-1",
                             .period_ns = PERIOD_NS,
                             .frame_period_ns = PERIOD_NS,
                             .has_hardware_vblank = has_hardware_vblank};
    sensors_init(&run.recording.sensors, "/nonexistent");
    return run;
}

// With no delay, a frame draws for 4 ms and is committed 1 ms before its vblank.
static struct frame_record generate_frame(struct run *run, struct delays delays) {
    struct frame_record record = {.planned_ns = run->flip_ns + (15 + delays.plan) * NS_PER_MS,
                                  .render_ns = (4 + delays.render) * NS_PER_MS};
    record.cpu_start_ns = record.planned_ns + delays.wake * NS_PER_MS;
    record.gpu_done_ns = record.cpu_start_ns + record.render_ns;
    record.commit_ns = record.gpu_done_ns + delays.commit * NS_PER_MS;
    int64_t missed = (record.commit_ns + delays.flip * NS_PER_MS - run->flip_ns) / PERIOD_NS;
    record.missed_vblanks = run->recording.statistics->output.has_hardware_vblank ? missed : 0;
    record.interval_ns = (missed + 1) * PERIOD_NS;
    record.flip_ns = run->flip_ns += record.interval_ns;
    return record;
}

static void present_frames(struct run *run, int frame_count, struct delays delays) {
    for (int i = 0; i < frame_count; i++) {
        struct frame_record record = generate_frame(run, delays);
        statistics_add_frame(run->recording.statistics, &record);
    }
}

static void build_report(struct run *run) {
    struct config config;
    struct benchmark benchmark;
    struct error error = {};
    assert_true(
        config_parse(&config, (char *[]){(char[]){"kmstri"}, (char[]){"bench"}, nullptr}, &error));
    assert_true(benchmark_init(&benchmark, &config, &error));
    struct measurement measurement = {.recording = run->recording,
                                      .first_frame_ns = benchmark.start_ns};
    run->report = summary_build_report(&benchmark, &measurement);
    config_release(&config);
    size_t size;
    FILE *stream = fopen("/dev/null", "we");
    assert_non_null(stream);
    plot_write_svg(stream, run->recording.statistics, run->report);
    fclose(stream);
    stream = open_memstream(&run->text, &size);
    text_print_report(stream, run->report);
    fclose(stream);
    for (const char *line = run->text; *line; line += strcspn(line, "\n") + 1)
        if (strcspn(line, "\n") > 80)
            fail_msg("line exceeds 80 columns: %s", line);
}

static void finish_run(struct run *run) {
    statistics_destroy(run->recording.statistics);
    json_decref(run->report);
    free(run->text);
}

static void assert_text_contains(const struct run *run, const char *expected) {
    if (!strstr(run->text, expected))
        fail_msg("no \"%s\" in:\n%s", expected, run->text);
}

// cmocka's own comparison lets NAN pass.
static void assert_near(double actual, double expected) {
    if (!(fabs(actual - expected) <= fabs(expected) * HISTOGRAM_RELATIVE_ERROR))
        fail_msg("%f is not %f", actual, expected);
}

static bool passes_budget(const struct run *run, const char *text) {
    struct budget budget;
    struct error error = {};
    assert_true(budget_parse(&budget, text, RUN_PACED, &error));
    budgets_evaluate(run->report, &budget, 1);
    return budgets_check_passed(run->report, &error);
}

static void test_render_time_distinguishes_loads_at_equal_fps(void **) {
    for (int extra_ms = 0; extra_ms <= 10; extra_ms += 10) {
        struct run run = start_run(RUN_PACED, true);
        present_frames(&run, 50, (struct delays){.plan = -extra_ms, .render = extra_ms});
        build_report(&run);
        assert_near(report_get_number(run.report, FIELD_FPS), 50);
        assert_near(report_get_number(run.report, FIELD_MISSED_VBLANKS), 0);
        assert_near(report_get_time_ms(run.report, FIELD_RENDER_TIME, STATISTIC_P50), 4 + extra_ms);
        assert_near(report_get_number(run.report, FIELD_HEADROOM), 80 - 5 * extra_ms);
        assert_null(report_get_value(run.report, FIELD_INPUT_LATENCY));
        assert_text_contains(&run, "No missed vblanks, with");
        // 50 frames in one bin give no histogram and no p99.
        assert_null(strstr(run.text, "#") ?: strstr(run.text, "p99") ?: strstr(run.text, "unknown"));
        assert_true(passes_budget(&run, "missed=0") && passes_budget(&run, "fps=50") &&
                    passes_budget(&run, "max=20"));
        finish_run(&run);
    }
}

static void test_single_stall_affects_max_and_low_fps(void **) {
    struct run run = start_run(RUN_PACED, true);
    present_frames(&run, 999, (struct delays){});
    present_frames(&run, 1, (struct delays){.wake = 200});
    build_report(&run);
    assert_near(report_get_time_ms(run.report, FIELD_FRAME_TIME, STATISTIC_MEAN), 20.2);
    assert_near(report_get_time_ms(run.report, FIELD_FRAME_TIME, STATISTIC_P99_9), 20);
    assert_near(report_get_time_ms(run.report, FIELD_FRAME_TIME, STATISTIC_MAX), 220);
    assert_near(report_get_number(run.report, FIELD_LOW_FPS), 25);
    assert_text_contains(&run, "220.000 ms          1 #\n");
    assert_text_contains(&run, "Missed 10 vblanks, because");
    assert_text_contains(&run, "220.000 ms at 20.20 s: late_start\n");
    assert_true(passes_budget(&run, "p99=21") && passes_budget(&run, "missed=10"));
    assert_false(passes_budget(&run, "max=219") || passes_budget(&run, "missed=9") ||
                 passes_budget(&run, "fps=50"));
    finish_run(&run);
}

static void test_missed_vblank_is_attributed_to_largest_delay(void **) {
    static const struct {
        struct delays delays;
        const char *cause_key;
    } rows[] = {
        {{.render = 30}, "slow_render"},
        {{.render = 5}, "render_spike"},
        {{.wake = 3}, "late_start"},
        {{.plan = 200}, "late_start"},
        {{.wake = 100, .render = 20}, "late_start"},
        {{.commit = 3}, "late_commit"},
        {{.flip = 3}, "late_flip"},
        {{.wake = 2, .flip = 100}, "late_flip"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rows); i++) {
        struct run run = start_run(RUN_PACED, true);
        present_frames(&run, 20, (struct delays){});
        present_frames(&run, 1, rows[i].delays);
        build_report(&run);
        const json_t *causes = report_get_value(run.report, FIELD_MISSED_BY_CAUSE);
        json_int_t attributed_count =
            json_integer_value(json_object_get(causes, rows[i].cause_key));
        assert_true(attributed_count > 0);
        assert_int_equal(attributed_count, run.recording.statistics->missed_vblanks);
        finish_run(&run);
    }
}

static void test_discarded_frames_count_only_as_drawn(void **) {
    struct run run = start_run(RUN_UNCAPPED, true);
    for (int i = 0; i < 50; i++) {
        struct frame_record presented = generate_frame(&run, (struct delays){});
        presented.input_ns = presented.flip_ns - 7 * NS_PER_MS;
        for (int newer = 1; newer <= 3; newer++)
            statistics_add_frame(run.recording.statistics,
                                 &(struct frame_record){
                                     .input_ns = presented.gpu_done_ns,
                                     .gpu_done_ns = presented.gpu_done_ns + newer * PERIOD_NS / 4,
                                     .render_ns = presented.render_ns,
                                 });
        statistics_add_frame(run.recording.statistics, &presented);
    }
    build_report(&run);
    assert_near(report_get_number(run.report, FIELD_FRAME_COUNT), 200);
    assert_near(report_get_number(run.report, FIELD_FPS), 50);
    assert_near(report_get_number(run.report, FIELD_DRAWN_FPS), 200);
    assert_near(report_get_time_ms(run.report, FIELD_INPUT_LATENCY, STATISTIC_MIN), 7);
    assert_near(report_get_time_ms(run.report, FIELD_INPUT_LATENCY, STATISTIC_MAX), 7);
    assert_text_contains(&run, "uncapped");
    assert_text_contains(&run, "4.0 frames per refresh period");
    finish_run(&run);
}

static void test_uncapped_miss_without_delay_is_attributed_to_discard(void **) {
    struct run run = start_run(RUN_UNCAPPED, true);
    present_frames(&run, 20, (struct delays){});
    present_frames(&run, 1, (struct delays){.plan = 3});
    build_report(&run);
    assert_text_contains(&run, "Missed 1 vblank, because a frame was discarded");
    finish_run(&run);
}

static void test_missed_count_is_null_without_hardware_vblank(void **) {
    struct run run = start_run(RUN_PACED, false);
    present_frames(&run, 50, (struct delays){});
    build_report(&run);
    assert_null(report_get_value(run.report, FIELD_MISSED_VBLANKS));
    assert_text_contains(&run, "no hardware vblank");
    assert_text_contains(&run, "Missed vblanks are unknown");
    assert_false(passes_budget(&run, "missed=1000"));
    finish_run(&run);
}

static void test_fps_is_null_without_an_interval(void **) {
    struct run run = start_run(RUN_PACED, true);
    struct frame_record record = generate_frame(&run, (struct delays){});
    record.interval_ns = 0;
    statistics_add_frame(run.recording.statistics, &record);
    build_report(&run);
    static const enum field null_fields[] = {
        FIELD_FPS,        FIELD_LOW_FPS,       FIELD_MISSED_VBLANKS,
        FIELD_FRAME_TIME, FIELD_THERMAL_LIMIT, FIELD_UNDER_VOLTAGE};
    for (size_t i = 0; i < ARRAY_LENGTH(null_fields); i++)
        assert_true(json_is_null(json_object_get(run.report, field_specs[null_fields[i]].key)));
    assert_false(passes_budget(&run, "p99=1000") || passes_budget(&run, "fps=0"));
    finish_run(&run);
}

static void test_thermal_limit_and_under_voltage_produce_warnings(void **) {
    struct run run = start_run(RUN_PACED, true);
    present_frames(&run, 50, (struct delays){});
    run.recording.sensors.start_c = 70;
    run.recording.sensors.peak_c = 82;
    run.recording.sensors.voltage = VOLTAGE_LOW;
    run.recording.sensors.min_cpu_mhz = 600;
    run.recording.sensors.max_cpu_mhz = 1500;
    build_report(&run);
    assert_true(json_is_true(report_get_value(run.report, FIELD_THERMAL_LIMIT)));
    assert_true(json_is_true(report_get_value(run.report, FIELD_UNDER_VOLTAGE)));
    assert_text_contains(&run, "start 70.0 C, peak 82.0 C");
    assert_text_contains(&run, "Warning: thermal limit reached");
    assert_text_contains(&run, "Warning: under-voltage");
    assert_text_contains(&run, "CPU 600 MHz to 1500 MHz");
    assert_text_contains(&run, "Warning: the CPU clock changed");
    finish_run(&run);
}

static void test_invalid_utf8_is_replaced(void **) {
    json_t *report = report_create();
    report_set_string(report, FIELD_BOARD, "\xff\u00e9\U0001f600\xed\xa0\x80z\xe2\x82");
    assert_string_equal(report_get_string(report, FIELD_BOARD),
                        "\ufffd\u00e9\U0001f600\ufffd\ufffd\ufffdz\ufffd\ufffd");
    json_decref(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_render_time_distinguishes_loads_at_equal_fps),
        cmocka_unit_test(test_single_stall_affects_max_and_low_fps),
        cmocka_unit_test(test_missed_vblank_is_attributed_to_largest_delay),
        cmocka_unit_test(test_discarded_frames_count_only_as_drawn),
        cmocka_unit_test(test_uncapped_miss_without_delay_is_attributed_to_discard),
        cmocka_unit_test(test_missed_count_is_null_without_hardware_vblank),
        cmocka_unit_test(test_fps_is_null_without_an_interval),
        cmocka_unit_test(test_thermal_limit_and_under_voltage_produce_warnings),
        cmocka_unit_test(test_invalid_utf8_is_replaced),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
